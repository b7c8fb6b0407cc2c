# The library as find_package(kstep) gives it: the target kstep::kstep, and <kstep/kstep.h>.

include(CMakePackageConfigHelpers)

add_library(kstep_library INTERFACE)
set_target_properties(kstep_library PROPERTIES EXPORT_NAME kstep)
target_link_libraries(kstep_library INTERFACE kstep_evaluation kstep_formats kstep_solve)
target_compile_features(kstep_library INTERFACE cxx_std_20)
target_include_directories(kstep_library INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
kstep_export(kstep_library)

# The public headers are common/kstep.h and all that it includes. They move from common/ to kstep/,
# a name that no user's own headers have.
set(pending kstep.h)
set(public "")
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST public)
    continue()
  endif()
  list(APPEND public ${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS common/${header})
  file(READ common/${header} text)
  string(REGEX MATCHALL "#include \"common/[^\"]+" included "${text}")
  list(TRANSFORM included REPLACE ".*\"common/" "")
  list(APPEND pending ${included})
  string(REPLACE "#include \"common/" "#include \"kstep/" text "${text}")
  file(CONFIGURE OUTPUT include/kstep/${header} CONTENT "@text@" @ONLY)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${PROJECT_BINARY_DIR}/include/kstep/${header}
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kstep/${folder} COMPONENT library)
endwhile()

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/kstep)
install(EXPORT kstep NAMESPACE kstep:: FILE kstep-targets.cmake DESTINATION ${destination}
        COMPONENT library)
write_basic_package_version_file(kstep-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/kstep-config.cmake ${PROJECT_BINARY_DIR}/kstep-config-version.cmake
        DESTINATION ${destination} COMPONENT library)
