target_sources(cumd PRIVATE infer.c frames.c model.c raw.c speed.c types.c)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(cumd PRIVATE CUMD_BIN_TO_LIB="${bin_to_lib}")
if(TARGET cubridge_model)
  add_dependencies(cumd cubridge_model) # it is loaded, not linked
endif()
