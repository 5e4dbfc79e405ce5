cubridge_add_provider(cpu assembler.c isa.c pool.c provider.c session.c)
target_link_libraries(provider_cpu PRIVATE Threads::Threads m)

set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(APPEND isas avx2 avx512)
  set(avx2_options -mavx2)
  # Twelve terms fill 256-bit vectors evenly. A mix of widths stalls loads on earlier stores.
  set(avx512_options -mavx512f -mavx512dq -mavx512vl -mprefer-vector-width=256)
endif()

# Kernels are compiled for each precision and instruction set. A fused multiply-add would round
# differently from the GPU's code; -fopenmp-simd needs no OpenMP library.
foreach(isa IN LISTS isas)
  foreach(precision 32 64)
    set(kernels provider_cpu_${isa}_${precision})
    add_library(${kernels} OBJECT kernels/assemble_frame.c kernels/assemble_pass.c)
    target_compile_definitions(${kernels} PRIVATE CBR_PRECISION=${precision} CBR_ISA=${isa})
    target_compile_options(${kernels} PRIVATE
      -ffp-contract=off -fopenmp-simd ${${isa}_options})
    target_link_libraries(provider_cpu PRIVATE ${kernels})
  endforeach()
endforeach()
