# Compiler settings shared by every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The library goes into the Python extension, which shows none of its symbols.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A compiler that fuses multiplies and adds where it likes would make results depend on the build.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-sign-compare
                    -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)
if(KSTEP_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these falsely inside its own AVX-512 and std::string headers.
  add_compile_options(-Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict)
endif()
if(KSTEP_SANITIZE)
  add_compile_options(-fsanitize=${KSTEP_SANITIZE} -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${KSTEP_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR})

# For the files that use absl::MutexLock: Debian 12's Abseil has only the form that is now deprecated.
function(kstep_allow_deprecated)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
endfunction()
