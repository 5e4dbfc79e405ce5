/* An expression over the pair list, on the CPU. A worker walks its rows, and queues the pairs that
 * count until they fill the evaluator's lanes. */
#include "providers/md/common/expression/emit.h"
#include "providers/md/cpu/simulation.h"

typedef struct pair_job {
    cpu_simulation *owner;
    const md_pair_force *force;
} pair_job;

typedef struct queued_pair {
    uint32_t slots[2];
    vec3 separation; /* of the first slot's atom from the second's */
    int times;
} queued_pair;

typedef struct pair_queue {
    pair_job job;
    int worker, count;
    queued_pair pairs[PROGRAM_LANES];
    md_program_inputs inputs;
    md_register *registers;
    double energy;
} pair_queue;

static void flush(pair_queue *queue)
{
    cpu_simulation *self = queue->job.owner;
    const md_program *program = &queue->job.force->program;
    md_register *registers = queue->registers;
    if (queue->count)
        cbr_md_run_program(program, &queue->inputs, registers);
    for (int lane = 0; lane < queue->count; lane++) {
        const queued_pair *pair = &queue->pairs[lane];
        const int32_t *atom = &self->list.atoms[pair->slots[0]];
        double f_over_r = pair_f_over_r(program, registers, lane, queue->inputs.distances[lane]);
        rvec force = checked_force(
            self, to_rvec(vec3_scale(pair->separation, pair->times * f_over_r)), atom);
        add_force(&self->caches[queue->worker], pair->slots[0], force);
        add_force(&self->caches[queue->worker], pair->slots[1], rvec_scale(force, -1));
        queue->energy +=
            pair->times *
            checked_energy(self, program_result(program, registers, lane, ENERGY_RESULT, 0), *atom);
    }
    queue->count = 0;
}

static md_fixed3 position_of(const pair_list *list, uint32_t slot)
{
    return position_in(&list->clusters[slot / CLUSTER_ATOMS], slot % CLUSTER_ATOMS);
}

static void consider(pair_queue *queue, uint32_t slot, uint32_t entry)
{
    const pair_list *list = &queue->job.owner->list;
    const md_pair_force *force = queue->job.force;
    md_fixed3 other =
        fixed3_add(position_of(list, entry & SLOT_MASK), list->shifts[entry >> SLOT_BITS]);
    vec3 separation = fixed3_separation(&list->cells, other, position_of(list, slot));
    double square = vec3_dot(separation, separation);
    if (square >= force->cutoff_squared)
        return;
    int32_t own = list->atoms[slot], partner = list->atoms[entry & SLOT_MASK];
    const int32_t atoms[2] = {smaller(own, partner), larger(own, partner)};
    md_pair_counts counts = counts_of_pair(force, atoms[0], atoms[1]);
    for (int first = 0; first < 2; first++) {
        if (!counts.times[first])
            continue;
        set_pair_inputs(force, atoms[first], atoms[1 - first], sqrt(square), queue->count,
                        &queue->inputs);
        queue->pairs[queue->count++] =
            (queued_pair){{slot, entry & SLOT_MASK}, separation, counts.times[first]};
        if (queue->count == PROGRAM_LANES)
            flush(queue);
    }
}

/* A mask of the cluster's atoms that the force acts on. */
static uint32_t sought_in(const pair_queue *queue, uint32_t cluster)
{
    const int32_t *atoms = queue->job.owner->list.atoms + (size_t)cluster * CLUSTER_ATOMS;
    uint32_t sought = 0;
    for (uint32_t i = 0; i < CLUSTER_ATOMS && atoms[i] != NO_ATOM; i++)
        sought |= (uint32_t)queue->job.force->is_sought[atoms[i]] << i;
    return sought;
}

/* `own_sought` is the mask for the row's cluster. */
static void walk_tile(pair_queue *queue, uint32_t cluster, uint32_t own_sought,
                      const pair_tile *tile)
{
    const pair_list *list = &queue->job.owner->list;
    uint32_t other = cluster_of_entry(tile->entry), others_sought = sought_in(queue, other);
    for (uint32_t i = 0, slot = cluster * CLUSTER_ATOMS; i < CLUSTER_ATOMS; i++, slot++) {
        if (list->moves[slot] + list->largest_moves[other] < tile->gaps[i])
            continue;
        uint32_t mask = tile->masks[i] & (own_sought >> i & 1 ? ~0U : others_sought);
        for (; mask; mask &= mask - 1)
            consider(queue, slot, tile->entry + (uint32_t)__builtin_ctz(mask));
    }
}

static void walk_row(pair_queue *queue, uint32_t cluster)
{
    const pair_list *list = &queue->job.owner->list;
    const pair_tile *row = row_of(list, (int32_t)cluster);
    uint32_t sought = sought_in(queue, cluster);
    for (const pair_tile *tile = row; tile < row + list->lengths[cluster]; tile++)
        walk_tile(queue, cluster, sought, tile);
    flush(queue);
}

static void add_rows(void *context, worker_id worker)
{
    pair_queue queue = {.job = *(const pair_job *)context, .worker = worker.index};
    cpu_simulation *self = queue.job.owner;
    queue.registers = registers_of(self, worker.index);
    load_uniforms(&queue.job.force->program, queue.registers);
    for (int lane = 0; lane < PROGRAM_LANES; lane++)
        set_pair_inputs(queue.job.force, 0, 0, 1, lane, &queue.inputs);
    self->caches[worker.index].target = self->pair_sums;
    work_share rows = share_of((size_t)self->list.cluster_count, worker);
    for (size_t cluster = rows.begin; cluster < rows.end; cluster++) {
        queue.energy = 0;
        walk_row(&queue, (uint32_t)cluster);
        self->row_energies[cluster].custom = queue.energy;
    }
    empty_cache(&self->caches[worker.index]);
}

double cbr_md_add_custom_pairs(cpu_simulation *self, const md_pair_force *force)
{
    run_job(self, add_rows, &(pair_job){self, force});
    double energy = 0;
    for (int32_t cluster = 0; cluster < self->list.cluster_count; cluster++)
        energy += self->row_energies[cluster].custom;
    return energy;
}
