kstep_library(kstep_wire_graph graph.cc DEPS kstep_graph kstep_oracle_proto)
find_package(OpenSSL REQUIRED)
kstep_library(kstep_graph_hash graph_hash.cc DEPS kstep_wire_graph OpenSSL::Crypto)
