include(Toolkits)

include_directories(${CMAKE_CURRENT_SOURCE_DIR})
link_libraries(cubridge::headers)

add_library(provider_common OBJECT common/assemble_args.c common/assemble_fault.c common/fail.c)
add_subdirectory(common/infer)
add_subdirectory(common/md)

# cubridge_add_provider(NAME SOURCE...) builds and installs cubridge-NAME.so, as provider_NAME.
function(cubridge_add_provider name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/exports.map)
  add_library(provider_${name} MODULE ${ARGN})
  target_link_libraries(provider_${name} PRIVATE provider_common)
  target_link_options(provider_${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(provider_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME cubridge-${name} LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_PROVIDER_DIR})
  install(TARGETS provider_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubridge)
  set_property(GLOBAL APPEND PROPERTY CUBRIDGE_PROVIDER_TARGETS provider_${name})
endfunction()

add_subdirectory(cpu)
add_subdirectory(cuda)
