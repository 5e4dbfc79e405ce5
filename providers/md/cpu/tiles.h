/* The CPU's form of the pair list. A cluster's row is made of tiles: each is one image of another
 * cluster, whose eight j-atoms fill a vector as they lie in memory.
 *
 * A tile records how far beyond the cutoff each i-atom lay from its nearest j-atom at the search.
 * Until the atoms' moves since then could have closed that gap, the i-atom skips the tile. This
 * pruning needs no state but the anchors, and leaves out only zeros. */
#ifndef PROVIDERS_MD_CPU_TILES_H
#define PROVIDERS_MD_CPU_TILES_H

#include "providers/md/common/pair_list.h"

/* Gaps and moves are counted in parts of the list's buffer. Two moves add up to less than NO_GAP.
 */
enum { BUFFER_PARTS = 120, MOST_MOVE = BUFFER_PARTS / 2 + 2, NO_GAP = 127 };

typedef struct pair_tile {
    uint32_t entry;               /* the first j-atom's slot, and the image's code */
    uint8_t masks[CLUSTER_ATOMS]; /* for each i-atom, the j-atoms that it may interact with */
    uint8_t gaps[CLUSTER_ATOMS];  /* rounded down; NO_GAP beyond the list's radius */
} pair_tile;

/* A cluster's atoms as the pair loop reads them. */
typedef struct __attribute__((aligned(32))) cluster_atoms {
    uint32_t positions[3][CLUSTER_ATOMS]; /* fixed point */
    float charges[CLUSTER_ATOMS];
    union {
        float sigma_parts[CLUSTER_ATOMS];
        int32_t types[CLUSTER_ATOMS];
    };
    float epsilon_parts[CLUSTER_ATOMS];
} cluster_atoms;

CBR_INLINE md_fixed3 position_in(const cluster_atoms *cluster, uint32_t rank)
{
    return (md_fixed3){cluster->positions[0][rank], cluster->positions[1][rank],
                       cluster->positions[2][rank]};
}

CBR_INLINE uint32_t cluster_of_entry(uint32_t entry)
{
    return (entry & SLOT_MASK) / CLUSTER_ATOMS;
}

#endif
