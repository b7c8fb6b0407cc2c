kstep_public_library(kstep_solve annealing.cc auto.cc enumerate.cc local_search.cc merge.cc
                     methods.cc parts.cc policy_escape.cc reduce.cc reheats.cc restarts.cc
                     round_lengths.cc rounds.cc rule.cc samples.cc softened.cc solve.cc solver.cc
                     sweep_policy.cc trajectory.cc walk_search.cc
                     DEPS kstep_model kstep_search kstep_sweep kstep_walk hwy::hwy absl::time)
kstep_test(solve_test exact_test.cc quality_test.cc solve_test.cc steps_test.cc DEPS kstep_solve)
