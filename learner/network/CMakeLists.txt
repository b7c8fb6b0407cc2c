include(${PROJECT_SOURCE_DIR}/cmake/torch.cmake)

kstep_library(kstep_network kernels.cc network.cc operators.cc optimizer.cc DEPS kstep_settings)
# Private, so that no other folder sees Torch's headers.
target_link_libraries(kstep_network PRIVATE kstep_torch ${CMAKE_DL_LIBS})
# These only string Torch calls together, and compile far sooner at -O1. Clang takes Torch 1.13's
# headers as C++20 only if ivalue.h comes first.
set_source_files_properties(network.cc operators.cc optimizer.cc PROPERTIES
                            COMPILE_OPTIONS "-O1;--include=ATen/core/ivalue.h")
kstep_test(network_test network_test.cc DEPS kstep_network)
