# The kinds of target that the folders declare. Each takes: NAME SOURCE... [DEPS TARGET...]

include(GNUInstallDirs)

function(kstep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPS)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${arg_DEPS})
endfunction()

# Installs libraries for users of find_package(kstep).
function(kstep_export)
  install(TARGETS ${ARGN} EXPORT kstep ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/kstep
          COMPONENT library)
endfunction()

# A part of the library that users link.
function(kstep_public_library name)
  kstep_library(${name} ${ARGN})
  kstep_export(${name})
endfunction()

function(_kstep_executable name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" DEPS)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_DEPS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

add_custom_target(programs)

# Built into bin/, and installed.
function(kstep_program name)
  _kstep_executable(${name} bin ${ARGN})
  add_dependencies(programs ${name})
  install(TARGETS ${name} COMPONENT ${name})
endfunction()

# Built into benchmarks/.
function(kstep_benchmark name)
  _kstep_executable(${name} benchmarks ${ARGN})
endfunction()

# Built into tests/, and run by ctest.
function(kstep_test name)
  if(KSTEP_TESTS)
    _kstep_executable(${name} tests ${ARGN})
    target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
    target_compile_options(${name} PRIVATE -O1)
    target_compile_definitions(${name} PRIVATE KSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  endif()
endfunction()
