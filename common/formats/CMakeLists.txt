find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
find_path(UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

kstep_library(kstep_formats columns.cc declared.cc detect.cc edges.cc graph_file.cc header.cc
              headings.cc numbering.cc partition.cc rows.cc spellings.cc table.cc text.cc
              vertex_names.cc weights.cc
              DEPS kstep_graph absl::flat_hash_map nlohmann_json::nlohmann_json ZLIB::ZLIB
                   ${CSV_LIBRARY} PkgConfig::utf8proc)
target_include_directories(kstep_formats SYSTEM PUBLIC ${CSV_INCLUDE_DIR} ${UTF8_INCLUDE_DIR})
kstep_library(kstep_graph_flags graph_flags.cc DEPS kstep_formats kstep_process)
kstep_test(formats_test graph_file_test.cc DEPS kstep_formats)

# `make fuzz-formats` runs it. Other builds only keep it compiling.
if(KSTEP_SANITIZE MATCHES fuzzer)
  _kstep_executable(formats_fuzzer tests formats_fuzzer.cc DEPS kstep_formats -fsanitize=fuzzer)
elseif(KSTEP_TESTS)
  kstep_library(formats_fuzzer formats_fuzzer.cc DEPS kstep_formats)
endif()
