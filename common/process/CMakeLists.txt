kstep_library(kstep_process child.cc command_line.cc fatal.cc signals.cc
              DEPS kstep_base absl::flags absl::flags_reflection spdlog::spdlog Threads::Threads)
set_source_files_properties(command_line.cc PROPERTIES
                            COMPILE_DEFINITIONS KSTEP_VERSION="${PROJECT_VERSION}")
kstep_test(process_test process_test.cc DEPS kstep_process)
