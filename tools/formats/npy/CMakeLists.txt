add_library(format_npy STATIC header.c read.c write.c)
cubridge_may_include(format_npy tools/formats/npy loader/base)
target_link_libraries(format_npy PUBLIC cubridge_base)
