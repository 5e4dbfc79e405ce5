add_executable(cuprobe 
  main.c session.c json.c terminal.c
  doctor.c find.c selftest.c check.c run.c
  check/exam.c check/subjects.c check/command_line.c
  check/python_host.c check/trial.c check/parts.c
  check/judge_libraries.c check/judge_driver.c check/triage.c check/spares.c check/repair.c
  check/shim_plan.c check/shim_cudnn.c check/judge_stand_ins.c check/shim_verdict.c
  check/metadata.c check/verdict.c check/wording.c check/link_folder.c)
target_link_libraries(cuprobe PRIVATE probes tools_common)
add_dependencies(cuprobe stand_ins)
install(TARGETS cuprobe)
install(FILES cuprobe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
