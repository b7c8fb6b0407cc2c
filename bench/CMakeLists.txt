find_package(benchmark CONFIG REQUIRED)

kstep_benchmark(search_benchmark search_benchmark.cc
                DEPS kstep_evaluation kstep_formats benchmark::benchmark)
kstep_benchmark(network_benchmark network_benchmark.cc
                DEPS kstep_settings kstep_torch_network benchmark::benchmark)
kstep_benchmark(decision_benchmark decision_benchmark.cc DEPS kstep_settings benchmark::benchmark)
kstep_benchmark(tune_tabu tune_tabu.cc DEPS kstep_work)
