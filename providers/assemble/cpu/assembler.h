/* The capability "assemble" on the CPU. */
#ifndef PROVIDERS_ASSEMBLE_CPU_ASSEMBLER_H
#define PROVIDERS_ASSEMBLE_CPU_ASSEMBLER_H

#include "providers/assemble/common/layout.h"
#include "providers/runtime/cpu/isa.h"
#include "providers/runtime/cpu/pool.h"

/* Below this many chunks each, waking another thread costs more than it gains. */
enum { CHUNKS_PER_WORKER = 1024 };

/* This holds the neighbours of an atom in a liquid several times over. */
enum { MAX_CACHE_LINES = 16384 };

/* A worker keeps its findings, and a direct-mapped cache of sums not yet added to the frame's. */
typedef struct worker_scratch {
    _Alignas(64) frame_tally tally;
    fault_places faults;
    int32_t *cached_atoms; /* [lines] */
    cbr_word *cached_sums; /* [lines][stride] */
} worker_scratch;

/* A power of two, and at least 16, so that the arrays above are whole cache lines. */
static inline size_t cache_lines_for(int32_t nall)
{
    size_t lines = 16;
    while (lines < (size_t)nall && lines < MAX_CACHE_LINES)
        lines *= 2;
    return lines;
}

typedef struct assemble_scratch {
    thread_pool *pool;
    int max_workers;
    worker_scratch *workers;
    cbr_word *sums; /* [nall][stride] */
} assemble_scratch;

/* Writes the outputs of frame `index`. There is one for each precision and instruction set. */
typedef assemble_fault frame_kernel(const assemble_scratch *scratch,
                                    const cubridge_assemble_args *args, int32_t index);

EACH_ISA(DECLARE_COPIES, frame_kernel, assemble_frame)

#endif
