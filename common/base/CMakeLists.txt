kstep_library(kstep_base file.cc DEPS absl::status absl::statusor absl::strings absl::str_format
              absl::flags_marshalling)
kstep_test(base_test file_test.cc DEPS kstep_base)
