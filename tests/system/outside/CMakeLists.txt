cubridge_add_test(outside SOURCES outside.c
  LIBRARIES cumd_harness m ${CMAKE_DL_LIBS} DEPENDS outside_cpu outside_cuda)
cubridge_add_test(outside_gpu SOURCES outside_gpu.c
  LIBRARIES cumd_harness m DEPENDS outside_cpu outside_cuda LABELS gpu)
