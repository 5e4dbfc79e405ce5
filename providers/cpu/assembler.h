/* The capability "assemble" on the CPU. */
#ifndef PROVIDERS_CPU_ASSEMBLER_H
#define PROVIDERS_CPU_ASSEMBLER_H

#include "common/assemble_layout.h"
#include "cpu/pool.h"

/* Enough for the neighbourhood of a row in a liquid, and small enough for a core's L2 cache. */
enum { CACHED_ATOMS = 2048 };

/* What one worker finds, and the sums that it has not yet added to the frame's. */
typedef struct worker_scratch {
    _Alignas(64) frame_tally tally;
    fault_places faults;
    int32_t cached_atoms[CACHED_ATOMS];
    _Alignas(64) cbr_word cached_sums[CACHED_ATOMS * ATOM_STRIDE(ATOM_VIRIALS, 2)];
} worker_scratch;

typedef struct assemble_scratch {
    thread_pool *pool;
    int max_workers;
    worker_scratch *workers;
    cbr_word *sums; /* [nall][stride] */
} assemble_scratch;

/* Writes the outputs of frame `index`. There is one for each precision and instruction set. */
typedef assemble_fault frame_kernel(const assemble_scratch *scratch,
                                    const cubridge_assemble_args *args, int32_t index);

frame_kernel cbr_assemble_frame_32_baseline, cbr_assemble_frame_64_baseline;
frame_kernel cbr_assemble_frame_32_avx2, cbr_assemble_frame_64_avx2;
frame_kernel cbr_assemble_frame_32_avx512, cbr_assemble_frame_64_avx512;

/* Below this many chunks each, waking another thread costs more than it gains. */
enum { CHUNKS_PER_WORKER = 1024 };

extern const cubridge_assemble_table cbr_assemble_table;

#endif
