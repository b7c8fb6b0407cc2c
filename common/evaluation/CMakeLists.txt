kstep_public_library(kstep_evaluation accuracy.cc draw.cc evaluate.cc labels.cc predictor.cc report.cc
                     DEPS kstep_model kstep_search)
target_link_libraries(kstep_evaluation PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
kstep_test(evaluation_test evaluation_test.cc DEPS kstep_evaluation)
