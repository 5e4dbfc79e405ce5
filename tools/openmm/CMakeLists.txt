# The OpenMM platform: one plugin for each minor release, since OpenMM's classes change with each.
include(Releases.cmake)
if(NOT CUBRIDGE_OPENMM)
  add_feature_info("OpenMM platform" OFF "CUBRIDGE_OPENMM names the releases to build it for")
  return()
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#include <charconv>
    int main() { char text[9]; return !std::to_chars(text, text + 9, 0.5).ptr; }" CUBRIDGE_HAS_CXX17)
endif()
if(NOT CUBRIDGE_HAS_CXX17)
  _cubridge_lack_openmm("The OpenMM platform needs a C++17 compiler, such as GCC 11 or later.")
  return()
endif()

add_library(openmm_core STATIC core/changes.c core/checkpoint.c core/compute.c core/errors.c
            core/life.c core/provider.c core/queue.c core/state.c core/steps.c)
cubridge_may_include(openmm_core tools/openmm/core tools/formats/openmm loader/base)
target_link_libraries(openmm_core PUBLIC format_openmm_tree cubridge::static)

get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "prototypes$") # these are for C alone

function(_cubridge_add_openmm_plugin major minor root)
  set(target openmm_plugin_${major}_${minor})
  math(EXPR release "100 * ${major} + ${minor}")
  add_library(${target} MODULE plugin/barostat.cpp plugin/force_kernels.cpp plugin/integrators.cpp
              plugin/motion_kernels.cpp plugin/outline.cpp plugin/platform.cpp
              plugin/platform_data.cpp plugin/state_kernels.cpp plugin/tree.cpp)
  cubridge_may_include(${target} tools/openmm/core tools/formats/openmm loader/base)
  target_include_directories(${target} SYSTEM PRIVATE ${root}/include)
  target_compile_definitions(${target} PRIVATE CUBRIDGE_OPENMM_RELEASE=${release})
  target_link_libraries(${target} PRIVATE openmm_core Threads::Threads ${root}/lib/libOpenMM.so)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin/exports.map)
  # It must get the libOpenMM that is already loaded, so it names no folder. It stays out of
  # OpenMM's own folder of plugins, where every program would load it.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cubridge_openmm-${major}.${minor}
    COMPILE_OPTIONS "${options}" SKIP_BUILD_RPATH ON)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR})
  set_property(GLOBAL APPEND PROPERTY CUBRIDGE_OPENMM_TARGETS ${target})
endfunction()

set(built "")
foreach(entry IN LISTS CUBRIDGE_OPENMM)
  if(NOT entry MATCHES "^([0-9]+)\\.([0-9]+)(=(.+))?$")
    message(FATAL_ERROR "CUBRIDGE_OPENMM has '${entry}'. Give a release, such as 8.6 or 8.6=PREFIX.")
  endif()
  set(major ${CMAKE_MATCH_1})
  set(minor ${CMAKE_MATCH_2})
  _cubridge_find_openmm(${major}.${minor} "${CMAKE_MATCH_4}" root)
  if(root)
    _cubridge_add_openmm_plugin(${major} ${minor} ${root})
    string(APPEND built " ${major}.${minor}")
  endif()
endforeach()
add_feature_info("OpenMM platform" built "for the releases:${built}")
