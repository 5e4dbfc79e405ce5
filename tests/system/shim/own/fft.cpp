// A real 3D transform and its inverse, as particle-mesh Ewald uses them.
#include "program.hpp"

#include <cufft.h>

#include <cmath>
#include <complex>
#include <memory>

class Mesh
{
  public:
    Mesh(int x, int y, int z, const std::vector<float> &values, cudaStream_t stream)
        : real(values), spectrum(x * y * (z / 2 + 1))
    {
        CALL(cufftPlan3d(&forward_plan, x, y, z, CUFFT_R2C));
        CALL(cufftPlan3d(&inverse_plan, x, y, z, CUFFT_C2R));
        CALL(cufftSetStream(forward_plan, stream));
        CALL(cufftSetStream(inverse_plan, stream));
    }
    ~Mesh()
    {
        cufftDestroy(forward_plan);
        cufftDestroy(inverse_plan);
    }
    void forward() const
    {
        CALL(cufftExecR2C(forward_plan, real.data, spectrum.data));
    }
    void inverse() const
    {
        CALL(cufftExecC2R(inverse_plan, spectrum.data, real.data));
    }

    DeviceArray<float> real;
    DeviceArray<cufftComplex> spectrum;

  private:
    cufftHandle forward_plan, inverse_plan;
};

constexpr int X = 48, Y = 40, Z = 32, HALF = Z / 2 + 1;

// The transform of a few spikes is known at every frequency.
static const struct {
    int x, y, z;
    float height;
} spikes[] = {{1, 2, 3, 1.0f}, {47, 11, 30, -0.5f}, {20, 39, 7, 0.25f}};

static std::complex<double> transform_at(int x, int y, int z)
{
    std::complex<double> sum = 0;
    for (const auto &spike : spikes) {
        double turns = double(x * spike.x) / X + double(y * spike.y) / Y + double(z * spike.z) / Z;
        sum += double(spike.height) * std::polar(1.0, -2 * M_PI * turns);
    }
    return sum;
}

void check_fft()
{
    std::vector<float> values(X * Y * Z);
    for (const auto &spike : spikes)
        values[(spike.x * Y + spike.y) * Z + spike.z] = spike.height;
    Mesh mesh(X, Y, Z, values, nullptr);

    mesh.forward();
    std::vector<cufftComplex> spectrum = mesh.spectrum.read();
    for (int i = 0; i < X * Y * HALF; i++) {
        std::complex<double> got(spectrum[i].x, spectrum[i].y);
        expect_small(std::abs(got - transform_at(i / HALF / Y, i / HALF % Y, i % HALF)), 1e-5,
                     "the transform");
    }
    mesh.inverse();
    std::vector<float> returned = mesh.real.read();
    for (int i = 0; i < X * Y * Z; i++)
        expect_small(std::abs(returned[i] / (X * Y * Z) - values[i]), 1e-5, "the inverse");
}

// Of zeros, since the transforms are not normalised and anything else would overflow.
Workload fft_workload(cudaStream_t stream)
{
    constexpr int SIDE = 128;
    auto mesh =
        std::make_shared<Mesh>(SIDE, SIDE, SIDE, std::vector<float>(SIDE * SIDE * SIDE), stream);
    return [mesh] {
        mesh->forward();
        mesh->inverse();
    };
}
