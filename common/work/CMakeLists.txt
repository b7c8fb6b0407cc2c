kstep_library(kstep_work episodes.cc evolution.cc imitation.cc lookahead_task.cc losses.cc policy.cc
              reinforcement.cc scored_states.cc screen.cc sweep_exploration.cc sweep_task.cc task.cc walk_imitation.cc
              walk_task.cc
              DEPS kstep_evaluation kstep_graph_hash kstep_settings kstep_solve kstep_wire_states)
kstep_test(work_test work_test.cc DEPS kstep_work)
