kstep_library(kstep_actor actor.cc oracles.cc
              DEPS kstep_link kstep_graph_hash $<TARGET_NAME_IF_EXISTS:kstep_work>)
if(TARGET kstep_work)
  kstep_program(actor main.cc DEPS kstep_actor)
endif()
