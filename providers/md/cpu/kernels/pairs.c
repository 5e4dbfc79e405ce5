/* The pair loop on the CPU: one i-atom meets its j-atoms, eight at a time and without a branch. A
 * pair is a long chain of instructions, so there are three loops, each short enough for a processor
 * to overlap its turns. The lanes are summed in a fixed order, so every instruction set gives the
 * same bits. */
#include "providers/md/common/pair.h"
#include "providers/md/cpu/kernels/row_part.h"

/* An i-atom without Lennard-Jones takes this in place of an md_lj_form. */
enum { LJ_NONE = LJ_FORMS };

/* The law, and the i-atom's parameters. */
typedef struct pair_loop {
    md_pair_law law;
    int32_t saturated_lanes; /* all or none; a plain flag keeps GCC from vectorising */
    float charge, sigma_slope, sigma_offset, epsilon_part;
    const md_type_pair *type_pairs; /* its row of the table */
} pair_loop;

/* The blocks that the i-atom meets. A pair's value is its r^2 at first, and then its f_over_r. */
typedef struct meetings {
    float_lanes values[MAX_BLOCKS];
    j_block *blocks[MAX_BLOCKS];
    size_t count;
} meetings;

typedef struct energy_lanes {
    float_lanes lennard_jones, coulomb;
} energy_lanes;

/* For each mask, its bits as lanes that are all ones or all zeros. */
#define MASK_LANE(mask, lane) (-((mask) >> (lane)&1))
#define MASKS_1(m)                                                                           \
    {                                                                                        \
        MASK_LANE(m, 0), MASK_LANE(m, 1), MASK_LANE(m, 2), MASK_LANE(m, 3), MASK_LANE(m, 4), \
            MASK_LANE(m, 5), MASK_LANE(m, 6), MASK_LANE(m, 7)                                \
    }
#define MASKS_4(m) MASKS_1(m), MASKS_1((m) + 1), MASKS_1((m) + 2), MASKS_1((m) + 3)
#define MASKS_16(m) MASKS_4(m), MASKS_4((m) + 4), MASKS_4((m) + 8), MASKS_4((m) + 12)
#define MASKS_64(m) MASKS_16(m), MASKS_16((m) + 16), MASKS_16((m) + 32), MASKS_16((m) + 48)
static const int32_t mask_lanes[256][LANES]
    __attribute__((aligned(32))) = {MASKS_64(0), MASKS_64(64), MASKS_64(128), MASKS_64(192)};

CBR_INLINE float kept_if(int32_t ones, float value)
{
    union {
        float value;
        int32_t bits;
    } kept = {value};
    kept.bits &= ones;
    return kept.value;
}

CBR_INLINE void measure(const float own[3], const j_block *block, float_lanes *squares)
{
    float_lanes x = own[0] - block->positions[0];
    float_lanes y = own[1] - block->positions[1];
    float_lanes z = own[2] - block->positions[2];
    *squares = x * x + y * y + z * z;
}

CBR_INLINE md_lj_pair lj_of(const pair_loop *loop, int form, const cluster_atoms *others, int lane,
                            const float table[2][LANES], float inv_r)
{
    if (form != LJ_MIXED)
        return tabled_lj(&loop->law, form, table[0][lane], table[1][lane], inv_r);
    return mixed_lj(loop->sigma_slope * others->sigma_parts[lane] + loop->sigma_offset,
                    loop->epsilon_part * others->epsilon_parts[lane], inv_r * inv_r);
}

CBR_INLINE void apply_law(const pair_loop *loop, int variant, int form, const int32_t *mask,
                          const j_block *block, float *restrict values,
                          energy_lanes *restrict energies)
{
    const md_pair_law *law = &loop->law;
    const cluster_atoms *others = block->source;
    float table[2][LANES];
    for (int lane = 0; form != LJ_MIXED && form != LJ_NONE && lane < LANES; lane++) {
        table[0][lane] = loop->type_pairs[others->types[lane]].c6;
        table[1][lane] = loop->type_pairs[others->types[lane]].c12;
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        float r2 = values[lane], inv_r = 1 / sqrtf(r2), charge = block->charges[lane];
        md_pair pair = form == LJ_NONE
                           ? coulomb_alone(law, variant, r2, inv_r, loop->charge, charge)
                           : interact(law, variant, r2, inv_r, loop->charge, charge,
                                      lj_of(loop, form, others, lane, table, inv_r));
        int32_t counts = mask[lane] & -(r2 < law->cutoff_squared);
        if (variant == PAIRS_WITH_ENERGY) {
            float saturated = saturated_f_over_r(pair.f_over_r, inv_r);
            pair.f_over_r = lane < loop->saturated_lanes ? saturated : pair.f_over_r;
            energies->lennard_jones[lane] += kept_if(counts, pair.lennard_jones);
            energies->coulomb[lane] += kept_if(counts, pair.coulomb);
        }
        values[lane] = kept_if(counts, pair.f_over_r);
    }
}

