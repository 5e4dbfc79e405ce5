cubridge_add_test(probes_ldso SOURCES ldso.c LIBRARIES fake_machine probes LABELS native)
cubridge_add_test(probes_requirements SOURCES requirements.c LIBRARIES fake_machine probes)
cubridge_add_test(probes_sketch SOURCES sketch.c LIBRARIES fake_machine probes ${CMAKE_DL_LIBS})
cubridge_add_test(probes_gpu_code SOURCES gpu_code.c LIBRARIES fake_machine probes LABELS native)

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
if(toolkits)
  list(GET toolkits -1 toolkit)
  set(kernel ${CUBRIDGE_TEST_DIR}/fixtures/kernel.so)
  separate_arguments(user_flags UNIX_COMMAND "${CUBRIDGE_NVCC_FLAGS}")
  add_custom_command(OUTPUT ${kernel} DEPENDS kernel.cu VERBATIM
    COMMAND ${toolkit}/bin/nvcc -c -Xcompiler=-fPIC -Wno-deprecated-gpu-targets ${user_flags}
            -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=[sm_86,compute_86]
            -o kernel.o ${CMAKE_CURRENT_SOURCE_DIR}/kernel.cu
    COMMAND ${CMAKE_C_COMPILER} -shared -o ${kernel} kernel.o)
  # Each toolkit also links a stripped program that has its static runtime and no kernel.
  set(programs "")
  foreach(toolkit IN LISTS toolkits)
    list(LENGTH programs number)
    set(program ${CUBRIDGE_TEST_DIR}/fixtures/no_kernel_${number})
    add_custom_command(OUTPUT ${program} DEPENDS no_kernel.cu VERBATIM
      COMMAND ${toolkit}/bin/nvcc -arch=sm_80 -Xlinker=-s,--gc-sections -L${toolkit}/lib ${user_flags}
              -o ${program} ${CMAKE_CURRENT_SOURCE_DIR}/no_kernel.cu)
    list(APPEND programs ${program})
  endforeach()
  add_custom_target(probes_kernel DEPENDS ${kernel} ${programs})
  add_dependencies(test_probes_gpu_code probes_kernel)
endif()

# tools/dev/fuzz builds this with clang. Here it is only kept compiling, and known to the linter.
add_library(fuzz_readers OBJECT fuzz_readers.c fuzz_seed.c)
target_link_libraries(fuzz_readers PRIVATE probes)
