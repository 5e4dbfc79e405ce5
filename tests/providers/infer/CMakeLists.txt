add_library(infer_suite STATIC
  generated.c reference.c suite.c suite_device.c suite_ensembles.c suite_errors.c suite_frames.c
  suite_large.c suite_values.c)
target_link_libraries(infer_suite PUBLIC capability_suite)

cubridge_add_test(infer_cpu SOURCES test_cpu.c LIBRARIES infer_suite DEPENDS provider_cpu)
cubridge_add_test(infer_search_work
  SOURCES test_search_work.c ${PROJECT_SOURCE_DIR}/providers/infer/cpu/frame.c
          ${PROJECT_SOURCE_DIR}/providers/runtime/common/fail.c
  LIBRARIES capability_suite)

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_add_test(infer_cuda${major} SOURCES test_cuda.c
                    LIBRARIES infer_suite Threads::Threads
                    DEPENDS provider_cuda${major} provider_cpu LABELS gpu)
  target_compile_definitions(test_infer_cuda${major} PRIVATE PROVIDER="cuda${major}")
endforeach()

if(TARGET emulated_cublaslt)
  get_target_property(major emulated_driver CUDA_MAJOR)
  cubridge_add_test(infer_emulated SOURCES test_emulated.c LIBRARIES infer_suite emulated_cublaslt
                    DEPENDS provider_cpu)
  target_compile_definitions(test_infer_emulated PRIVATE PROVIDER="cuda${major}")
  target_link_options(test_infer_emulated PRIVATE LINKER:--no-as-needed)
endif()
