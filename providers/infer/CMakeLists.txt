set(builds_on assemble)

add_common_sources(build_network.c check_args.c check_model.c engine.c frame.c network.c tables.c)

add_cpu_sources(backend.c rows.c)
add_cpu_kernels(SOURCES kernels/block.c PRECISIONS 32 64 AVX512_WIDTH 256)

add_cuda_sources(backend.c frame.c products.c)
foreach(precision 32 64)
  add_cuda_image(infer_${precision} kernels/infer.cu -DCBR_PRECISION=${precision})
endforeach()
