find_package(prometheus-cpp CONFIG REQUIRED)
# cpp-httplib's own CMake file would turn on TLS and compression, which we have no use for.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)

kstep_library(kstep_metrics metrics.cc DEPS kstep_rpc prometheus-cpp::core)
target_include_directories(kstep_metrics SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
file(STRINGS ${HTTPLIB_INCLUDE_DIR}/httplib.h definitions REGEX "^inline bool Server::listen")
if(NOT definitions)  # Debian moves them into a library.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(kstep_metrics PRIVATE PkgConfig::httplib)
endif()
kstep_library(kstep_events event_file.cc DEPS kstep_base kstep_event_proto)
if(KSTEP_TESTS)
  _kstep_executable(monitor_fixture tests monitor_fixture.cc DEPS kstep_events kstep_metrics)
endif()
