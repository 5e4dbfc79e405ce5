/* What can be wrong with a frame. Kernels record these, and the host words them. */
#ifndef PROVIDERS_INFER_COMMON_FAULTS_H
#define PROVIDERS_INFER_COMMON_FAULTS_H

#include "providers/infer/common/cells.h"
#include "providers/infer/common/search.h"

typedef enum infer_fault_kind {
    SOUND_FRAME,
    BAD_ROW,        /* an atom, and where its neighbours start and end in the list */
    BAD_NEIGHBOUR,  /* an atom, its neighbour, and nall */
    BAD_COORDINATE, /* an atom, and the coordinate */
    BAD_BOX,        /* the three heights, and the cutoff */
    CROWDED_ATOM,   /* how many neighbours it has */
    COINCIDENCE,    /* two atoms */
    FORCES_NOT_FINITE,
    ENERGY_NOT_FINITE /* the energy */
} infer_fault_kind;

typedef struct infer_fault {
    infer_fault_kind kind;
    int32_t frame;
    double facts[4]; /* as each kind lists them */
} infer_fault;

/* A row that had more neighbours of a type than slots for them. Zeros are none. */
typedef struct infer_truncation {
    int32_t found, type, kept;
} infer_truncation;

/* Each is the first of its sort among some frames. */
typedef struct infer_outcome {
    infer_fault fault;
    infer_truncation truncation;
} infer_outcome;

CBR_INLINE infer_fault infer_fault_of(infer_fault_kind kind, int32_t frame, double a, double b,
                                      double c)
{
    infer_fault fault = {kind, frame, {a, b, c, 0}};
    return fault;
}

CBR_INLINE bool is_usable_coordinate(double coordinate)
{
    return fabs(coordinate) <= MAX_COORDINATE;
}

CBR_INLINE infer_fault box_fault(const infer_box *box, double cutoff, int32_t frame)
{
    infer_fault fault = {is_usable_box(box, cutoff) ? SOUND_FRAME : BAD_BOX,
                         frame,
                         {box->heights[0], box->heights[1], box->heights[2], cutoff}};
    return fault;
}

/* Checks one row of the caller's list. It reads nothing past the list's end, whatever other rows
 * have been found to hold. */
CBR_INLINE infer_fault row_fault(const int64_t *starts, const int32_t *list, int32_t atom,
                                 int32_t nloc, int32_t nall)
{
    int64_t begin = starts[atom], end = starts[atom + 1];
    if (begin < 0 || begin > end || end > starts[nloc] || (end && !list))
        return infer_fault_of(BAD_ROW, 0, atom, (double)begin, (double)end);
    for (int64_t i = begin; i < end; i++)
        if (list[i] < 0 || list[i] >= nall)
            return infer_fault_of(BAD_NEIGHBOUR, 0, atom, list[i], nall);
    return infer_fault_of(SOUND_FRAME, 0, 0, 0, 0);
}

/* What one model's pass has come to. The search's findings come first, as the likely cause. */
CBR_INLINE infer_outcome outcome_of(const infer_model *model, infer_findings found, int32_t frame,
                                    bool has_finite_forces, double energy)
{
    infer_outcome outcome = {infer_fault_of(SOUND_FRAME, frame, 0, 0, 0), {0, 0, 0}};
    cbr_word pair = ~found.coincidence;
    if (found.candidates)
        outcome.fault = infer_fault_of(CROWDED_ATOM, frame, (double)found.candidates, 0, 0);
    else if (found.coincidence)
        outcome.fault =
            infer_fault_of(COINCIDENCE, frame, (uint32_t)(pair >> 32), (uint32_t)pair, 0);
    else if (!has_finite_forces)
        outcome.fault.kind = FORCES_NOT_FINITE;
    else if (!isfinite(energy))
        outcome.fault = infer_fault_of(ENERGY_NOT_FINITE, frame, energy, 0, 0);
    if (outcome.fault.kind == SOUND_FRAME && found.truncation) {
        outcome.truncation.found = (int32_t)(found.truncation >> 32);
        outcome.truncation.type = (int32_t)(uint32_t)found.truncation;
        outcome.truncation.kept = model->sections[outcome.truncation.type].size;
    }
    return outcome;
}

/* What comes after a fault does not count. */
CBR_INLINE void keep_first(infer_outcome *kept, infer_outcome next)
{
    if (kept->fault.kind != SOUND_FRAME)
        return;
    if (next.fault.kind != SOUND_FRAME)
        kept->fault = next.fault;
    if (next.truncation.found && !kept->truncation.found)
        kept->truncation = next.truncation;
}

#endif
