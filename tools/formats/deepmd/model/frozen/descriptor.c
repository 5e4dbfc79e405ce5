/* A descriptor is the product of the moments with their first columns. The moments are a scaled sum
 * over sections, each of which takes a slice of the environment matrix through a net or a table. */
#include "tools/formats/deepmd/model/frozen/parts.h"

/* Returns where a slice starts along an axis, and how long it is. */
static bool read_slice(frozen_graph *graph, const graph_node *slice, size_t rank, size_t axis,
                       double range[2])
{
    const double *begins, *sizes;
    if (slice->op != OP_SLICE)
        return graph_unknown(graph, slice, "a slice");
    if (!graph_values(graph, slice, 1, rank, &begins) ||
        !graph_values(graph, slice, 2, rank, &sizes))
        return false;
    range[0] = begins[axis];
    range[1] = sizes[axis];
    return true;
}

/* With type_one_side, excluded pairs are multiplied by zeros that are looked up by their types. */
static bool read_rows(frozen_graph *graph, graph_node *rows, frozen_descriptor *descriptor)
{
    size_t types = (size_t)graph->reader->model.type_count;
    rows = graph_for_type(graph, rows, 0);
    if (rows->op == OP_MULTIPLY && graph_operand(graph, rows, 1)->op == OP_GATHER) {
        if (!graph_values(graph, graph_operand(graph, rows, 1), 0, types * types,
                          &descriptor->mask))
            return false;
        rows = graph_for_type(graph, graph_operand(graph, rows, 0), 0);
    }
    return rows->op == OP_ENVIRONMENT || graph_unknown(graph, rows, "the environment matrix");
}

/* An embedding's argument is the first column of its section's rows. `*section` becomes NULL if
 * that has no slots. */
static bool find_section(frozen_graph *graph, const graph_node *argument,
                         frozen_descriptor *descriptor, frozen_section **section)
{
    const cubridge_dp_model *model = &graph->reader->model;
    graph_node *slice = graph_operand(graph, argument, 0);
    double column[2], range[2];
    if (!read_slice(graph, argument, 2, 1, column) || !read_slice(graph, slice, 2, 1, range) ||
        !read_rows(graph, slice, descriptor))
        return false;
    if (column[0] != 0 || column[1] != 1)
        return graph_unknown(graph, argument, "the first column of the environment matrix");
    *section = NULL;
    if (range[1] == 0)
        return true;
    for (int32_t type = 0, first = 0; type < model->type_count; first += model->sel[type++])
        if (range[0] == 4.0 * first && range[1] == 4.0 * model->sel[type])
            *section = &descriptor->sections[type];
    return (*section && !(*section)->net.layer_count && !(*section)->table.rows) ||
           graph_unknown(graph, slice, "the slots of one type");
}

static bool read_table(frozen_graph *graph, const graph_node *node, cubridge_dp_table *table)
{
    enum { LOWER, UPPER, END, FINE_STEP, COARSE_STEP, FACTS };
    model_array terms, facts;
    if (!graph_array(graph, node, 0, &terms) || !graph_array(graph, node, 1, &facts))
        return false;
    if (terms.rank != 2 || terms.count == 0 || terms.extent[1] % TABLE_TERMS || facts.count < FACTS)
        return model_damaged(graph->reader, "the table of %.80s has the wrong shape",
                             node->entry->name);
    const double *fact = facts.values;
    /* DeePMD-kit finds the first coarse row in the table's own precision. */
    double fine_rows = facts.is_double
                           ? (fact[UPPER] - fact[LOWER]) / fact[FINE_STEP]
                           : ((float)fact[UPPER] - (float)fact[LOWER]) / (float)fact[FINE_STEP];
    if (!(fine_rows > 0 && fine_rows < (double)terms.extent[0] + 1))
        return model_damaged(graph->reader, "the table of %.80s does not fit its bounds",
                             node->entry->name);
    *table = (cubridge_dp_table){.lower = fact[LOWER],
                                 .upper = fact[UPPER],
                                 .end = fact[END],
                                 .fine_step = fact[FINE_STEP],
                                 .coarse_step = fact[COARSE_STEP],
                                 .first_coarse = (int32_t)fine_rows,
                                 .rows = (int32_t)terms.extent[0],
                                 .outputs = (int32_t)(terms.extent[1] / TABLE_TERMS),
                                 .terms = terms.values};
    return model_spend(graph->reader, terms.count); /* as for a layer's weights */
}

/* The oldest files join the outputs of all sections' nets, and multiply once. */
static bool read_nets(frozen_graph *graph, const graph_node *product, frozen_descriptor *descriptor)
{
    cbr_list outputs = graph_flatten(graph, graph_operand(graph, product, 1), OP_CONCAT);
    CBR_FOR_EACH (graph_node, output, outputs) {
        frozen_net net;
        frozen_section *section;
        if (!frozen_read_net(graph, output, &net) ||
            !find_section(graph, net.input, descriptor, &section))
            return false;
        if (net.layers->inputs != 1)
            return graph_unknown(graph, output, "a net of one input");
        if (section)
            section->net = net;
    }
    return read_rows(graph, graph_operand(graph, product, 0), descriptor);
}

static bool read_term(frozen_graph *graph, graph_node *term, frozen_descriptor *descriptor)
{
    frozen_section *section;
    if (term->op == OP_BATCH_MATMUL)
        return read_nets(graph, term, descriptor);
    if (term->op == OP_TABULATE)
        return find_section(graph, graph_operand(graph, term, 2), descriptor, &section) &&
               (!section || read_table(graph, term, &section->table));
    return graph_is_zeros(graph, term) ||
           graph_unknown(graph, term, "an embedding net or its table");
}

static bool read_moments(frozen_graph *graph, const graph_node *moments,
                         frozen_descriptor *descriptor)
{
    double factor;
    if (moments->op != OP_MULTIPLY && moments->op != OP_DIVIDE)
        return graph_unknown(graph, moments, "a mean over the neighbours");
    if (!graph_scalar(graph, graph_operand(graph, moments, 1), &factor))
        return false;
    const cubridge_dp_model *model = &graph->reader->model;
    double slots = (double)frozen_slots(model);
    descriptor->scale = moments->op == OP_MULTIPLY ? slots * factor : slots / factor;
    cbr_list terms = graph_flatten(graph, graph_operand(graph, moments, 0), OP_ADD);
    CBR_FOR_EACH (graph_node, term, terms)
        if (!read_term(graph, term, descriptor))
            return false;
    return true;
}

bool frozen_read_descriptor(frozen_graph *graph, graph_node *output, frozen_descriptor *descriptor)
{
    graph_node *moments = graph_operand(graph, output, 0),
               *columns = graph_operand(graph, output, 1);
    double range[2];
    if (output->op != OP_BATCH_MATMUL || graph_operand(graph, columns, 0) != moments)
        return graph_unknown(graph, output, "the descriptor");
    if (!read_slice(graph, columns, 3, 2, range))
        return false;
    if (range[0] != 0 || range[1] < 1 || range[1] > CUBRIDGE_DP_MAX_WIDTH)
        return graph_unknown(graph, columns, "the first axis_neuron columns");
    *descriptor = (frozen_descriptor){.output = output, .axis_neuron = (int32_t)range[1]};
    descriptor->sections =
        cbr_alloc(&graph->scratch, (size_t)graph->reader->model.type_count, sizeof(frozen_section));
    return descriptor->sections ? read_moments(graph, moments, descriptor)
                                : model_no_memory(graph->reader);
}