CBR_INLINE void push(const float own[3], const float_lanes *values, j_block *restrict block,
                     float_lanes forces[3])
{
    float_lanes strengths = *values;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float_lanes force = strengths * (own[axis] - block->positions[axis]);
        forces[axis] += force;
        block->forces[axis] -= force;
    }
}

CBR_INLINE void apply_to_all(const pair_loop *loop, int variant, int form, uint32_t rank,
                             meetings *met, pair_energies *energies)
{
    energy_lanes sums = {{0}, {0}};
    for (size_t k = 0; k < met->count; k++)
        apply_law(loop, variant, form, mask_lanes[met->blocks[k]->masks[rank]], met->blocks[k],
                  (float *)&met->values[k], &sums);
    if (variant == PAIRS_WITH_ENERGY) {
        energies->lennard_jones += lane_sum(&sums.lennard_jones);
        energies->coulomb += lane_sum(&sums.coulomb);
    }
}

CBR_INLINE void apply_in_form(const cpu_simulation *self, int variant, const pair_visit *own,
                              meetings *met, pair_energies *energies)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    const cluster_atoms *atoms = own->cluster;
    uint32_t rank = own->rank;
    pair_loop loop = {self->law, self->saturate ? LANES : 0, atoms->charges[rank]};
    if (nonbonded->form != LJ_MIXED) {
        loop.type_pairs =
            nonbonded->type_pairs + (size_t)atoms->types[rank] * (size_t)nonbonded->type_count;
        if (nonbonded->form == LJ_TABLED || (variant & ~WITH_BRIEF_SERIES) == PAIRS_SWITCHED)
            apply_to_all(&loop, variant, LJ_TABLED, rank, met, energies);
        else
            apply_to_all(&loop, variant, LJ_FORCE_SWITCHED, rank, met, energies);
    } else if (atoms->epsilon_parts[rank] != 0) {
        bool geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC;
        loop.sigma_slope = sigma_slope(atoms->sigma_parts[rank], geometric);
        loop.sigma_offset = sigma_offset(atoms->sigma_parts[rank], geometric);
        loop.epsilon_part = atoms->epsilon_parts[rank];
        apply_to_all(&loop, variant, LJ_MIXED, rank, met, energies);
    } else {
        apply_to_all(&loop, variant, LJ_NONE, rank, met, energies);
    }
}

#define APPLY(variant)                                       \
    case variant:                                            \
        apply_in_form(self, variant, visit, &met, energies); \
        break

rvec KERNEL_NAME(visit_blocks)(const cpu_simulation *self, const pair_visit *visit,
                               pair_energies *energies)
{
    const float own[3] = {visit->position[0], visit->position[1], visit->position[2]};
    meetings met;
    size_t count = 0;
    for (uint64_t left = visit->needed; left; left &= left - 1, count++) {
        met.blocks[count] = &visit->blocks[__builtin_ctzll(left)];
        measure(own, met.blocks[count], &met.values[count]);
    }
    met.count = count;
    switch (pair_variant(&self->law, self->with_energy)) {
        APPLY(PAIRS_BRIEF);
        APPLY(PAIRS_BRIEF_SWITCHED);
        APPLY(PAIRS_PLAIN);
        APPLY(PAIRS_SWITCHED);
        APPLY(PAIRS_PRECISE);
        APPLY(PAIRS_WITH_ENERGY);
    }
    float_lanes forces[3] = {{0}, {0}, {0}};
    for (size_t k = 0; k < count; k++)
        push(own, &met.values[k], met.blocks[k], forces);
    return rvec_of(lane_sum(&forces[0]), lane_sum(&forces[1]), lane_sum(&forces[2]));
}
