find_package(OpenSSL REQUIRED)

kstep_library(kstep_rpc address.cc grpc_log.cc listener.cc security.cc token_tls.cc transport.cc
              DEPS kstep_process kstep_health_grpc OpenSSL::Crypto)
if(gRPC_VERSION VERSION_GREATER_EQUAL 1.65)
  set_source_files_properties(grpc_log.cc PROPERTIES COMPILE_DEFINITIONS KSTEP_GRPC_USES_ABSEIL_LOG)
  target_link_libraries(kstep_rpc PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry)
endif()
kstep_library(kstep_link lease_loop.cc link.cc DEPS kstep_rpc kstep_cluster_grpc)
kstep_test(rpc_test rpc_test.cc DEPS kstep_rpc)
