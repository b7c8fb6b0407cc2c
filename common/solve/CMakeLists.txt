kstep_library(kstep_solve annealing.cc descend.cc layout.cc merge.cc policy_escape.cc reduce.cc
              replicas.cc restarts.cc rounds.cc rule.cc solve.cc sweep_model.cc sweep_policy.cc tabu.cc
              DEPS kstep_policy kstep_search hwy::hwy absl::synchronization Threads::Threads)
kstep_test(solve_test kernel_test.cc solve_test.cc DEPS kstep_solve)
