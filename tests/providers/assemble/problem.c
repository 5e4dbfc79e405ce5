#include "problem.h"

#include "tools/workloads/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

int in_f32 = CUBRIDGE_F32, in_f64 = CUBRIDGE_F64;

static const char *const names[ARRAYS] = {"net_deriv", "in_deriv", "rij",        "nlist",
                                          "force",     "virial",   "atom_virial"};

size_t element_bytes(const problem *subject, array_name array)
{
    return array == NLIST ? sizeof(int32_t) : (size_t)subject->precision / 8;
}

size_t array_bytes(const problem *subject, array_name array)
{
    return subject->counts[array] * element_bytes(subject, array);
}

static size_t per_frame(const problem *subject, array_name array)
{
    return subject->counts[array] / (size_t)subject->args.nframes;
}

size_t slot_at(const problem *subject, int frame, int atom, int slot)
{
    size_t row = (size_t)frame * (size_t)subject->args.nloc + (size_t)atom;
    return row * (size_t)subject->args.nnei + (size_t)slot;
}

double get(const problem *subject, array_name array, size_t index)
{
    const void *data = subject->arrays[array];
    if (array == NLIST)
        return ((const int32_t *)data)[index];
    return subject->precision == CUBRIDGE_F32 ? ((const float *)data)[index]
                                              : ((const double *)data)[index];
}

