/* What the host and the assembly kernel agree on. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_LAUNCH_H
#define PROVIDERS_ASSEMBLE_CUDA_LAUNCH_H

#include "providers/assemble/common/layout.h"

/* A warp takes one chunk at a time. The grid's y is the frame within a batch, and the blocks along
 * x share that frame's work. */
enum { BLOCK_WARPS = 8, BLOCK_THREADS = BLOCK_WARPS * CHUNK_SIZE };

/* All blocks of a frame finish one phase before any starts the next. */
typedef enum assemble_phase {
    PREPARE,     /* clear the sums and take the sample */
    ACCUMULATE,  /* sum with the predicted bounds, and fill the histogram */
    CLEAR_AGAIN, /* only after a bad prediction */
    ACCUMULATE_AGAIN,
    CHECK_RANGE, /* only if a result could overflow */
    WRITE_RESULTS
} assemble_phase;

/* The blocks of one frame share this, in global memory. */
typedef struct frame_state {
    frame_tally tally;
    fault_places faults;
    uint16_t sample[QUANTITIES][SAMPLE_SIZE];
    assemble_fault fault;
    unsigned barrier;
} frame_state;

/* The host zeroes this once. Its counters are zero again after every launch. */
typedef struct fault_record {
    assemble_fault first; /* stays until the host clears it */
    unsigned frames_finished;
    unsigned best_rank; /* of the batch's faulty frames; an earlier frame ranks higher */
} fault_record;

typedef struct assemble_launch {
    cubridge_assemble_args args;
    int32_t first_frame;  /* of the batch, within `args` */
    int32_t frame_offset; /* from there to the caller's numbering, for a batch that was staged */
    assemble_phase first_phase;
    assemble_phase last_phase; /* more than one phase needs a cooperative launch */
    cbr_word *sums;            /* [batch][nall][stride] */
    frame_state *states;       /* [batch] */
    fault_record *record;
} assemble_launch;

#endif
