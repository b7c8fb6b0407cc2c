kstep_library(kstep_settings settings.cc DEPS kstep_evaluation)
kstep_test(settings_test settings_test.cc DEPS kstep_settings)
