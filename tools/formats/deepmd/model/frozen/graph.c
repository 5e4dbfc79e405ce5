/* Steps of a walk through the graph. */
#include "tools/formats/deepmd/model/frozen/graph.h"

graph_node *graph_input(frozen_graph *graph, const graph_node *node, size_t index)
{
    if (graph->steps_left == 0) {
        (void)model_damaged(graph->reader, "its graph goes round in a circle");
        return &graph->nowhere;
    }
    graph->steps_left--;
    if (node->cast == TF_HALF || node->cast == TF_BFLOAT16)
        graph->reader->warning = "it was trained with mixed_precision, and DeePMD-kit evaluates it "
                                 "in 16 bits. The results here lack that rounding.";
    return index < node->input_count ? node->inputs[index] : &graph->nowhere;
}

graph_node *graph_operand(frozen_graph *graph, const graph_node *node, size_t index)
{
    graph_node *operand = graph_input(graph, node, index);
    while (operand->op == OP_PASS)
        operand = graph_input(graph, operand, 0);
    return operand;
}

cbr_list graph_flatten(frozen_graph *graph, graph_node *node, graph_op op)
{
    cbr_list leaves = {0}, waiting = {0};
    cbr_list_add(&graph->scratch, &waiting, node);
    while (waiting.count && graph->reader->status == CUBRIDGE_OK) {
        node = waiting.items[--waiting.count];
        if (node->op != op) {
            cbr_list_add(&graph->scratch, &leaves, node);
            continue;
        }
        /* A concatenation's last input is its axis. */
        for (size_t i = node->input_count; i-- > 0;)
            if (op != OP_CONCAT || i + 1 < node->input_count)
                cbr_list_add(&graph->scratch, &waiting, graph_operand(graph, node, i));
    }
    if (graph->scratch.failed)
        (void)model_no_memory(graph->reader);
    return leaves;
}

graph_node *graph_for_type(frozen_graph *graph, graph_node *node, int32_t type)
{
    while (node->op == OP_SLICE)
        node = graph_operand(graph, node, 0);
    if (node->op != OP_CONCAT)
        return node;
    cbr_list parts = graph_flatten(graph, node, OP_CONCAT);
    bool is_by_type = parts.items && parts.count == (size_t)graph->reader->model.type_count;
    return is_by_type ? parts.items[type] : node;
}

void graph_record_unknown(frozen_graph *graph, const graph_node *node, const char *wanted)
{
    if (node == &graph->nowhere)
        (void)model_damaged(graph->reader, "its graph has nothing where %s should be", wanted);
    else
        (void)model_refused(graph->reader,
                            "its node %.80s does %.40s, where an energy model of se_e2_a has "
                            "%s" MODEL_UNSUPPORTED_FIX,
                            node->entry->name, node->entry->op, wanted);
}
