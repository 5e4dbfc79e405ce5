add_library(tools_workloads STATIC system.c tiling.c water.c)
cubridge_may_include(tools_workloads tools/workloads)
target_link_libraries(tools_workloads PUBLIC m)

# A fused multiply-add rounds differently, and the water box must have the same bits everywhere.
set_source_files_properties(water.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
