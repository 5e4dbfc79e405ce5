/* One frame's work, as its workers share it in each precision and instruction set. */
#ifndef PROVIDERS_ASSEMBLE_CPU_KERNELS_JOB_H
#define PROVIDERS_ASSEMBLE_CPU_KERNELS_JOB_H

#include "providers/assemble/common/frame.h"
#include "providers/assemble/cpu/assembler.h"

typedef struct frame_job {
    const assemble_scratch *scratch;
    int workers;
    frame_view frame;
    assemble_outputs outputs;
    int bounds[QUANTITIES];
    fixed_scale scales[QUANTITIES];
    frame_sums sums;
    frame_tally tally;
    fault_places faults;
} frame_job;

/* Sets `bounds` from the frame's sample. */
pool_task KERNEL_NAME(predict_bounds);

/* Adds a share of the chunks to the atoms' sums, and fills the worker's tally and faults. */
pool_task KERNEL_NAME(accumulate);

#endif
