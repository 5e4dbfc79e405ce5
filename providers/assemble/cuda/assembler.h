/* The capability "assemble" on a GPU. Except for the table, all is called after cbr_enter(). */
#ifndef PROVIDERS_CUDA_ASSEMBLER_H
#define PROVIDERS_CUDA_ASSEMBLER_H

#include "providers/assemble/common/args.h"
#include "providers/assemble/cuda/launch.h"
#include "providers/runtime/cuda/session.h"

typedef struct assemble_kernel {
    CUfunction function;
    unsigned resident_blocks; /* that the whole GPU holds at once */
} assemble_kernel;

typedef struct cuda_assembler {
    const cuda_session *session;
    cubridge_assembler_config config;
    assemble_kernel kernels[OUTPUT_CHOICES];
    size_t frame_capacity;
    const void *reachable[ARRAY_COUNT]; /* the device arrays that were checked last */

    /* On the device, all within `scratch`. A call on host arrays has a record of its own, so that
     * it neither takes nor leaves a fault that belongs to a wait. */
    void *scratch;
    fault_record *device_faults;
    fault_record *host_faults;
    frame_ledger *ledgers;
    cbr_word *sums;
} cuda_assembler;

/* How many of a call's frames one launch takes. */
int32_t cbr_batch_size(const cuda_assembler *assembler, const cubridge_assemble_args *args);

/* Queues the work on device arrays, whose first frame the caller knows as `frame_offset`. */
cubridge_status cbr_queue_frames(const cuda_assembler *assembler,
                                 const cubridge_assemble_args *args, int32_t frame_offset,
                                 fault_record *record, error_sink errors);

/* Waits for `stream`, then reports and clears the record's fault. */
cubridge_status cbr_collect_fault(const cuda_assembler *assembler, fault_record *record,
                                  CUstream stream, error_sink errors);

/* The whole of a call on host arrays. */
cubridge_status cbr_assemble_staged(const cuda_assembler *assembler,
                                    const cubridge_assemble_args *args, error_sink errors);

#endif
