/* One model's pass over a frame. Each chunk of centres goes from its rows to its slots' gradients,
 * so that only the slots need memory for the whole frame. */
#include "providers/assemble/common/layout.h"
#include "providers/infer/cuda/potential.h"

/* A chunk has enough rows to fill a GPU several times, unless a row is very large. */
enum { MOST_ROWS = 16384, MOST_CHUNK_BYTES = 1 << 30 };

typedef struct frame_work {
    cuda_potential *owner;
    const infer_frame *frame;
    bool has_rows, with_forces;
    int32_t chunk_rows;
    infer_launch launch;
    infer_results on_device;
} frame_work;

static int32_t rows_in_a_chunk(const infer_network *network, const infer_frame *frame,
                               int32_t candidates)
{
    const infer_model *model = &network->model;
    size_t numbers =
        network->fitting_numbers + 8 * padded(model->width) + 4 * (size_t)model->widest_layer;
    size_t row_bytes = numbers * real_bytes(network) +
                       (size_t)candidates * (sizeof(neighbour_key) + 3 * real_bytes(network));
    int32_t most = 1;
    for (int32_t type = 0; type < model->type_count; type++)
        most = larger(most, frame->type_starts[type + 1] - frame->type_starts[type]);
    return smaller(most, smaller(MOST_ROWS, (int32_t)(MOST_CHUNK_BYTES / row_bytes) + 1));
}

/* cuBLASLt's heuristic assumes an alignment of 256 bytes, which a multiple of 4 rows keeps. */
static size_t aligned_rows(int32_t rows)
{
    return ((size_t)rows + 3) / 4 * 4;
}

/* A pass that has its rows finds the scene in its place too. */
static const void *place_part(const frame_work *self, divider *parts, const void *items,
                              size_t bytes)
{
    return self->has_rows ? next_part(parts, bytes) : upload_part(self->owner, parts, items, bytes);
}

static void upload_scene(frame_work *self, divider *parts)
{
    const infer_frame *frame = self->frame;
    infer_scene *scene = &self->launch.scene;
    *scene = frame->scene;
    scene->atoms =
        place_part(self, parts, scene->atoms, (size_t)frame->atom_count * sizeof(infer_atom));
    scene->centres =
        place_part(self, parts, scene->centres, (size_t)frame->centre_count * sizeof(infer_centre));
    size_t cell_bytes = ((size_t)scene->cell_count + 1) * sizeof(infer_cell);
    if (!scene->list_starts) {
        scene->cells = place_part(self, parts, scene->cells, cell_bytes);
        return;
    }
    scene->cells = next_part(parts, cell_bytes);
    scene->list_starts =
        place_part(self, parts, scene->list_starts, ((size_t)frame->nloc + 1) * sizeof(int64_t));
    scene->list =
        place_part(self, parts, scene->list, (size_t)frame->list_length * sizeof(int32_t));
}

/* Divides the block and uploads the scene. With no block, it only counts the bytes. */
static size_t lay_out_rows(frame_work *self, char *block)
{
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    upload_scene(self, &parts);
    self->launch.slots = lay_out_slots(&parts, self->owner->network, self->frame->nloc);
    return parts.used;
}

static size_t lay_out_pass(frame_work *self, const infer_results *results, char *block)
{
    const infer_network *network = self->owner->network;
    const infer_model *model = &network->model;
    infer_launch *launch = &self->launch;
    size_t number = real_bytes(network), rows = aligned_rows(self->chunk_rows),
           atoms = (size_t)self->frame->nall;
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    launch->findings = next_part(&parts, sizeof(infer_findings));
    launch->energies = next_part(&parts, (size_t)self->frame->centre_count * number);
    self->on_device.force = next_part(&parts, FORCE_VALUES * atoms * number);
    self->on_device.virial = results->virial ? next_part(&parts, VIRIAL_VALUES * number) : NULL;
    self->on_device.atom_virial =
        results->atom_virial ? next_part(&parts, VIRIAL_VALUES * atoms * number) : NULL;

    launch->keys = next_part(&parts, rows * (size_t)launch->candidates * sizeof(neighbour_key));
    launch->found_rijs = next_part(&parts, rows * (size_t)launch->candidates * 3 * number);
    launch->moments = next_part(&parts, rows * 8 * padded(model->width) * number);
    launch->exact = next_part(&parts, rows * 4 * (size_t)model->widest_layer * number);
    launch->descriptors = next_part(&parts, rows * network->fitting_numbers * number);
    return parts.used;
}

static void clear_results(const frame_work *self)
{
    cuda_potential *owner = self->owner;
    size_t slots = (size_t)self->frame->nloc * (size_t)self->launch.model.slots;
    queue_copy(owner, self->launch.findings, NULL, sizeof(infer_findings));
    if (!self->has_rows)
        DRIVER(owner, cuMemsetD8Async, as_address(self->launch.slots.neighbours), 0xFF,
               slots * sizeof(int32_t), owner->stream);
}

static void queue(frame_work *self, infer_kernel kernel, size_t threads_a_row)
{
    cuda_potential *owner = self->owner;
    size_t blocks = ((size_t)self->launch.rows * threads_a_row + INFER_THREADS - 1) / INFER_THREADS;
    void *arguments[] = {&self->launch};
    DRIVER(owner, cuLaunchKernel, owner->kernels[kernel], (unsigned)blocks, 1, 1, INFER_THREADS, 1,
           1, 0, owner->stream, arguments, NULL);
}

