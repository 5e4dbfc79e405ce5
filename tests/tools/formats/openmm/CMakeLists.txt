if(NOT TARGET cumd)
  return()
endif()

get_property(has_reader GLOBAL PROPERTY CUBRIDGE_HAS_OPENMM_READER)
if(NOT has_reader)
  add_test(NAME openmm_absent COMMAND cumd forces system.xml state.xml --out out)
  set_tests_properties(openmm_absent PROPERTIES PASS_REGULAR_EXPRESSION "built without the reader")
  return()
endif()

foreach(name system customs state)
  configure_file(samples/${name}.xml ${CUBRIDGE_TEST_DIR}/fixtures/openmm/${name}.xml COPYONLY)
endforeach()

add_library(openmm_sample STATIC sample.c)
target_link_libraries(openmm_sample PUBLIC cumd_harness format_openmm)

foreach(name system custom files)
  cubridge_add_test(openmm_${name} SOURCES ${name}.c LIBRARIES openmm_sample)
endforeach()

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
cubridge_add_test(openmm_forces SOURCES forces.c LIBRARIES openmm_sample DEPENDS cumd ${providers})

# tools/dev/fuzz links it. Compiling it here keeps it under the warnings and clang-tidy.
add_library(fuzz_openmm_reader OBJECT fuzz_reader.c)
target_link_libraries(fuzz_openmm_reader PRIVATE format_openmm)
