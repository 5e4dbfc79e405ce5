add_library(format_dcd STATIC dcd.c)
cubridge_may_include(format_dcd tools/formats/dcd loader/base)
target_link_libraries(format_dcd PUBLIC cubridge_base m)
