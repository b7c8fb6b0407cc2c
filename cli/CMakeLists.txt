kstep_program(kstep
  flags.cc
  info.cc
  main.cc
  DEPS
  kstep_graph_flags
  nlohmann_json::nlohmann_json
)
