find_package(prometheus-cpp CONFIG REQUIRED)
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)  # Debian describes it to pkg-config alone.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

kstep_library(kstep_metrics metrics.cc DEPS kstep_rpc prometheus-cpp::core httplib::httplib)
kstep_library(kstep_events event_file.cc DEPS kstep_base kstep_event_proto)
if(KSTEP_TESTS)
  _kstep_executable(monitor_fixture tests monitor_fixture.cc DEPS kstep_events kstep_metrics)
endif()
