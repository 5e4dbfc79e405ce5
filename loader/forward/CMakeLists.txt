# The link libraries and the stand-ins, whose functions are in lists/. Neither needs a toolkit.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|aarch64)$")
  add_feature_info("forwarding libraries" FALSE "they are written for x86-64 and aarch64")
  add_custom_target(stand_ins)
  return()
endif()

# Link-time optimisation cannot see the functions that are defined in assembly.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto)
cubridge_views(views loader/forward loader/base)
include_directories(${views})

if(NOT PROJECT_IS_TOP_LEVEL AND NOT CUBRIDGE_INSTALL_DEVELOPMENT)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()

add_library(cubridge_link STATIC ${only_if_linked} first_call.c link.c link_refusal.c link_search.c)
target_link_libraries(cubridge_link PUBLIC cubridge_headers PRIVATE cubridge_static ${CMAKE_DL_LIBS})
set_target_properties(cubridge_link PROPERTIES EXPORT_NAME link)
set(link_targets cubridge_link)

foreach(library cuda cublasLt cublas cufft curand cusolver cusparse nvrtc nvml nccl)
  set(target cubridge_${library})
  add_library(${target} STATIC ${only_if_linked} link_functions.c)
  target_compile_definitions(${target} PRIVATE LIBRARY=cbr_link_${library} NAME="${library}"
                                               LIST="lists/${library}.inc")
  add_library(cubridge::${library} ALIAS ${target})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/link_${library}.c)
    target_sources(${target} PRIVATE link_${library}.c)
  endif()
  # CUDA::toolkit brings the include folder, as the target that this replaces did.
  target_link_libraries(${target} PUBLIC cubridge_link INTERFACE $<TARGET_NAME_IF_EXISTS:CUDA::toolkit>)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${library})
  list(APPEND link_targets ${target})
endforeach()
# Each brings what FindCUDAToolkit's target brings, in any version of CMake.
target_link_libraries(cubridge_cublas PUBLIC cubridge_cublasLt)
target_link_libraries(cubridge_cusolver PUBLIC cubridge_cublas cubridge_cusparse)
target_link_libraries(cubridge_nvrtc PUBLIC cubridge_cuda)
set_property(GLOBAL PROPERTY CUBRIDGE_LINK_TARGETS ${link_targets})

add_custom_target(stand_ins)
if(PROJECT_IS_TOP_LEVEL OR CUBRIDGE_TOOLS OR CUBRIDGE_TESTS)
  include(${CMAKE_CURRENT_SOURCE_DIR}/StandIns.cmake)
endif()
