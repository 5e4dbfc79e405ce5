/* One frame's inference on the CPU. A worker takes a block of centres of one type from the search
 * to their slots' gradients. No number depends on which block or worker a centre falls to. */
#ifndef PROVIDERS_INFER_CPU_JOB_H
#define PROVIDERS_INFER_CPU_JOB_H

#include "providers/infer/common/backend.h"
#include "providers/infer/cpu/frame.h"
#include "providers/runtime/cpu/isa.h"

enum { BLOCK_CENTRES = 24 };

typedef struct candidate {
    neighbour_key key;
    double rij[3];
    int32_t found; /* how many were found before it */
} candidate;

/* The void pointers are to numbers of the working precision. */
typedef struct infer_worker {
    candidate *candidates;
    void *moments; /* [BLOCK_CENTRES][padded(width)] of real4 */
    void *fitting; /* [BLOCK_CENTRES * fitting_numbers] */
    void *lanes;   /* [6][padded(width)] */
    void *exact;   /* for embed_exactly() */
    infer_findings findings;
} infer_worker;

typedef struct infer_job {
    const infer_model *model;
    const infer_frame *frame;
    int32_t candidates;
    void *energies; /* by centre, without the biases */
    bool has_rows, with_forces;
    infer_slots slots;
    assembled_arrays results;
} infer_job;

typedef void block_kernel(const infer_job *job, infer_worker *worker, int32_t type, int32_t first,
                          int32_t count);

EACH_ISA(DECLARE_COPIES, block_kernel, infer_block)

/* Fills the centre's row: its counts, its neighbours, and its rijs, which are doubles if `wide` is
 * set. */
void cbr_fill_row(const infer_job *job, infer_worker *worker, infer_centre centre, bool wide);

/* Writes the outputs of the ensemble's model whose pass `job` was. Returns its energy. */
double cbr_deliver(const infer_network *network, int32_t model, const infer_job *job,
                   const infer_outputs *outputs);

#endif
