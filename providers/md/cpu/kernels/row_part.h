/* What kernels/rows.c hands to the pair loop of kernels/pairs.c. */
#ifndef PROVIDERS_MD_CPU_KERNELS_ROW_PART_H
#define PROVIDERS_MD_CPU_KERNELS_ROW_PART_H

#include "providers/md/cpu/kernels/lanes.h"
#include "providers/md/cpu/simulation.h"

enum { MAX_BLOCKS = 64 }; /* each has a bit in a word */

/* A tile's j-atoms. Positions are in nm, from an atom of the row's cluster. */
typedef struct __attribute__((aligned(32))) j_block {
    float_lanes positions[3], charges, forces[3];
    const cluster_atoms *source;
    uint32_t slot;
    uint8_t masks[CLUSTER_ATOMS];
} j_block;

/* One i-atom, and the blocks that it needs. */
typedef struct pair_visit {
    const cluster_atoms *cluster;
    uint32_t rank;
    float position[3];
    j_block *blocks;
    uint64_t needed;
} pair_visit;

/* Adds to the blocks' forces and to `energies`, and returns the i-atom's force. */
rvec KERNEL_NAME(visit_blocks)(const cpu_simulation *self, const pair_visit *visit,
                               pair_energies *energies);

#endif
