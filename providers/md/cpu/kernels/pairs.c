/* The short-range pair forces on the CPU. A row is taken in parts that fit the nearest cache:
 *
 *     stage    copy the j-atoms of the tiles that any i-atom needs, as floats from an i-atom
 *     visit    each i-atom meets those that it needs, eight j-atoms at a time and without a branch
 *     add      turn the j-atoms' forces into fixed point
 *
 * The lanes are summed in a fixed order, so every instruction set gives the same bits. */
#include "providers/md/common/pair.h"
#include "providers/md/cpu/kernels/lanes.h"
#include "providers/md/cpu/simulation.h"

enum { MAX_BLOCKS = 64 }; /* each has a bit in a word */

/* An i-atom without Lennard-Jones takes this in place of an md_lj_form. */
enum { LJ_NONE = LJ_FORMS };

/* A tile's j-atoms. */
typedef struct __attribute__((aligned(32))) j_block {
    float_lanes positions[3], charges, forces[3];
    const cluster_atoms *source;
    uint32_t slot;
    uint8_t masks[CLUSTER_ATOMS];
} j_block;

typedef struct row_part {
    j_block blocks[MAX_BLOCKS];
    int block_count;
    uint8_t needs[MAX_BLOCKS / 8][CLUSTER_ATOMS]; /* for each i-atom, a bit for each block */
} row_part;

typedef struct i_atom {
    uint32_t rank;
    float position[3];
    float charge, sigma_slope, sigma_offset, epsilon_part;
    const md_type_pair *type_pairs; /* its row of the table */
} i_atom;

/* What an i-atom has gathered, lane by lane. */
typedef struct __attribute__((aligned(32))) atom_lanes {
    float lennard_jones[LANES], coulomb[LANES];
} atom_lanes;

typedef struct __attribute__((aligned(32))) distances {
    float squares[LANES], inverses[LANES];
} distances;

typedef struct row_job {
    cpu_simulation *owner;
    sum_cache *sums;
    uint32_t cluster;
    md_fixed3 origin;
    float nm_per_fixed;
} row_job;

/* For each mask, its bits as lanes that are all ones or all zeros. */
#define MASK_1(m)                                                                     \
    {                                                                                 \
        -((m)&1), -((m) >> 1 & 1), -((m) >> 2 & 1), -((m) >> 3 & 1), -((m) >> 4 & 1), \
            -((m) >> 5 & 1), -((m) >> 6 & 1), -((m) >> 7 & 1)                         \
    }
#define MASK_4(m) MASK_1(m), MASK_1(m + 1), MASK_1(m + 2), MASK_1(m + 3)
#define MASK_16(m) MASK_4(m), MASK_4(m + 4), MASK_4(m + 8), MASK_4(m + 12)
#define MASK_64(m) MASK_16(m), MASK_16(m + 16), MASK_16(m + 32), MASK_16(m + 48)
static const int32_t mask_lanes[256][LANES]
    __attribute__((aligned(32))) = {MASK_64(0), MASK_64(64), MASK_64(128), MASK_64(192)};

CBR_INLINE float kept_if(int32_t ones, float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= ones;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

CBR_INLINE void stage_block(const row_job *job, const pair_tile *tile, j_block *restrict block)
{
    const pair_list *list = &job->owner->list;
    const cluster_atoms *source = &list->clusters[cluster_of_entry(tile->entry)];
    md_fixed3 shift = list->shifts[tile->entry >> SLOT_BITS];
    const uint32_t origin[3] = {job->origin.x - shift.x, job->origin.y - shift.y,
                                job->origin.z - shift.z};
    float unit = job->nm_per_fixed;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        EACH_LANE block->positions[axis][lane] =
            (float)(int32_t)(source->positions[axis][lane] - origin[axis]) * unit;
        block->forces[axis] = (float_lanes){0};
    }
    block->charges = *(const float_lanes *)source->charges;
    block->source = source;
    block->slot = tile->entry & SLOT_MASK;
    memcpy(block->masks, tile->masks, sizeof block->masks);
}

