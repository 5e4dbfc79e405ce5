/* The arithmetic of force assembly, for one slot and for one result. Every provider compiles this
 * file, and only decides who does which slot, and how words are added up. It uses only IEEE
 * operations that every processor answers alike, with no fused multiply-add and with subnormals. */
#ifndef PROVIDERS_ASSEMBLE_COMMON_FRAME_H
#define PROVIDERS_ASSEMBLE_COMMON_FRAME_H

#include "providers/assemble/common/fixed_point.h"
#include "providers/assemble/common/layout.h"

/* One frame of a call's arrays. */
typedef struct frame_view {
    const real *net_deriv;
    const real *in_deriv;
    const real *rij; /* NULL if no virial is asked for */
    const int32_t *nlist;
    real *force;
    real *virial;
    real *atom_virial;
    uint64_t slots;
    uint32_t chunks;
    uint32_t row_chunks;
    int32_t nall;
    int32_t nnei;
    int width;
    bool skip_empty;
} frame_view;

/* A slot gives the force p and the virial p[a] * r[b]. In an empty slot, r is zero. */
typedef struct slot_terms {
    real p[3];
    real r[3];
    int levels[QUANTITIES];
} slot_terms;

/* Everything that a frame's results are made from. */
typedef struct frame_sums {
    cbr_word *atoms;
    cbr_word *virial;
    const fixed_scale *scales; /* one for each quantity */
} frame_sums;

CBR_INLINE frame_view view_frame(const cubridge_assemble_args *args, int32_t index)
{
    frame_view frame;
    frame.slots = (uint64_t)args->nloc * (uint64_t)args->nnei;
    frame.row_chunks = chunks_per_row(args->nnei);
    frame.chunks = frame.row_chunks * (uint32_t)args->nloc;
    frame.nall = args->nall;
    frame.nnei = args->nnei;
    frame.width = (int)args->variant;
    frame.skip_empty = (args->flags & CUBRIDGE_SKIP_EMPTY) != 0;

    size_t slot = (size_t)index * frame.slots;
    size_t atom = (size_t)index * (size_t)args->nall;
    bool wants_rij = outputs_of(args) != FORCE_ONLY;
    frame.net_deriv = (const real *)args->net_deriv + slot * (size_t)frame.width;
    frame.in_deriv = (const real *)args->in_deriv + slot * (size_t)frame.width * 3;
    frame.rij = wants_rij ? (const real *)args->rij + slot * 3 : NULL;
    frame.nlist = args->nlist + slot;
    frame.force = (real *)args->force + atom * FORCE_VALUES;
    frame.virial = args->virial ? (real *)args->virial + (size_t)index * VIRIAL_VALUES : NULL;
    frame.atom_virial = args->atom_virial ? (real *)args->atom_virial + atom * VIRIAL_VALUES : NULL;
    return frame;
}

typedef struct chunk_span {
    uint64_t first_slot;
    uint32_t centre;
    int length;
} chunk_span;

CBR_INLINE chunk_span locate_chunk(const frame_view *frame, uint32_t chunk)
{
    chunk_span span;
    span.centre = chunk / frame->row_chunks;
    uint32_t column = chunk % frame->row_chunks * CHUNK_SIZE;
    span.first_slot = (uint64_t)span.centre * (uint32_t)frame->nnei + column;
    span.length = smaller(frame->nnei - (int)column, CHUNK_SIZE);
    return span;
}

/* `rij` is NULL where no virial is wanted from the slot. */
CBR_INLINE slot_terms evaluate_slot(const real *net_deriv, const real *in_deriv, const real *rij,
                                    int width)
{
    slot_terms terms;
    for (int a = 0; a < 3; a++) {
        terms.p[a] = net_deriv[0] * in_deriv[a];
        for (int c = 1; c < width; c++)
            terms.p[a] += net_deriv[c] * in_deriv[3 * c + a];
        terms.r[a] = rij ? rij[a] : 0;
    }
    real force = largest_magnitude(terms.p);
    terms.levels[FORCE] = level_of(force);
    terms.levels[VIRIAL] = level_of(force * largest_magnitude(terms.r));
    return terms;
}

