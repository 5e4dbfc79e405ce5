add_common_sources(fail.c)
add_cpu_sources(isa.c pool.c session.c)
add_cuda_sources(driver.c images.c session.c)
