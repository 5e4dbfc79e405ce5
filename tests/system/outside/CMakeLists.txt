if(NOT TARGET outside_host)
  return()
endif()

add_library(outside_driver MODULE
  ../../support/fake_driver.c ../matrix/driver_modules.c ../matrix/fatbin.c driver_memory.c)
target_link_libraries(outside_driver PRIVATE ${CMAKE_DL_LIBS})
target_link_options(outside_driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(outside_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/outside)

cubridge_add_test(outside SOURCES outside.c
  LIBRARIES outside_host outside_written fake_machine ${CMAKE_DL_LIBS}
  DEPENDS outside_driver provider_cpu)
if(NOT TARGET outside_kernels)
  return()
endif()
cubridge_add_test(outside_gpu SOURCES outside_gpu.c LIBRARIES outside_kernels cubridge LABELS gpu)
if(TARGET layer)
  add_dependencies(test_outside_gpu saxpy layer)
endif()
