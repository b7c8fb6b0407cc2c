kstep_public_library(kstep_policy features.cc forward.cc layout.cc lookahead.cc model.cc states.cc
                     sweep_model.cc DEPS kstep_graph hwy::hwy)
kstep_test(policy_test policy_test.cc DEPS kstep_policy)
