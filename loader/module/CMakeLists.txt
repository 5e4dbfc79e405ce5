# What cubridge_add_provider() links into an application's modules: the code behind module.h.

if(NOT PROJECT_IS_TOP_LEVEL AND NOT CUBRIDGE_INSTALL_DEVELOPMENT)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()

# A module is linked by its own project's compiler, which may not read another's bytecode.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_library(cubridge_module STATIC ${only_if_linked}
  arrays.c call.c entry.c failures.c gpu_code.c libraries.c session.c ../base/arena.c)
add_library(cubridge::module ALIAS cubridge_module)
add_library(cubridge::link ALIAS cubridge_link)
target_compile_options(cubridge_module PRIVATE -fno-lto)
cubridge_may_include(cubridge_module loader/module loader/forward loader/base)
target_link_libraries(cubridge_module PUBLIC cubridge_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

get_property(link_targets GLOBAL PROPERTY CUBRIDGE_LINK_TARGETS)
set_target_properties(cubridge_module PROPERTIES
  EXPORT_NAME module CUBRIDGE_LINK_TARGETS "${link_targets}" EXPORT_PROPERTIES CUBRIDGE_LINK_TARGETS)
