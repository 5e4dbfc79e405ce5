// cuSOLVER's dense and sparse solvers. The real library has its own cuBLAS and cuSPARSE.
#include "linear_system.hpp"

#include <cusolverDn.h>
#include <cusolverSp.h>

constexpr cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;
constexpr cusolverEigMode_t WITH_VECTORS = CUSOLVER_EIG_MODE_VECTOR;

static cusolverDnHandle_t handle()
{
    static cusolverDnHandle_t made;
    if (!made)
        CALL(cusolverDnCreate(&made));
    return made;
}

static void check_version()
{
    int major = 0, packed = 0;
    CALL(cusolverGetProperty(MAJOR_VERSION, &major));
    CALL(cusolverGetVersion(&packed));
    std::printf("version cusolver %d\n", major);
    EXPECT_EQUAL(packed / 1000, major);
#ifndef LINKED
    EXPECT_EQUAL(major, CUSOLVER_VER_MAJOR);
#endif
}

static void check_settings()
{
    cusolverDnIRSParams_t settings;
    cusolver_int_t iterations = 0;
    CALL(cusolverDnIRSParamsCreate(&settings));
    CALL(cusolverDnIRSParamsSetMaxIters(settings, 17));
    CALL(cusolverDnIRSParamsGetMaxIters(settings, &iterations));
    EXPECT_EQUAL(iterations, 17);
    CALL(cusolverDnIRSParamsDestroy(settings));
}

static void check_lu()
{
    Sparse matrix(-1, 4, 2);
    DeviceArray<double> a(matrix.dense()), b(matrix.times(some_values()));
    DeviceArray<int> pivots(N), info(1);
    int size = 0;
    CALL(cusolverDnDgetrf_bufferSize(handle(), N, N, a.data, N, &size));
    DeviceArray<double> room(size + 1);
    CALL(cusolverDnDgetrf(handle(), N, N, a.data, N, room.data, pivots.data, info.data));
    EXPECT_EQUAL(info.read()[0], 0);
    CALL(cusolverDnDgetrs(handle(), CUBLAS_OP_N, N, 1, a.data, N, pivots.data, b.data, N,
                          info.data));
    expect_close(b.read(), some_values(), "the solution");
}

static void check_cholesky()
{
    Sparse matrix(-1, 2, -1);
    DeviceArray<double> a(matrix.dense()), b(matrix.times(some_values()));
    DeviceArray<int> info(1);
    cusolverDnParams_t settings;
    size_t on_device = 0, on_host = 0;
    CALL(cusolverDnCreateParams(&settings));
    CALL(cusolverDnXpotrf_bufferSize(handle(), settings, LOWER, N, CUDA_R_64F, a.data, N,
                                     CUDA_R_64F, &on_device, &on_host));
    Workspace room(on_device);
    std::vector<char> host_room(on_host + 1);
    CALL(cusolverDnXpotrf(handle(), settings, LOWER, N, CUDA_R_64F, a.data, N, CUDA_R_64F,
                          room.data, on_device, host_room.data(), on_host, info.data));
    EXPECT_EQUAL(info.read()[0], 0);
    CALL(cusolverDnXpotrs(handle(), settings, LOWER, N, 1, CUDA_R_64F, a.data, N, CUDA_R_64F,
                          b.data, N, info.data));
    expect_close(b.read(), some_values(), "the solution");
}

static void check_eigenproblem()
{
    Sparse matrix(-1, 2, -1);
    DeviceArray<double> a(matrix.dense()), found(N);
    DeviceArray<int> info(1);
    int size = 0;
    CALL(cusolverDnDsyevd_bufferSize(handle(), WITH_VECTORS, LOWER, N, a.data, N, found.data,
                                     &size));
    DeviceArray<double> room(size + 1);
    CALL(cusolverDnDsyevd(handle(), WITH_VECTORS, LOWER, N, a.data, N, found.data, room.data, size,
                          info.data));
    EXPECT_EQUAL(info.read()[0], 0);
    Vector eigenvalues(N), vectors = a.read(), scaled(N * N);
    for (int i = 0; i < N; i++)
        eigenvalues[i] = 2 - 2 * std::cos((i + 1) * M_PI / (N + 1));
    for (int i = 0; i < N * N; i++)
        scaled[i] = eigenvalues[i / N] * vectors[i];
    expect_close(found.read(), eigenvalues, "an eigenvalue");
    expect_close(matrix.times(vectors), scaled, "an eigenvector");
}

// cuSOLVER reads a descriptor that cuSPARSE has made, so the two must be of one major.
static void check_sparse_qr()
{
    Sparse matrix(-1, 4, 2);
    DeviceSparse a(matrix);
    DeviceArray<double> b(matrix.times(some_values())), x(N);
    cusolverSpHandle_t solver;
    cusparseMatDescr_t descriptor;
    int singularity = 0;
    CALL(cusolverSpCreate(&solver));
    CALL(cusparseCreateMatDescr(&descriptor));
    CALL(cusolverSpDcsrlsvqr(solver, N, matrix.count(), descriptor, a.values.data, a.offsets.data,
                             a.columns.data, b.data, 1e-12, 0, x.data, &singularity));
    EXPECT_EQUAL(singularity, -1);
    expect_close(x.read(), some_values(), "the solution");
}

int main(int argc, char **argv)
{
    return run_checks({{"version", check_version, false},
                       {"settings", check_settings, false},
                       {"LU", check_lu},
                       {"Cholesky in 64 bits", check_cholesky},
                       {"eigenproblem", check_eigenproblem},
                       {"sparse QR", check_sparse_qr}},
                      argc, argv);
}
