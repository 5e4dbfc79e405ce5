cubridge_add_test(cuprobe_doctor SOURCES doctor.c LIBRARIES fake_machine DEPENDS cuprobe provider_cpu)
