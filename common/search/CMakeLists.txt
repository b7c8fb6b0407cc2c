kstep_public_library(kstep_search batch.cc branch_and_bound.cc dense.cc fixed_point.cc hubs.cc
                     planner.cc search.cc settle.cc shortlist.cc DEPS kstep_graph hwy::hwy)
kstep_test(search_test search_test.cc DEPS kstep_search)
