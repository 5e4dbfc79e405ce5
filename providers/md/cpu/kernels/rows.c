/* A row of the pair list on the CPU. It is taken in parts that fit the nearest cache:
 *
 *     stage    copy the j-atoms of the tiles that any i-atom needs, as floats
 *     visit    each i-atom meets those that it needs, in kernels/pairs.c
 *     add      turn the j-atoms' forces into fixed point
 *
 * A set of i-atoms is a word with a byte for each, so that one subtraction prunes a tile for all.
 */
#include "providers/md/cpu/kernels/row_part.h"

typedef struct row_part {
    j_block blocks[MAX_BLOCKS];
    size_t block_count;
    uint64_t needs[MAX_BLOCKS / 8]; /* in each i-atom's byte, a bit for each of eight blocks */
} row_part;

typedef struct row_job {
    cpu_simulation *owner;
    sum_cache *sums;
    size_t cluster;
    md_fixed3 origin;
    float nm_per_fixed;
} row_job;

CBR_INLINE void stage_block(const pair_list *list, md_fixed3 origin, float nm_per_fixed,
                            const pair_tile *tile, j_block *restrict block)
{
    const cluster_atoms *source = &list->clusters[cluster_of_entry(tile->entry)];
    md_fixed3 shift = list->shifts[tile->entry >> SLOT_BITS];
    const uint32_t from[3] = {origin.x - shift.x, origin.y - shift.y, origin.z - shift.z};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        fixed_lanes units = *(const fixed_lanes *)source->positions[axis] - from[axis];
        block->positions[axis] =
            __builtin_convertvector((int_lanes)units, float_lanes) * nm_per_fixed;
        block->forces[axis] = (float_lanes){0};
    }
    block->charges = *(const float_lanes *)source->charges;
    block->source = source;
    block->slot = tile->entry & SLOT_MASK;
    memcpy(block->masks, tile->masks, sizeof block->masks);
}

/* Stages the tiles that the `takers` need until the part is full, and returns the next. */
static const pair_tile *stage(const row_job *job, uint64_t takers, const pair_tile *tile,
                              const pair_tile *end, row_part *restrict part)
{
    const pair_list *list = &job->owner->list;
    uint64_t moves = word_of(list->moves + job->cluster * CLUSTER_ATOMS) | EVERY_BYTE << 7;
    uint64_t needers[MAX_BLOCKS];
    const pair_tile *needed[MAX_BLOCKS];
    size_t count = 0;
    for (; tile < end && count < MAX_BLOCKS; tile++) {
        /* A byte keeps its top bit if the two moves add up to the gap. */
        uint64_t other_move = list->largest_moves[cluster_of_entry(tile->entry)];
        needers[count] = (moves + other_move * EVERY_BYTE - word_of(tile->gaps)) >> 7 & takers;
        needed[count] = tile;
        count += needers[count] != 0;
    }
    memset(part->needs, 0, sizeof part->needs);
    for (size_t k = 0; k < count; k++) {
        stage_block(list, job->origin, job->nm_per_fixed, needed[k], &part->blocks[k]);
        part->needs[k / 8] |= needers[k] << k % 8;
    }
    part->block_count = count;
    return tile;
}

CBR_INLINE void add_to_slot(const row_job *job, size_t slot, rvec force)
{
    add_force(job->sums, (uint32_t)slot,
              checked_force(job->owner, force, &job->owner->list.atoms[slot]));
}

static void visit(const row_job *job, uint32_t rank, row_part *part)
{
    cpu_simulation *self = job->owner;
    pair_visit own = {&self->list.clusters[job->cluster], rank, .blocks = part->blocks};
    for (int k = 0; k < MAX_BLOCKS / 8; k++)
        own.needed |= (uint64_t)((const uint8_t *)&part->needs[k])[rank] << 8 * k;
    if (!own.needed)
        return;
    const uint32_t origin[3] = {job->origin.x, job->origin.y, job->origin.z};
    for (int axis = 0; axis < 3; axis++)
        own.position[axis] =
            (float)(int32_t)(own.cluster->positions[axis][rank] - origin[axis]) * job->nm_per_fixed;
    add_to_slot(job, job->cluster * CLUSTER_ATOMS + rank,
                KERNEL_NAME(visit_blocks)(self, &own, &self->row_energies[job->cluster]));
}

