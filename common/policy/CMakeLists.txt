kstep_public_library(kstep_policy continuations.cc features.cc highway_network.cc lookahead.cc
                     model.cc network.cc orthogonalize.cc passes.cc shape.cc states.cc
                     sweep_model.cc walk_model.cc
                     DEPS kstep_graph hwy::hwy)
kstep_test(policy_test policy_test.cc DEPS kstep_policy)
