add_library(format_deepmd_system STATIC raw.c system.c types.c)
cubridge_may_include(format_deepmd_system tools/formats/deepmd/system tools/formats/npy loader/base)
target_link_libraries(format_deepmd_system PUBLIC format_npy cubridge_base m)