void set(problem *subject, array_name array, size_t index, double value)
{
    void *data = subject->arrays[array];
    if (array == NLIST)
        ((int32_t *)data)[index] = (int32_t)value;
    else if (subject->precision == CUBRIDGE_F32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

void scale_frame(problem *subject, array_name array, int frame, double factor)
{
    size_t count = per_frame(subject, array);
    for (size_t i = (size_t)frame * count; i < (size_t)(frame + 1) * count; i++)
        set(subject, array, i, get(subject, array, i) * factor);
}

void set_slot(problem *subject, size_t slot, int32_t neighbour, double p, double r)
{
    size_t width = subject->args.variant;
    set(subject, NLIST, slot, neighbour);
    for (size_t c = 0; c < width; c++)
        set(subject, NET_DERIV, slot * width + c, c == 0 ? p : 0);
    for (size_t i = 0; i < 3 * width; i++)
        set(subject, IN_DERIV, slot * 3 * width + i, i == 0);
    for (size_t b = 0; b < 3; b++)
        set(subject, RIJ, slot * 3 + b, b == 1 ? r : 0);
}

void use_arrays(cubridge_assemble_args *args, char *const arrays[ARRAYS])
{
    args->net_deriv = arrays[NET_DERIV];
    args->in_deriv = arrays[IN_DERIV];
    args->rij = arrays[RIJ];
    args->nlist = (const int32_t *)arrays[NLIST];
    args->force = arrays[FORCE];
    args->virial = arrays[VIRIAL];
    args->atom_virial = arrays[ATOM_VIRIAL];
}

void poison_outputs(problem *subject)
{
    for (array_name output = FORCE; output < ARRAYS; output++)
        if (subject->arrays[output])
            memset(subject->arrays[output], 0x7E, array_bytes(subject, output));
}

/* Sizes are exact, so that a sanitizer sees any access past the end. */
static void allocate(problem *subject, array_name array)
{
    size_t skew = subject->skew * element_bytes(subject, array);
    void *block = NULL;
    assert_int_equal(posix_memalign(&block, 256, skew + array_bytes(subject, array)), 0);
    subject->arrays[array] = (char *)block + skew;
}

static void fill_slot(problem *subject, array_name array, size_t slot, bool zero, uint64_t *seed)
{
    size_t count = subject->counts[array] / subject->counts[NLIST];
    for (size_t i = slot * count; i < (slot + 1) * count; i++) {
        double value = random_signed(seed);
        set(subject, array, i, zero ? 0 : ldexp(value, -(int)(random_bits(seed) % 6)));
    }
}

static void fill_inputs(problem *subject, bool dirty_padding)
{
    uint64_t seed = subject->counts[NLIST];
    for (size_t slot = 0; slot < subject->counts[NLIST]; slot++) {
        bool empty = random_bits(&seed) % 3 == 0;
        double neighbour = (double)(random_bits(&seed) % (uint64_t)subject->args.nall);
        set(subject, NLIST, slot, empty ? -1 - neighbour : neighbour);
        fill_slot(subject, NET_DERIV, slot, false, &seed);
        fill_slot(subject, IN_DERIV, slot, empty && !dirty_padding, &seed);
        fill_slot(subject, RIJ, slot, empty && !dirty_padding, &seed);
    }
}

problem problem_make(cubridge_precision precision, recipe how)
{
    cubridge_assemble_args args = {
        .size = sizeof args,
        .variant = how.variant ? how.variant : CUBRIDGE_VARIANT_A,
        .nframes = how.nframes ? how.nframes : 1,
        .nloc = how.nloc,
        .nall = how.nloc + how.ghosts,
        .nnei = how.nnei,
    };
    size_t frames = (size_t)args.nframes;
    size_t slots = frames * (size_t)args.nloc * (size_t)args.nnei;
    size_t atoms = frames * (size_t)args.nall;
    size_t components = slots * args.variant;
    problem made = {
        .precision = precision,
        .args = args,
        .skew = how.skew,
        .counts = {components, 3 * components, 3 * slots, slots, 3 * atoms, 9 * frames, 9 * atoms},
    };
    for (array_name array = NET_DERIV; array <= FORCE; array++)
        allocate(&made, array);
    if (how.wanted == WANT_ALL || how.wanted == WANT_TOTAL_VIRIAL)
        allocate(&made, VIRIAL);
    if (how.wanted == WANT_ALL || how.wanted == WANT_ATOM_VIRIAL)
        allocate(&made, ATOM_VIRIAL);
    use_arrays(&made.args, made.arrays);
    fill_inputs(&made, how.dirty_padding);
    poison_outputs(&made);
    return made;
}

problem problem_copy(const problem *original)
{
    problem copy = *original;
    for (array_name array = NET_DERIV; array < ARRAYS; array++) {
        if (!original->arrays[array])
            continue;
        allocate(&copy, array);
        memcpy(copy.arrays[array], original->arrays[array], array_bytes(original, array));
    }
    use_arrays(&copy.args, copy.arrays);
    return copy;
}

void problem_free(problem *subject)
{
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        if (subject->arrays[array])
            free(subject->arrays[array] - subject->skew * element_bytes(subject, array));
}

static void add_slot(const problem *subject, size_t slot, size_t centre, array_name output,
                     long double *sums)
{
    size_t width = subject->args.variant;
    int32_t neighbour = subject->args.nlist[slot];
    if (neighbour < 0 && (output != FORCE || (subject->args.flags & CUBRIDGE_SKIP_EMPTY)))
        return;
    for (size_t a = 0; a < 3; a++) {
        long double p = 0;
        for (size_t c = slot * width; c < (slot + 1) * width; c++)
            p += (long double)get(subject, NET_DERIV, c) * get(subject, IN_DERIV, 3 * c + a);
        if (output == FORCE) {
            sums[3 * centre + a] -= p;
            if (neighbour >= 0)
                sums[3 * (size_t)neighbour + a] += p;
            continue;
        }
        size_t first = output == ATOM_VIRIAL ? 9 * (size_t)neighbour : 0;
        for (size_t b = 0; b < 3; b++)
            sums[first + 3 * a + b] += p * get(subject, RIJ, 3 * slot + b);
    }
}

long double *reference(const problem *subject, int frame, array_name output)
{
    long double *sums = calloc(per_frame(subject, output) + 1, sizeof *sums);
    assert_non_null(sums);
    for (int atom = 0; atom < subject->args.nloc; atom++)
        for (int k = 0; k < subject->args.nnei; k++)
            add_slot(subject, slot_at(subject, frame, atom, k), (size_t)atom, output, sums);
    return sums;
}

void assert_frame_accurate(const problem *subject, int frame)
{
    long double limit = 3 * (subject->precision == CUBRIDGE_F32 ? FLT_EPSILON : DBL_EPSILON);
    for (array_name output = FORCE; output < ARRAYS; output++) {
        if (!subject->arrays[output])
            continue;
        size_t count = per_frame(subject, output);
        long double *expected = reference(subject, frame, output);
        long double error = 0;
        long double norm = 0;
        for (size_t i = 0; i < count; i++) {
            long double off = get(subject, output, (size_t)frame * count + i) - expected[i];
            error += off * off;
            norm += expected[i] * expected[i];
        }
        free(expected);
        if (!(sqrtl(error) <= limit * sqrtl(norm)))
            fail_msg("frame %d: %s is off by %Lg in %Lg", frame, names[output], sqrtl(error),
                     sqrtl(norm));
    }
}

void assert_accurate(const problem *subject)
{
    for (int frame = 0; frame < subject->args.nframes; frame++)
        assert_frame_accurate(subject, frame);
}

void assert_frame_is_nan(const problem *subject, int frame)
{
    for (array_name output = FORCE; output < ARRAYS; output++) {
        size_t count = subject->arrays[output] ? per_frame(subject, output) : 0;
        for (size_t i = 0; i < count; i++)
            if (!isnan(get(subject, output, (size_t)frame * count + i)))
                fail_msg("frame %d: %s[%zu] is not NaN", frame, names[output], i);
    }
}

void assert_same_bits(const problem *one, const problem *other)
{
    for (array_name output = FORCE; output < ARRAYS; output++) {
        size_t size = element_bytes(one, output);
        size_t count = one->arrays[output] && other->arrays[output] ? one->counts[output] : 0;
        for (size_t i = 0; i < count; i++)
            if (memcmp(one->arrays[output] + i * size, other->arrays[output] + i * size, size) != 0)
                fail_msg("%s[%zu] is %a and %a", names[output], i, get(one, output, i),
                         get(other, output, i));
    }
}
