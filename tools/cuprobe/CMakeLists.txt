add_executable(cuprobe main.c session.c doctor.c find.c selftest.c json.c terminal.c)
target_link_libraries(cuprobe PRIVATE probes tools_common)
install(TARGETS cuprobe)
