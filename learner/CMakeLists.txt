add_subdirectory(cluster)
if(KSTEP_TORCH_PYTHON OR KSTEP_BENCHMARKS OR (KSTEP_TESTS AND NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(network)
endif()

# Free of flags and gRPC, so that the Python extension can link it.
kstep_library(kstep_learner balance.cc evaluator.cc lookahead_validation.cc optimizer.cc
              own_graphs.cc plan.cc progress.cc records.cc run.cc run_folder.cc run_lock.cc
              run_options.cc sweep_validation.cc trainer.cc validation.cc walk_validation.cc weights.cc
              DEPS kstep_events kstep_exchange kstep_formats kstep_work absl::synchronization
                   absl::time spdlog::spdlog)
kstep_allow_deprecated(evaluator.cc)
kstep_program(learner gpu_network.cc main.cc options.cc
              DEPS kstep_cluster kstep_flags kstep_learner kstep_module_host)
if(KSTEP_TORCH_PYTHON)
  target_link_libraries(learner PRIVATE kstep_torch_network)
  target_compile_definitions(learner PRIVATE KSTEP_WITH_LIBTORCH)
endif()
# It starts them.
add_dependencies(learner actor oracle_service)
kstep_test(learner_test learner_test.cc run_lock_test.cc DEPS kstep_learner)
