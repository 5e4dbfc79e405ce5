/* Differentiation in reverse: one sweep from the energy back to its inputs gives every slope, at a
 * cost that does not grow with their number. At a kink, the side taken is OpenMM's. */
#include "providers/md/common/expression/graph.h"
#include "providers/md/common/geometry.h"

static md_node_id negative(md_graph *graph, md_node_id a)
{
    return minus(graph, ZERO, a);
}

static md_node_id one_plus_square(md_graph *graph, md_node_id a)
{
    return APPLY(graph, OP_MULTIPLY_ADD, a, a, ONE);
}

static md_node_id one_minus_square(md_graph *graph, md_node_id a)
{
    return minus(graph, ONE, times(graph, a, a));
}

/* The derivative of a function of `a` alone, whose value is `id`. */
static md_node_id slope_of_function(md_graph *graph, md_node_id id, md_node_id a)
{
    int operation = graph->nodes[id].operation;
    switch (operation) {
    case OP_SQRT:
        return over(graph, constant(graph, 0.5), id);
    case OP_EXP:
        return id;
    case OP_LOG:
        return over(graph, ONE, a);
    case OP_SIN:
        return APPLY(graph, OP_COS, a);
    case OP_COS:
        return negative(graph, APPLY(graph, OP_SIN, a));
    case OP_TAN:
        return one_plus_square(graph, id);
    case OP_ASIN:
    case OP_ACOS:
        return over(graph, operation == OP_ASIN ? ONE : MINUS_ONE,
                    APPLY(graph, OP_SQRT, one_minus_square(graph, a)));
    case OP_ATAN:
        return over(graph, ONE, one_plus_square(graph, a));
    case OP_SINH:
        return APPLY(graph, OP_COSH, a);
    case OP_COSH:
        return APPLY(graph, OP_SINH, a);
    case OP_TANH:
        return one_minus_square(graph, id);
    case OP_ERF:
    case OP_ERFC:
        return over(graph, constant(graph, (operation == OP_ERF ? 2 : -2) / sqrt(MD_PI)),
                    APPLY(graph, OP_EXP, times(graph, a, a)));
    case OP_ABS:
        return APPLY(graph, OP_SELECT, APPLY(graph, OP_STEP, a), ONE, MINUS_ONE);
    default:
        return ZERO;
    }
}

static md_node_id slope_of_power(md_graph *graph, md_node_id id, int by)
{
    md_node_id base = graph->nodes[id].operands[0], exponent = graph->nodes[id].operands[1];
    if (by == 1)
        return times(graph, id, APPLY(graph, OP_LOG, base));
    return times(graph, exponent, to_the(graph, base, minus(graph, exponent, ONE)));
}

static md_node_id whether(md_graph *graph, md_node_id condition, bool holds)
{
    return APPLY(graph, OP_SELECT, condition, holds ? ONE : ZERO, holds ? ZERO : ONE);
}

/* The derivative of a node by one of its operands, but for shared_divisor(). */
static md_node_id partial(md_graph *graph, md_node_id id, int by)
{
    md_node node = graph->nodes[id];
    md_node_id a = node.operands[0], b = node.operands[1];
    switch (node.operation) {
    case OP_MULTIPLY_ADD:
        return by < 2 ? node.operands[1 - by] : ONE;
    case OP_DIVIDE:
        return by == 0 ? ONE : negative(graph, id);
    case OP_POWER:
        return slope_of_power(graph, id, by);
    case OP_LENGTH:
        return node.operands[by];
    case OP_ATAN2:
        return by == 0 ? b : negative(graph, a);
    case OP_MIN:
    case OP_MAX:
        return whether(graph, APPLY(graph, OP_STEP, minus(graph, a, b)),
                       (by == 0) == (node.operation == OP_MAX));
    case OP_SELECT:
        return by == 0 ? ZERO : whether(graph, a, by == 1);
    case OP_NEAREST:
        return by == node.detail ? ONE : ZERO;
    case OP_TABLE:
        node.detail = (uint8_t)(by + 1);
        return graph->tables[node.index].interpolation == CUBRIDGE_MD_DISCRETE
                   ? ZERO
                   : cbr_md_node(graph, node);
    default:
        return slope_of_function(graph, id, a);
    }
}

/* This saves divisions. It also leaves a distance of zero or a straight angle without a force,
 * since their partials are zero, where a quotient would have been NaN. Its reciprocal is used as a
 * factor, because zero wins only in a product, and an untaken branch may divide by zero. */
static md_node_id shared_divisor(md_graph *graph, md_node_id id)
{
    md_node node = graph->nodes[id];
    md_node_id a = node.operands[0], b = node.operands[1];
    if (node.operation == OP_ATAN2)
        return APPLY(graph, OP_MULTIPLY_ADD, a, a, times(graph, b, b));
    return node.operation == OP_LENGTH ? id : node.operation == OP_DIVIDE ? b : ONE;
}

void cbr_md_differentiate(md_graph *graph, md_node_id root, md_node_id *slopes)
{
    for (md_node_id id = 0; id <= root; id++)
        slopes[id] = id == root ? ONE : ZERO;
    for (md_node_id id = root; id > MINUS_ONE; id--) {
        if (slopes[id] == ZERO)
            continue;
        md_node_id slope = times(graph, slopes[id], over(graph, ONE, shared_divisor(graph, id)));
        for (int by = 0; by < 3; by++) {
            md_node_id operand = graph->nodes[id].operands[by];
            if (graph->depends[operand] & ON_POSITIONS)
                slopes[operand] =
                    APPLY(graph, OP_MULTIPLY_ADD, slope, partial(graph, id, by), slopes[operand]);
        }
    }
}
