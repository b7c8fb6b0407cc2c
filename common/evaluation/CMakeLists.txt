kstep_library(kstep_evaluation accuracy.cc draw.cc labels.cc DEPS kstep_policy kstep_search)
kstep_test(evaluation_test evaluation_test.cc DEPS kstep_evaluation)
