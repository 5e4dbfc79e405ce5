add_library(probes_check STATIC
  check.c
  exam.c
  majors.c
  repair/driver_links.c
  repair/link_folder.c
  repair/links.c
  repair/repair.c
  repair/shim_cudnn.c
  repair/shim_plan.c
  subjects/command_line.c
  subjects/subjects.c
  surroundings/installed.c
  surroundings/python_host.c
  surroundings/required.c
  surroundings/spare_driver.c
  surroundings/spares.c
  trial/ask.c
  trial/judge_driver.c
  trial/judge_gpu.c
  trial/judge_libraries.c
  trial/judge_stand_ins.c
  trial/parts.c
  trial/trial.c
  verdict/metadata.c
  verdict/outcome.c
  verdict/shim_verdict.c
  verdict/triage.c
  verdict/verdict.c
  verdict/wording.c
)
cubridge_may_include(probes_check probes loader/base loader/internal.h)
target_link_libraries(probes_check PUBLIC probes)
