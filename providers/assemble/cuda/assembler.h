/* The capability "assemble" on a GPU. The functions here are called after cbr_begin_call(). */
#ifndef PROVIDERS_ASSEMBLE_CUDA_ASSEMBLER_H
#define PROVIDERS_ASSEMBLE_CUDA_ASSEMBLER_H

#include "providers/assemble/common/args.h"
#include "providers/assemble/cuda/launch.h"
#include "providers/runtime/cuda/call.h"

extern const char cbr_assemble_32[], cbr_assemble_64[]; /* the fat binaries */

typedef struct cuda_assembler {
    provider_object base;
    cubridge_assembler_config config;
    CUfunction kernels[OUTPUT_CHOICES];
    unsigned resident_blocks[OUTPUT_CHOICES]; /* that the whole GPU holds at once */
    bool was_refused; /* a cooperative launch, which tried again might spoil a capture */
    size_t frame_capacity;
    const void *reachable[ARRAY_COUNT]; /* the device arrays that were checked last */

    /* These are in one block on the device. A call on host arrays has a record of its own, so that
     * it neither takes nor leaves a fault that belongs to a wait. */
    fault_record *device_faults;
    fault_record *host_faults;
    frame_state *states;
    cbr_word *sums;
} cuda_assembler;

/* How many of a call's frames one launch takes. */
int32_t cbr_batch_size(const cuda_assembler *self, const cubridge_assemble_args *args);

/* Queues the work on device arrays, whose first frame the caller knows as `frame_offset`. */
void cbr_queue_frames(cuda_assembler *self, const cubridge_assemble_args *args,
                      int32_t frame_offset, fault_record *record);

/* Waits for `stream`, then reports and clears the record's fault. */
void cbr_collect_fault(cuda_assembler *self, fault_record *record, CUstream stream);

/* Makes the whole of a call on host arrays. */
void cbr_assemble_staged(cuda_assembler *self, const cubridge_assemble_args *args);

#endif
