kstep_library(kstep_wire_graph graph.cc DEPS kstep_graph kstep_oracle_proto)
