# kstep_proto(NAME [SERVICE] [DEPS NAME...]) makes the target kstep_NAME_proto of kstep/v1/NAME.proto.
function(kstep_proto name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SERVICE "" DEPS)
  set(out ${CMAKE_CURRENT_BINARY_DIR})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kstep/v1/${name}.proto)
  set(generated ${out}/kstep/v1/${name}.pb.cc)
  set(options --cpp_out=${out})
  list(TRANSFORM arg_DEPS REPLACE ".+" "kstep_\\0_proto")
  if(arg_SERVICE)
    list(APPEND generated ${out}/kstep/v1/${name}.grpc.pb.cc)
    list(APPEND options --grpc_out=${out}
         --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  # The headers are outputs too, or what includes them would be rebuilt one build late.
  list(TRANSFORM generated REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
  # Unless the headers are outputs too, what includes them is rebuilt one build too late.
  list(TRANSFORM generated REPLACE "cc$" h OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${generated} ${headers} DEPENDS ${source}
                     COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${options} ${source})
  list(GET generated 0 messages)
  kstep_library(kstep_${name}_proto ${messages} DEPS protobuf::libprotobuf ${arg_DEPS})
  target_include_directories(kstep_${name}_proto SYSTEM PUBLIC ${out})
  if(arg_SERVICE)
    # A target of its own, so that programs that only read messages do not load gRPC.
    list(GET generated 1 stubs)
    kstep_library(kstep_${name}_grpc ${stubs} DEPS kstep_${name}_proto gRPC::grpc++)
  endif()
  install(FILES ${source} DESTINATION ${CMAKE_INSTALL_DATADIR}/kstep/proto/kstep/v1 COMPONENT proto)
endfunction()

kstep_proto(work)
kstep_proto(oracle SERVICE)
kstep_proto(health SERVICE)
kstep_proto(cluster SERVICE DEPS work)
kstep_proto(model)
kstep_proto(checkpoint DEPS model)
kstep_proto(event)
