find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

kstep_library(kstep_metrics metrics.cc DEPS kstep_rpc prometheus-cpp::core PkgConfig::httplib)
kstep_library(kstep_events event_file.cc DEPS kstep_base kstep_event_proto)
if(KSTEP_TESTS)
  _kstep_executable(monitor_fixture tests monitor_fixture.cc DEPS kstep_events kstep_metrics)
endif()