/* Stages tiles from `tile` on until the part is full, and returns the next. `takers` has a 1 in the
 * byte of each i-atom that takes part. */
static const pair_tile *stage(const row_job *job, uint64_t takers, const pair_tile *tile,
                              const pair_tile *end, row_part *restrict part)
{
    const pair_list *list = &job->owner->list;
    uint64_t moves = word_of(list->moves + job->cluster * CLUSTER_ATOMS) | EVERY_BYTE << 7;
    uint64_t needs[MAX_BLOCKS];
    const pair_tile *needed[MAX_BLOCKS];
    size_t count = 0;
    for (; tile < end && count < MAX_BLOCKS; tile++) {
        /* A byte keeps its top bit if the two moves add up to the gap. */
        uint64_t other_move = list->largest_moves[cluster_of_entry(tile->entry)];
        needs[count] = (moves + other_move * EVERY_BYTE - word_of(tile->gaps)) >> 7 & takers;
        needed[count] = tile;
        count += needs[count] != 0;
    }
    uint64_t words[MAX_BLOCKS / 8] = {0};
    for (size_t k = 0; k < count; k++) {
        stage_block(job, needed[k], &part->blocks[k]);
        words[k / 8] |= needs[k] << k % 8;
    }
    memcpy(part->needs, words, sizeof words);
    part->block_count = (int)count;
    return tile;
}

CBR_INLINE uint64_t blocks_for(const row_part *part, uint32_t rank)
{
    uint64_t blocks = 0;
    for (int k = 0; k < MAX_BLOCKS / 8; k++)
        blocks |= (uint64_t)part->needs[k][rank] << 8 * k;
    return blocks;
}

CBR_INLINE void measure(const i_atom *own, const j_block *block, distances *restrict found)
{
    EACH_LANE
    {
        float x = own->position[0] - block->positions[0][lane];
        float y = own->position[1] - block->positions[1][lane];
        float z = own->position[2] - block->positions[2][lane];
        found->squares[lane] = x * x + y * y + z * z;
        found->inverses[lane] = 1 / sqrtf(found->squares[lane]);
    }
}

CBR_INLINE void find_strengths(const md_pair_law *law, int variant, int form,
                               int32_t saturated_lanes, const i_atom *own, const j_block *block,
                               distances *restrict found, atom_lanes *restrict sums)
{
    const cluster_atoms *others = block->source;
    const int32_t *mask = mask_lanes[block->masks[own->rank]];
    float c6[LANES], c12[LANES];
    for (int lane = 0; form != LJ_MIXED && form != LJ_NONE && lane < LANES; lane++) {
        c6[lane] = own->type_pairs[others->types[lane]].c6;
        c12[lane] = own->type_pairs[others->types[lane]].c12;
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        float r2 = found->squares[lane], inv_r = found->inverses[lane];
        md_pair pair;
        if (form == LJ_NONE) {
            pair = coulomb_alone(law, variant, r2, inv_r, own->charge, block->charges[lane]);
        } else {
            md_lj_pair parts =
                form != LJ_MIXED
                    ? tabled_lj(law, form, c6[lane], c12[lane], inv_r)
                    : mixed_lj(own->sigma_slope * others->sigma_parts[lane] + own->sigma_offset,
                               own->epsilon_part * others->epsilon_parts[lane], inv_r * inv_r);
            pair = interact(law, variant, r2, inv_r, own->charge, block->charges[lane], parts);
        }
        int32_t counts = mask[lane] & -(r2 < law->cutoff_squared);
        if (variant == PAIRS_WITH_ENERGY) {
            float saturated = saturated_f_over_r(pair.f_over_r, inv_r);
            pair.f_over_r = lane < saturated_lanes ? saturated : pair.f_over_r;
            sums->lennard_jones[lane] += kept_if(counts, pair.lennard_jones);
            sums->coulomb[lane] += kept_if(counts, pair.coulomb);
        }
        found->squares[lane] = kept_if(counts, pair.f_over_r);
    }
}

