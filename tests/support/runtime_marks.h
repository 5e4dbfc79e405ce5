/* The strings by which each major's static runtime is known. */
#ifndef TESTS_RUNTIME_MARKS_H
#define TESTS_RUNTIME_MARKS_H

#define RUNTIME_10 "/cudart.shm.%x"
#define RUNTIME_11 RUNTIME_10 " cuCtxResetPersistingL2Cache cudaCtxResetPersistingL2Cache"
#define RUNTIME_12 RUNTIME_11 " cuLibraryLoadData different versions of CUDA Dynamic Parallelism"
#define RUNTIME_13 RUNTIME_12 " cuCtxSynchronize_v2 Duplicate entry kernels named"

#endif