/* Any NaN or infinity on the way ends up in the virial's level, even where r is zero. */
CBR_INLINE bool slot_is_faulty(const frame_view *frame, const slot_terms *terms, int32_t neighbour)
{
    return terms->levels[VIRIAL] == NOT_FINITE_LEVEL || neighbour >= frame->nall;
}

CBR_INLINE real atom_result(const frame_sums *sums, assemble_outputs outputs, size_t atom,
                            int value)
{
    const cbr_word *limbs = sums->atoms + atom * ATOM_STRIDE(outputs, LIMBS) + value;
    int quantity = value < FORCE_VALUES ? FORCE : VIRIAL;
    return from_fixed(limbs, ATOM_VALUES(outputs), &sums->scales[quantity]);
}

CBR_INLINE real *atom_output(const frame_view *frame, size_t atom, int value)
{
    if (value < FORCE_VALUES)
        return frame->force + atom * FORCE_VALUES + value;
    return frame->atom_virial + atom * VIRIAL_VALUES + (value - FORCE_VALUES);
}

CBR_INLINE real virial_result(const frame_sums *sums, int value)
{
    return from_fixed(sums->virial + value, VIRIAL_VALUES, &sums->scales[VIRIAL]);
}

CBR_INLINE cbr_word result_place(size_t atom, int value)
{
    return atom * ALL_VALUES + (size_t)value;
}

CBR_INLINE bool results_may_overflow(const fixed_scale scales[QUANTITIES])
{
    return may_overflow(&scales[FORCE]) || may_overflow(&scales[VIRIAL]);
}

CBR_INLINE bool any_fault(fault_places places)
{
    return places.slot != NOWHERE || places.result != NOWHERE;
}

CBR_INLINE bool all_finite(const real *array, uint64_t slot, int per_slot)
{
    for (int i = 0; i < per_slot; i++)
        if (!is_finite(array[slot * (uint64_t)per_slot + (uint64_t)i]))
            return false;
    return true;
}

CBR_INLINE fault_kind slot_fault_kind(const frame_view *frame, uint64_t slot)
{
    if (frame->nlist[slot] >= frame->nall)
        return BAD_INDEX;
    if (!all_finite(frame->net_deriv, slot, frame->width))
        return BAD_NET_DERIV;
    if (!all_finite(frame->in_deriv, slot, 3 * frame->width))
        return BAD_IN_DERIV;
    if (frame->rij && frame->nlist[slot] >= 0 && !all_finite(frame->rij, slot, 3))
        return BAD_RIJ;
    return TERM_OVERFLOW;
}

/* The pass only notes where it went wrong. This looks again to see why. */
CBR_INLINE assemble_fault explain_fault(const frame_view *frame, int32_t index, fault_places places)
{
    assemble_fault fault = {NO_FAULT, index, 0, 0, 0};
    if (places.slot != NOWHERE) {
        fault.kind = slot_fault_kind(frame, places.slot);
        fault.atom = (int32_t)(places.slot / (uint32_t)frame->nnei);
        fault.slot = (int32_t)(places.slot % (uint32_t)frame->nnei);
        fault.neighbour = frame->nlist[places.slot];
    } else if (places.result != NOWHERE) {
        bool is_force = places.result % ALL_VALUES < FORCE_VALUES;
        fault.atom = (int32_t)(places.result / ALL_VALUES);
        fault.kind = is_force ? FORCE_OVERFLOW : ATOM_VIRIAL_OVERFLOW;
        if (fault.atom == frame->nall)
            fault.kind = VIRIAL_OVERFLOW;
    }
    return fault;
}

#endif
