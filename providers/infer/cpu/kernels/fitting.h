/* The fitting net on a block of centres, forwards and backwards. */
#ifndef PROVIDERS_INFER_CPU_KERNELS_FITTING_H
#define PROVIDERS_INFER_CPU_KERNELS_FITTING_H

#include "providers/infer/common/nets.h"
#include "providers/infer/cpu/job.h"

/* A tile of the product is held in registers. */
#if defined(__AVX__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { VECTOR_LANES = VECTOR_BYTES / sizeof(real), TILE_ROWS = 4, TILE_VECTORS = 2 };
enum { DEPTH_AT_ONCE = 256 }; /* so that a strip of the weights stays in the cache */
typedef real vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

CBR_INLINE void add_to_tile(const real *in, size_t in_stride, const real *weights, size_t stride,
                            size_t depth, real *out)
{
    vector sums[TILE_ROWS][TILE_VECTORS];
    for (size_t row = 0; row < TILE_ROWS; row++)
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[row][v] = ((const vector *)(out + row * stride))[v];
    for (size_t k = 0; k < depth; k++)
        for (size_t row = 0; row < TILE_ROWS; row++)
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[row][v] +=
                    in[row * in_stride + k] * ((const vector *)(weights + k * stride))[v];
    for (size_t row = 0; row < TILE_ROWS; row++)
        for (size_t v = 0; v < TILE_VECTORS; v++)
            ((vector *)(out + row * stride))[v] = sums[row][v];
}

/* Each element is summed in the order of the inputs, however the work is tiled. */
static void multiply(const real *in, int32_t inputs, const real *weights, int32_t outputs,
                     size_t rows, real *out)
{
    size_t in_stride = padded(inputs), stride = padded(outputs);
    rows = (rows + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS;
    memset(out, 0, rows * stride * sizeof *out);
    for (size_t k = 0; k < (size_t)inputs; k += DEPTH_AT_ONCE) {
        size_t depth = (size_t)smaller(DEPTH_AT_ONCE, inputs - (int32_t)k);
        for (size_t column = 0; column < stride; column += (size_t)TILE_VECTORS * VECTOR_LANES)
            for (size_t row = 0; row < rows; row += TILE_ROWS)
                add_to_tile(in + row * in_stride + k, in_stride, weights + k * stride + column,
                            stride, depth, out + row * stride + column);
    }
}

/* A layer's inputs are followed by the slopes of its outputs, and those by the outputs. */
typedef struct layer_arrays {
    real *inputs, *slopes, *outputs;
} layer_arrays;

static layer_arrays arrays_at(const infer_layer *layer, real *inputs)
{
    real *slopes = inputs + BLOCK_CENTRES * padded(layer->inputs);
    return (layer_arrays){inputs, slopes, slopes + BLOCK_CENTRES * padded(layer->outputs)};
}

static void run_layer(const real *numbers, const infer_layer *layer, layer_arrays at, size_t rows)
{
    multiply(at.inputs, layer->inputs, numbers + layer->weights, layer->outputs, rows, at.outputs);
    for (size_t row = 0; row < rows; row++) {
        const real *inputs = at.inputs + row * padded(layer->inputs);
        for (int32_t o = 0; o < layer->outputs; o++) {
            size_t i = row * padded(layer->outputs) + (size_t)o;
            dual output = finish_output(numbers, layer, o, at.outputs[i]);
            at.outputs[i] = output.value + (layer->skips ? inputs[skipped_from(layer, o)] : 0);
            at.slopes[i] = output.slope;
        }
    }
}

/* The outputs have been replaced by their gradients, and now the inputs are. */
static void reverse_layer(const real *numbers, const infer_layer *layer, layer_arrays at,
                          size_t rows)
{
    for (size_t i = 0; i < rows * padded(layer->outputs); i++)
        at.slopes[i] *= at.outputs[i];
    multiply(at.slopes, layer->outputs, numbers + layer->transposed, layer->inputs, rows,
             at.inputs);
    for (size_t row = 0; layer->skips && row < rows; row++)
        for (int32_t i = 0; i < layer->inputs; i++)
            at.inputs[row * padded(layer->inputs) + (size_t)i] +=
                skipped_gradient(layer, i, at.outputs + row * padded(layer->outputs));
}

/* With forces, the descriptors are replaced by the energy's gradients. */
static void fit(const infer_job *job, const infer_net *net, size_t rows, real *descriptors,
                real *energies)
{
    const infer_layer *layers = &job->model->layers[net->first_layer];
    layer_arrays arrays[CUBRIDGE_DP_MAX_LAYERS];
    real *latest = descriptors;
    for (int32_t i = 0; i < net->layer_count; latest = arrays[i++].outputs) {
        arrays[i] = arrays_at(&layers[i], latest);
        run_layer(job->model->numbers, &layers[i], arrays[i], rows);
    }
    for (size_t row = 0; row < rows; row++) {
        energies[row] = latest[row * ROW_GRAIN];
        latest[row * ROW_GRAIN] = 1;
    }
    for (int32_t i = net->layer_count; job->with_forces && i-- > 0;)
        reverse_layer(job->model->numbers, &layers[i], arrays[i], rows);
}

#endif
