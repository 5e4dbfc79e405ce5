/* One chunk of centres, from their rows to their slots' gradients. Only the slots need memory for
 * the whole frame. */
#include "providers/infer/cuda/potential.h"

/* A chunk has enough rows to fill a GPU, unless a row is very large. */
enum { MOST_ROWS = 8192, MOST_CHUNK_BYTES = 1 << 29 };

/* cuBLASLt's heuristic assumes an alignment of 256 bytes, which a multiple of 4 rows keeps. */
static size_t aligned_rows(int32_t rows)
{
    return ((size_t)rows + 3) / 4 * 4;
}

/* With no block, it only counts the bytes. */
static size_t lay_out_chunk(const infer_network *network, const frame_shape *shape, int32_t rows,
                            char *block, infer_launch *launch)
{
    const infer_model *model = &network->model;
    size_t column = aligned_rows(rows) * real_bytes(network);
    size_t warps = has_block_teams(shape) ? BLOCK_TEAM_WARPS : 1;
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    launch->moments = next_part(&parts, column * 8 * padded(model->width));
    launch->exact = next_part(&parts, column * warps * 4 * (size_t)model->widest_layer);
    launch->descriptors = next_part(&parts, column * network->fitting_numbers);
    return parts.used;
}

int32_t cbr_chunk_rows(const infer_network *network, const frame_shape *shape)
{
    size_t row_bytes = lay_out_chunk(network, shape, 4, NULL, &(infer_launch){0}) / 4;
    int32_t most = 1;
    for (int32_t type = 0; type < network->model.type_count; type++)
        most = larger(most, shape->type_starts[type + 1] - shape->type_starts[type]);
    return smaller(most, smaller(MOST_ROWS, (int32_t)(MOST_CHUNK_BYTES / row_bytes) + 1));
}

size_t cbr_chunk_bytes(const infer_network *network, const frame_shape *shape)
{
    return lay_out_chunk(network, shape, cbr_chunk_rows(network, shape), NULL, &(infer_launch){0});
}

/* A layer's inputs are followed by the slopes of its outputs, and those by the outputs. */
static void point_at_layer(const infer_network *network, int32_t index, infer_launch *launch)
{
    const infer_net *net = fitting_net(&network->model, launch->type);
    const infer_layer *layers = &network->layers[net->first_layer];
    size_t column = aligned_rows(launch->rows) * real_bytes(network);
    launch->slopes = NULL;
    launch->outputs = launch->descriptors;
    for (int32_t i = 0; i <= index; i++) {
        launch->layer = layers[i];
        launch->inputs = launch->outputs;
        launch->slopes = (char *)launch->inputs + column * padded(layers[i].inputs);
        launch->outputs = (char *)launch->slopes + column * padded(layers[i].outputs);
    }
    launch->next = layers[index + 1];
}

static void queue_threads(frame_work *self, infer_kernel kernel, size_t threads_a_row)
{
    queue_kernel(self, kernel, divide_up((size_t)self->launch.rows * threads_a_row, INFER_THREADS),
                 INFER_THREADS);
}

static void queue_fitting(frame_work *self, const infer_network *network, void *workspace)
{
    infer_launch *launch = &self->launch;
    const infer_layer *layer = &launch->layer;
    int32_t hidden = fitting_net(&network->model, launch->type)->layer_count - 1;
    point_at_layer(network, -1, launch);
    for (int32_t i = 0; i < hidden; i++) {
        point_at_layer(network, i, launch);
        cbr_multiply(self, workspace, launch->inputs, layer->inputs, layer->weights, layer->outputs,
                     launch->outputs);
        if (i + 1 < hidden)
            queue_threads(self, ID_infer_activate, divide_up((size_t)layer->outputs, 4));
    }
    queue_threads(self, ID_infer_turn, WARP_SIZE);
    for (int32_t i = hidden; launch->with_forces && i-- > 0;) {
        cbr_multiply(self, workspace, launch->slopes, layer->outputs, layer->transposed,
                     layer->inputs, launch->inputs);
        launch->next_gradients = launch->outputs;
        point_at_layer(network, i - 1, launch);
        if (i > 0 || launch->next.skips)
            queue_threads(self, ID_infer_reverse, divide_up((size_t)launch->next.inputs, 4));
    }
}

void cbr_queue_chunk(frame_work *work, const track_branch *branch)
{
    const cuda_potential *owner = work->owner;
    const infer_network *network = &owner->ensemble->networks[work->launch.model_index];
    lay_out_chunk(network, &owner->shape, work->launch.rows, branch->chunk, &work->launch);
    queue_teams(work, ID_infer_describe, ID_infer_describe_by_block);
    queue_fitting(work, network, branch->workspace);
    if (work->launch.with_forces)
        queue_teams(work, ID_infer_backpropagate, ID_infer_backpropagate_by_block);
}
