if(NOT TARGET cumd)
  return()
endif()

# The tests read and forge checkpoints with cumd's own code.
add_library(run_harness STATIC runs.c)
target_link_libraries(run_harness PUBLIC cumd_harness cumd_commands)

foreach(format 1 2 3 1-fast)
  configure_file(format-${format}.chk ${CUBRIDGE_TEST_DIR}/fixtures/format-${format}.chk COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/tools/quickstart ${CUBRIDGE_TEST_DIR}/fixtures/quickstart
               COPYONLY)

set(names format quickstart)
get_property(has_reader GLOBAL PROPERTY CUBRIDGE_HAS_OPENMM_READER)
if(has_reader)
  list(APPEND names ensembles inputs keeping outputs replicas resume speed)
endif()

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
foreach(name IN LISTS names)
  cubridge_add_test(run_${name} SOURCES ${name}.c LIBRARIES run_harness DEPENDS cumd ${providers})
endforeach()
add_dependencies(test_run_quickstart cuprobe)
if(TARGET test_run_replicas AND TARGET emulated_cufft)
  add_dependencies(test_run_replicas emulated_cufft)
endif()
