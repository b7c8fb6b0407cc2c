kstep_public_library(kstep_graph arrays.cc cut.cc descend.cc edges.cc exact.cc generate.cc graph.cc
                     problem.cc DEPS kstep_base absl::flat_hash_set)
kstep_test(graph_test graph_test.cc problem_test.cc DEPS kstep_graph)
