/* What a graph does between a fitting net and an atom's energy. Releases differ in where they add
 * the biases and how they subtract the vacuum's energy, but for one type all comes to a scale and
 * an offset. */
#include "tools/formats/deepmd/model/frozen/parts.h"

enum { MAX_DEPTH = 32 };

#define A_SUM "a fitting net, scaled and shifted"

/* It is net * scale + offset. A constant's net has no layers. */
typedef struct energy_term {
    frozen_net net;
    double scale, offset;
} energy_term;

/* The last bias is large in old files, so it joins the offset, which is added in double. */
static bool read_fitting(frozen_graph *graph, graph_node *output, int32_t type, energy_term *term)
{
    frozen_net net;
    if (!frozen_read_net(graph, output, &net))
        return false;
    cubridge_dp_layer *last = &net.layers[net.layer_count - 1];
    if (last->outputs != 1)
        return graph_unknown(graph, output, "a layer with one output");
    net.input = graph_for_type(graph, net.input, type);
    if (graph_is_zeros(graph, net.input))
        return model_net_at_zero(graph->reader, &(cubridge_dp_net){net.layer_count, net.layers},
                                 &term->offset);
    *term = (energy_term){.net = net, .scale = 1, .offset = last->biases ? *last->biases : 0};
    last->biases = NULL;
    return true;
}

/* The indices are the atoms' types. */
static bool look_up(frozen_graph *graph, const graph_node *gather, int32_t type, double *value)
{
    const graph_node *table = graph_operand(graph, gather, 0);
    const double *values;
    if (!graph_values(graph, table->op == OP_STRIDED_SLICE ? table : gather, 0,
                      (size_t)graph->reader->model.type_count, &values))
        return false;
    *value = values[type];
    return true;
}

/* At most one of the two has a net, and the other's scale is 0. */
static energy_term combine(graph_op op, energy_term a, energy_term b)
{
    frozen_net net = a.net.layer_count ? a.net : b.net;
    if (op == OP_MULTIPLY)
        return (energy_term){net, a.scale * b.offset + b.scale * a.offset, a.offset * b.offset};
    double sign = op == OP_ADD ? 1 : -1;
    return (energy_term){net, a.scale + sign * b.scale, a.offset + sign * b.offset};
}

static bool read_term(frozen_graph *graph, graph_node *node, int32_t type, int depth,
                      energy_term *term)
{
    *term = (energy_term){0};
    node = graph_for_type(graph, node, type);
    if (frozen_is_weighted_sum(graph, node))
        return read_fitting(graph, node, type, term);
    energy_term a, b;
    switch (depth < MAX_DEPTH ? node->op : OP_OTHER) {
    case OP_CONSTANT:
        return graph_scalar(graph, node, &term->offset);
    case OP_GATHER:
        return look_up(graph, node, type, &term->offset);
    /* These two ask whether an atom's type is at least 0. */
    case OP_AT_LEAST:
        term->offset = 1;
        return true;
    case OP_SELECT:
        return read_term(graph, graph_operand(graph, node, 1), type, depth + 1, term);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        if (!read_term(graph, graph_operand(graph, node, 0), type, depth + 1, &a) ||
            !read_term(graph, graph_operand(graph, node, 1), type, depth + 1, &b))
            return false;
        *term = combine(node->op, a, b);
        return (node->input_count == 2 && !(a.net.layer_count && b.net.layer_count)) ||
               graph_unknown(graph, node, A_SUM);
    default:
        return graph_unknown(graph, node, A_SUM);
    }
}

bool frozen_read_energy(frozen_graph *graph, graph_node *energy, int32_t type, frozen_net *net,
                        double *bias)
{
    energy_term term;
    double *scale = model_alloc(graph->reader, 1, sizeof *scale);
    if (!scale || !read_term(graph, energy, type, 0, &term))
        return false;
    *scale = term.scale;
    if (term.net.layer_count)
        term.net.layers[term.net.layer_count - 1].scales = scale;
    *net = term.net;
    *bias = term.offset;
    return true;
}
