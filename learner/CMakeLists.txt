add_subdirectory(cluster)
add_subdirectory(network)

kstep_library(kstep_learner balance.cc evaluator.cc lookahead_objective.cc objective.cc options.cc
              own_graphs.cc plan.cc progress.cc records.cc run.cc run_folder.cc sweep_objective.cc
              trainer.cc weights.cc
              DEPS kstep_cluster kstep_events kstep_flags kstep_network kstep_work absl::synchronization absl::time)
kstep_program(learner main.cc DEPS kstep_learner)
# It starts them.
add_dependencies(learner actor oracle_service)
kstep_test(learner_test learner_test.cc DEPS kstep_learner)
