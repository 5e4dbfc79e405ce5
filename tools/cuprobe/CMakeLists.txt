add_executable(cuprobe main.c session.c json.c terminal.c doctor.c find.c selftest.c check.c run.c
               trace.c machines.c table.c needs.c profile.c)
cubridge_may_include(cuprobe tools/cuprobe tools/cli tools/workloads probes loader/base loader/internal.h)
cubridge_name_majors(cuprobe)
target_link_libraries(cuprobe PRIVATE probes_profile probes_trace tools_cli tools_workloads)
add_dependencies(cuprobe stand_ins)
install(TARGETS cuprobe)
install(FILES cuprobe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
