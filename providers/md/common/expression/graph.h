/* An expression as a graph of operations, on its way from text to a program:
 *
 *     text -- parse.c -- graph -- gradient.c -- graph with slopes -- emit.c -- program.h
 *                          +-- power_sums.c: is it a law that a tuned kernel has?
 *
 * A node is its index, and comes after its operands. Equal nodes are one node, and what is constant
 * is computed at once. Distances and angles are nodes like any other, made by points.c, so every
 * kind of term is a function of its points' coordinates, and has its gradient by one rule. */
#ifndef PROVIDERS_MD_COMMON_EXPRESSION_GRAPH_H
#define PROVIDERS_MD_COMMON_EXPRESSION_GRAPH_H

#include "providers/md/common/program.h"

enum { MAX_NODES = 32000, NODE_BUCKETS = 1 << 16 };

/* Every graph begins with these constants. Zero stands for an operand that is not used. */
typedef int32_t md_node_id;
enum { ZERO, ONE, MINUS_ONE };

/* What a node's value depends on. */
enum { ON_GLOBALS = 1, ON_THE_TERM = 2, ON_POSITIONS = 4 };

/* It has no padding, so that its bytes can be compared. The value of an OP_UNKNOWN is its place in
 * the text, and if it names a point, its index is one more than that point's. */
typedef struct md_node {
    uint8_t operation, detail;
    uint16_t index;
    md_node_id operands[3];
    double value;
} md_node;

typedef struct md_graph {
    const md_table *tables;
    int32_t count;
    bool is_full; /* so some nodes are ZERO in error */
    md_node nodes[MAX_NODES];
    uint8_t depends[MAX_NODES];
    uint16_t buckets[NODE_BUCKETS]; /* a node plus one, or 0 */
} md_graph;

/* graph.c. An operation on an unknown name gives that name, to be refused if the energy uses it. */
void cbr_md_clear_graph(md_graph *graph, const md_table *tables);
md_node_id cbr_md_node(md_graph *graph, md_node node);

/* The value of an arithmetic operation or of a table. */
double cbr_md_operate(const md_table *tables, md_node node, const double operands[3]);

/* Marks what the nodes that are already marked in `live` need, but nothing beneath `leaf`. */
void cbr_md_mark_live(const md_graph *graph, md_node_id leaf, bool *live);

static inline md_node_id constant(md_graph *graph, double value)
{
    return cbr_md_node(graph, (md_node){.operation = OP_CONSTANT, .value = value});
}

static inline md_node_id reading(md_graph *graph, md_operation operation, int index, int detail)
{
    return cbr_md_node(graph, (md_node){.operation = (uint8_t)operation,
                                        .detail = (uint8_t)detail,
                                        .index = (uint16_t)index});
}

/* An operation, and then its operands. */
#define APPLY(graph, op, ...) \
    cbr_md_node(graph, (md_node){.operation = (uint8_t)(op), .operands = {__VA_ARGS__}})

static inline md_node_id plus(md_graph *graph, md_node_id a, md_node_id b)
{
    return APPLY(graph, OP_MULTIPLY_ADD, a, ONE, b);
}

static inline md_node_id minus(md_graph *graph, md_node_id a, md_node_id b)
{
    return APPLY(graph, OP_MULTIPLY_ADD, b, MINUS_ONE, a);
}

static inline md_node_id times(md_graph *graph, md_node_id a, md_node_id b)
{
    return APPLY(graph, OP_MULTIPLY_ADD, a, b);
}

static inline md_node_id over(md_graph *graph, md_node_id a, md_node_id b)
{
    return APPLY(graph, OP_DIVIDE, a, b);
}

static inline md_node_id to_the(md_graph *graph, md_node_id a, md_node_id b)
{
    return APPLY(graph, OP_POWER, a, b);
}

/* points.c */
typedef struct md_point {
    md_node_id along[3];
} md_point;

md_point cbr_md_point(md_graph *graph, int index);

/* The distance between two points, the angle of three, or the dihedral angle of four. */
md_node_id cbr_md_measure_points(md_graph *graph, const md_point *points, int count, bool periodic);

/* gradient.c. Sets slopes[n] to the derivative of `root` by node n, for each n up to the root. */
void cbr_md_differentiate(md_graph *graph, md_node_id root, md_node_id *slopes);

#endif
