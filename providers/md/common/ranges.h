/* The ranges within which a simulation is sound, and how leaving them is told. */
#ifndef PROVIDERS_MD_COMMON_RANGES_H
#define PROVIDERS_MD_COMMON_RANGES_H

#include "providers/runtime/common/portable.h"

/* Forces are summed as integers, in units of 2^-24 kJ/mol/nm. A term may have 2^33 kJ/mol/nm,
 * so 64 of the largest fit one sum. Check a term before converting it, which would hide a NaN. */
#define MD_FORCE_UNITS 16777216.0
#define MD_MAX_FORCE 8589934592.0

/* What the minimiser cuts a larger force down to. */
#define MD_SATURATED_FORCE 67108864.0

/* Momentum is summed in units of 2^-24 dalton nm/ps, each atom's rounded by itself. */
#define MD_MOMENTUM_UNITS 16777216.0

/* A system may have this many terms, exclusions or constraints. Twice as many fit 32 bits. */
#define MD_MAX_ROWS 500000000

enum { MD_MAX_SITE_LEVELS = 32 };

#define MD_MIN_WIDTH 0.01     /* nm, of a box */
#define MD_MAX_COORDINATE 1e6 /* nm */
#define MD_MAX_MOVE 1.0       /* nm along an axis, in one step */
#define MD_MAX_TEMPERATURE 1e6

/* The search's room for rounding grows with a box's longest edge. Beyond this many times the
 * shortest, it would reach images along that which have no code. */
#define MD_MAX_ASPECT 1e5

/* Larger parameters would overflow single precision in products. */
#define MD_MAX_PARAMETER 1e18

typedef enum md_fault_kind {
    MD_NO_FAULT,
    MD_BAD_POSITION,   /* not finite, or beyond MD_MAX_COORDINATE */
    MD_BAD_FORCE,      /* not finite, or beyond MD_MAX_FORCE */
    MD_BAD_MOVE,       /* not finite, or beyond MD_MAX_MOVE */
    MD_BAD_CONSTRAINT, /* could not be satisfied */
    MD_BAD_ENERGY,     /* of an expression, that is not finite */

    /* These name no atom. After the last two, the state is as it was before the barostat's trial.
     */
    MD_BAD_CHARGE_DENSITY, /* more charge at one point than PME's grid can hold */
    MD_NARROW_BOX,
    MD_WIDE_BOX
} md_fault_kind;

/* Of several faults in one step, the first kind in that order is told, with its lowest atom. */
typedef struct md_fault {
    md_fault_kind kind;
    int32_t atom;
    int64_t step; /* how many had been completed */
} md_fault;

CBR_INLINE bool is_box_fault(md_fault_kind kind)
{
    return kind >= MD_NARROW_BOX;
}

/* A fault as one word, so that an atomic maximum keeps the one to tell. Zero is none. */
enum { FAULT_ATOM_BITS = 25 };

CBR_INLINE uint32_t fault_word(md_fault_kind kind, int32_t atom)
{
    return ~((uint32_t)kind << FAULT_ATOM_BITS | (uint32_t)atom);
}

CBR_INLINE md_fault fault_of(uint32_t word, int64_t step)
{
    uint32_t bits = word ? ~word : 0;
    md_fault fault = {(md_fault_kind)(bits >> FAULT_ATOM_BITS),
                      (int32_t)(bits & ((1U << FAULT_ATOM_BITS) - 1)), step};
    return fault;
}

#endif
