add_library(probes_check STATIC
  exam.c subjects.c command_line.c python_host.c trial.c parts.c
  judge_libraries.c judge_driver.c triage.c spares.c repair.c
  shim_plan.c shim_cudnn.c judge_stand_ins.c shim_verdict.c
  metadata.c verdict.c wording.c link_folder.c)
cubridge_may_include(probes_check probes loader tools/cuprobe tools/cli)
target_link_libraries(probes_check PUBLIC probes)
