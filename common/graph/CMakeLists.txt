# Each problems/NAME.cc is a value of --problem, as an entry of problem_names.inc.
file(GLOB problems CONFIGURE_DEPENDS problems/*.cc)
list(TRANSFORM problems REPLACE ".*/(.*)\\.cc" "KSTEP_PROBLEM(\\1)" OUTPUT_VARIABLE entries)
list(JOIN entries "\n" entries)
file(CONFIGURE OUTPUT problem_names.inc CONTENT "@entries@\n" @ONLY)

kstep_public_library(kstep_graph arrays.cc cut.cc descend.cc edges.cc exact.cc generate.cc graph.cc
                     problem.cc problem_type.cc ${problems} DEPS kstep_base absl::flat_hash_set)
target_include_directories(kstep_graph PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kstep_test(graph_test graph_test.cc problem_test.cc problem_type_test.cc DEPS kstep_graph)
