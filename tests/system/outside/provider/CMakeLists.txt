# An application's own providers. They see the public headers and nothing else of this project.
if(NOT TARGET cubridge::module)
  return()
endif()

# These two use no CUDA runtime, so their CUDA modules run on the test driver.
cubridge_add_provider(outside_host SOURCES host.c host_cuda.c CPU_SOURCES host.c NO_INSTALL)
cubridge_add_provider(outside_written SOURCES written.c CPU_SOURCES written.c NO_INSTALL)

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
if(toolkits)
  cubridge_add_provider(outside_kernels SOURCES kernels.cu device_function.cu SEPARABLE
    COMPILE_DEFINITIONS "WEIGHTS=1, 2" NO_INSTALL)
endif()

# The example also calls cuBLAS, whose header a toolkit may lack.
foreach(root IN LISTS toolkits)
  cubridge_toolkit_headers(${root} headers)
  if(NOT EXISTS ${headers}/cublas_v2.h)
    return()
  endif()
endforeach()
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/provider example EXCLUDE_FROM_ALL)
