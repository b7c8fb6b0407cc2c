find_package(benchmark CONFIG REQUIRED)

kstep_benchmark(search_benchmark search_benchmark.cc
                DEPS kstep_evaluation kstep_formats benchmark::benchmark)
