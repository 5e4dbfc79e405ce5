/* Nets, from their last layer back. A layer is: skip + activation(input weights + biases) * scales.
 */
#include "tools/formats/deepmd/model/frozen/parts.h"

#include <math.h>
#include <string.h>

enum { MAX_ACTIVATION_DEPTH = 32 };

#define AN_ACTIVATION "tanh, gelu, relu, relu6, softplus, sigmoid or silu"

bool frozen_is_weighted_sum(frozen_graph *graph, const graph_node *node)
{
    return node->op == OP_MATMUL || (node->op == OP_ADD && node->input_count == 2 &&
                                     graph_operand(graph, node, 0)->op == OP_MATMUL &&
                                     graph_operand(graph, node, 1)->op == OP_CONSTANT);
}

/* The nodes between a weighted sum and the layer's output are a function of one number. */
typedef struct activation_probe {
    frozen_graph *graph;
    graph_node *sum;
    double argument;
} activation_probe;

static bool evaluate(activation_probe *probe, graph_node *node, int depth, double *value)
{
    frozen_graph *graph = probe->graph;
    if (frozen_is_weighted_sum(graph, node) && (!probe->sum || probe->sum == node)) {
        probe->sum = node;
        *value = probe->argument;
        return true;
    }
    if (node->op == OP_CONSTANT)
        return graph_scalar(graph, node, value);
    size_t operands = node->op == OP_ACTIVATION ? 1 : 2;
    if (node->op < OP_ADD || node->op > OP_ACTIVATION || node->input_count != operands ||
        depth == MAX_ACTIVATION_DEPTH)
        return graph_unknown(graph, node, "a layer with " AN_ACTIVATION);
    double x[2] = {0};
    for (size_t i = 0; i < operands; i++)
        if (!evaluate(probe, graph_operand(graph, node, i), depth + 1, &x[i]))
            return false;
    const double results[] = {
        [OP_ADD] = x[0] + x[1],       [OP_SUBTRACT] = x[0] - x[1],
        [OP_MULTIPLY] = x[0] * x[1],  [OP_DIVIDE] = x[0] / x[1],
        [OP_POWER] = pow(x[0], x[1]), [OP_ACTIVATION] = model_activate(node->activation, x[0])};
    *value = results[node->op];
    return true;
}

/* Some are spelled out in several nodes, so an activation is known by its values. Their constants
 * may be float32. `*sum` becomes what it is applied to. */
static bool read_activation(frozen_graph *graph, graph_node *output, cubridge_activation *found,
                            graph_node **sum)
{
    static const double arguments[] = {-20, -2.5, -0.6, 0.3, 1.1, 2.7, 5, 20};
    activation_probe probe = {.graph = graph};
    unsigned misfits = 0;
    for (size_t i = 0; i < CBR_COUNT(arguments); i++) {
        double value;
        probe.argument = arguments[i];
        if (!evaluate(&probe, output, 0, &value))
            return false;
        for (cubridge_activation kind = CUBRIDGE_LINEAR; kind <= CUBRIDGE_SILU; kind++)
            if (!(fabs(value - model_activate(kind, probe.argument)) <= 1e-6))
                misfits |= 1U << kind;
    }
    *found = (cubridge_activation)__builtin_ctz(~misfits);
    *sum = probe.sum;
    return (*found <= CUBRIDGE_SILU && probe.sum) || graph_unknown(graph, output, AN_ACTIVATION);
}

static bool read_weights(frozen_graph *graph, const graph_node *product, cubridge_dp_layer *layer)
{
    model_array weights;
    if (graph_attribute(product, "transpose_a")->flag ||
        graph_attribute(product, "transpose_b")->flag)
        return graph_unknown(graph, product, "a product that transposes nothing");
    if (!graph_array(graph, product, 1, &weights))
        return false;
    if (weights.rank != 2 || weights.count == 0 || weights.extent[0] > CUBRIDGE_DP_MAX_WIDTH ||
        weights.extent[1] > CUBRIDGE_DP_MAX_WIDTH)
        return model_damaged(graph->reader,
                             "its node %.80s needs a matrix of 1 to %d rows and columns",
                             product->entry->name, CUBRIDGE_DP_MAX_WIDTH);
    layer->inputs = (int32_t)weights.extent[0];
    layer->outputs = (int32_t)weights.extent[1];
    layer->weights = weights.values;
    graph->reader->has_double_weights |= weights.is_double;
    return model_spend(graph->reader, weights.count); /* a provider copies it for each use */
}

/* A layer that is twice as wide as its input adds two copies of that. */
static bool check_skip(frozen_graph *graph, graph_node *skip, const graph_node *input,
                       const cubridge_dp_layer *layer)
{
    cbr_list copies = graph_flatten(graph, skip, OP_CONCAT);
    bool fits = copies.count <= 2 && copies.count * (size_t)layer->inputs == (size_t)layer->outputs;
    CBR_FOR_EACH (const graph_node, copy, copies)
        fits &= copy == input;
    return fits || graph_unknown(graph, skip, "the input of a layer with a skip connection");
}

/* Moves `*node` from the layer's output to its input. */
static bool read_layer(frozen_graph *graph, graph_node **node, cubridge_dp_layer *layer)
{
    graph_node *at = *node, *skip = NULL, *scaling = NULL, *sum = NULL;
    if (at->op == OP_ADD && at->input_count == 2 && !frozen_is_weighted_sum(graph, at)) {
        skip = graph_operand(graph, at, 0);
        at = graph_operand(graph, at, 1);
    }
    if (at->op == OP_MULTIPLY && graph_operand(graph, at, 1)->op == OP_CONSTANT) {
        scaling = at;
        at = graph_operand(graph, at, 0);
    }
    *layer = (cubridge_dp_layer){.resnet = skip != NULL};
    if (!read_activation(graph, at, &layer->activation, &sum))
        return false;
    graph_node *product = sum->op == OP_MATMUL ? sum : graph_operand(graph, sum, 0);
    *node = graph_operand(graph, product, 0);
    return read_weights(graph, product, layer) &&
           (sum == product ||
            graph_values(graph, sum, 1, (size_t)layer->outputs, &layer->biases)) &&
           (!scaling || graph_values(graph, scaling, 1, (size_t)layer->outputs, &layer->scales)) &&
           (!skip || check_skip(graph, skip, *node, layer));
}

static bool ends_a_layer(const graph_node *node)
{
    return node->op == OP_ADD || node->op == OP_MULTIPLY || node->op == OP_ACTIVATION ||
           node->op == OP_MATMUL || node->op == OP_SELECT;
}

bool frozen_read_net(frozen_graph *graph, graph_node *output, frozen_net *net)
{
    cubridge_dp_layer layers[CUBRIDGE_DP_MAX_LAYERS], *end = layers + CBR_COUNT(layers),
                                                      *first = end;
    *net = (frozen_net){.input = output};
    do {
        if (first == layers)
            return model_refused(graph->reader, "the net that ends at %.80s has over %d layers",
                                 output->entry->name, CUBRIDGE_DP_MAX_LAYERS);
        if (!read_layer(graph, &net->input, --first))
            return false;
        if (first + 1 < end && first->outputs != first[1].inputs)
            return model_damaged(graph->reader, "the layers before %.80s do not fit each other",
                                 output->entry->name);
    } while (ends_a_layer(net->input));
    net->layer_count = (int32_t)(end - first);
    net->layers = model_alloc(graph->reader, (size_t)net->layer_count, sizeof *first);
    if (net->layers)
        memcpy(net->layers, first, (size_t)net->layer_count * sizeof *first);
    return net->layers != NULL;
}
