_cubridge_add_common_sources(args.c fault.c table.c)

_cubridge_add_cpu_sources(assembler.c)
# Twelve terms fill 256-bit vectors evenly. A mix of widths stalls loads on earlier stores.
_cubridge_add_cpu_kernels(SOURCES kernels/frame.c kernels/pass.c PRECISIONS 32 64 AVX512_WIDTH 256)

_cubridge_add_cuda_sources(assembler.c queue.c staged.c)
foreach(precision 32 64)
  _cubridge_add_cuda_image(assemble_${precision} kernels/assemble.cu
    -DCBR_PRECISION=${precision} -fmad=false -ftz=false)
endforeach()
