# Makes the target kstep_torch: LibTorch, as system headers and libraries.

find_package(Torch CONFIG REQUIRED)
add_library(kstep_torch INTERFACE)
target_include_directories(kstep_torch SYSTEM INTERFACE ${TORCH_INCLUDE_DIRS})
target_link_libraries(kstep_torch INTERFACE torch)
