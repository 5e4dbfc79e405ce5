/* Stockham's transform, which needs no reordering. A large prime factor is slow, but right. */
#include "providers/md/cpu/simulation.h"

#define EACH_LANE _Pragma("omp simd") for (int lane = 0; lane < FFT_LANES; lane++)

CBR_INLINE void turn(fft_lines *restrict point, fft_root by)
{
    EACH_LANE
    {
        float real = point->real[lane];
        float imaginary = point->imaginary[lane];
        point->real[lane] = real * by.real - imaginary * by.imaginary;
        point->imaginary[lane] = real * by.imaginary + imaginary * by.real;
    }
}

CBR_INLINE void combine_two(const fft_lines *restrict a, const fft_lines *restrict b,
                            fft_lines *restrict sum, fft_lines *restrict difference)
{
    EACH_LANE
    {
        sum->real[lane] = a->real[lane] + b->real[lane];
        sum->imaginary[lane] = a->imaginary[lane] + b->imaginary[lane];
        difference->real[lane] = a->real[lane] - b->real[lane];
        difference->imaginary[lane] = a->imaginary[lane] - b->imaginary[lane];
    }
}

/* Outputs k and radix - k of an odd radix, which share their products. */
CBR_INLINE void combine_odd(const fft_plan *plan, size_t radix, size_t k, const fft_lines *in,
                            fft_lines *restrict out, fft_lines *restrict mirror)
{
    size_t stride = (size_t)plan->points / radix;
    fft_lines even = in[0];
    fft_lines odd = {{0}};
    for (size_t j = 1, power = k; 2 * j < radix; j++, power += power + k < radix ? k : k - radix) {
        const fft_lines *a = &in[j * stride];
        const fft_lines *b = &in[(radix - j) * stride];
        fft_root root = plan->roots[power * stride];
        EACH_LANE
        {
            even.real[lane] += root.real * (a->real[lane] + b->real[lane]);
            even.imaginary[lane] += root.real * (a->imaginary[lane] + b->imaginary[lane]);
            odd.real[lane] -= root.imaginary * (a->imaginary[lane] - b->imaginary[lane]);
            odd.imaginary[lane] += root.imaginary * (a->real[lane] - b->real[lane]);
        }
    }
    combine_two(&even, &odd, out, mirror);
}

/* `done` is the product of the radices of the earlier passes. */
static void run_pass(const fft_plan *plan, size_t radix, size_t done, const fft_lines *in,
                     fft_lines *out)
{
    size_t stride = (size_t)plan->points / radix;
    for (size_t group = 0; group < stride; group += done) {
        for (size_t i = 0; i < done; i++) {
            const fft_lines *from = &in[group + i];
            fft_lines *to = &out[group * radix + i];
            fft_lines unused;
            if (radix == 2)
                combine_two(from, from + stride, to, to + done);
            for (size_t k = 0; radix > 2 && 2 * k < radix; k++)
                combine_odd(plan, radix, k, from, to + k * done,
                            k ? to + (radix - k) * done : &unused);
            for (size_t k = 1; group > 0 && k < radix; k++)
                turn(to + k * done, plan->roots[group * k]);
        }
    }
}

/* Transforms forwards, and returns whichever of the two arrays holds the result. */
fft_lines *KERNEL_NAME(transform)(const fft_plan *plan, fft_lines *data, fft_lines *spare)
{
    size_t points = (size_t)plan->points;
    for (size_t done = 1, radix = 2; done < points; done *= radix) {
        while (points / done % radix != 0)
            radix++;
        run_pass(plan, radix, done, data, spare);
        fft_lines *result = spare;
        spare = data;
        data = result;
    }
    return data;
}
