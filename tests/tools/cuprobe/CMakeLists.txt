cubridge_add_test(cuprobe_doctor SOURCES doctor.c LIBRARIES fake_machine DEPENDS cuprobe provider_cpu)
cubridge_add_test(cuprobe_fixes SOURCES fixes.c subjects.c
                  LIBRARIES fake_machine DEPENDS cuprobe LABELS native)

# These compile their subjects as they run.
foreach(subject libraries driver gpus shim)
  cubridge_add_test(cuprobe_check_${subject} SOURCES check_${subject}.c subjects.c
                    LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
endforeach()
foreach(subject packages imports symbols verdicts)
  cubridge_add_test(cuprobe_check_${subject} SOURCES check_${subject}.c subjects.c python_subjects.c
                    LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
endforeach()

cubridge_add_test(cuprobe_check_ldso SOURCES check_ldso.c subjects.c
                  LIBRARIES fake_machine probes DEPENDS cuprobe LABELS native)
cubridge_add_test(cuprobe_check_neighbours SOURCES check_neighbours.c subjects.c
                  LIBRARIES fake_machine ${CMAKE_DL_LIBS} DEPENDS cuprobe LABELS native)

cubridge_add_test(cuprobe_drivers SOURCES drivers.c subjects.c LIBRARIES fake_machine
                  DEPENDS cuprobe LABELS native)
foreach(subject command verdict)
  cubridge_add_test(cuprobe_trace_${subject} SOURCES trace_${subject}.c subjects.c
                    LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
endforeach()
cubridge_add_test(cuprobe_check_privileges SOURCES check_privileges.c subjects.c
                  LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
foreach(subject mapping nvidia_files)
  cubridge_add_test(cuprobe_check_${subject} SOURCES check_${subject}.c subjects.c python_subjects.c
                    LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
endforeach()

cubridge_add_test(cuprobe_needs SOURCES needs.c subjects.c
                  LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
cubridge_add_test(cuprobe_check_elsewhere SOURCES check_elsewhere.c subjects.c
                  LIBRARIES fake_machine DEPENDS cuprobe LABELS native)
target_compile_definitions(test_cuprobe_check_elsewhere PRIVATE
                           READS_PROFILES=$<TARGET_EXISTS:cubridge_external_json-c>)

if(TARGET cubridge_link)
  add_library(linked_subject STATIC linked_subject.c)
  target_link_libraries(linked_subject PRIVATE cubridge_headers)
  set_target_properties(linked_subject PROPERTIES POSITION_INDEPENDENT_CODE ON
                        INTERPROCEDURAL_OPTIMIZATION OFF)
  cubridge_add_test(cuprobe_check_linked SOURCES check_linked.c subjects.c LIBRARIES fake_machine
                    DEPENDS cuprobe linked_subject cubridge_cufft cubridge_cusolver cubridge_cuda
                    LABELS native)
  set(compiler cc)
  if(CUBRIDGE_SANITIZE)
    set(compiler "${CMAKE_C_COMPILER} -fsanitize=${CUBRIDGE_SANITIZE}")
  endif()
  target_compile_definitions(test_cuprobe_check_linked PRIVATE COMPILER="${compiler}"
                             READS_PROFILES=$<TARGET_EXISTS:cubridge_external_json-c>)
endif()

cubridge_add_test(cuprobe_odd_names SOURCES odd_names.c subjects.c
                  LIBRARIES fake_machine DEPENDS cuprobe provider_cpu LABELS native)
cubridge_add_test(cuprobe_check_scale SOURCES check_scale.c subjects.c
                  LIBRARIES fake_machine probes_check LABELS native)
foreach(call cbr_equal binary_symbols readdir vasprintf)
  target_link_options(test_cuprobe_check_scale PRIVATE LINKER:--wrap=${call})
endforeach()

get_property(has_reader GLOBAL PROPERTY CUBRIDGE_HAS_WHEEL_READER)
if(has_reader)
  foreach(subject archives wheels)
    cubridge_add_test(cuprobe_check_${subject}
                      SOURCES check_${subject}.c subjects.c python_subjects.c zips.c
                      LIBRARIES fake_machine cubridge_external_z DEPENDS cuprobe LABELS native)
  endforeach()
else()
  set(wheel ${CMAKE_CURRENT_BINARY_DIR}/app-1.0-py3-none-any.whl)
  file(TOUCH ${wheel})
  add_test(NAME cuprobe_wheels_absent COMMAND cuprobe check ${wheel})
  set_tests_properties(cuprobe_wheels_absent PROPERTIES PASS_REGULAR_EXPRESSION "without MiniZip")
endif()
