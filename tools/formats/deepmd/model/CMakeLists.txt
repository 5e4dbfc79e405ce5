option(CUBRIDGE_MODEL_READER "Build libcubridge_model, if what it needs is there" ON)
option(CUBRIDGE_REQUIRE_MODEL_READER "Fail if libcubridge_model would lack a format" OFF)

# Says why a part is left out. The Python module repeats the cause to whoever asks for a model.
function(_cubridge_lack_reader name feature cause)
  add_feature_info(${name} OFF "${feature}; ${cause}")
  set_property(GLOBAL PROPERTY CUBRIDGE_WHY_NO_MODEL_READER "${cause}")
  if(CUBRIDGE_REQUIRE_MODEL_READER AND CUBRIDGE_MODEL_READER)
    message(FATAL_ERROR "${name}: ${cause}, and CUBRIDGE_REQUIRE_MODEL_READER is on.")
  endif()
endfunction()

set(feature "libcubridge_model reads DeePMD-kit's .dp and .yaml")
if(NOT CUBRIDGE_MODEL_READER)
  _cubridge_lack_reader("Model reader" "${feature}" "CUBRIDGE_MODEL_READER is off")
  return()
endif()

set(missing "")
cubridge_find_external(hdf5 hdf5.h H5PLset_loading_state)
cubridge_find_external(yaml yaml.h yaml_parser_parse)
cubridge_find_external(jansson jansson.h json_loads)
if(missing)
  list(JOIN missing ", " missing)
  _cubridge_lack_reader("Model reader" "${feature}" "it needs ${missing}")
  return()
endif()
add_feature_info("Model reader" ON "${feature}")

add_library(cubridge_model_formats INTERFACE)
target_link_libraries(cubridge_model_formats INTERFACE
  cubridge_external_hdf5 cubridge_external_yaml cubridge_external_jansson)

add_library(cubridge_model SHARED
  file.c read.c reader.c yaml_tree.c dp_tree.c dp_child.c dp_send.c node.c arrays.c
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

add_subdirectory(frozen)

install(TARGETS cubridge_model EXPORT cubridge LIBRARY COMPONENT cubridge_runtime NAMELINK_SKIP)
if(CUBRIDGE_INSTALL_DEVELOPMENT)
  install(TARGETS cubridge_model LIBRARY COMPONENT cubridge_development NAMELINK_ONLY)
endif()
