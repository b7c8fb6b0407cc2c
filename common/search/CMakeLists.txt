kstep_library(kstep_search search.cc DEPS kstep_graph)
