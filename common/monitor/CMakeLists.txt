find_package(prometheus-cpp CONFIG REQUIRED)

kstep_library(kstep_metrics metrics.cc DEPS kstep_rpc prometheus-cpp::pull)
kstep_library(kstep_events event_file.cc DEPS kstep_base kstep_event_proto)
if(KSTEP_TESTS)
  _kstep_executable(monitor_fixture tests monitor_fixture.cc DEPS kstep_events kstep_metrics)
endif()
