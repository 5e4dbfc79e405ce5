add_subdirectory(common)
add_subdirectory(cuprobe)
add_subdirectory(cumd)
add_subdirectory(bench)
