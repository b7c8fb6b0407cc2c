find_package(OpenSSL REQUIRED)

kstep_library(kstep_rpc address.cc listener.cc security.cc token_tls.cc transport.cc
              DEPS kstep_process kstep_health_grpc OpenSSL::Crypto)
kstep_library(kstep_link lease_loop.cc link.cc DEPS kstep_rpc kstep_cluster_grpc)
kstep_test(rpc_test rpc_test.cc DEPS kstep_rpc)
