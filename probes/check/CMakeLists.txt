add_library(probes_check STATIC
  exam.c
  subjects/command_line.c subjects/subjects.c
  surroundings/installed.c surroundings/python_host.c surroundings/spares.c
  trial/ask.c trial/judge_driver.c trial/judge_libraries.c trial/judge_stand_ins.c trial/parts.c
  trial/trial.c
  repair/link_folder.c repair/links.c repair/repair.c repair/shim_cudnn.c repair/shim_plan.c
  verdict/metadata.c verdict/shim_verdict.c verdict/triage.c verdict/verdict.c verdict/wording.c
  check.c)
cubridge_may_include(probes_check probes loader/base loader/internal.h)
target_link_libraries(probes_check PUBLIC probes)