CBR_INLINE void push(const i_atom *own, const distances *found, j_block *restrict block,
                     float_lanes forces[3])
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float_lanes force =
            *(const float_lanes *)found->squares * (own->position[axis] - block->positions[axis]);
        forces[axis] += force;
        block->forces[axis] -= force;
    }
}

CBR_INLINE float lane_sum(const float *lanes)
{
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

CBR_INLINE void add_to_slot(const row_job *job, uint32_t slot, rvec force)
{
    add_force(job->sums, slot, checked_force(job->owner, force, &job->owner->list.atoms[slot]));
}

CBR_INLINE void visit(const row_job *job, int variant, int form, const i_atom *own, row_part *part)
{
    cpu_simulation *self = job->owner;
    const md_pair_law law = self->law;
    j_block *blocks[MAX_BLOCKS];
    distances found[MAX_BLOCKS];
    atom_lanes sums = {{0}};
    float_lanes forces[3] = {{0}, {0}, {0}};
    size_t count = 0;
    for (uint64_t left = blocks_for(part, own->rank); left; left &= left - 1, count++) {
        blocks[count] = &part->blocks[__builtin_ctzll(left)];
        measure(own, blocks[count], &found[count]);
    }
    for (size_t k = 0; k < count; k++)
        find_strengths(&law, variant, form, self->saturate ? LANES : 0, own, blocks[k], &found[k],
                       &sums);
    for (size_t k = 0; k < count; k++)
        push(own, &found[k], blocks[k], forces);
    float_lanes out[3] = {forces[0], forces[1], forces[2]};
    add_to_slot(job, job->cluster * CLUSTER_ATOMS + own->rank,
                rvec_of(lane_sum((float *)&out[0]), lane_sum((float *)&out[1]),
                        lane_sum((float *)&out[2])));
    if (variant == PAIRS_WITH_ENERGY) {
        self->row_energies[job->cluster].lennard_jones += lane_sum(sums.lennard_jones);
        self->row_energies[job->cluster].coulomb += lane_sum(sums.coulomb);
    }
}

static vec3 from_origin(const row_job *job, uint32_t rank)
{
    const pair_list *list = &job->owner->list;
    md_fixed3 at = position_in(&list->clusters[job->cluster], rank);
    return vec3_scale(vec3_of((int32_t)(at.x - job->origin.x), (int32_t)(at.y - job->origin.y),
                              (int32_t)(at.z - job->origin.z)),
                      job->nm_per_fixed);
}

CBR_INLINE void visit_in_form(const row_job *job, int variant, uint32_t rank, row_part *part)
{
    const md_nonbonded *nonbonded = job->owner->model->nonbonded;
    const cluster_atoms *atoms = &job->owner->list.clusters[job->cluster];
    vec3 at = from_origin(job, rank);
    i_atom own = {rank, {(float)at.x, (float)at.y, (float)at.z}, atoms->charges[rank]};
    if (nonbonded->form != LJ_MIXED) {
        own.type_pairs =
            nonbonded->type_pairs + (size_t)atoms->types[rank] * (size_t)nonbonded->type_count;
        if (nonbonded->form == LJ_TABLED || variant == PAIRS_SWITCHED)
            visit(job, variant, LJ_TABLED, &own, part);
        else
            visit(job, variant, LJ_FORCE_SWITCHED, &own, part);
    } else if (atoms->epsilon_parts[rank] != 0) {
        bool geometric = nonbonded->mixing == CUBRIDGE_MD_GEOMETRIC;
        own.sigma_slope = sigma_slope(atoms->sigma_parts[rank], geometric);
        own.sigma_offset = sigma_offset(atoms->sigma_parts[rank], geometric);
        own.epsilon_part = atoms->epsilon_parts[rank];
        visit(job, variant, LJ_MIXED, &own, part);
    } else {
        visit(job, variant, LJ_NONE, &own, part);
    }
}

__attribute__((noinline)) static void visit_in_variant(const row_job *job, uint32_t rank,
                                                       row_part *part)
{
    switch (pair_variant(&job->owner->law, job->owner->with_energy)) {
    case PAIRS_PLAIN:
        visit_in_form(job, PAIRS_PLAIN, rank, part);
        break;
    case PAIRS_SWITCHED:
        visit_in_form(job, PAIRS_SWITCHED, rank, part);
        break;
    case PAIRS_PRECISE:
        visit_in_form(job, PAIRS_PRECISE, rank, part);
        break;
    default:
        visit_in_form(job, PAIRS_WITH_ENERGY, rank, part);
    }
}

/* Whether all the part's forces are below 2^26. Floats are ordered as their bits are, NaN last. */
CBR_INLINE bool has_small_forces(const row_part *part)
{
    int32_t largest[LANES] = {0}, all = 0;
    for (const j_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        EACH_LANE
        {
            float size = fabsf(block->forces[0][lane]) + fabsf(block->forces[1][lane]) +
                         fabsf(block->forces[2][lane]);
            largest[lane] |= size < 0x1p26F ? 0 : -1;
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        all |= largest[lane];
    return !all;
}

/* This is force_word() for a small force. The sum's last place is the unit, so it does the
 * rounding, for which most instruction sets have no vector instruction. */
CBR_INLINE cbr_word small_force_word(float force)
{
    const union {
        double value;
        cbr_word bits;
    } zero = {0x1.8p52 / MD_FORCE_UNITS}, sum = {zero.value + force};
    return sum.bits - zero.bits;
}

__attribute__((noinline)) static void add_blocks(const row_job *job, const row_part *part)
{
    bool are_small = has_small_forces(part);
    for (const j_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        uint32_t slot = block->slot;
        const float_lanes *forces = block->forces;
        if (are_small) {
            sum_line *line = line_for(job->sums, slot);
            for (int axis = 0; axis < 3; axis++) {
                cbr_word *words = line->words[axis] + slot % LINE_SUMS;
                EACH_LANE words[lane] += small_force_word(forces[axis][lane]);
            }
        } else {
            for (uint32_t j = 0; j < LANES; j++)
                add_to_slot(job, slot + j, rvec_of(forces[0][j], forces[1][j], forces[2][j]));
        }
    }
}

/* The `waiting` i-atoms whose anchors are within 1 nm of the first's along each axis. Their floats
 * lose little by counting from that atom. In a liquid, they are the whole cluster. */
static uint64_t near_the_first(const pair_list *list, uint32_t cluster, uint64_t waiting)
{
    uint32_t first = (uint32_t)__builtin_ctzll(waiting) / 8;
    uint64_t near = 0;
    for (uint32_t i = first; i < CLUSTER_ATOMS; i++) {
        bool is_near = true;
        for (int axis = 0; axis < 3; axis++) {
            const float *anchors = list->anchors[axis] + cluster * CLUSTER_ATOMS;
            is_near &= !(fabsf(anchors[i] - anchors[first]) > 1);
        }
        near |= (uint64_t)is_near << 8 * i;
    }
    return near & waiting;
}

void KERNEL_NAME(add_row)(cpu_simulation *self, int32_t cluster, sum_cache *sums)
{
    const pair_list *list = &self->list;
    const pair_tile *row = row_of(list, cluster), *end = row + list->lengths[cluster];
    row_job job = {self, sums, (uint32_t)cluster,
                   .nm_per_fixed = (float)(1 / list->cells.fixed_per_nm)};
    row_part part;
    self->row_energies[cluster] = (pair_energies){0};
    for (uint64_t waiting = EVERY_BYTE, takers; waiting; waiting ^= takers) {
        takers = near_the_first(list, job.cluster, waiting);
        job.origin = position_in(&list->clusters[cluster], (uint32_t)__builtin_ctzll(takers) / 8);
        for (const pair_tile *tile = row; tile < end;) {
            tile = stage(&job, takers, tile, end, &part);
            for (uint32_t i = 0; i < CLUSTER_ATOMS; i++)
                if (blocks_for(&part, i))
                    visit_in_variant(&job, i, &part);
            add_blocks(&job, &part);
        }
    }
}
