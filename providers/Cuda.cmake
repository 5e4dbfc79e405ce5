# The CUDA providers: one source tree, built once for each toolkit.

set(cuda_majors)
set(image_dir ${CMAKE_CURRENT_BINARY_DIR}/cuda)

function(_cubridge_use_toolkit target major)
  target_include_directories(${target} SYSTEM PRIVATE ${headers_${major}})
  target_compile_definitions(${target} PRIVATE CBR_CUDA_MAJOR=${major})
endfunction()

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers_${major})
  set(root_${major} ${root})
  list(APPEND cuda_majors ${major})
  _cubridge_add_provider_module(cuda${major} modules/cuda.c)
  _cubridge_use_toolkit(provider_cuda${major} ${major})
endforeach()

function(_cubridge_add_cuda_sources)
  foreach(major IN LISTS cuda_majors)
    _cubridge_add_part(cuda cuda${major} provider_cuda${major} "${ARGN}")
    _cubridge_use_toolkit(${part} ${major})
  endforeach()
endfunction()

# _cubridge_add_cuda_image(NAME SOURCE [NVCC_OPTION...]) compiles kernels into a fat binary, which
# the provider holds as the array cbr_NAME. Call it after _cubridge_add_cuda_sources().
function(_cubridge_add_cuda_image name source)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME own)
  _cubridge_folders_in_sight(cuda folders)
  cubridge_views(includes ${folders})
  list(TRANSFORM includes PREPEND -I)
  foreach(major IN LISTS cuda_majors)
    set(image ${image_dir}${major}/${name}.fatbin)
    cubridge_add_fatbin(${image} TOOLKIT ${root_${major}} SOURCE cuda/${source}
      OPTIONS ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/include)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules/image.c.in ${image}.c @ONLY)
    set_property(SOURCE ${image}.c PROPERTY OBJECT_DEPENDS ${image})
    target_sources(provider_${own}_cuda${major} PRIVATE ${image}.c)
  endforeach()
endfunction()
