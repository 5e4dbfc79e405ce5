/* One slot of the environment matrix, on the way to the embedding and back. */
#ifndef PROVIDERS_INFER_COMMON_ENVIRONMENT_H
#define PROVIDERS_INFER_COMMON_ENVIRONMENT_H

#include "providers/infer/common/nets.h"

enum { OFF_TABLE = -1 };

typedef struct __attribute__((aligned(16))) real4 {
    real at[4];
} real4;

typedef struct slot_input {
    real4 row;        /* times the number of empty slots that it stands for */
    real argument;    /* of the embedding */
    real across;      /* its interval, in steps */
    int32_t interval; /* or OFF_TABLE */
} slot_input;

typedef struct slot_range {
    int32_t begin, end;
} slot_range;

/* The slots of a section that add to the descriptor, when `filled` have a neighbour. */
CBR_INLINE slot_range slots_that_count(const infer_section *section, int32_t filled)
{
    slot_range range = {section->pairing == CUBRIDGE_DP_MUTED ? filled : 0,
                        section->uniform ? smaller(filled + 1, section->size) : section->size};
    return range;
}

typedef struct smooth_switch {
    real distance, per_protected;
    real weight, slope;
} smooth_switch;

CBR_INLINE smooth_switch switch_at(const infer_model *model, const real rij[3])
{
    smooth_switch f;
    real per_span = (real)(1 / (model->cutoff - model->smooth_from));
    f.distance = REAL_FUNCTION(sqrt)(rij[0] * rij[0] + rij[1] * rij[1] + rij[2] * rij[2]);
    f.per_protected = 1 / (f.distance + (real)model->protection);
    /* The polynomial is in the distance left to the cutoff, so that it does not cancel there. */
    real left = ((real)model->cutoff - f.distance) * per_span;
    left = left < 0 ? 0 : left > 1 ? 1 : left;
    f.weight = left * left * left * (10 + left * (6 * left - 15));
    f.slope = -30 * left * left * (1 - left) * (1 - left) * per_span;
    return f;
}

typedef struct slot_statistics {
    real4 mean, scale;
} slot_statistics;

/* Where all are alike, only the first is read. */
CBR_INLINE slot_statistics statistics_of(const infer_model *model, const infer_section *section,
                                         int32_t slot)
{
    const real *first = (const real *)model->numbers + section->statistics;
    return ((const slot_statistics *)first)[section->uniform ? 0 : slot];
}

CBR_INLINE void place_in_compressed(const infer_net *net, real place, slot_input *input)
{
    bool is_coarse = place >= (real)net->coarse_from;
    int32_t first = is_coarse ? net->first_coarse : 1;
    int32_t end = is_coarse ? net->intervals - 1 : net->first_coarse;
    real span = is_coarse ? (real)net->coarse_span : 1;
    if (place >= (real)net->tangent_from) {
        input->interval = net->intervals - 1;
        input->across = place - (real)net->tangent_from;
    } else if (place >= 0) {
        place -= is_coarse ? (real)net->coarse_from : 0;
        input->interval = first + smaller((int32_t)(place / span), end - first - 1);
        input->across = place - (real)(input->interval - first) * span;
    } else {
        input->interval = 0;
        input->across = place;
    }
}

/* `rijs` are those of the section's filled slots. */
CBR_INLINE slot_input input_of(const infer_model *model, const infer_section *section,
                               const infer_net *net, int32_t slot, int32_t filled, const real *rijs)
{
    real raw[4] = {0, 0, 0, 0};
    if (slot < filled) {
        const real *rij = rijs + 3 * (size_t)slot;
        smooth_switch f = switch_at(model, rij);
        raw[0] = f.weight * f.per_protected;
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            raw[1 + axis] = raw[0] * f.per_protected * rij[axis];
    }
    const slot_statistics statistics = statistics_of(model, section, slot);
    real count = slot >= filled && section->uniform ? (real)(section->size - filled) : 1;
    slot_input input;
    UNROLLED
    for (int c = 0; c < 4; c++)
        input.row.at[c] = (raw[c] - statistics.mean.at[c]) * statistics.scale.at[c] * count;
    input.argument = (raw[0] - statistics.mean.at[0]) * statistics.scale.at[0];

    real place = (input.argument - (real)net->lowest) * (real)net->per_step;
    if (net->layer_count == 0) {
        place_in_compressed(net, place, &input);
        return input;
    }
    input.interval = place >= 0 && place < (real)net->intervals ? (int32_t)place : OFF_TABLE;
    input.across = input.interval == OFF_TABLE ? 0 : place - (real)input.interval;
    return input;
}

CBR_INLINE const real *table_row(const infer_model *model, const infer_net *net, int32_t interval)
{
    return (const real *)model->numbers + net->table +
           (size_t)interval * interval_numbers(model->width);
}

/* The terms are `stride` apart. The slope is by `across`. */
CBR_INLINE dual quintic(const real *terms, size_t stride, real across)
{
    real value = terms[5 * stride] * across + terms[4 * stride];
    real slope = terms[5 * stride] * across + value;
    value = value * across + terms[3 * stride];
    slope = slope * across + value;
    value = value * across + terms[2 * stride];
    slope = slope * across + value;
    value = value * across + terms[stride];
    slope = slope * across + value;
    return dual_of(value * across + terms[0], slope);
}

/* The energy's gradient by the centre's position, given that by the slot's row. */
CBR_INLINE void slot_gradient(const infer_model *model, slot_statistics statistics,
                              const real rij[3], real4 by_row, real gradient[3])
{
    smooth_switch f = switch_at(model, rij);
    real outward = 0;
    UNROLLED
    for (int c = 0; c < 4; c++) {
        by_row.at[c] *= statistics.scale.at[c];
        outward += c ? by_row.at[c] * rij[c - 1] : 0;
    }
    real per = f.per_protected;
    real radial = (by_row.at[0] * (f.weight * per - f.slope) * per +
                   outward * (2 * f.weight * per - f.slope) * per * per) /
                  f.distance;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = radial * rij[axis] - f.weight * per * per * by_row.at[1 + axis];
}

CBR_INLINE real real4_dot(real4 a, real4 b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] + a.at[3] * b.at[3];
}

CBR_INLINE void real4_add_scaled(real4 *sum, real4 term, real scale)
{
    UNROLLED
    for (int c = 0; c < 4; c++)
        sum->at[c] += term.at[c] * scale;
}

#endif