/* A layer's inputs are followed by the slopes of its outputs, and those by the outputs. Returns the
 * layer; before the first, only the outputs are set, as the descriptors. */
static const infer_layer *point_at_layer(frame_work *self, const infer_net *net, int32_t index)
{
    const infer_network *network = self->owner->network;
    const infer_layer *layers = &network->layers[net->first_layer];
    infer_launch *launch = &self->launch;
    size_t column = aligned_rows(launch->rows) * real_bytes(network);
    launch->slopes = NULL;
    launch->outputs = launch->descriptors;
    for (int32_t i = 0; i <= index; i++) {
        launch->layer = layers[i];
        launch->inputs = launch->outputs;
        launch->slopes = (char *)launch->inputs + column * padded(layers[i].inputs);
        launch->outputs = (char *)launch->slopes + column * padded(layers[i].outputs);
    }
    launch->next = index + 1 < net->layer_count ? layers[index + 1] : (infer_layer){0};
    return &launch->layer;
}

static void queue_fitting(frame_work *self, const infer_net *net)
{
    infer_launch *launch = &self->launch;
    for (int32_t i = 0; i < net->layer_count; i++) {
        const infer_layer *layer = point_at_layer(self, net, i);
        cbr_multiply(self->owner, launch->inputs, layer->inputs, layer->weights, layer->outputs,
                     launch->rows, launch->outputs);
        queue(self, ID_infer_activate, padded(layer->outputs));
    }
    for (int32_t i = net->layer_count; self->with_forces && i-- > 0;) {
        const infer_layer *layer = &launch->layer;
        cbr_multiply(self->owner, launch->slopes, layer->outputs, layer->transposed, layer->inputs,
                     launch->rows, launch->inputs);
        launch->next_gradients = launch->outputs;
        point_at_layer(self, net, i - 1);
        if (i > 0 || launch->next.skips)
            queue(self, ID_infer_reverse, padded(launch->next.inputs));
    }
}

static void queue_type(frame_work *self, int32_t type)
{
    const infer_net *net = fitting_net(&self->owner->network->model, type);
    infer_launch *launch = &self->launch;
    int32_t end = self->frame->type_starts[type + 1];
    launch->type = type;
    for (int32_t first = self->frame->type_starts[type]; net->layer_count && first < end;
         first += launch->rows) {
        launch->first_centre = first;
        launch->rows = smaller(self->chunk_rows, end - first);
        if (!self->has_rows)
            queue(self, ID_infer_fill_rows, WARP_SIZE);
        queue(self, ID_infer_describe, WARP_SIZE);
        queue_fitting(self, net);
        if (self->with_forces)
            queue(self, ID_infer_backpropagate, WARP_SIZE);
    }
}

static void download(const frame_work *self, infer_results *results)
{
    cuda_potential *owner = self->owner;
    size_t number = real_bytes(owner->network), atoms = (size_t)self->frame->nall;
    queue_copy(owner, &results->findings, self->launch.findings, sizeof results->findings);
    queue_copy(owner, results->energies, self->launch.energies,
               (size_t)self->frame->centre_count * number);
    queue_copy(owner, results->force, self->on_device.force, FORCE_VALUES * atoms * number);
    queue_copy(owner, results->virial, self->on_device.virial, VIRIAL_VALUES * number);
    queue_copy(owner, results->atom_virial, self->on_device.atom_virial,
               VIRIAL_VALUES * atoms * number);
}

/* A block that has grown once is likely to again, by a little. */
static char *reserve(cuda_potential *self, char *block, size_t bytes)
{
    return cbr_reserve(&self->base, block, bytes, block ? bytes / 16 : 0);
}

void cbr_queue_inference(cuda_potential *self, const infer_frame *frame, infer_pass pass,
                         const cubridge_assembler *assembler, infer_results *results)
{
    self->network = &self->ensemble->networks[pass.model];
    self->model = &self->models[pass.model];
    frame_work work = {
        .owner = self,
        .frame = frame,
        .has_rows = pass.has_rows,
        .with_forces = results->force != NULL,
        .chunk_rows = rows_in_a_chunk(self->network, frame, pass.candidates),
        .launch = {.model = *self->model, .candidates = pass.candidates},
    };
    self->rows_block = reserve(self, self->rows_block, lay_out_rows(&work, NULL));
    self->pass_block = reserve(self, self->pass_block, lay_out_pass(&work, results, NULL));
    if (!is_ok(&self->base))
        return;
    lay_out_rows(&work, self->rows_block);
    lay_out_pass(&work, results, self->pass_block);
    clear_results(&work);
    for (int32_t type = 0; type < work.launch.model.type_count; type++)
        queue_type(&work, type);
    cubridge_assemble_args assembly =
        assembly_of(frame, &work.launch.model, &work.launch.slots, &work.on_device);
    assembly.memory = CUBRIDGE_DEVICE;
    assembly.stream = self->stream;
    if (is_ok(&self->base) && work.with_forces)
        self->base.status =
            assembler->table->run(assembler->state, &assembly, self->base.errors.report);
    download(&work, results);
}
