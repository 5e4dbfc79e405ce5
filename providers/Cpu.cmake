# The CPU's provider, and how its parts are compiled.

_cubridge_add_provider_module(cpu modules/cpu.c)

set(isas baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(APPEND isas avx2 avx512)
  set(avx2_options -mavx2)
  set(avx512_options -mavx512f -mavx512dq -mavx512vl)
endif()

function(_cubridge_add_cpu_sources)
  _cubridge_add_part(cpu cpu provider_cpu "${ARGN}")
  target_compile_options(${part} PRIVATE -fno-math-errno)
endfunction()

# _cubridge_add_cpu_kernels(SOURCES ... PRECISIONS ... AVX512_WIDTH bits [OPTIONS ...])
# Kernels are compiled for each precision and instruction set. A fused multiply-add would round
# differently from the GPU's code; -fopenmp-simd needs no OpenMP library.
function(_cubridge_add_cpu_kernels)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" AVX512_WIDTH "SOURCES;PRECISIONS;OPTIONS")
  list(APPEND avx512_options -mprefer-vector-width=${arg_AVX512_WIDTH})
  foreach(isa IN LISTS isas)
    foreach(precision IN LISTS arg_PRECISIONS)
      _cubridge_add_part(cpu ${isa}_${precision} provider_cpu "${arg_SOURCES}")
      target_compile_definitions(${part} PRIVATE CBR_PRECISION=${precision} CBR_ISA=${isa})
      target_compile_options(${part} PRIVATE
        -ffp-contract=off -fopenmp-simd ${${isa}_options} ${arg_OPTIONS})
    endforeach()
  endforeach()
endfunction()
