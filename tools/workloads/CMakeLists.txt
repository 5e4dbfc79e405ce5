add_library(tools_common STATIC cli.c system.c tiling.c timing.c water.c)
target_include_directories(tools_common PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tools_common PUBLIC cubridge_base cubridge::headers m)

# A fused multiply-add rounds differently, and the water box must have the same bits everywhere.
set_source_files_properties(water.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
