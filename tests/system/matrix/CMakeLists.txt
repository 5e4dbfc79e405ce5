# What each CUDA major's build must meet, and the programs that tools/matrix/run needs.
get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
if(NOT toolkits)
  return()
endif()

include(Declarations.cmake)

add_library(matrix_driver MODULE ../../support/fake_driver.c driver_modules.c fatbin.c)
target_link_libraries(matrix_driver PRIVATE ${CMAKE_DL_LIBS})
target_link_options(matrix_driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(matrix_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_TEST_DIR}/fixtures/matrix)
if(CUBRIDGE_ARCHITECTURES)
  list(GET CUBRIDGE_ARCHITECTURES -1 stand_in)
  string(REGEX MATCH "[0-9]+" stand_in ${stand_in})
  target_compile_definitions(matrix_driver PRIVATE STAND_IN_SM=${stand_in})
endif()

foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  add_library(refusals_cuda${major} OBJECT driver_refusals.c)
  target_include_directories(refusals_cuda${major} SYSTEM PRIVATE ${headers})
  target_link_libraries(refusals_cuda${major} PRIVATE cubridge_headers)
  set_target_properties(refusals_cuda${major} PROPERTIES C_VISIBILITY_PRESET default)
  target_link_libraries(matrix_driver PRIVATE refusals_cuda${major})

  _cubridge_architectures(${root} architectures)
  string(REGEX MATCHALL "[0-9]+" architectures "${architectures}")
  list(JOIN architectures "," architectures)
  cubridge_add_test(floors_cuda${major} SOURCES floors.c fatbin.c
    LIBRARIES fake_machine probes DEPENDS matrix_driver provider_cuda${major})
  target_compile_definitions(test_floors_cuda${major} PRIVATE
    MAJOR=${major} ARCHITECTURES=${architectures})
  # The oldest driver of a major cannot compile the PTX of a later release.
  if(CUBRIDGE_ARCHITECTURES MATCHES "-virtual")
    set_tests_properties(floors_cuda${major} PROPERTIES DISABLED TRUE)
  endif()
endforeach()

add_executable(matrix_application application.c)
target_link_libraries(matrix_application PRIVATE cubridge)
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_PREFIX}/matrix ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(matrix_application PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")
install(TARGETS matrix_application matrix_driver
        DESTINATION matrix COMPONENT matrix EXCLUDE_FROM_ALL)

include(Forwarding.cmake)
include(StaticRuntime.cmake)
