kstep_library(kstep_actor actor.cc oracles.cc DEPS kstep_link kstep_graph_hash kstep_work)
kstep_program(actor main.cc DEPS kstep_actor kstep_metrics)
