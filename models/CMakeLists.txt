# Each NAME.kstep here is built into the programs, as an entry of model_bytes.inc.
file(GLOB models CONFIGURE_DEPENDS *.kstep)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
set(entries "")
foreach(model IN LISTS models)
  get_filename_component(name ${model} NAME_WE)
  file(SIZE ${model} size)
  file(READ ${model} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(CONFIGURE OUTPUT model_bytes.inc CONTENT "@entries@" @ONLY)

kstep_library(kstep_models built_in.cc DEPS kstep_wire_model)
target_include_directories(kstep_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# As files too, for `learner --init_model`.
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/kstep/models COMPONENT models
        FILES_MATCHING PATTERN *.kstep PATTERN *.flags)
