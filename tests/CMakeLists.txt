include(Testing)

add_subdirectory(support)
add_subdirectory(loader)
add_subdirectory(providers)
add_subdirectory(cuprobe)
add_subdirectory(cumd)
add_subdirectory(outside)
add_subdirectory(packages)
