/* A TensorFlow graph, for walking from a result back towards the coordinates.
 *
 * DeePMD-kit has renamed its nodes many times, and leaves in weights that nothing uses. So the
 * model is read from how the operations are joined, and an operation that is not understood refuses
 * the file. A function that returns false has recorded why. */
#ifndef MODEL_FROZEN_GRAPH_H
#define MODEL_FROZEN_GRAPH_H

#include "loader/base/map.h"
#include "tools/formats/deepmd/model/reader.h"

#include <graph.pb-c.h>

/* TensorFlow's numbers for types. */
enum { TF_FLOAT = 1, TF_DOUBLE = 2, TF_INT32 = 3, TF_STRING = 7, TF_BFLOAT16 = 14, TF_HALF = 19 };

typedef enum graph_op {
    OP_OTHER,
    OP_PASS, /* changes a shape, a name or a precision, and no value */
    OP_CONSTANT,
    OP_FILL,
    OP_ZEROS,
    OP_ADD, /* from here to OP_ACTIVATION, each works on single numbers */
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_ACTIVATION,
    OP_MATMUL,
    OP_BATCH_MATMUL,
    OP_CONCAT,
    OP_SLICE,
    OP_STRIDED_SLICE,
    OP_GATHER,
    OP_SELECT,
    OP_AT_LEAST,
    OP_ENVIRONMENT,
    OP_TABULATE
} graph_op;

typedef struct graph_node {
    const Tf__Node *entry;
    graph_op op;
    cubridge_activation activation; /* of an OP_ACTIVATION */
    int32_t cast;                   /* the type that an OP_PASS converts to, or 0 */
    size_t input_count;
    struct graph_node **inputs;
    model_array value; /* of a constant, once it has been read */
} graph_node;

typedef struct frozen_graph {
    model_reader *reader;
    cbr_arena scratch; /* holds the graph, which the model does not point into */
    size_t node_count;
    graph_node *nodes;
    cbr_map by_name;

    /* A walk that fails ends at this OP_OTHER, so a node is never NULL. */
    graph_node nowhere;

    /* A damaged graph may go round in a circle, or ask for any amount of memory. */
    size_t steps_left, bytes_left;
} frozen_graph;

/* parse.c. Takes a zeroed graph with its reader. Free its scratch even after a failure. */
bool graph_parse(frozen_graph *graph, const char *bytes, size_t size);

/* An attribute that is missing has no fields set. */
const Tf__Value *graph_attribute(const graph_node *node, const char *key);

/* graph.c. An operand is what a node's input leads to, beyond every OP_PASS. */
graph_node *graph_input(frozen_graph *graph, const graph_node *node, size_t index);
graph_node *graph_operand(frozen_graph *graph, const graph_node *node, size_t index);

/* Lists the operands of nested sums or concatenations in order, or else `node` alone. */
cbr_list graph_flatten(frozen_graph *graph, graph_node *node, graph_op op);

/* Atoms are sorted by type. Their rows are sliced apart, and what is made of them is joined again.
 * This passes both, to what the atoms of `type` get. */
graph_node *graph_for_type(frozen_graph *graph, graph_node *node, int32_t type);

/* Refuses the file for having `node` where `wanted` should be. It is always false. */
#define graph_unknown(graph, node, wanted) (graph_record_unknown(graph, node, wanted), false)
void graph_record_unknown(frozen_graph *graph, const graph_node *node, const char *wanted);

/* constants.c. These read an operand that must be a constant. Its values are finite, and belong to
 * the model. */
bool graph_array(frozen_graph *graph, const graph_node *node, size_t index, model_array *array);
bool graph_values(frozen_graph *graph, const graph_node *node, size_t index, size_t count,
                  const double **values);
bool graph_scalar(frozen_graph *graph, graph_node *constant, double *value);
bool graph_is_zeros(frozen_graph *graph, graph_node *node);

/* Returns NULL unless there is a constant of that name which is one text. */
const char *graph_text(frozen_graph *graph, const char *name);

#endif
