/* The shape of force assembly's work and scratch memory, in either precision. */
#ifndef PROVIDERS_ASSEMBLE_COMMON_LAYOUT_H
#define PROVIDERS_ASSEMBLE_COMMON_LAYOUT_H

#include "providers/assemble/common/bounds.h"

#include <cubridge/assemble.h>

typedef enum assemble_outputs { FORCE_ONLY, TOTAL_VIRIAL, ATOM_VIRIALS } assemble_outputs;
enum { OUTPUT_CHOICES = ATOM_VIRIALS + 1 };

/* Each quantity has a scale of its own, so that forces do not depend on what else is asked for. */
enum { FORCE, VIRIAL, QUANTITIES };

/* An atom's values are its force, and then its virial if that is asked for. */
enum { FORCE_VALUES = 3, VIRIAL_VALUES = 9, ALL_VALUES = FORCE_VALUES + VIRIAL_VALUES };

#define ATOM_VALUES(outputs) ((outputs) == ATOM_VIRIALS ? ALL_VALUES : FORCE_VALUES)

/* An atom's sums are [limb][value], padded: an atomic costs by the cache lines that it touches. */
#define ATOM_STRIDE(outputs, limbs) ((outputs) == ATOM_VIRIALS ? 8 + 8 * (limbs) : 4 * (limbs))

/* What is summed over a whole frame. Two tallies merge by adding their words. */
typedef struct frame_tally {
    cbr_word histogram[QUANTITIES][HISTOGRAM_BINS];
    cbr_word virial[2 * VIRIAL_VALUES]; /* [limb][value] */
} frame_tally;

typedef enum fault_kind {
    NO_FAULT,
    BAD_INDEX,
    BAD_NET_DERIV,
    BAD_IN_DERIV,
    BAD_RIJ,
    TERM_OVERFLOW,
    FORCE_OVERFLOW,
    ATOM_VIRIAL_OVERFLOW,
    VIRIAL_OVERFLOW
} fault_kind;

typedef struct assemble_fault {
    fault_kind kind;
    int32_t frame;
    int32_t atom;
    int32_t slot;
    int32_t neighbour;
} assemble_fault;

/* Where a frame first goes wrong. Taking the minimum names the same place in any order of work. */
typedef struct fault_places {
    cbr_word slot;   /* atom * nnei + slot */
    cbr_word result; /* atom * ALL_VALUES + value; the total virial counts as atom `nall` */
} fault_places;

#define NOWHERE (~0ULL)

CBR_INLINE assemble_outputs outputs_of(const cubridge_assemble_args *args)
{
    if (args->atom_virial)
        return ATOM_VIRIALS;
    return args->virial ? TOTAL_VIRIAL : FORCE_ONLY;
}

/* A chunk never spans rows, so it has one centre atom. */
CBR_INLINE uint32_t chunks_per_row(int32_t nnei)
{
    return ((uint32_t)nnei + CHUNK_SIZE - 1) / CHUNK_SIZE;
}

CBR_INLINE size_t atom_bytes(assemble_outputs outputs, cubridge_precision precision)
{
    return ATOM_STRIDE(outputs, (size_t)precision / 32) * sizeof(cbr_word);
}

#endif
