find_package(benchmark CONFIG REQUIRED)

kstep_benchmark(search_benchmark search_benchmark.cc
                DEPS kstep_evaluation kstep_formats benchmark::benchmark)
if(KSTEP_TRAINING)
  kstep_benchmark(forward_benchmark forward_benchmark.cc DEPS kstep_network benchmark::benchmark)
endif()
kstep_benchmark(decision_benchmark decision_benchmark.cc DEPS kstep_settings benchmark::benchmark)
