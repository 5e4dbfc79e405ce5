/* One output of a layer, in the working precision. */
#ifndef PROVIDERS_INFER_COMMON_NETS_H
#define PROVIDERS_INFER_COMMON_NETS_H

#include "providers/infer/common/layout.h"
#include "providers/runtime/common/real.h"

#include <math.h>

#if CBR_PRECISION == 32
#define REAL_FUNCTION(name) name##f
#else
#define REAL_FUNCTION(name) name
#endif

/* A dual number holds a value and its derivative. */
typedef struct dual {
    real value, slope;
} dual;

CBR_INLINE dual dual_of(real value, real slope)
{
    dual made = {value, slope};
    return made;
}

CBR_INLINE dual gelu(real z)
{
    const real scale = (real)0.7978845608028654, cubic = (real)0.044715; /* the root of 2 / pi */
    real t = REAL_FUNCTION(tanh)(scale * (z + cubic * z * z * z));
    return dual_of(z / 2 * (1 + t),
                   (1 + t + z * (1 - t * t) * scale * (1 + 3 * cubic * z * z)) / 2);
}

CBR_INLINE dual activate(int activation, real z)
{
    switch (activation) {
    case CUBRIDGE_LINEAR:
        return dual_of(z, 1);
    case CUBRIDGE_TANH: {
        real t = REAL_FUNCTION(tanh)(z);
        return dual_of(t, 1 - t * t);
    }
    case CUBRIDGE_GELU:
        return gelu(z);
    case CUBRIDGE_RELU:
    case CUBRIDGE_RELU6:
        if (z >= 6 && activation == CUBRIDGE_RELU6)
            return dual_of(6, 0);
        return z <= 0 ? dual_of(0, 0) : dual_of(z, 1);
    default:
        break;
    }
    /* The exponential of a negative number cannot overflow. */
    real small = REAL_FUNCTION(exp)(-REAL_FUNCTION(fabs)(z));
    real sigmoid = (z < 0 ? small : 1) / (1 + small);
    real spread = small / ((1 + small) * (1 + small));
    if (activation == CUBRIDGE_SOFTPLUS)
        return dual_of((z < 0 ? 0 : z) + REAL_FUNCTION(log1p)(small), sigmoid);
    return activation == CUBRIDGE_SIGMOID ? dual_of(sigmoid, spread)
                                          : dual_of(z * sigmoid, sigmoid + z * spread);
}

CBR_INLINE int32_t skipped_from(const infer_layer *layer, int32_t output)
{
    return output < layer->inputs ? output : output - layer->inputs;
}

/* `sum` is the weighted sum of the inputs. The slope is by that sum, and the skip is not added. */
CBR_INLINE dual finish_output(const real *numbers, const infer_layer *layer, int32_t output,
                              real sum)
{
    dual active = activate(layer->activation, sum + numbers[layer->biases + (size_t)output]);
    real scale = numbers[layer->scales + (size_t)output];
    return dual_of(active.value * scale, active.slope * scale);
}

/* An embedding net has one input, so all its slopes are by that. */
CBR_INLINE dual embedding_output(const real *numbers, const infer_layer *layer, int32_t output,
                                 const dual *inputs)
{
    const real *weights = numbers + layer->transposed + (size_t)output * padded(layer->inputs);
    dual sum = {0, 0};
    for (int32_t i = 0; i < layer->inputs; i++) {
        sum.value += weights[i] * inputs[i].value;
        sum.slope += weights[i] * inputs[i].slope;
    }
    dual result = finish_output(numbers, layer, output, sum.value);
    result.slope *= sum.slope;
    if (layer->skips) {
        result.value += inputs[skipped_from(layer, output)].value;
        result.slope += inputs[skipped_from(layer, output)].slope;
    }
    return result;
}

/* What a layer's skip adds to the gradient of one input, given those of its outputs. */
CBR_INLINE real skipped_gradient(const infer_layer *layer, int32_t input, const real *gradients)
{
    if (!layer->skips)
        return 0;
    return gradients[input] +
           (layer->outputs > layer->inputs ? gradients[input + layer->inputs] : 0);
}

#ifndef __CUDACC__
/* `scratch` has room for twice the widest layer. Returns where in it the outputs are. */
CBR_INLINE const dual *embed_exactly(const infer_model *model, const infer_net *net, real input,
                                     dual *scratch)
{
    dual *from = scratch, *to = scratch + model->widest_layer;
    from[0] = dual_of(input, 1);
    for (int32_t i = 0; i < net->layer_count; i++) {
        const infer_layer *layer = &model->layers[net->first_layer + i];
        for (int32_t output = 0; output < layer->outputs; output++)
            to[output] = embedding_output(model->numbers, layer, output, from);
        dual *done = to;
        to = from;
        from = done;
    }
    return from;
}
#endif

#endif
