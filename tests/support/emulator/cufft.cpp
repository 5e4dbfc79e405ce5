/* cuFFT's real transforms in three dimensions, by the definition and in double precision. As the
 * real library may, they ruin the work area, and the backward one ruins its input. */
#include "driver.hpp"

#include <complex>

namespace
{

using complex = std::complex<double>;

enum { SUCCESS = 0, EXEC_FAILED = 6, REAL_TO_COMPLEX = 0x2A, COMPLEX_TO_REAL = 0x2C };

struct plan : object {
    size_t nx = 0, ny = 0, nz = 0;
    int type = 0;
    bool allocates = true, has_run = false;
    void *work_area = nullptr;
    CUstream stream = nullptr;

    size_t points() const
    {
        return nx * ny * nz;
    }
    size_t frequencies() const
    {
        return nx * ny * (nz / 2 + 1);
    }
};

/* Transforms the middle index of [outer][given][inner] into [outer][wanted][inner], on an axis of
 * `points`. What is not given counts as zero. */
std::vector<complex> along_axis(const std::vector<complex> &in, size_t points, size_t given,
                                size_t wanted, size_t inner, int sign)
{
    std::vector<complex> roots(points), out(in.size() / given * wanted);
    for (size_t k = 0; k < points; k++)
        roots[k] = std::polar(1.0, sign * 2 * M_PI * double(k) / double(points));
    for (size_t outer = 0; outer < in.size() / (given * inner); outer++)
        for (size_t k = 0; k < wanted; k++) {
            complex *sums = &out[(outer * wanted + k) * inner];
            const complex *terms = &in[outer * given * inner];
            for (size_t j = 0, turn = 0; j < given; j++, terms += inner) {
                for (size_t i = 0; i < inner; i++)
                    sums[i] += roots[turn] * terms[i];
                turn += turn + k < points ? k : k - points;
            }
        }
    return out;
}

void forward(const plan &p, const float *in, std::complex<float> *out)
{
    size_t half = p.nz / 2 + 1;
    auto data = along_axis({in, in + p.points()}, p.nz, p.nz, half, 1, -1);
    data = along_axis(data, p.ny, p.ny, p.ny, half, -1);
    data = along_axis(data, p.nx, p.nx, p.nx, p.ny * half, -1);
    std::copy(data.begin(), data.end(), out);
}

void backward(const plan &p, std::complex<float> *in, float *out)
{
    size_t half = p.nz / 2 + 1;
    auto data = along_axis({in, in + p.frequencies()}, p.nx, p.nx, p.nx, p.ny * half, 1);
    data = along_axis(data, p.ny, p.ny, p.ny, half, 1);
    for (size_t i = 0; i < data.size(); i++)
        data[i] *= 2 * (i % half) % p.nz == 0 ? 1 : 2; /* for the conjugates that are left out */
    data = along_axis(data, p.nz, half, p.nz, 1, 1);
    for (size_t i = 0; i < data.size(); i++)
        out[i] = float(data[i].real());
    poison(in, p.frequencies() * sizeof *in);
}

size_t work_bytes(const plan &p)
{
    return p.frequencies() * sizeof(std::complex<float>);
}

int execute(const char *function, int handle, int type, float *real, std::complex<float> *spectrum)
{
    call this_call(function, CONTEXT);
    if (this_call.result != CUDA_SUCCESS)
        return EXEC_FAILED;
    auto used = find<plan>(handle);
    RULE(used->type == type, "the plan is for another transform");
    RULE(used->has_run || !is_captured(used->stream), "a plan must run once before it is captured");
    RULE(static_cast<void *>(real) != spectrum, "only transforms out of place are emulated");
    RULE((uintptr_t(real) | uintptr_t(spectrum)) % sizeof *spectrum == 0, "an array is misaligned");
    used->has_run = true;

    object_list uses = {used, device_range(real, used->points() * sizeof *real),
                        device_range(spectrum, used->frequencies() * sizeof *spectrum)};
    if (!used->allocates)
        uses.push_back(device_range(used->work_area, work_bytes(*used)));
    enqueue(used->stream, std::move(uses), [frozen = *used, real, spectrum] {
        if (frozen.type == REAL_TO_COMPLEX)
            forward(frozen, real, spectrum);
        else
            backward(frozen, spectrum, real);
        if (!frozen.allocates)
            poison(frozen.work_area, work_bytes(frozen));
    });
    return SUCCESS;
}

template <typename Change> int change_plan(const char *function, call_needs needs, Change change)
{
    call this_call(function, needs);
    if (this_call.result != CUDA_SUCCESS)
        return EXEC_FAILED;
    change();
    return SUCCESS;
}

} // namespace

EXPORTED int cufftGetProperty(int part, int *value)
{
    *value = part == 0 ? CUFFT_MAJOR : 0;
    return SUCCESS;
}

EXPORTED int cufftCreate(int *handle)
{
    return change_plan(__func__, CONTEXT_AND_NO_CAPTURE, [=] { make<plan>(handle); });
}

EXPORTED int cufftSetAutoAllocation(int handle, int allocates)
{
    return change_plan(__func__, CONTEXT_AND_NO_CAPTURE, [=] {
        RULE(!find<plan>(handle)->type, "the plan has been made already");
        find<plan>(handle)->allocates = allocates;
    });
}

EXPORTED int cufftMakePlan3d(int handle, int nx, int ny, int nz, int type, size_t *bytes)
{
    return change_plan(__func__, CONTEXT_AND_NO_CAPTURE, [=] {
        plan &made = *find<plan>(handle);
        RULE(!made.type, "the plan has been made already");
        RULE(nx > 0 && ny > 0 && nz > 0, "a size is not positive");
        RULE(type == REAL_TO_COMPLEX || type == COMPLEX_TO_REAL, "this type is not emulated");
        made.nx = size_t(nx);
        made.ny = size_t(ny);
        made.nz = size_t(nz);
        made.type = type;
        *bytes = work_bytes(made);
    });
}

EXPORTED int cufftSetWorkArea(int handle, void *area)
{
    return change_plan(__func__, CONTEXT, [=] { find<plan>(handle)->work_area = area; });
}

EXPORTED int cufftSetStream(int handle, CUstream stream)
{
    return change_plan(__func__, CONTEXT_AND_NO_CAPTURE,
                       [=] { find<plan>(handle)->stream = stream; });
}

EXPORTED int cufftExecR2C(int handle, float *in, std::complex<float> *out)
{
    return execute(__func__, handle, REAL_TO_COMPLEX, in, out);
}

EXPORTED int cufftExecC2R(int handle, std::complex<float> *in, float *out)
{
    return execute(__func__, handle, COMPLEX_TO_REAL, out, in);
}

EXPORTED int cufftDestroy(int handle)
{
    return destroy<plan>(__func__, handle) == CUDA_SUCCESS ? SUCCESS : EXEC_FAILED;
}
