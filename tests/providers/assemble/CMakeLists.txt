add_library(assemble_suite STATIC
  bare_host.c problem.c suite.c suite_arguments.c suite_faults.c suite_results.c)
target_link_libraries(assemble_suite PUBLIC cubridge Threads::Threads ${CMAKE_DL_LIBS} m)

cubridge_add_test(provider_cpu SOURCES test_cpu.c LIBRARIES assemble_suite DEPENDS provider_cpu)

get_property(providers GLOBAL PROPERTY CUBRIDGE_PROVIDER_TARGETS)
cubridge_add_test(reference_data SOURCES test_reference_data.c
                  LIBRARIES assemble_suite format_npy tools_workloads DEPENDS ${providers})

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  set(provider provider_cuda${major})
  cubridge_add_test(${provider} SOURCES test_cuda.c gpu.c
                    LIBRARIES assemble_suite DEPENDS ${provider} provider_cpu LABELS gpu)
  cubridge_add_test(${provider}_host SOURCES test_cuda_host.c mock_gpu.c
                    LIBRARIES assemble_suite DEPENDS ${provider})
  foreach(test test_${provider} test_${provider}_host)
    target_include_directories(${test} SYSTEM PRIVATE ${headers})
    target_compile_definitions(${test} PRIVATE PROVIDER="cuda${major}")
  endforeach()
endforeach()
