add_library(md_suite STATIC
  reference.c sample.c suite.c suite_dynamics.c suite_ensembles.c suite_errors.c suite_mesh.c
  suite_pair_list.c suite_pairs.c suite_repeats.c suite_sparse.c suite_terms.c suite_whole.c
  custom_sample.c suite_barostats.c suite_changes.c suite_custom_pairs.c suite_custom_terms.c
  suite_expressions.c suite_together.c)
target_link_libraries(md_suite PUBLIC capability_suite Threads::Threads m)

# tools/dev/fuzz links this. Here it is only compiled, so that it is kept up to date.
add_library(fuzz_expressions OBJECT fuzz_expressions.c)
target_link_libraries(fuzz_expressions PRIVATE capability_suite)

cubridge_add_test(md_philox SOURCES test_philox.c LIBRARIES capability_suite)
cubridge_add_test(md_search_work SOURCES test_search_work.c LIBRARIES capability_suite
                  DEPENDS provider_cpu)
cubridge_add_test(md_cpu SOURCES test_cpu.c LIBRARIES md_suite DEPENDS provider_cpu)
if(CUBRIDGE_SANITIZE)
  target_compile_definitions(test_md_cpu PRIVATE SANITIZED=1)
else()
  target_compile_definitions(test_md_cpu PRIVATE SANITIZED=0)
endif()

# CUDA 11.8's assembler can drop an acquiring load, which the emulator cannot show. So each kernel
# that waits for other blocks must have the instruction that empties the L1 cache.
function(add_acquire_tests root)
  _cubridge_architectures(${root} architectures)
  foreach(kernel md_search md_whole_mesh)
    add_test(NAME ${kernel}_acquires
             COMMAND ${root}/bin/cuobjdump -sass -arch sm_90 -fun ${kernel}
                     $<TARGET_FILE:provider_cuda11>)
    set_tests_properties(${kernel}_acquires PROPERTIES PASS_REGULAR_EXPRESSION "CCTL\\.IVALL")
    if(NOT 90 IN_LIST architectures OR NOT EXISTS ${root}/bin/nvdisasm)
      set_tests_properties(${kernel}_acquires PROPERTIES DISABLED TRUE)
    endif()
  endforeach()
endfunction()

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  cubridge_toolkit_headers(${root} headers)
  cubridge_add_test(md_cuda${major} SOURCES test_cuda.c suite_device.c
                    LIBRARIES md_suite DEPENDS provider_cuda${major} LABELS gpu)
  target_include_directories(test_md_cuda${major} SYSTEM PRIVATE ${headers})
  target_compile_definitions(test_md_cuda${major} PRIVATE PROVIDER="cuda${major}")
  if(major EQUAL 11)
    add_acquire_tests(${root})
  endif()
endforeach()

if(TARGET emulated_cufft)
  get_target_property(major emulated_driver CUDA_MAJOR)
  cubridge_add_test(md_emulated SOURCES test_emulated.c suite_device.c
                    LIBRARIES md_suite emulated_cufft)
  target_compile_definitions(test_md_emulated PRIVATE PROVIDER="cuda${major}")
  # The loader takes the libraries that the process already has.
  target_link_options(test_md_emulated PRIVATE LINKER:--no-as-needed)
endif()
