// A texture object. Both of the structs that describe one have grown.
#include "program.hpp"

#include <cmath>
#include <numeric>

constexpr int WIDTH = 32;
constexpr float BORDER = -7;

// Halfway between each texel and the next, in normalised coordinates.
static __global__ void sample(cudaTextureObject_t texture, float *samples)
{
    samples[threadIdx.x] = tex2D<float>(texture, (threadIdx.x + 1.0f) / WIDTH, 0.5f);
}

static cudaArray_t make_row(const std::vector<float> &texels)
{
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    size_t bytes = WIDTH * sizeof(float);
    CALL(cudaMallocArray(&array, &format, WIDTH, 1));
    CALL(cudaMemcpy2DToArray(array, 0, 0, texels.data(), bytes, bytes, 1, cudaMemcpyHostToDevice));
    return array;
}

static cudaTextureObject_t make_texture(cudaArray_t array)
{
    Guarded<cudaResourceDesc> resource;
    resource.value.resType = cudaResourceTypeArray;
    resource.value.res.array.array = array;
    Guarded<cudaTextureDesc> sampling;
    sampling.value.addressMode[0] = sampling.value.addressMode[1] = cudaAddressModeBorder;
    sampling.value.borderColor[0] = BORDER;
    sampling.value.filterMode = cudaFilterModeLinear;
    sampling.value.normalizedCoords = 1;
    cudaTextureObject_t texture;
    CALL(cudaCreateTextureObject(&texture, &resource.value, &sampling.value, nullptr));
    return texture;
}

static void expect_described(cudaTextureObject_t texture, cudaArray_t array)
{
    Guarded<cudaResourceDesc> resource;
    CALL(cudaGetTextureObjectResourceDesc(&resource.value, texture));
    resource.expect_intact();
    EXPECT_EQUAL(resource.value.res.array.array, array);
    Guarded<cudaTextureDesc> sampling;
    CALL(cudaGetTextureObjectTextureDesc(&sampling.value, texture));
    sampling.expect_intact();
    EXPECT_EQUAL(sampling.value.filterMode, cudaFilterModeLinear);
    EXPECT_EQUAL(sampling.value.normalizedCoords, 1);
}

void check_texture()
{
    std::vector<float> texels(WIDTH);
    std::iota(texels.begin(), texels.end(), 1.0f);
    cudaArray_t array = make_row(texels);
    cudaTextureObject_t texture = make_texture(array);
    DeviceArray<float> result(WIDTH);
    sample<<<1, WIDTH>>>(texture, result.data);
    CALL(cudaGetLastError());

    std::vector<float> samples = result.read();
    texels.push_back(BORDER);
    for (int i = 0; i < WIDTH; i++)
        expect_small(std::fabs(samples[i] - (texels[i] + texels[i + 1]) / 2), 0.01, "a sample");
    expect_described(texture, array);
    CALL(cudaDestroyTextureObject(texture));
    CALL(cudaFreeArray(array));
}
