cmake_minimum_required(VERSION 3.22)
project(kstep VERSION 0.1.0 LANGUAGES C CXX)

option(KSTEP_TRAINING "Build learner and actor (the learner needs LibTorch)" ON)
option(KSTEP_TESTS "Build the tests" ON)
option(KSTEP_BENCHMARKS "Build the benchmark programs" ON)
option(KSTEP_WERROR "Treat warnings as errors" OFF)
set(KSTEP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address or thread")

include(cmake/compiler.cmake)
include(cmake/targets.cmake)
include(cmake/install.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
if(KSTEP_TESTS)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
endif()

# In include order: a folder may use only those before it (see docs/architecture.md).
set(folders
  common/base common/process common/graph common/formats common/search common/policy common/solve
  common/evaluation common/settings proto common/wire common/work common/rpc common/monitor models
  oracle_service cli)
if(KSTEP_TRAINING)
  list(APPEND folders actor learner)
endif()
if(KSTEP_BENCHMARKS)
  list(APPEND folders bench)
endif()
foreach(folder IN LISTS folders)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
