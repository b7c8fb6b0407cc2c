kstep_library(kstep_wire_graph graph.cc DEPS kstep_formats kstep_oracle_proto)
kstep_library(kstep_wire_query packed.cc query.cc DEPS kstep_search kstep_wire_graph)
find_package(OpenSSL REQUIRED)
kstep_library(kstep_graph_hash graph_hash.cc DEPS kstep_wire_graph OpenSSL::Crypto)
find_package(ZLIB REQUIRED)
kstep_library(kstep_wire_model model_file.cc DEPS kstep_policy kstep_model_proto ZLIB::ZLIB)
kstep_library(kstep_wire_states states.cc DEPS kstep_policy kstep_search kstep_work_proto)
kstep_test(wire_policy_test model_file_test.cc states_test.cc
           DEPS kstep_wire_model kstep_wire_states)
