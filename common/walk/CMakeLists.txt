kstep_public_library(kstep_walk eased.cc equality.cc groups.cc kernel.cc moves.cc policy.cc
                     softening.cc tabu.cc walk.cc walk_graph.cc DEPS kstep_policy hwy::hwy)
kstep_test(walk_test structure_test.cc walk_test.cc DEPS kstep_walk)
