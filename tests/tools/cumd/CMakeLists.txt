add_library(cumd_harness STATIC harness.c sample.c)
target_link_libraries(cumd_harness PUBLIC tools_cli tools_workloads cubridge_static)

add_library(plain_peer MODULE plain_peer.c)

add_library(tiny_cublaslt SHARED tiny_cublaslt.c)
set_target_properties(tiny_cublaslt PROPERTIES OUTPUT_NAME cublasLt VERSION 12.4.5.8 SOVERSION 12
  LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/tiny_cublaslt)

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
cubridge_add_test(examples SOURCES examples.c LIBRARIES cumd_harness
  DEPENDS example_dynamics example_forces example_cublas_version bench_discovery tiny_cublaslt ${providers})

if(NOT TARGET cumd)
  return()
endif()

foreach(name assemble bench files usage)
  cubridge_add_test(cumd_${name} SOURCES ${name}.c LIBRARIES cumd_harness DEPENDS cumd ${providers})
endforeach()
add_dependencies(test_cumd_assemble fake_cuda)
add_dependencies(test_cumd_bench plain_peer)

add_test(NAME moved_prefix
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/prefix
          -P ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.cmake)
