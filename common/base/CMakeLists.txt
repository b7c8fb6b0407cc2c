find_package(ZLIB REQUIRED)
find_path(UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

kstep_public_library(kstep_base cores.cc file.cc huge_pages.cc lines.cc suggest.cc text_file.cc
                     thread_pool.cc
                     DEPS absl::status absl::statusor absl::strings absl::str_format
                          absl::flags_marshalling Threads::Threads ZLIB::ZLIB)
target_include_directories(kstep_base SYSTEM PRIVATE ${UTF8_INCLUDE_DIR})
kstep_test(base_test file_test.cc thread_pool_test.cc DEPS kstep_base)
