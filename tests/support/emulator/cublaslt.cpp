/* cuBLASLt's plain product, by the definition. As the real library may, it ruins the workspace. */
#include "driver.hpp"
#include "providers/infer/cuda/cublaslt_abi.h"

namespace
{

enum { SUCCESS = 0, EXECUTION_FAILED = 13 };

struct descriptor : object {
    int type = 0;
    size_t rows = 0, columns = 0, stride = 0;
    uint64_t reductions = ~uint64_t(0);
};

template <typename Action> int attempt(const char *function, Action action)
{
    call this_call(function, CONTEXT);
    if (this_call.result != CUDA_SUCCESS)
        return EXECUTION_FAILED;
    action();
    return SUCCESS;
}

template <typename Real>
void multiply(const descriptor &a, const Real *left, const descriptor &b, const Real *right,
              const descriptor &d, Real *result)
{
    for (size_t column = 0; column < d.columns; column++) {
        std::vector<Real> sums(d.rows);
        for (size_t k = 0; k < a.columns; k++)
            for (size_t row = 0; row < d.rows; row++)
                sums[row] += left[k * a.stride + row] * right[column * b.stride + k];
        std::copy(sums.begin(), sums.end(), result + column * d.stride);
    }
}

std::shared_ptr<object> memory_of(const descriptor &layout, const void *matrix)
{
    RULE(uintptr_t(matrix) % 256 == 0, "a matrix is less aligned than the heuristic assumed");
    return device_range(matrix, ((layout.columns - 1) * layout.stride + layout.rows) *
                                    (layout.type == LT_FLOAT ? 4 : 8));
}

} // namespace

EXPORTED int cublasLtGetProperty(int part, int *value)
{
    *value = part == 0 ? CUDA_VERSION / 1000 : 0;
    return SUCCESS;
}

#define DEFINE_DESTROY(name)                                                                       \
    EXPORTED int name##Destroy(void *handle)                                                       \
    {                                                                                              \
        return destroy<descriptor>(__func__, handle) == CUDA_SUCCESS ? SUCCESS : EXECUTION_FAILED; \
    }

DEFINE_DESTROY(cublasLt)
DEFINE_DESTROY(cublasLtMatmulDesc)
DEFINE_DESTROY(cublasLtMatmulPreference)
DEFINE_DESTROY(cublasLtMatrixLayout)

EXPORTED int cublasLtCreate(void **handle)
{
    return attempt(__func__, [=] { make<descriptor>(handle); });
}

EXPORTED int cublasLtMatmulPreferenceCreate(void **handle)
{
    return attempt(__func__, [=] { make<descriptor>(handle); });
}

EXPORTED int cublasLtMatmulDescCreate(void **handle, int computed_in, int type)
{
    return attempt(__func__, [=] {
        RULE((computed_in == LT_IN_DOUBLE) == (type == LT_DOUBLE), "the types do not go together");
        make<descriptor>(handle)->type = type;
    });
}

EXPORTED int cublasLtMatmulPreferenceSetAttribute(void *handle, int which, const void *value,
                                                  size_t size)
{
    return attempt(__func__, [=] {
        RULE(size == (which == LT_REDUCTIONS ? 4U : 8U), "the attribute has another size");
        if (which == LT_REDUCTIONS)
            find<descriptor>(handle)->reductions = *static_cast<const uint32_t *>(value);
    });
}

EXPORTED int cublasLtMatrixLayoutCreate(void **handle, int type, uint64_t rows, uint64_t columns,
                                        int64_t stride)
{
    return attempt(__func__, [=] {
        RULE(rows > 0 && columns > 0 && uint64_t(stride) >= rows, "the layout is impossible");
        auto made = make<descriptor>(handle);
        made->type = type;
        made->rows = rows;
        made->columns = columns;
        made->stride = size_t(stride);
    });
}

EXPORTED int cublasLtMatmulAlgoGetHeuristic(void *, void *, void *, void *, void *, void *,
                                            void *preference, int, void *, int *count)
{
    return attempt(__func__, [=] {
        RULE(find<descriptor>(preference)->reductions == LT_REDUCE_IN_WORKSPACE,
             "sums in place are allowed");
        *count = 1;
    });
}

EXPORTED int cublasLtMatmul(void *, void *operation, const void *alpha, const void *left,
                            void *a_layout, const void *right, void *b_layout, const void *beta,
                            const void *, void *, void *result, void *d_layout, const void *,
                            void *workspace, size_t bytes, CUstream stream)
{
    return attempt(__func__, [=] {
        descriptor a = *find<descriptor>(a_layout), b = *find<descriptor>(b_layout),
                   d = *find<descriptor>(d_layout);
        bool single = find<descriptor>(operation)->type == LT_FLOAT;
        RULE(a.columns == b.rows && a.rows == d.rows && b.columns == d.columns,
             "the shapes differ");
        RULE(single
                 ? *static_cast<const float *>(alpha) == 1 && *static_cast<const float *>(beta) == 0
                 : *static_cast<const double *>(alpha) == 1 &&
                       *static_cast<const double *>(beta) == 0,
             "only the plain product is emulated");
        enqueue(
            stream,
            {memory_of(a, left), memory_of(b, right), memory_of(d, result),
             device_range(workspace, bytes)},
            [=] {
                if (single)
                    multiply(a, static_cast<const float *>(left), b,
                             static_cast<const float *>(right), d, static_cast<float *>(result));
                else
                    multiply(a, static_cast<const double *>(left), b,
                             static_cast<const double *>(right), d, static_cast<double *>(result));
                poison(workspace, 4096);
            });
    });
}
