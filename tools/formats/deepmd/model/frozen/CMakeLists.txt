add_library(cubridge_frozen OBJECT)
set_target_properties(cubridge_frozen PROPERTIES POSITION_INDEPENDENT_CODE ON)
cubridge_may_include(cubridge_frozen tools/formats/deepmd/model loader/base)
target_link_libraries(cubridge_frozen PRIVATE cubridge_base cubridge_model_formats)
target_link_libraries(cubridge_model PRIVATE cubridge_frozen)

set(feature "libcubridge_model reads DeePMD-kit's .pb")
set(missing "")
cubridge_find_external(protobuf-c protobuf-c/protobuf-c.h protobuf_c_message_unpack)
find_program(CUBRIDGE_PROTOC_C protoc-c)
if(missing OR NOT CUBRIDGE_PROTOC_C)
  add_feature_info("Frozen reader" OFF "${feature}; it needs protobuf-c and protoc-c")
  target_sources(cubridge_frozen PRIVATE absent.c)
  return()
endif()
add_feature_info("Frozen reader" ON "${feature}")

add_custom_command(OUTPUT graph.pb-c.c graph.pb-c.h DEPENDS graph.proto VERBATIM
  COMMAND ${CUBRIDGE_PROTOC_C} --c_out=. --proto_path=${CMAKE_CURRENT_SOURCE_DIR} graph.proto)
add_library(cubridge_graph STATIC graph.pb-c.c)
set_target_properties(cubridge_graph PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(cubridge_graph PRIVATE -w) # it is not our code
target_include_directories(cubridge_graph SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cubridge_graph PUBLIC cubridge_external_protobuf-c)

target_sources(cubridge_frozen PRIVATE
  constants.c descriptor.c embeddings.c energy.c environment.c frozen.c graph.c nets.c parse.c)
target_link_libraries(cubridge_frozen PRIVATE cubridge_graph)
