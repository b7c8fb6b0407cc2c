cmake_minimum_required(VERSION 3.22)
project(kstep VERSION 0.1.0 LANGUAGES C CXX)

option(KSTEP_PYTHON "Build the Python extension (it needs nanobind)" OFF)
option(KSTEP_TESTS "Build the tests" ON)
option(KSTEP_BENCHMARKS "Build the benchmark programs" ON)
option(KSTEP_WERROR "Treat warnings as errors" OFF)
set(KSTEP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address or thread")

include(cmake/compiler.cmake)
include(cmake/targets.cmake)
include(cmake/install.cmake)

# Other packages ask for this, and a second configuration would then rebuild everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
# Protobuf's own description names the Abseil that it needs, but Debian 12 does not install it.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
if(KSTEP_TESTS)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
endif()

# In include order: a folder may use only those before it (see docs/architecture.md).
set(folders
  common/base common/graph common/formats common/search common/policy proto common/model
  common/sweep common/walk common/solve common/evaluation common/process common/flags common/module
  common/settings common/wire common/work common/rpc common/monitor oracle_service cli actor learner)
if(KSTEP_PYTHON)
  list(APPEND folders python)
endif()
if(KSTEP_BENCHMARKS)
  list(APPEND folders bench)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
include(cmake/package.cmake)
