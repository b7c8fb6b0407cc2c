include(${PROJECT_SOURCE_DIR}/cmake/torch.cmake)

kstep_library(kstep_torch_network torch_network.cc DEPS kstep_policy)
# Private, so that no other folder sees Torch's headers.
target_link_libraries(kstep_torch_network PRIVATE kstep_torch)
# It only strings Torch calls together, and compiles far sooner at -O1. Clang takes Torch 1.13's
# headers as C++20 only if ivalue.h comes first.
target_compile_options(kstep_torch_network PRIVATE -O1 --include=ATen/core/ivalue.h)
kstep_test(network_test network_test.cc DEPS kstep_evaluation kstep_torch_network)
