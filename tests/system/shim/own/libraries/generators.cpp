// cuRAND's numbers, and NVRTC's code, which the driver and cuFFT then run.
#include "../checks.hpp"

#include <cuda.h>
#include <cufftXt.h>
#include <curand.h>
#include <nvrtc.h>

#include <cmath>

constexpr int COUNT = 4096;

static void fill(curandGenerator_t generator, unsigned *numbers)
{
    CALL(curandSetPseudoRandomGeneratorSeed(generator, 2024));
    CALL(curandGenerate(generator, numbers, COUNT));
}

static std::vector<unsigned> numbers_from_host()
{
    curandGenerator_t generator;
    std::vector<unsigned> numbers(COUNT);
    CALL(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW));
    fill(generator, numbers.data());
    return numbers;
}

static void expect_uniform(const std::vector<unsigned> &numbers)
{
    double mean = 0, square = 0;
    for (unsigned number : numbers) {
        mean += std::ldexp(number, -32) / COUNT;
        square += std::pow(std::ldexp(number, -32), 2) / COUNT;
    }
    expect_small(std::abs(mean - 1.0 / 2), 0.02, "the mean");
    expect_small(std::abs(square - 1.0 / 3), 0.02, "the mean square");
}

static void check_host_numbers()
{
    expect_uniform(numbers_from_host());
}

static void check_device_numbers()
{
    curandGenerator_t generator;
    DeviceArray<unsigned> numbers(COUNT);
    CALL(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
    fill(generator, numbers.data);
    expect_uniform(numbers.read());
    EXPECT_EQUAL(numbers.read() == numbers_from_host(), true);
}

template <class GetSize, class Get>
static std::string compile(const char *source, std::vector<const char *> options, GetSize get_size,
                           Get get)
{
    nvrtcProgram program;
    size_t size = 0;
    CALL(nvrtcCreateProgram(&program, source, "source.cu", 0, nullptr, nullptr));
    CALL(nvrtcCompileProgram(program, int(options.size()), options.data()));
    CALL(get_size(program, &size));
    std::string code(size, 0);
    CALL(get(program, code.data()));
    CALL(nvrtcDestroyProgram(&program));
    return code;
}

static std::string squaring_kernel()
{
    const char *source = "extern \"C\" __global__ void square(int *out) { out[threadIdx.x] = "
                         "threadIdx.x * threadIdx.x; }";
    return compile(source, {"-arch=compute_75"}, nvrtcGetPTXSize, nvrtcGetPTX);
}

static void check_compilation()
{
    EXPECT_EQUAL(squaring_kernel().find(".entry square") != std::string::npos, true);
}

static void check_compiled_kernel()
{
    DeviceArray<int> squares(32);
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&squares.data};
    CALL(cuModuleLoadData(&module, squaring_kernel().c_str()));
    CALL(cuModuleGetFunction(&kernel, module, "square"));
    CALL(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT_EQUAL(squares.read()[31], 31 * 31);
}

#if CUDA_VERSION >= 12060
// CUDA 12 and 13 export this call under different names.
static void check_fft_callback()
{
    constexpr int SIZE = 64;
    const char *source = "__device__ float2 load(void *, unsigned long long i, void *, void *)"
                         "{ return make_float2(i == 0 ? 3.0f : 0.0f, 0.0f); }";
    std::string code = compile(source, {"-arch=compute_75", "-rdc=true", "-dlto"},
                               nvrtcGetLTOIRSize, nvrtcGetLTOIR);
    DeviceArray<cufftComplex> zeros(SIZE), spectrum(SIZE);
    cufftHandle plan;
    size_t bytes = 0;
    CALL(cufftCreate(&plan));
    CALL(cufftXtSetJITCallback(plan, "load", code.data(), code.size(), CUFFT_CB_LD_COMPLEX,
                               nullptr));
    CALL(cufftMakePlan1d(plan, SIZE, CUFFT_C2C, 1, &bytes));
    CALL(cufftExecC2C(plan, zeros.data, spectrum.data, CUFFT_FORWARD));
    for (cufftComplex value : spectrum.read())
        expect_small(std::hypot(value.x - 3, value.y), 1e-5, "the transform of a spike");
}
#endif

int main(int argc, char **argv)
{
    std::vector<Check> checks = {{"random numbers on the host", check_host_numbers, false},
                                 {"random numbers", check_device_numbers},
                                 {"compilation", check_compilation, false},
                                 {"compiled kernel", check_compiled_kernel}};
#if CUDA_VERSION >= 12060
    checks.push_back({"FFT callback", check_fft_callback});
#endif
    return run_checks(checks, argc, argv);
}
