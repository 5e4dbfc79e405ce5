option(CUBRIDGE_MODEL_READER "Build libcubridge_model, if what it needs is there" ON)

# Finds a library that also links: a cross build may find the host's own. Debian keeps HDF5 under
# other names, and CMake's module for it would run the host's h5cc.
function(_cubridge_find_model_library name function)
  string(TOUPPER CUBRIDGE_${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${name}.h PATH_SUFFIXES ${name}/serial)
  find_library(${prefix}_LIBRARY NAMES ${name} ${name}_serial NAMES_PER_DIR)
  mark_as_advanced(${prefix}_INCLUDE_DIR ${prefix}_LIBRARY)
  if(NOT ${prefix}_LINKS AND ${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
    unset(${prefix}_LINKS CACHE) # look again, in case it has been installed since
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES ${${prefix}_INCLUDE_DIR})
    set(CMAKE_REQUIRED_LIBRARIES ${${prefix}_LIBRARY} m ${CMAKE_DL_LIBS})
    check_symbol_exists(${function} ${name}.h ${prefix}_LINKS)
  endif()
  if(NOT ${prefix}_LINKS)
    set(missing ${missing} lib${name} PARENT_SCOPE)
  endif()
endfunction()

set(feature "libcubridge_model reads DeePMD-kit's .dp and .yaml")
if(NOT CUBRIDGE_MODEL_READER)
  add_feature_info("Model reader" OFF "${feature}; CUBRIDGE_MODEL_READER is off")
  return()
endif()

include(CheckSymbolExists)
set(missing "")
_cubridge_find_model_library(hdf5 H5PLset_loading_state)
_cubridge_find_model_library(yaml yaml_parser_parse)
_cubridge_find_model_library(jansson json_loads)
if(missing)
  list(JOIN missing ", " missing)
  add_feature_info("Model reader" OFF "${feature}; it needs ${missing}")
  return()
endif()
add_feature_info("Model reader" ON "${feature}")

add_library(cubridge_model_formats INTERFACE)
target_include_directories(cubridge_model_formats SYSTEM INTERFACE
  ${CUBRIDGE_HDF5_INCLUDE_DIR} ${CUBRIDGE_YAML_INCLUDE_DIR} ${CUBRIDGE_JANSSON_INCLUDE_DIR})
target_link_libraries(cubridge_model_formats INTERFACE
  ${CUBRIDGE_HDF5_LIBRARY} ${CUBRIDGE_YAML_LIBRARY} ${CUBRIDGE_JANSSON_LIBRARY} m ${CMAKE_DL_LIBS})

add_library(cubridge_model SHARED
  file.c reader.c yaml_tree.c dp_tree.c dp_send.c node.c arrays.c
  model.c support.c descriptor.c fitting.c nets.c vacuum.c)
add_library(cubridge::model ALIAS cubridge_model)
cubridge_may_include(cubridge_model tools/formats/deepmd/model loader/base)
target_link_libraries(cubridge_model
  PUBLIC cubridge_headers PRIVATE cubridge_base cubridge_model_formats)
set_target_properties(cubridge_model PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME model C_VISIBILITY_PRESET default
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/cubridge_model.map)
target_link_options(cubridge_model PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cubridge_model.map)

install(TARGETS cubridge_model EXPORT cubridge LIBRARY COMPONENT cubridge_runtime NAMELINK_SKIP)
if(CUBRIDGE_INSTALL_DEVELOPMENT)
  install(TARGETS cubridge_model LIBRARY COMPONENT cubridge_development NAMELINK_ONLY)
endif()
