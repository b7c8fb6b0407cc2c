kstep_library(kstep_module module_network.cc padded_batch.cc DEPS kstep_policy)
target_link_libraries(kstep_module PRIVATE nlohmann_json::nlohmann_json)
kstep_library(kstep_module_host host.cc DEPS kstep_module kstep_process)
