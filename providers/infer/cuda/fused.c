/* Which frames take the fused fitting net, and in what tiles. The bits depend on the first choice
 * alone, which follows from the frame's shape, the model and the kind of GPU. */
#include "providers/infer/cuda/potential.h"

/* A lane adds a skip from its own columns of the tile, so that must join equal hidden layers. */
static bool fits_a_tile(const infer_layer *layers, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        bool is_inner = i > 0 && i < count - 1;
        if (layers[i].outputs > WIDEST_FUSED_LAYER ||
            (layers[i].skips && (!is_inner || layers[i].outputs != layers[i].inputs)))
            return false;
    }
    return count > 1;
}

/* In f32, a product on tensor cores has a small error of its own. A plain sum's rounding outgrows
 * that only if it has enough terms. */
static bool keeps_accuracy(cubridge_precision precision, const infer_layer *layers, int32_t count)
{
    enum { NARROWEST_IN_F32 = 64 };
    for (int32_t i = 0; precision == CUBRIDGE_F32 && i < count - 1; i++)
        if (layers[i].outputs < NARROWEST_IN_F32)
            return false;
    return true;
}

/* Every warp has room for as many terms as the first, whose strips are the most. */
static size_t stream_terms(const infer_layer *layers, int32_t count)
{
    size_t terms = 0;
    for (const infer_layer *layer = layers; layer < layers + count - 1; layer++)
        terms += padded(layer->inputs) +
                 padded(layer->outputs) * divide_up((size_t)layer->inputs, WIDEST_FUSED_LAYER);
    return terms;
}

/* The room for each type's streams, with what a ring fetches past their end. It is 0 unless all of
 * the nets can be fused. */
static size_t stream_bytes(const infer_network *network)
{
    size_t terms = 0;
    for (int32_t type = 0; type < network->model.type_count; type++) {
        const infer_net *net = fitting_net(&network->model, type);
        const infer_layer *layers = &network->layers[net->first_layer];
        if (!fits_a_tile(layers, net->layer_count) ||
            !keeps_accuracy(network->precision, layers, net->layer_count))
            return 0;
        terms = larger_word(terms, stream_terms(layers, net->layer_count));
    }
    return terms * WIDEST_FUSED_LAYER * real_bytes(network) +
           (size_t)RING_STEPS * STREAM_STEP_BYTES;
}

/* Streams have room for the widest layer, so those of narrow nets could dwarf the model. */
static bool is_worth_fusing(const infer_network *network, size_t bytes)
{
    enum { SMALL_BYTES = 32 << 20 };
    return bytes > 0 && bytes <= SMALL_BYTES + 4 * network->number_count * real_bytes(network);
}

static void make_streams(cuda_potential *self, int32_t index)
{
    const infer_network *network = &self->ensemble->networks[index];
    device_model *own = &self->models[index];
    size_t each = stream_bytes(network), types = (size_t)own->model.type_count;
    if (!is_worth_fusing(network, types * each))
        return;
    own->streams = (weight_streams){cbr_allocate(&self->base, types * each), each};
    frame_work work = {
        self, self->tracks->branches->stream, {.model = own->model, .streams = own->streams}};
    queue_kernel(&work, ID_infer_make_streams, types, FUSED_THREADS);
}

static unsigned shared_bytes(const cuda_potential *self, int32_t slabs)
{
    size_t row = WIDEST_FUSED_LAYER * real_bytes(self->ensemble->networks) + TILE_ROW_SPARE_BYTES;
    return (unsigned)((size_t)slabs * SLAB_ROWS * row) + RING_STEPS * STREAM_STEP_BYTES;
}

/* The kernel has a body only if it was compiled for compute capability 9.0, and needs as much
 * shared memory as that has. */
static bool has_fused_kernel(cuda_potential *self)
{
    enum { HOPPER = 90 };
    CUfunction kernel = self->kernels[ID_infer_fit];
    int compiled_for = 0, runs_on = 0;
    INFER_DRIVER(self, cuFuncGetAttribute, &compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel);
    INFER_DRIVER(self, cuFuncGetAttribute, &runs_on, CU_FUNC_ATTRIBUTE_BINARY_VERSION, kernel);
    return compiled_for == HOPPER && runs_on == HOPPER;
}

void cbr_prepare_fusing(cuda_potential *self, uint32_t flags)
{
    bool is_rough =
        self->ensemble->networks->precision == CUBRIDGE_F32 && flags & CUBRIDGE_INFER_TF32;
    if (is_rough || !has_fused_kernel(self))
        return;
    INFER_DRIVER(self, cuFuncSetAttribute, self->kernels[ID_infer_fit],
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 (int)shared_bytes(self, MOST_SLABS));
    for (int32_t i = 0; i < self->ensemble->count; i++)
        make_streams(self, i);
}

/* Every block reads all of the weights, so a small frame is quicker a layer at a time. The bounds
 * are centres for each multiprocessor, above which fusing gains on an H200. */
bool cbr_is_fused(const cuda_potential *self, int32_t model)
{
    int32_t break_even = self->ensemble->networks->precision == CUBRIDGE_F32 ? 8 : 40;
    return self->models[model].streams.first &&
           centre_count(self) > break_even * self->base.session->multiprocessors;
}

static int32_t count_present_types(const cuda_potential *self)
{
    int32_t count = 0;
    for (int32_t type = 0; type < self->models->model.type_count; type++)
        count += self->shape.type_starts[type + 1] > self->shape.type_starts[type];
    return count;
}

/* A block fills a multiprocessor, so a chunk aims at one tile for each. Every type but one can
 * leave a tile nearly empty. */
int32_t cbr_most_fused_rows(const cuda_potential *self)
{
    int32_t tiles = self->base.session->multiprocessors;
    tiles -= smaller(count_present_types(self) - 1, tiles / 2);
    return tiles * MOST_TILE_ROWS;
}

/* There is a whole tile of them for each hidden layer, and each type may add a tile. */
size_t cbr_fused_slope_bytes(const cuda_potential *self, const infer_launch *launch)
{
    const infer_network *network = &self->ensemble->networks[launch->model_index];
    int32_t layers = 0, rows = launch->rows + count_present_types(self) * MOST_TILE_ROWS;
    for (int32_t type = 0; type < network->model.type_count; type++)
        layers = larger(layers, fitting_net(&network->model, type)->layer_count - 1);
    return (size_t)rows * (size_t)layers * WIDEST_FUSED_LAYER * real_bytes(network);
}

static size_t count_tiles(const cuda_potential *self, const infer_launch *launch)
{
    size_t tiles = 0;
    for (int32_t type = 0; type < launch->model.type_count; type++)
        tiles += (size_t)tiles_of(launch, rows_of_type(launch, self->shape.type_starts, type));
    return tiles;
}

void cbr_queue_fused(frame_work *work)
{
    cuda_potential *self = work->owner;
    infer_launch *launch = &work->launch;
    /* Tiles are as small as lets them all run at once. */
    launch->slabs = 1;
    while (launch->slabs < MOST_SLABS &&
           count_tiles(self, launch) > (size_t)self->base.session->multiprocessors)
        launch->slabs++;
    queue_with_shared_memory(work, ID_infer_fit, count_tiles(self, launch), FUSED_THREADS,
                             shared_bytes(self, launch->slabs));
}
