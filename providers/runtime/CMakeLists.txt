_cubridge_add_common_sources(fail.c object.c take.c threads.c)
_cubridge_add_cpu_sources(isa.c pool.c session.c)
_cubridge_add_cuda_sources(call.c driver.c graph.c session.c)
