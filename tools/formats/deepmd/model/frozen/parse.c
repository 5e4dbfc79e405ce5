/* From a file's bytes to nodes that point at their inputs. */
#include "tools/formats/deepmd/model/frozen/graph.h"

#include "loader/base/text.h"

#include <string.h>

/* What a file may cost, in bytes of parsed messages and in steps of the walk. */
enum { FREE_BYTES = 16 << 20, BYTES_PER_BYTE = 64, FREE_STEPS = 1 << 20, STEPS_PER_NODE = 256 };
#define MOST_BYTES ((size_t)8 << 30)

static const struct {
    const char *name;
    graph_op op;
    cubridge_activation activation;
} known_ops[] = {
    {"Identity", OP_PASS},
    {"Reshape", OP_PASS},
    {"Const", OP_CONSTANT},
    {"Fill", OP_FILL},
    {"ZerosLike", OP_ZEROS},
    {"Add", OP_ADD},
    {"AddV2", OP_ADD},
    {"AddN", OP_ADD},
    {"BiasAdd", OP_ADD},
    {"Sub", OP_SUBTRACT},
    {"Mul", OP_MULTIPLY},
    {"RealDiv", OP_DIVIDE},
    {"Pow", OP_POWER},
    {"Tanh", OP_ACTIVATION, CUBRIDGE_TANH},
    {"Gelu", OP_ACTIVATION, CUBRIDGE_GELU},
    {"GeluCustom", OP_ACTIVATION, CUBRIDGE_GELU},
    {"Relu", OP_ACTIVATION, CUBRIDGE_RELU},
    {"Relu6", OP_ACTIVATION, CUBRIDGE_RELU6},
    {"Softplus", OP_ACTIVATION, CUBRIDGE_SOFTPLUS},
    {"Sigmoid", OP_ACTIVATION, CUBRIDGE_SIGMOID},
    {"MatMul", OP_MATMUL},
    {"BatchMatMul", OP_BATCH_MATMUL},
    {"BatchMatMulV2", OP_BATCH_MATMUL},
    {"ConcatV2", OP_CONCAT},
    {"Slice", OP_SLICE},
    {"StridedSlice", OP_STRIDED_SLICE},
    {"GatherV2", OP_GATHER},
    {"Select", OP_SELECT},
    {"SelectV2", OP_SELECT},
    {"GreaterEqual", OP_AT_LEAST},
    {"ProdEnvMatA", OP_ENVIRONMENT},
    {"DescrptSeA", OP_ENVIRONMENT},
    {"DescrptNorot", OP_ENVIRONMENT},
    {"TabulateFusionSeA", OP_TABULATE},
    {"TabulateFusion", OP_TABULATE},
};

const Tf__Value *graph_attribute(const graph_node *node, const char *key)
{
    static const Tf__Value none = TF__VALUE__INIT;
    for (size_t i = 0; i < node->entry->n_attributes; i++) {
        const Tf__Attribute *attribute = node->entry->attributes[i];
        if (attribute->key && attribute->value && cbr_equal(attribute->key, key))
            return attribute->value;
    }
    return &none;
}

static void classify(graph_node *node)
{
    for (size_t i = 0; i < CBR_COUNT(known_ops); i++) {
        if (cbr_equal(node->entry->op, known_ops[i].name)) {
            node->op = known_ops[i].op;
            node->activation = known_ops[i].activation;
        }
    }
    if (cbr_equal(node->entry->op, "Cast")) {
        int32_t to = node->cast = graph_attribute(node, "DstT")->type;
        bool is_real = to == TF_FLOAT || to == TF_DOUBLE || to == TF_HALF || to == TF_BFLOAT16;
        node->op = is_real ? OP_PASS : OP_OTHER;
    }
}

/* An input is `name`, or `name:k` for one of several outputs. `^name` only orders the two nodes. */
static bool link_inputs(frozen_graph *graph, graph_node *node)
{
    const Tf__Node *entry = node->entry;
    node->inputs = cbr_alloc(&graph->scratch, entry->n_inputs + 1, sizeof(graph_node *));
    if (!node->inputs)
        return model_no_memory(graph->reader);
    for (size_t i = 0; i < entry->n_inputs; i++) {
        char *name = entry->inputs[i], *colon = strchr(name, ':');
        if (*name == '^')
            continue;
        if (colon)
            *colon = '\0';
        graph_node *input = cbr_map_get(&graph->by_name, name);
        if (!input)
            return model_damaged(graph->reader, "its node %.80s reads %.80s, which is missing",
                                 entry->name, name);
        bool is_first_output = !colon || cbr_equal(colon + 1, "0");
        node->inputs[node->input_count++] = is_first_output ? input : &graph->nowhere;
    }
    return true;
}

static bool add_node(frozen_graph *graph, const Tf__Node *entry)
{
    if (!entry->name || !entry->op)
        return model_damaged(graph->reader, "one of its nodes has no name or no operation");
    if (cbr_map_get(&graph->by_name, entry->name))
        return model_damaged(graph->reader, "two of its nodes are named %.80s", entry->name);
    graph_node *node = &graph->nodes[graph->node_count++];
    node->entry = entry;
    classify(node);
    return cbr_map_put(&graph->scratch, &graph->by_name, entry->name, node) ||
           model_no_memory(graph->reader);
}

static void *take_memory(void *context, size_t bytes)
{
    frozen_graph *graph = context;
    if (bytes > graph->bytes_left)
        return NULL;
    graph->bytes_left -= bytes;
    return cbr_alloc(&graph->scratch, 1, bytes);
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

bool graph_parse(frozen_graph *graph, const char *bytes, size_t size)
{
    static const Tf__Node no_entry = TF__NODE__INIT;
    graph->nowhere.entry = &no_entry;
    graph->bytes_left =
        size < MOST_BYTES / BYTES_PER_BYTE ? FREE_BYTES + BYTES_PER_BYTE * size : MOST_BYTES;
    ProtobufCAllocator allocator = {take_memory, leave_to_arena, graph};
    const Tf__Graph *file = tf__graph__unpack(&allocator, size, (const uint8_t *)bytes);
    graph->nodes = cbr_alloc(&graph->scratch, file ? file->n_nodes + 1 : 1, sizeof *graph->nodes);
    if (graph->scratch.failed)
        return model_no_memory(graph->reader);
    if (!file || file->n_nodes == 0)
        return model_damaged(graph->reader, "it is cut short, or is not a frozen TensorFlow graph");
    graph->steps_left = FREE_STEPS + STEPS_PER_NODE * file->n_nodes;
    bool done = true;
    for (size_t i = 0; done && i < file->n_nodes; i++)
        done = add_node(graph, file->nodes[i]);
    for (size_t i = 0; done && i < file->n_nodes; i++)
        done = link_inputs(graph, &graph->nodes[i]);
    return done;
}
