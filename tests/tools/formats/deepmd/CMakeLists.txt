if(NOT TARGET cumd)
  return()
endif()

if(NOT TARGET cubridge_model)
  add_test(NAME model_absent COMMAND cumd infer model.dp system --out out)
  set_tests_properties(model_absent PROPERTIES
    PASS_REGULAR_EXPRESSION "cannot load the reader of models;cannot read the model")
  return()
endif()

configure_file(tiny.yaml ${CUBRIDGE_TEST_DIR}/fixtures/tiny.yaml COPYONLY)

add_library(model_tree STATIC tree.c)
target_link_libraries(model_tree PUBLIC cumd_harness cubridge::model cubridge_model_formats)

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
cubridge_add_test(model_reading SOURCES reading.c LIBRARIES model_tree)
cubridge_add_test(model_refusals SOURCES refusals.c LIBRARIES model_tree DEPENDS cumd)
cubridge_add_test(model_memory SOURCES memory.c LIBRARIES model_tree scarce_memory)
cubridge_add_test(cumd_infer SOURCES command.c LIBRARIES model_tree DEPENDS cumd ${providers})

if(TARGET cubridge_graph)
  foreach(name two_sides compressed)
    configure_file(frozen/${name}.pb ${CUBRIDGE_TEST_DIR}/fixtures/${name}.pb COPYONLY)
  endforeach()
  cubridge_add_test(model_frozen SOURCES frozen.c
    LIBRARIES model_tree cubridge_graph cubridge ${CMAKE_DL_LIBS} DEPENDS provider_cpu)
  target_compile_definitions(test_model_memory PRIVATE HAS_FROZEN_READER)
endif()

# tools/dev/fuzz links it. Compiling it here keeps it under the warnings and clang-tidy.
add_library(fuzz_model OBJECT fuzz_model.c)
target_link_libraries(fuzz_model PRIVATE cubridge_base cubridge_model_formats)
