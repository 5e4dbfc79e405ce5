#include "providers/md/common/expression/graph.h"

#include "providers/runtime/common/hash.h"

#include <string.h>

enum { NO_SHORTCUT = -1 };

void cbr_md_clear_graph(md_graph *graph, const md_table *tables)
{
    graph->tables = tables;
    graph->count = 0;
    graph->is_full = false;
    memset(graph->buckets, 0, sizeof graph->buckets);
    constant(graph, 0);
    constant(graph, 1);
    constant(graph, -1);
}

double cbr_md_operate(const md_table *tables, md_node node, const double operands[3])
{
    double a = operands[0], b = operands[1], c = operands[2];
#define RETURN_VALUE(operation, name, operands, value) \
    case operation:                                    \
        return (value);
    switch (node.operation) {
        MD_ARITHMETIC(RETURN_VALUE)
    default:
        return table_value(&tables[node.index], node.detail, a, b, c);
    }
}

static uint8_t dependence_of(const md_graph *graph, const md_node *node)
{
    static const uint8_t own[OP_UNKNOWN + 1] = {
        [OP_GLOBAL] = ON_GLOBALS,     [OP_PARAMETER] = ON_THE_TERM,   [OP_NEAREST] = ON_THE_TERM,
        [OP_DISTANCE] = ON_POSITIONS, [OP_COORDINATE] = ON_POSITIONS,
    };
    const md_node_id *operands = node->operands;
    return own[node->operation] | graph->depends[operands[0]] | graph->depends[operands[1]] |
           graph->depends[operands[2]];
}

static md_node_id intern(md_graph *graph, const md_node *node)
{
    cbr_word words[sizeof *node / sizeof(cbr_word)];
    memcpy(words, node, sizeof words);
    int32_t bucket =
        hash_below(words[0] + 1000003 * words[1] + (words[2] ^ words[2] >> 32), NODE_BUCKETS);
    for (; graph->buckets[bucket]; bucket = next_probe(bucket, NODE_BUCKETS))
        if (memcmp((const char *)&graph->nodes[graph->buckets[bucket] - 1], words, sizeof words) ==
            0)
            return graph->buckets[bucket] - 1;
    if (graph->count == MAX_NODES) {
        graph->is_full = true;
        return ZERO;
    }
    graph->nodes[graph->count] = *node;
    graph->depends[graph->count] = dependence_of(graph, node);
    graph->buckets[bucket] = (uint16_t)++graph->count;
    return graph->count - 1;
}

static bool is_bare_product(const md_node *node)
{
    return node->operation == OP_MULTIPLY_ADD && node->operands[2] == ZERO;
}

/* A sum with a product in it becomes one instruction. */
static md_node_id simpler_product(md_graph *graph, md_node_id a, md_node_id b, md_node_id c)
{
    if (a == ZERO || b == ZERO)
        return c;
    if (a == ONE && b != ONE)
        return plus(graph, b, c);
    if (b != ONE)
        return NO_SHORTCUT;
    const md_node *first = &graph->nodes[a], *second = &graph->nodes[c];
    if (c == ZERO)
        return a;
    if (is_bare_product(first) && graph->depends[a] > ON_GLOBALS)
        return APPLY(graph, OP_MULTIPLY_ADD, first->operands[0], first->operands[1], c);
    if (is_bare_product(second) && graph->depends[c] > ON_GLOBALS)
        return APPLY(graph, OP_MULTIPLY_ADD, second->operands[0], second->operands[1], a);
    return NO_SHORTCUT;
}

/* Whole powers of one base share their squares. */
static md_node_id whole_power(md_graph *graph, md_node_id base, int exponent)
{
    if (exponent < 0)
        return whole_power(graph, over(graph, ONE, base), -exponent);
    if (exponent < 2)
        return exponent ? base : ONE;
    md_node_id half = whole_power(graph, base, exponent / 2), square = times(graph, half, half);
    return exponent % 2 ? times(graph, square, base) : square;
}

static md_node_id simpler_power(md_graph *graph, md_node_id base, md_node_id exponent)
{
    double value = graph->nodes[exponent].value;
    if (graph->depends[exponent])
        return NO_SHORTCUT;
    if (value == rint(value) && fabs(value) <= LARGEST_WHOLE_POWER)
        return whole_power(graph, base, (int)value);
    return value == 0.5 ? APPLY(graph, OP_SQRT, base) : NO_SHORTCUT;
}

static md_node_id simpler(md_graph *graph, const md_node *node)
{
    md_node_id a = node->operands[0], b = node->operands[1], c = node->operands[2];
    switch (node->operation) {
    case OP_DIVIDE:
        return a == ZERO || b == ONE ? a : NO_SHORTCUT;
    case OP_MULTIPLY_ADD:
        return simpler_product(graph, a, b, c);
    case OP_POWER:
        return simpler_power(graph, a, b);
    case OP_SELECT:
        return graph->depends[a] ? NO_SHORTCUT : a == ZERO ? c : b;
    default:
        return NO_SHORTCUT;
    }
}

md_node_id cbr_md_node(md_graph *graph, md_node node)
{
    if (node.value == 0) /* minus zero is ZERO too */
        node.value = 0;
    if (node.operation > OP_NEAREST)
        return intern(graph, &node);
    double values[3];
    for (int i = 0; i < 3; i++) {
        const md_node *operand = &graph->nodes[node.operands[i]];
        if (operand->operation == OP_UNKNOWN)
            return intern(graph, &(md_node){.operation = OP_UNKNOWN, .value = operand->value});
        values[i] = operand->value;
    }
    if (!dependence_of(graph, &node))
        return constant(graph, cbr_md_operate(graph->tables, node, values));
    md_node_id shortcut = simpler(graph, &node);
    return shortcut == NO_SHORTCUT ? intern(graph, &node) : shortcut;
}

void cbr_md_mark_live(const md_graph *graph, md_node_id leaf, bool *live)
{
    for (md_node_id id = graph->count; id-- > 0;)
        for (int i = 0; live[id] && id != leaf && i < 3; i++)
            live[graph->nodes[id].operands[i]] = true;
}
