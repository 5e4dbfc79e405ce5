/* Sums as integers. Their addition is associative, so the order of the terms leaves no trace.
 *
 * A term is scaled by a power of two and rounded. In f32 that is one word. In f64 a second word,
 * or limb, keeps the fraction. Limbs are summed apart, and meet again in from_fixed(). */
#ifndef PROVIDERS_ASSEMBLE_COMMON_FIXED_POINT_H
#define PROVIDERS_ASSEMBLE_COMMON_FIXED_POINT_H

#include "providers/assemble/common/bounds.h"
#include "providers/assemble/common/rounding.h"

enum {
    LIMBS = CBR_PRECISION / 32,
    USED_BINS = (NOT_FINITE_LEVEL + 1) / LEVELS_PER_BIN,

    /* The magnitudes add up to less than 2.25 * 2^(bound - EXPONENT_BIAS + 1 + CHUNK_BITS). Once
     * scaled that is 2.25 * 2^61, which leaves a signed word room for the roundings. */
    SCALED_BOUND = 61 - 1 - CHUNK_BITS
};

typedef struct fixed_scale {
    int exponent;
    int fraction_bits;
    real factors[2]; /* 2^exponent, which a single `real` cannot always hold */
    real fraction_factor;
} fixed_scale;

/* The scale suits sums of at most `terms` terms that respect `bound`. */
CBR_INLINE fixed_scale scale_for(int bound, uint64_t terms)
{
    fixed_scale scale;
    scale.exponent = SCALED_BOUND + EXPONENT_BIAS - bound;
    scale.fraction_bits = smaller(62 - bit_length(terms), MANTISSA_BITS);
    scale.factors[0] = power_of_two(scale.exponent / 2);
    scale.factors[1] = power_of_two(scale.exponent - scale.exponent / 2);
    scale.fraction_factor = power_of_two(scale.fraction_bits);
    return scale;
}

/* Whether from_fixed() can give infinity. */
CBR_INLINE bool may_overflow(const fixed_scale *scale)
{
    return 63 - scale->exponent > EXPONENT_BIAS;
}

CBR_INLINE real scaled(real term, real first_factor, real second_factor)
{
    return term * first_factor * second_factor;
}

/* Limb 0 or 1 of a scaled term. */
CBR_INLINE cbr_word limb_of(real scaled_term, int limb, real fraction_factor)
{
    return nearest_word(limb == 0 ? scaled_term : rounded_off(scaled_term) * fraction_factor);
}

CBR_INLINE cbr_word to_fixed(real term, int limb, const fixed_scale *scale)
{
    real scaled_term = scaled(term, scale->factors[0], scale->factors[1]);
    return limb_of(scaled_term, limb, scale->fraction_factor);
}

/* The sum whose limbs lie `spacing` words apart. */
CBR_INLINE real from_fixed(const cbr_word *limbs, int spacing, const fixed_scale *scale)
{
    long long whole = (long long)limbs[0];
    real fraction = 0;
    if (LIMBS == 2) {
        /* Carry first, so that the fraction converts exactly. */
        long long low = (long long)limbs[spacing];
        whole += low >> scale->fraction_bits;
        low &= (1LL << scale->fraction_bits) - 1;
        fraction = (real)low * power_of_two(-scale->fraction_bits);
    }
    int half = scale->exponent / 2;
    return scaled((real)whole + fraction, power_of_two(-half),
                  power_of_two(half - scale->exponent));
}

#endif
