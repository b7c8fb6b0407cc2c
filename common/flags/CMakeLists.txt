kstep_library(kstep_flags reading.cc DEPS kstep_formats kstep_model kstep_process)
