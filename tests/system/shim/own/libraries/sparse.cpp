// cuSPARSE's generic API, and the calls that differ between its majors.
#include "linear_system.hpp"

#include <cusparse.h>

constexpr cusparseOperation_t AS_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr cusparseIndexType_t INDEX = CUSPARSE_INDEX_32I;
constexpr cusparseIndexBase_t FROM_ZERO = CUSPARSE_INDEX_BASE_ZERO;
constexpr double ONE = 1, ZERO = 0;

static cusparseHandle_t handle()
{
    static cusparseHandle_t made;
    if (!made)
        CALL(cusparseCreate(&made));
    return made;
}

static cusparseSpMatDescr_t describe(const DeviceSparse &matrix)
{
    cusparseSpMatDescr_t descriptor;
    CALL(cusparseCreateCsr(&descriptor, N, N, matrix.values.count, matrix.offsets.data,
                           matrix.columns.data, matrix.values.data, INDEX, INDEX, FROM_ZERO,
                           CUDA_R_64F));
    return descriptor;
}

static cusparseDnVecDescr_t describe(const DeviceArray<double> &vector)
{
    cusparseDnVecDescr_t descriptor;
    CALL(cusparseCreateDnVec(&descriptor, N, vector.data, CUDA_R_64F));
    return descriptor;
}

// With CUDA 12's header, this takes the calls for constant arrays, which cuSPARSE 11 lacks.
static void check_descriptors()
{
    double values[N] = {};
    int64_t size = 0;
    cudaDataType type = CUDA_R_32F;
#if CUSPARSE_VER_MAJOR >= 12
    cusparseConstDnVecDescr_t vector;
    const void *kept = nullptr;
    CALL(cusparseCreateConstDnVec(&vector, N, values, CUDA_R_64F));
    CALL(cusparseConstDnVecGet(vector, &size, &kept, &type));
#else
    cusparseDnVecDescr_t vector;
    void *kept = nullptr;
    CALL(cusparseCreateDnVec(&vector, N, values, CUDA_R_64F));
    CALL(cusparseDnVecGet(vector, &size, &kept, &type));
#endif
    EXPECT_EQUAL(size, N);
    EXPECT_EQUAL(kept == values, true);
    EXPECT_EQUAL(type, CUDA_R_64F);
    CALL(cusparseDestroyDnVec(vector));

    cusparseMatDescr_t matrix;
    CALL(cusparseCreateMatDescr(&matrix));
    CALL(cusparseSetMatType(matrix, CUSPARSE_MATRIX_TYPE_TRIANGULAR));
    EXPECT_EQUAL(cusparseGetMatType(matrix), CUSPARSE_MATRIX_TYPE_TRIANGULAR);
    CALL(cusparseDestroyMatDescr(matrix));
}

static void check_version()
{
    int major = 0;
    CALL(cusparseGetProperty(MAJOR_VERSION, &major));
    std::printf("version cusparse %d\n", major);
#ifndef LINKED
    EXPECT_EQUAL(major, CUSPARSE_VER_MAJOR);
#endif
}

static void check_spmv()
{
    Sparse matrix(-1, 2, 3);
    DeviceSparse stored(matrix);
    DeviceArray<double> x(some_values()), y(N);
    auto a = describe(stored);
    auto in = describe(x), out = describe(y);
    size_t bytes = 0;
    CALL(cusparseSpMV_bufferSize(handle(), AS_IS, &ONE, a, in, &ZERO, out, CUDA_R_64F,
                                 CUSPARSE_SPMV_CSR_ALG2, &bytes));
    Workspace room(bytes);
    CALL(cusparseSpMV(handle(), AS_IS, &ONE, a, in, &ZERO, out, CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG2,
                      room.data));
    expect_close(y.read(), matrix.times(some_values()), "the product");
}

