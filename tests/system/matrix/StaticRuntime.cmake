# The programs of the cell that tries each toolkit's static runtime. They are as bare as the linker
# can make them.
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  find_file(runtime_${major} libcudart_static.a PATHS ${root} PATH_SUFFIXES lib64 lib
            NO_DEFAULT_PATH NO_CACHE)
  if(runtime_${major} AND TARGET cubridge::cublas)
    set(program matrix_runtime${major})
    add_executable(${program} static_runtime.c)
    target_include_directories(${program} SYSTEM PRIVATE ${headers})
    target_link_libraries(${program} PRIVATE
      cubridge::cublas ${runtime_${major}} Threads::Threads rt ${CMAKE_DL_LIBS})
    target_link_options(${program} PRIVATE LINKER:--strip-all,--gc-sections)
    install(TARGETS ${program} DESTINATION matrix COMPONENT matrix EXCLUDE_FROM_ALL)
  endif()
endforeach()
