kstep_library(kstep_search branch_and_bound.cc crew.cc dense.cc free_state.cc hubs.cc
              planner.cc scale.cc search.cc shortlist.cc DEPS kstep_graph hwy::hwy Threads::Threads)
kstep_test(search_test crew_test.cc search_test.cc DEPS kstep_search)
