find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

kstep_public_library(kstep_formats columns.cc declared.cc detect.cc foreign.cc header.cc
                     matrix.cc numbering.cc partition.cc problem_file.cc rows.cc
                     spellings.cc table.cc vertex_names.cc weights.cc
                     DEPS kstep_graph absl::flat_hash_map ${UTF8PROC_LIBRARY})
target_link_libraries(kstep_formats PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
kstep_test(formats_test problem_file_test.cc DEPS kstep_formats)

# `make fuzz-formats` runs it. Other builds only keep it compiling.
if(KSTEP_SANITIZE MATCHES fuzzer)
  _kstep_executable(formats_fuzzer tests formats_fuzzer.cc DEPS kstep_formats -fsanitize=fuzzer)
elseif(KSTEP_TESTS)
  kstep_library(formats_fuzzer formats_fuzzer.cc DEPS kstep_formats)
endif()
