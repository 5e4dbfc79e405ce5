/* The short-range pair forces on the CPU. A row's j-atoms are gathered into vector lanes once, and
 * each block of 16 then interacts with each of the cluster's i-atoms in turn, without a branch. The
 * lanes are summed in a fixed order, so every instruction set gives the same bits. */
#include "providers/md/common/pair.h"
#include "providers/md/cpu/simulation.h"

enum { LANES = 16, MAX_BLOCKS = 16 };

typedef struct j_block {
    uint32_t x[LANES], y[LANES], z[LANES];
    uint32_t masks[LANES];
    float charges[LANES], sigma_parts[LANES], epsilon_parts[LANES];
    int32_t types[LANES];
    float force_x[LANES], force_y[LANES], force_z[LANES];
} j_block;

/* What one of the cluster's atoms has gathered, lane by lane. */
typedef struct atom_lanes {
    float x[LANES], y[LANES], z[LANES];
    float lennard_jones[LANES], coulomb[LANES];
} atom_lanes;

typedef struct pair_loop {
    md_pair_law law;
    float nm_per_fixed;
    bool geometric;
    int32_t saturated_lanes; /* all or none; a plain flag keeps GCC from vectorising */
    const md_type_pair *type_pairs;
    size_t type_count;
} pair_loop;

