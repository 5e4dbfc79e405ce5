cubridge_add_test(cuprobe_doctor SOURCES doctor.c LIBRARIES fake_machine DEPENDS cuprobe provider_cpu)

# These compile their subjects as they run.
foreach(subject libraries driver packages shim)
  cubridge_add_test(cuprobe_check_${subject} SOURCES check_${subject}.c subjects.c
                    LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
endforeach()
