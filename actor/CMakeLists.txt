kstep_library(kstep_actor actor.cc oracles.cc 
              DEPS kstep_graph_hash kstep_link kstep_module_host kstep_work)
kstep_program(actor main.cc DEPS kstep_actor kstep_metrics)
