# The programs of the cells that try the link libraries and the stand-ins.

function(add_matrix_program target)
  install(TARGETS ${target} DESTINATION matrix COMPONENT matrix EXCLUDE_FROM_ALL)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

add_executable(matrix_relocate relocate.c)
add_matrix_program(matrix_relocate)

set(oldest_major 1000)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  file(GLOB cublas ${root}/lib64/libcublas.so ${root}/targets/*/lib/libcublas.so)
  if(NOT cublas OR NOT EXISTS ${headers}/cublasLt.h OR NOT EXISTS ${headers}/cufft.h)
    continue()
  endif()
  list(GET cublas 0 cublas)
  add_library(matrix_neighbour${major} MODULE neighbour.c)
  target_include_directories(matrix_neighbour${major} SYSTEM PRIVATE ${headers})
  target_link_libraries(matrix_neighbour${major} PRIVATE ${cublas})
  add_matrix_program(matrix_neighbour${major})
  if(major LESS oldest_major)
    set(oldest_major ${major})
    set(oldest_headers ${headers})
  endif()
endforeach()

if(oldest_headers AND TARGET cubridge::cublas)
  add_executable(matrix_linked linked.c)
  target_include_directories(matrix_linked SYSTEM PRIVATE ${oldest_headers})
  target_link_libraries(matrix_linked PRIVATE
    cubridge::cuda cubridge::cublas cubridge::cublasLt cubridge::cufft)
  # As a host of plugins is linked. Only the archives' own hiding then protects the neighbour.
  target_link_options(matrix_linked PRIVATE -rdynamic)
  add_matrix_program(matrix_linked)
endif()
