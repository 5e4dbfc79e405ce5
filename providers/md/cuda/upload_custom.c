/* Packs the custom forces into one block for the device, with its own pointers within it. */
#include "providers/md/cuda/upload.h"

#include <string.h>

/* The first pass has no block, and only counts the bytes. The host's copy then has the same layout
 * as the device's. */
typedef struct packer {
    cuda_simulation *owner;
    divider device;
    char *host;
} packer;

/* Returns where the device will have `items`, or zeros if they are NULL. */
static void *pack(packer *self, const void *items, size_t count, size_t size)
{
    if (self->host && items)
        memcpy(self->host + self->device.used, items, count * size);
    return next_part(&self->device, count * size);
}

#define PACK(array, count) ((array) = pack(self, array, (size_t)(count), sizeof *(array)))

/* Puts an item into an array that has been packed. */
static void put(const packer *self, const void *array, size_t index, const void *item, size_t size)
{
    if (self->host)
        memcpy(self->host + ((const char *)array - self->device.block) + index * size, item, size);
}

static void pack_csr(packer *self, md_csr *rows)
{
    PACK(rows->items, rows->count ? rows->starts[rows->count] : 0);
    PACK(rows->starts, rows->count ? rows->count + 1 : 0);
}

static void pack_program(packer *self, md_program *program)
{
    const md_table *tables = program->tables;
    program->tables = pack(self, NULL, (size_t)program->table_count, sizeof *tables);
    for (size_t i = 0; i < (size_t)program->table_count; i++) {
        md_table table = tables[i];
        PACK(table.values, table_entries(&table));
        put(self, program->tables, i, &table, sizeof table);
    }
    PACK(program->code, program->length + program->result_count);
    if (self->host)
        program->uniforms =
            self->owner->uniforms + (program->uniforms - self->owner->model->uniforms);
}

static void pack_lists(packer *self, md_custom_arrays *arrays)
{
    cuda_simulation *owner = self->owner;
    const md_model *model = owner->model;
    arrays->batches =
        pack(self, NULL, (size_t)owner->shape.custom_batches, sizeof *arrays->batches);
    arrays->lists = pack(self, NULL, (size_t)model->custom_list_count, sizeof *arrays->lists);
    size_t batches = 0;
    for (int32_t i = 0; i < model->custom_list_count; i++) {
        md_custom_list list = model->custom_lists[i];
        pack_program(self, &list.program);
        PACK(list.points, (size_t)list.count * (size_t)list.width);
        PACK(list.parameters, (size_t)list.count * (size_t)list.parameter_count);
        owner->list_parameters[model->term_list_count + i] = list.parameters;
        put(self, arrays->lists, (size_t)i, &list, sizeof list);
        for (md_custom_batch batch = {i, 0}; batch.first < list.count; batch.first += WARP_SIZE)
            put(self, arrays->batches, batches++, &batch, sizeof batch);
    }
}

static void pack_pair_forces(packer *self, md_custom_arrays *arrays)
{
    const md_model *model = self->owner->model;
    arrays->pair_forces = pack(self, NULL, (size_t)model->pair_force_count, sizeof(md_pair_force));
    for (int32_t i = 0; i < model->pair_force_count; i++) {
        md_pair_force force = model->pair_forces[i];
        pack_program(self, &force.program);
        PACK(force.parameters, (size_t)model->atom_count * (size_t)force.parameter_count);
        PACK(force.kinds, model->atom_count);
        PACK(force.counts, force.kind_count * force.kind_count);
        PACK(force.is_sought, model->atom_count);
        pack_csr(self, &force.exclusions);
        put(self, arrays->pair_forces, (size_t)i, &force, sizeof force);
    }
}

static void pack_all(packer *self)
{
    cuda_simulation *owner = self->owner;
    const md_model *model = owner->model;
    int32_t centroids = model->centroids.members.count;
    md_custom_arrays arrays = {.first_list_segment = FIRST_TERM_SEGMENT + model->term_list_count,
                               .first_pair_segment = FIRST_TERM_SEGMENT + model->term_list_count +
                                                     model->custom_list_count,
                               .centroids = model->centroids,
                               .spare_registers = (md_register *)owner->spare_registers,
                               .spare_stride = model->register_count};
    const void *head = pack(self, NULL, 1, sizeof arrays);
    owner->uniforms = pack(self, model->uniforms, (size_t)model->uniform_count, sizeof(double));
    pack_lists(self, &arrays);
    pack_pair_forces(self, &arrays);
    PACK(arrays.centroids.weights, model->centroids.members.starts[centroids]);
    pack_csr(self, &arrays.centroids.members);
    PACK(arrays.centroid_positions, centroids);
    PACK(arrays.centroid_sums, 3 * centroids);
    put(self, head, 0, &arrays, sizeof arrays);
}

/* The evaluator has threads enough to fill the GPU, or fewer if each needs memory of its own. */
static void size_kernels(cuda_simulation *self)
{
    const md_model *model = self->model;
    step_shape *shape = &self->shape;
    for (int32_t i = 0; i < model->custom_list_count; i++)
        shape->custom_batches += (int32_t)custom_batches_of(&model->custom_lists[i]);
    shape->pair_forces = model->pair_force_count;
    shape->centroids = model->centroids.members.count;
    bool needs_spare = model->register_count > STACK_REGISTERS;
    size_t blocks =
        (size_t)self->base.session->multiprocessors * (needs_spare ? 2 : EVALUATOR_BLOCKS);
    if (!shape->pair_forces)
        blocks = smaller_word(
            blocks, divide_up((size_t)shape->custom_batches * WARP_SIZE, EVALUATOR_THREADS));
    shape->evaluator_threads = (int32_t)blocks * EVALUATOR_THREADS;
    FILL(self->spare_registers, NULL,
         needs_spare ? blocks * EVALUATOR_THREADS * (size_t)model->register_count : 0);
    cbr_md_make_rounds(self);
}

void cbr_md_upload_customs(cuda_simulation *self)
{
    size_kernels(self);
    if (!is_ok(&self->base) || !self->model->uniform_count)
        return;
    packer both = {.owner = self, .device = {.alignment = 16}};
    pack_all(&both);
    size_t bytes = both.device.used;
    both.host = host_array(self, bytes, 1);
    /* New parameters can make new kinds of atom, and the spare room then keeps the graphs good. */
    self->launch.custom =
        cbr_reserve(&self->base, (void *)self->launch.custom, bytes, bytes / 8 + 4096);
    if (both.host && is_ok(&self->base)) {
        both.device = (divider){.block = (char *)self->launch.custom, .alignment = 16};
        pack_all(&both);
        cbr_md_copy(self, both.device.block, both.host, bytes);
    }
    free(both.host);
}
