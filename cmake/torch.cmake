# Makes the target kstep_torch: LibTorch, as system headers and libraries.

set(KSTEP_TORCH_PYTHON "" CACHE STRING
    "A Python with a torch wheel, 2.7 or later, whose LibTorch to use in place of the system's")

add_library(kstep_torch INTERFACE IMPORTED GLOBAL)

if(NOT KSTEP_TORCH_PYTHON)
  find_package(Torch CONFIG REQUIRED)
  target_include_directories(kstep_torch INTERFACE ${TORCH_INCLUDE_DIRS})
  target_link_libraries(kstep_torch INTERFACE torch)
  return()
endif()

# The wheel's own TorchConfig.cmake demands a CUDA toolkit, which we have no use for.
execute_process(
  COMMAND ${KSTEP_TORCH_PYTHON} -c [[
import importlib.metadata
torch = importlib.metadata.distribution("torch")
print(torch.version, torch.locate_file("torch"), sep=";", end="")]]
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE wheel RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message(FATAL_ERROR "KSTEP_TORCH_PYTHON: ${KSTEP_TORCH_PYTHON} is no Python with torch installed")
endif()
list(POP_FRONT wheel version folder)
if(version VERSION_LESS 2.7)
  message(FATAL_ERROR "KSTEP_TORCH_PYTHON: found torch ${version}, but only 2.7 and later have "
                      "the C++11 ABI that the other libraries use")
endif()
message(STATUS "LibTorch ${version} from ${folder}")

set(libraries ${folder}/lib/libtorch_cpu.so ${folder}/lib/libc10.so)
if(EXISTS ${folder}/lib/libtorch_cuda.so)
  # No symbol of it is ever named: it registers its kernels as it loads.
  list(APPEND libraries
       "-Wl,--push-state,--no-as-needed,${folder}/lib/libtorch_cuda.so,--pop-state")
endif()
target_include_directories(kstep_torch INTERFACE ${folder}/include
                           ${folder}/include/torch/csrc/api/include)
target_link_libraries(kstep_torch INTERFACE ${libraries})
# The wheel's libraries find NVIDIA's by themselves at run time. An installed learner keeps this path.
target_link_options(kstep_torch INTERFACE LINKER:--allow-shlib-undefined LINKER:-rpath,${folder}/lib)
