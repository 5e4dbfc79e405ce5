# The link libraries and the stand-ins, both generated from lists/. Neither needs a toolkit.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|aarch64)$")
  add_feature_info("forwarding libraries" FALSE "they are written for x86-64 and aarch64")
  add_custom_target(stand_ins)
  return()
endif()

# Link-time optimisation cannot see the functions that are defined in assembly.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto)
cubridge_views(views loader/forward)
include_directories(${views})

function(generate output list)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/Generate.cmake)
  set(list ${CMAKE_CURRENT_SOURCE_DIR}/lists/${list}.txt)
  list(TRANSFORM ARGN PREPEND -D)
  add_custom_command(OUTPUT ${output} DEPENDS ${script} ${list} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLIST=${list} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/${output} ${ARGN} -P ${script})
endfunction()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT CUBRIDGE_INSTALL_DEVELOPMENT)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()

add_library(cubridge_link STATIC ${only_if_linked} first_call.c link.c)
target_link_libraries(cubridge_link PUBLIC cubridge_headers PRIVATE cubridge_static ${CMAKE_DL_LIBS})
set_target_properties(cubridge_link PROPERTIES EXPORT_NAME link)
set(link_targets cubridge_link)

set(wrapped_in_cuda cuGetErrorName,cuGetErrorString)
set(wrapped_in_cublasLt cublasLtMatmulPreferenceSetAttribute)
foreach(library cuda cublasLt cublas cufft)
  set(target cubridge_${library})
  generate(link/${library}.c ${library} KIND=link LIBRARY=${library} WRAPPED=${wrapped_in_${library}})
  add_library(${target} STATIC ${only_if_linked} link/${library}.c)
  add_library(cubridge::${library} ALIAS ${target})
  if(wrapped_in_${library})
    target_sources(${target} PRIVATE link_${library}.c)
  endif()
  # CUDA::toolkit brings the include folder, as the target that this replaces did.
  target_link_libraries(${target} PUBLIC cubridge_link INTERFACE $<TARGET_NAME_IF_EXISTS:CUDA::toolkit>)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${library})
  list(APPEND link_targets ${target})
endforeach()
target_link_libraries(cubridge_cublas PUBLIC cubridge_cublasLt)
set_property(GLOBAL PROPERTY CUBRIDGE_LINK_TARGETS ${link_targets})

add_custom_target(stand_ins)
if(PROJECT_IS_TOP_LEVEL OR CUBRIDGE_TOOLS OR CUBRIDGE_TESTS)
  include(${CMAKE_CURRENT_SOURCE_DIR}/StandIns.cmake)
endif()
