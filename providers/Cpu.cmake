cubridge_add_provider(cpu assembler.c isa.c pool.c provider.c session.c
  infer/backend.c infer/rows.c
  md/backend.c md/convolution.c md/forces.c md/memory.c md/mesh.c md/motion.c md/search.c)
target_link_libraries(provider_cpu PRIVATE provider_infer provider_md Threads::Threads m)
target_compile_options(provider_cpu PRIVATE -fno-math-errno)

set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(APPEND isas avx2 avx512)
  set(avx2_options -mavx2)
  # Twelve terms fill 256-bit vectors evenly. A mix of widths stalls loads on earlier stores.
  set(avx512_options -mavx512f -mavx512dq -mavx512vl -mprefer-vector-width=256)
  set(avx512_md_options -mprefer-vector-width=512)
endif()

# Kernels are compiled for each precision and instruction set. A fused multiply-add would round
# differently from the GPU's code; -fopenmp-simd needs no OpenMP library.
foreach(isa IN LISTS isas)
  foreach(precision 32 64)
    set(kernels provider_cpu_${isa}_${precision})
    add_library(${kernels} OBJECT kernels/assemble_frame.c kernels/assemble_pass.c
                                  kernels/infer_block.c)
    target_compile_definitions(${kernels} PRIVATE CBR_PRECISION=${precision} CBR_ISA=${isa})
    target_compile_options(${kernels} PRIVATE
      -ffp-contract=off -fopenmp-simd ${${isa}_options})
    target_link_libraries(provider_cpu PRIVATE ${kernels})
  endforeach()

  # Without these two options, a loop with a root or a choice in it is not vectorised.
  set(kernels provider_cpu_${isa}_md)
  add_library(${kernels} OBJECT kernels/md_fft.c kernels/md_pairs.c kernels/md_row.c)
  target_compile_definitions(${kernels} PRIVATE CBR_PRECISION=32 CBR_ISA=${isa})
  target_compile_options(${kernels} PRIVATE -fno-math-errno -fno-trapping-math
    -ffp-contract=off -fopenmp-simd ${${isa}_options} ${${isa}_md_options})
  target_link_libraries(provider_cpu PRIVATE ${kernels})
endforeach()