CBR_INLINE void gather(const pair_list *list, size_t first, int count, bool type_table,
                       j_block *block)
{
    for (int lane = 0; lane < LANES; lane++) {
        size_t index = first + (size_t)(lane < count ? lane : 0);
        uint32_t entry = list->entries[index];
        const md_posq *point = &list->posq[entry & SLOT_MASK];
        const md_lj_params *lj = &list->lj[entry & SLOT_MASK];
        md_fixed3 position = fixed3_add(point->position, list->shifts[entry >> SLOT_BITS]);
        block->x[lane] = position.x;
        block->y[lane] = position.y;
        block->z[lane] = position.z;
        block->masks[lane] = lane < count ? list->masks[index] : 0;
        block->charges[lane] = point->charge;
        if (type_table) {
            block->types[lane] = lj->type;
        } else {
            block->sigma_parts[lane] = lj->mixed.sigma_part;
            block->epsilon_parts[lane] = lj->mixed.epsilon_part;
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        block->force_x[lane] = block->force_y[lane] = block->force_z[lane] = 0;
}

CBR_INLINE void compute_pairs(const pair_loop *restrict loop, int variant, int form, md_posq own,
                              md_lj_params lj, uint32_t bit, j_block *restrict block,
                              atom_lanes *restrict sums)
{
    float c6[LANES], c12[LANES];
    for (int lane = 0; form != LJ_MIXED && lane < LANES; lane++) {
        md_type_pair pair =
            loop->type_pairs[(size_t)lj.type * loop->type_count + (size_t)block->types[lane]];
        c6[lane] = pair.c6;
        c12[lane] = pair.c12;
    }
    float slope = sigma_slope(lj.mixed.sigma_part, loop->geometric);
    float offset = sigma_offset(lj.mixed.sigma_part, loop->geometric);
    float epsilon_part = lj.mixed.epsilon_part;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        float x = (float)(int32_t)(own.position.x - block->x[lane]) * loop->nm_per_fixed;
        float y = (float)(int32_t)(own.position.y - block->y[lane]) * loop->nm_per_fixed;
        float z = (float)(int32_t)(own.position.z - block->z[lane]) * loop->nm_per_fixed;
        float r2 = x * x + y * y + z * z;
        float inv_r = 1 / sqrtf(r2);
        md_lj_pair parts = form != LJ_MIXED
                               ? tabled_lj(&loop->law, form, c6[lane], c12[lane], inv_r)
                               : mixed_lj(slope * block->sigma_parts[lane] + offset,
                                          epsilon_part * block->epsilon_parts[lane], inv_r * inv_r);
        md_pair pair =
            interact(&loop->law, variant, r2, inv_r, own.charge, block->charges[lane], parts);
        bool counts = ((block->masks[lane] & bit) != 0) & (r2 < loop->law.cutoff_squared);
        if (variant == PAIRS_WITH_ENERGY) {
            float saturated = saturated_f_over_r(pair.f_over_r, inv_r);
            pair.f_over_r = lane < loop->saturated_lanes ? saturated : pair.f_over_r;
            sums->lennard_jones[lane] += counts ? pair.lennard_jones : 0;
            sums->coulomb[lane] += counts ? pair.coulomb : 0;
        }
        float f_over_r = counts ? pair.f_over_r : 0;
        sums->x[lane] += f_over_r * x;
        sums->y[lane] += f_over_r * y;
        sums->z[lane] += f_over_r * z;
        block->force_x[lane] -= f_over_r * x;
        block->force_y[lane] -= f_over_r * y;
        block->force_z[lane] -= f_over_r * z;
    }
}

CBR_INLINE float lane_sum(const float *lanes)
{
    float quarters[4];
    for (int i = 0; i < 4; i++)
        quarters[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

CBR_INLINE void add_to_slot(cpu_simulation *self, sum_cache *sums, uint32_t slot, rvec force)
{
    add_force(sums, slot, checked_force(self, force, &self->list.atoms[slot]));
}

/* Takes `count` entries from `first`, which fit MAX_BLOCKS. */
CBR_INLINE void add_part(cpu_simulation *self, const pair_loop *loop, int variant, int form,
                         int32_t cluster, size_t first, int count, sum_cache *sums)
{
    const pair_list *list = &self->list;
    j_block blocks[MAX_BLOCKS] __attribute__((aligned(64)));
    int block_count = (count + LANES - 1) / LANES;
    for (int i = 0; i < block_count; i++)
        gather(list, first + (size_t)i * LANES, count - i * LANES, form != LJ_MIXED, &blocks[i]);

    for (uint32_t i = 0; i < CLUSTER_ATOMS; i++) {
        uint32_t slot = (uint32_t)cluster * CLUSTER_ATOMS + i;
        if (list->atoms[slot] == NO_ATOM)
            break;
        atom_lanes own __attribute__((aligned(64))) = {{0}};
        for (int k = 0; k < block_count; k++)
            compute_pairs(loop, variant, form, list->posq[slot], list->lj[slot], 1U << i,
                          &blocks[k], &own);
        add_to_slot(self, sums, slot, rvec_of(lane_sum(own.x), lane_sum(own.y), lane_sum(own.z)));
        if (variant == PAIRS_WITH_ENERGY) {
            self->row_energies[cluster].lennard_jones += lane_sum(own.lennard_jones);
            self->row_energies[cluster].coulomb += lane_sum(own.coulomb);
        }
    }
    for (int i = 0; i < block_count; i++) {
        const j_block *block = &blocks[i];
        const uint32_t *entries = list->entries + first + (size_t)i * LANES;
        for (int lane = 0; lane < smaller(count - i * LANES, LANES); lane++)
            add_to_slot(self, sums, entries[lane] & SLOT_MASK,
                        rvec_of(block->force_x[lane], block->force_y[lane], block->force_z[lane]));
    }
}

CBR_INLINE void add_variant(cpu_simulation *self, int variant, int32_t cluster, sum_cache *sums)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    const pair_list *list = &self->list;
    const pair_loop loop = {
        .law = self->law,
        .nm_per_fixed = (float)(1 / list->cells.fixed_per_nm),
        .geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC,
        .saturated_lanes = self->saturate ? LANES : 0,
        .type_pairs = nonbonded->type_pairs,
        .type_count = (size_t)nonbonded->type_count,
    };
    size_t row = (size_t)cluster * (size_t)list->row_capacity;
    for (int32_t done = 0; done < list->lengths[cluster]; done += MAX_BLOCKS * LANES) {
        int count = smaller(list->lengths[cluster] - done, MAX_BLOCKS * LANES);
        size_t first = row + (size_t)done;
        if (nonbonded->form == LJ_MIXED)
            add_part(self, &loop, variant, LJ_MIXED, cluster, first, count, sums);
        else if (nonbonded->form == LJ_TABLED || variant == PAIRS_SWITCHED)
            add_part(self, &loop, variant, LJ_TABLED, cluster, first, count, sums);
        else
            add_part(self, &loop, variant, LJ_FORCE_SWITCHED, cluster, first, count, sums);
    }
}

void KERNEL_NAME(add_row)(cpu_simulation *self, int32_t cluster, sum_cache *sums)
{
    switch (pair_variant(&self->law, self->with_energy) & ~WITH_BRIEF_SERIES) {
    case PAIRS_PLAIN:
        add_variant(self, PAIRS_PLAIN, cluster, sums);
        break;
    case PAIRS_SWITCHED:
        add_variant(self, PAIRS_SWITCHED, cluster, sums);
        break;
    case PAIRS_PRECISE:
        add_variant(self, PAIRS_PRECISE, cluster, sums);
        break;
    default:
        self->row_energies[cluster] = (pair_energies){0};
        add_variant(self, PAIRS_WITH_ENERGY, cluster, sums);
    }
}
