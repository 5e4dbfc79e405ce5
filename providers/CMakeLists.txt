# One module for the CPU, and one for each CUDA toolkit. Every folder adds its parts to them.
include(Toolkits)

function(_cubridge_add_provider_module name source)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/provider_exports.map)
  add_library(provider_${name} MODULE ${source} modules/entry.c)
  cubridge_may_include(provider_${name} providers)
  target_link_libraries(provider_${name} PRIVATE m Threads::Threads)
  target_link_options(provider_${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(provider_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME cubridge-${name} LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${CUBRIDGE_PROVIDER_DIR})
  install(TARGETS provider_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cubridge)
  set_property(GLOBAL APPEND PROPERTY CUBRIDGE_PROVIDER_TARGETS provider_${name})
endfunction()

# What the current folder's code for one SIDE, which is common, cpu or cuda, may include: that side
# and the common code, of itself, of the runtime, and of the capabilities that it `builds_on`.
function(_cubridge_folders_in_sight side result)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME own)
  set(folders loader/base)
  foreach(folder runtime ${own} ${builds_on})
    list(APPEND folders providers/${folder}/common providers/${folder}/${side})
  endforeach()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

# Compiles SOURCES, from the current folder's SIDE, into MODULES. Sets `part` to the new target.
function(_cubridge_add_part side suffix modules sources)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME own)
  set(part provider_${own}_${suffix})
  list(TRANSFORM sources PREPEND ${side}/)
  add_library(${part} OBJECT ${sources})
  _cubridge_folders_in_sight(${side} folders)
  cubridge_may_include(${part} ${folders} loader/base/sized.h)
  foreach(module IN LISTS modules)
    target_link_libraries(${module} PRIVATE ${part})
  endforeach()
  set(part ${part} PARENT_SCOPE)
endfunction()

# _cubridge_add_common_sources(SOURCE...): host code that every provider has.
function(_cubridge_add_common_sources)
  get_property(modules GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
  _cubridge_add_part(common common "${modules}" "${ARGN}")
endfunction()

include(Cpu.cmake)
include(Cuda.cmake)

add_subdirectory(runtime)
add_subdirectory(assemble)
add_subdirectory(infer)
add_subdirectory(md)