static void check_spmm()
{
    constexpr int COLUMNS = 5;
    Sparse matrix(-1, 2, 3);
    DeviceSparse stored(matrix);
    DeviceArray<double> b(some_values(N * COLUMNS)), c(N * COLUMNS);
    auto a = describe(stored);
    cusparseDnMatDescr_t in, out;
    CALL(cusparseCreateDnMat(&in, N, COLUMNS, N, b.data, CUDA_R_64F, CUSPARSE_ORDER_COL));
    CALL(cusparseCreateDnMat(&out, N, COLUMNS, N, c.data, CUDA_R_64F, CUSPARSE_ORDER_COL));
    size_t bytes = 0;
    CALL(cusparseSpMM_bufferSize(handle(), AS_IS, AS_IS, &ONE, a, in, &ZERO, out, CUDA_R_64F,
                                 CUSPARSE_SPMM_CSR_ALG1, &bytes));
    Workspace room(bytes);
    CALL(cusparseSpMM(handle(), AS_IS, AS_IS, &ONE, a, in, &ZERO, out, CUDA_R_64F,
                      CUSPARSE_SPMM_CSR_ALG1, room.data));
    expect_close(c.read(), matrix.times(some_values(N * COLUMNS)), "the product");
}

static void check_spsv()
{
    constexpr cusparseSpSVAlg_t ALGORITHM = CUSPARSE_SPSV_ALG_DEFAULT;
    Sparse matrix(-1, 2, 0);
    DeviceSparse stored(matrix);
    DeviceArray<double> b(matrix.times(some_values())), x(N);
    auto a = describe(stored);
    auto in = describe(b), out = describe(x);
    cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
    cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
    CALL(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    CALL(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
    cusparseSpSVDescr_t solver;
    size_t bytes = 0;
    CALL(cusparseSpSV_createDescr(&solver));
    CALL(cusparseSpSV_bufferSize(handle(), AS_IS, &ONE, a, in, out, CUDA_R_64F, ALGORITHM, solver,
                                 &bytes));
    Workspace room(bytes);
    CALL(cusparseSpSV_analysis(handle(), AS_IS, &ONE, a, in, out, CUDA_R_64F, ALGORITHM, solver,
                               room.data));
    CALL(cusparseSpSV_solve(handle(), AS_IS, &ONE, a, in, out, CUDA_R_64F, ALGORITHM, solver));
    expect_close(x.read(), some_values(), "the solution");
}

// With CUDA 11's header, this names the algorithm that cuSPARSE 12 dropped.
static void check_transposition()
{
    constexpr auto ALGORITHM = cusparseCsr2CscAlg_t(CUSPARSE_VER_MAJOR == 11 ? 2 : 1);
    Sparse matrix(-1, 2, 3), transposed(3, 2, -1);
    DeviceSparse in(matrix);
    DeviceArray<int> offsets(N + 1), rows(matrix.count());
    DeviceArray<double> values(matrix.count());
    auto call = [&](auto function, auto last) {
        return function(handle(), N, N, matrix.count(), in.values.data, in.offsets.data,
                        in.columns.data, values.data, offsets.data, rows.data, CUDA_R_64F,
                        CUSPARSE_ACTION_NUMERIC, FROM_ZERO, ALGORITHM, last);
    };
    size_t bytes = 0;
    CALL(call(cusparseCsr2cscEx2_bufferSize, &bytes));
    Workspace room(bytes);
    CALL(call(cusparseCsr2cscEx2, room.data));
    transposed.offsets = offsets.read();
    transposed.columns = rows.read();
    transposed.values = values.read();
    EXPECT_EQUAL(transposed.offsets == matrix.offsets, true);
    expect_close(transposed.dense(), Sparse(3, 2, -1).dense(), "the transpose");
}

int main(int argc, char **argv)
{
    return run_checks({{"version", check_version, false},
                       {"descriptors", check_descriptors, false},
                       {"SpMV", check_spmv},
                       {"SpMM", check_spmm},
                       {"SpSV", check_spsv},
                       {"transposition", check_transposition}},
                      argc, argv);
}
