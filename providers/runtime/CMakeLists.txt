add_common_sources(fail.c object.c)
add_cpu_sources(isa.c pool.c session.c)
add_cuda_sources(call.c driver.c session.c)
