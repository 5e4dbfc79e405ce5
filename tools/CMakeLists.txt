include(Externals)

add_subdirectory(cli)
add_subdirectory(workloads)
add_subdirectory(formats)
add_subdirectory(cuprobe)
add_subdirectory(cumd)
add_subdirectory(bench)
