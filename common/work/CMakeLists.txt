kstep_library(kstep_work episodes.cc lookahead_task.cc screen.cc task.cc
              DEPS kstep_evaluation kstep_graph_hash kstep_settings kstep_wire_states)
kstep_test(work_test work_test.cc DEPS kstep_work)
