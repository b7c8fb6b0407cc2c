kstep_library(kstep_search branch_and_bound.cc dense.cc free_state.cc scale.cc search.cc
              shortlist.cc DEPS kstep_graph hwy::hwy)
kstep_test(search_test search_test.cc DEPS kstep_search)
