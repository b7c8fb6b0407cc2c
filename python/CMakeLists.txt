# The Python extension, kstep._core. It is for Python's stable ABI, so that one build serves every
# Python from 3.10 on. nanobind's own run-time comes from the package nanobind-backend.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core BACKEND_MODULE nanobind_backend NB_DOMAIN kstep NB_SUPPRESS_WARNINGS
                    NOSTRIP PROTECT_STACK core/calls.cc core/data_sets.cc core/environment.cc
                    core/labels.cc core/models.cc core/module.cc core/networks.cc core/problems.cc
                    core/solving.cc core/training.cc)
target_link_libraries(_core PRIVATE kstep_learner kstep_library kstep_module)
# It shares its process with torch and grpcio, which bring their own protobuf and Abseil.
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/core/exports.map)
# The package looks for it in ../lib/kstep, from the folder of the programs.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kstep)
install(TARGETS _core DESTINATION lib/kstep COMPONENT python)
