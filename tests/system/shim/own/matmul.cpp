// cublasLtMatmul with a bias epilogue, by the algorithm that the heuristics put first.
#include "program.hpp"

#include <cublasLt.h>

#include <memory>
#include <random>

constexpr size_t WORKSPACE = 32 << 20;

// Small whole numbers, so that the product is exact in any order of summation.
static std::vector<float> random_values(int count, unsigned seed)
{
    std::minstd_rand random(seed);
    std::vector<float> values(count);
    for (float &value : values)
        value = float(random() % 17) - 8;
    return values;
}

static cublasLtMatrixLayout_t layout(int rows, int columns)
{
    cublasLtMatrixLayout_t result;
    CALL(cublasLtMatrixLayoutCreate(&result, CUDA_R_32F, rows, columns, rows));
    return result;
}

// D = A B + bias, in column-major order.
class Product
{
  public:
    Product(int m, int n, int k, cublasLtMatmulDesc_t operation)
        : m(m), n(n), k(k), a(random_values(m * k, 1)), b(random_values(k * n, 2)),
          bias(random_values(m, 3)), d(m * n), operation(operation)
    {
        cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
        CALL(cublasLtCreate(&handle));
        CALL(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                            sizeof epilogue));
        CALL(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                            &bias.data, sizeof bias.data));
    }

    void choose_algorithm(cublasLtMatmulPreference_t preference)
    {
        Guarded<cublasLtMatmulHeuristicResult_t> best;
        int found = 0;
        CALL(cublasLtMatmulPreferenceSetAttribute(
            preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &WORKSPACE, sizeof WORKSPACE));
        CALL(cublasLtMatmulAlgoGetHeuristic(handle, operation, a_layout, b_layout, d_layout,
                                            d_layout, preference, 1, &best.value, &found));
        best.expect_intact();
        EXPECT_EQUAL(found, 1);
        algorithm = best.value.algo;
    }

    void queue(cudaStream_t stream) const
    {
        const float one = 1, zero = 0;
        CALL(cublasLtMatmul(handle, operation, &one, a.data, a_layout, b.data, b_layout, &zero,
                            d.data, d_layout, d.data, d_layout, &algorithm, workspace.data,
                            WORKSPACE, stream));
    }

    void expect_right() const
    {
        queue(nullptr);
        std::vector<float> left = a.read(), right = b.read(), added = bias.read(), got = d.read();
        for (int i = 0; i < m * n; i++) {
            float expected = added[i % m];
            for (int j = 0; j < k; j++)
                expected += left[j * m + i % m] * right[i / m * k + j];
            expect_small(std::abs(got[i] - expected), 0, "an element of the product");
        }
    }

  private:
    const int m, n, k;
    DeviceArray<float> a, b, bias, d;
    DeviceArray<char> workspace{WORKSPACE};
    cublasLtMatrixLayout_t a_layout = layout(m, k), b_layout = layout(k, n),
                           d_layout = layout(m, n);
    cublasLtMatmulDesc_t operation;
    cublasLtHandle_t handle;
    cublasLtMatmulAlgo_t algorithm;
};

static std::shared_ptr<Product> make_product(int m, int n, int k)
{
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    CALL(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    CALL(cublasLtMatmulPreferenceCreate(&preference));
    auto product = std::make_shared<Product>(m, n, k, operation);
    product->choose_algorithm(preference);
    CALL(cublasLtMatmulPreferenceDestroy(preference));
    return product;
}

void check_matmul()
{
    make_product(256, 192, 128)->expect_right();
}

// The sizes of these two descriptors changed in CUDA 12.
void check_matmul_in_own_descriptors()
{
    Guarded<cublasLtMatmulDescOpaque_t> operation;
    Guarded<cublasLtMatmulPreferenceOpaque_t> preference;
    CALL(cublasLtMatmulDescInit(&operation.value, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    CALL(cublasLtMatmulPreferenceInit(&preference.value));
    Product product(256, 192, 128, &operation.value);
    product.choose_algorithm(&preference.value);
    product.expect_right();
    operation.expect_intact();
    preference.expect_intact();
}

Workload matmul_workload(cudaStream_t stream)
{
    return [product = make_product(1024, 1024, 1024), stream] { product->queue(stream); };
}
