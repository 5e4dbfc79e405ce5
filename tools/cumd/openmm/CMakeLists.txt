add_library(cumd_openmm STATIC inputs.c write_state.c absent.c)
target_link_libraries(cumd_openmm PUBLIC tools_common)
