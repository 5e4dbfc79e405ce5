add_library(tools_cli STATIC cli.c timing.c)
cubridge_may_include(tools_cli tools/cli loader/base)
target_link_libraries(tools_cli PUBLIC cubridge_base)
