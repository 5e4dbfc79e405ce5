/* cuBLASLt's interface, which is the same in every major. Its header is not in every toolkit that
 * can build the provider. */
#ifndef PROVIDERS_INFER_CUDA_CUBLASLT_ABI_H
#define PROVIDERS_INFER_CUDA_CUBLASLT_ABI_H

#include <stddef.h>
#include <stdint.h>

#define LT_CONSTANTS(X)                                               \
    X(LT_FLOAT, 0, CUDA_R_32F)                                        \
    X(LT_DOUBLE, 1, CUDA_R_64F)                                       \
    X(LT_IN_FLOAT, 68, CUBLAS_COMPUTE_32F)                            \
    X(LT_IN_DOUBLE, 70, CUBLAS_COMPUTE_64F)                           \
    X(LT_IN_TF32, 77, CUBLAS_COMPUTE_32F_FAST_TF32)                   \
    X(LT_ALLOCATION_FAILED, 3, CUBLAS_STATUS_ALLOC_FAILED)            \
    X(LT_MOST_WORKSPACE, 1, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) \
    X(LT_REDUCTIONS, 3, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)   \
    X(LT_REDUCE_IN_WORKSPACE, 2, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE)

#define LT_ENUMERATOR(name, value, theirs) name = (value),
enum { LT_CONSTANTS(LT_ENUMERATOR) };

/* The algorithm comes first, so a pointer to this is one to that. */
typedef struct lt_choice {
    uint64_t algorithm[8];
    size_t workspace;
    int32_t rest[6];
} lt_choice;

#define CUBLASLT_FUNCTIONS(X)                                                                      \
    X(cublasLtCreate, void **handle)                                                               \
    X(cublasLtDestroy, void *handle)                                                               \
    X(cublasLtMatmul, void *handle, void *operation, const void *alpha, const void *a,             \
      void *a_layout, const void *b, void *b_layout, const void *beta, const void *c,              \
      void *c_layout, void *d, void *d_layout, const void *algorithm, void *workspace,             \
      size_t bytes, void *stream)                                                                  \
    X(cublasLtMatmulAlgoGetHeuristic, void *handle, void *operation, void *a_layout,               \
      void *b_layout, void *c_layout, void *d_layout, void *preference, int wanted, void *choices, \
      int *count)                                                                                  \
    X(cublasLtMatmulDescCreate, void **operation, int computed_in, int scale_type)                 \
    X(cublasLtMatmulDescDestroy, void *operation)                                                  \
    X(cublasLtMatmulPreferenceCreate, void **preference)                                           \
    X(cublasLtMatmulPreferenceDestroy, void *preference)                                           \
    X(cublasLtMatmulPreferenceSetAttribute, void *preference, int which, const void *value,        \
      size_t size)                                                                                 \
    X(cublasLtMatrixLayoutCreate, void **layout, int type, uint64_t rows, uint64_t columns,        \
      int64_t stride)                                                                              \
    X(cublasLtMatrixLayoutDestroy, void *layout)

#endif
