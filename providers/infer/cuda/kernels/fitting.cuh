/* What the fitting net does between its matrix products. */
#include "providers/infer/cuda/kernels/common.cuh"

struct element {
    size_t index, row;
    int32_t column;
};

/* Finds this thread's element in rows of `width`. Returns false for padding, and past the end. */
CBR_INLINE bool find_element(const infer_launch &launch, int32_t width, element &own)
{
    unsigned stride = unsigned(padded(width));
    own = {thread_in_grid(), thread_in_grid() / stride, int32_t(thread_in_grid() % stride)};
    return own.row < size_t(launch.rows) && own.column < width;
}

/* The product is in `outputs`. That of the last layer is the energy, whose gradient is 1. */
INFER_KERNEL(infer_activate)
{
    const infer_layer layer = launch.layer;
    element own;
    if (!find_element(launch, layer.outputs, own))
        return;
    real *outputs = static_cast<real *>(launch.outputs);
    dual output = finish_output(static_cast<const real *>(launch.model.numbers), &layer, own.column,
                                outputs[own.index]);
    if (layer.skips)
        output.value += static_cast<const real *>(
            launch.inputs)[own.row * padded(layer.inputs) + skipped_from(&layer, own.column)];
    bool is_last = launch.next.outputs == 0;
    if (is_last)
        static_cast<real *>(launch.energies)[launch.first_centre + own.row] = output.value;
    outputs[own.index] = is_last ? 1 : output.value;
    static_cast<real *>(launch.slopes)[own.index] = output.slope;
}

/* Completes the gradients in `outputs` with the next layer's skip, and takes them through the
 * activation. The descriptors have no slopes. */
INFER_KERNEL(infer_reverse)
{
    const infer_layer next = launch.next;
    element own;
    if (!find_element(launch, next.inputs, own))
        return;
    real *gradient = static_cast<real *>(launch.outputs) + own.index;
    *gradient += skipped_gradient(&next, own.column,
                                  static_cast<const real *>(launch.next_gradients) +
                                      own.row * padded(next.outputs));
    if (launch.slopes)
        static_cast<real *>(launch.slopes)[own.index] *= *gradient;
}
