# Each models/NAME.kstep is built into the library, as an entry of model_bytes.inc.
file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.kstep)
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

kstep_public_library(kstep_model built_in.cc checkpoint_file.cc model_file.cc
                     DEPS kstep_policy kstep_checkpoint_proto ZLIB::ZLIB)
target_include_directories(kstep_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kstep_test(model_test model_file_test.cc DEPS kstep_model)
