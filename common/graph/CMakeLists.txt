kstep_library(kstep_graph cut.cc generate.cc graph.cc DEPS kstep_base absl::flat_hash_set)
kstep_test(graph_test graph_test.cc DEPS kstep_graph)