/* Whether small_force_word() serves all the j-atoms' forces. It does not serve NaN. */
CBR_INLINE bool has_small_forces(const row_part *part)
{
    float_lanes squares = {0};
    for (const j_block *block = part->blocks; block < part->blocks + part->block_count; block++)
        squares += block->forces[0] * block->forces[0] + block->forces[1] * block->forces[1] +
                   block->forces[2] * block->forces[2];
    return lane_sum(&squares) < 0x1p52F;
}

/* This is force_word() below 2^26. The sum's last place is the unit, so the addition does the
 * rounding, for which most instruction sets have no vector instruction. */
CBR_INLINE cbr_word small_force_word(float force)
{
    const union {
        double value;
        cbr_word bits;
    } zero = {0x1.8p52 / MD_FORCE_UNITS}, sum = {zero.value + force};
    return sum.bits - zero.bits;
}

static void add_small_forces(sum_cache *sums, const row_part *part)
{
    for (const j_block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        sum_line *line = line_for(sums, block->slot);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            cbr_word *words = line->words[axis] + block->slot % LINE_SUMS;
            const float *forces = (const float *)&block->forces[axis];
            EACH_LANE words[lane] += small_force_word(forces[lane]);
        }
    }
}

static void add_any_forces(const row_job *job, const row_part *part)
{
    for (const j_block *block = part->blocks; block < part->blocks + part->block_count; block++)
        for (uint32_t j = 0; j < LANES; j++)
            add_to_slot(job, block->slot + j,
                        rvec_of(block->forces[0][j], block->forces[1][j], block->forces[2][j]));
}

static uint64_t atoms_in(const row_job *job)
{
    const int32_t *atoms = job->owner->list.atoms + job->cluster * CLUSTER_ATOMS;
    uint8_t is_atom[LANES];
    EACH_LANE is_atom[lane] = atoms[lane] != NO_ATOM;
    return word_of(is_atom);
}

/* The i-atoms within 1 nm of the origin along each axis, whose floats lose little by counting from
 * it. In a liquid, they are the whole cluster. */
static uint64_t atoms_near_origin(const row_job *job)
{
    const pair_list *list = &job->owner->list;
    const cluster_atoms *atoms = &list->clusters[job->cluster];
    uint32_t nm = (uint32_t)list->cells.fixed_per_nm;
    uint8_t is_near[LANES];
    EACH_LANE is_near[lane] = (atoms->positions[0][lane] - job->origin.x + nm <= 2 * nm) &
                              (atoms->positions[1][lane] - job->origin.y + nm <= 2 * nm) &
                              (atoms->positions[2][lane] - job->origin.z + nm <= 2 * nm);
    return word_of(is_near);
}

static void add_tiles(const row_job *job, uint64_t takers, const pair_tile *tile,
                      const pair_tile *end)
{
    while (tile < end) {
        row_part part;
        tile = stage(job, takers, tile, end, &part);
        for (uint32_t rank = 0; rank < CLUSTER_ATOMS; rank++)
            visit(job, rank, &part);
        if (has_small_forces(&part))
            add_small_forces(job->sums, &part);
        else
            add_any_forces(job, &part);
    }
}

void KERNEL_NAME(add_row)(cpu_simulation *self, int32_t cluster, sum_cache *sums)
{
    const pair_list *list = &self->list;
    const pair_tile *row = row_of(list, cluster);
    row_job job = {self, sums, (size_t)cluster,
                   .nm_per_fixed = (float)(1 / list->cells.fixed_per_nm)};
    self->row_energies[cluster] = (pair_energies){0};
    for (uint64_t waiting = atoms_in(&job); waiting;) {
        uint32_t first = (uint32_t)__builtin_ctzll(waiting) / 8;
        job.origin = position_in(&list->clusters[cluster], first);
        uint64_t takers = waiting & atoms_near_origin(&job);
        add_tiles(&job, takers, row, row + list->lengths[cluster]);
        waiting ^= takers;
    }
}
