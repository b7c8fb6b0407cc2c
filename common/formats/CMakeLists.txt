find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

kstep_library(kstep_formats columns.cc declared.cc detect.cc edges.cc graph_file.cc header.cc
              headings.cc numbering.cc partition.cc rows.cc table.cc text.cc vertex_names.cc
              weights.cc
              DEPS kstep_graph absl::flat_hash_map nlohmann_json::nlohmann_json ZLIB::ZLIB
                   ${CSV_LIBRARY})
target_include_directories(kstep_formats SYSTEM PUBLIC ${CSV_INCLUDE_DIR} ${UTF8_INCLUDE_DIR})
kstep_library(kstep_graph_flags graph_flags.cc DEPS kstep_formats kstep_process)
