/* A frozen .pb as a whole. */
#include "tools/formats/deepmd/model/frozen/parts.h"

#include "loader/base/text.h"

/* The walk would refuse most of these too, but could name only a node. A modifier's energy is added
 * outside the graph, so it would never be met. */
static const struct {
    const char *op, *name, *feature;
} unsupported[] = {
    {.name = "modifier_attr/", .feature = "a modifier"},
    {.name = "spin_attr/", .feature = "spin"},
    {.name = "t_fparam", .feature = "numb_fparam"},
    {.op = "DescrptSeAMask", .feature = "the descriptor se_a_mask"},
    {.name = "t_aparam", .feature = "numb_aparam"},
    {.op = "PairTab", .feature = "use_srtab"},
    {.op = "TabInter", .feature = "use_srtab"},
    {.op = "ProdEnvMatAMix", .feature = "the descriptor se_atten"},
    {.op = "ProdEnvMatR", .feature = "the descriptor se_e2_r"},
    {.op = "DescrptSeR", .feature = "the descriptor se_e2_r"},
    {.op = "Descrpt", .feature = "the descriptor loc_frame"},
    {.name = "type_embed_net/", .feature = "type_embedding"},
};

static bool is_supported(frozen_graph *graph)
{
    const char *kind = graph_text(graph, "model_attr/model_type");
    if (kind && !cbr_equal(kind, "ener"))
        return model_refused(
            graph->reader,
            "its model_type is %.40s, and only ener is supported" MODEL_UNSUPPORTED_FIX, kind);
    for (size_t i = 0; i < CBR_COUNT(unsupported); i++) {
        for (size_t k = 0; k < graph->node_count; k++) {
            const Tf__Node *entry = graph->nodes[k].entry;
            if (unsupported[i].op ? cbr_equal(entry->op, unsupported[i].op)
                                  : cbr_starts_with(entry->name, unsupported[i].name))
                return model_refused(graph->reader,
                                     "it has %s, which is not supported" MODEL_UNSUPPORTED_FIX,
                                     unsupported[i].feature);
        }
    }
    return true;
}

/* Early releases let a type map name more types than the model has. */
static bool read_type_names(frozen_graph *graph)
{
    model_reader *reader = graph->reader;
    const char *text = graph_text(graph, "model_attr/tmap");
    cbr_list names = cbr_split(&reader->arena, text ? text : "", " ");
    if (names.count && names.count < (size_t)reader->model.type_count)
        return model_damaged(reader, "it names %zu of its %d types", names.count,
                             reader->model.type_count);
    reader->model.type_names = names.count ? (const char *const *)names.items : NULL;
    return true;
}

static graph_node *find_atom_energy(frozen_graph *graph)
{
    const graph_node *output = cbr_map_get(&graph->by_name, "o_atom_energy");
    if (!output) /* before release 1.0 */
        output = cbr_map_get(&graph->by_name, "atom_energy_test");
    return output && output->op == OP_PASS ? graph_operand(graph, output, 0) : &graph->nowhere;
}

/* The plain model divides its moments by the number of slots, and a file may use another number. A
 * descriptor has that factor twice, and the first layer's weights can take it. */
static bool rescale(model_reader *reader, double scale, cubridge_dp_layer *first)
{
    size_t count = (size_t)first->inputs * (size_t)first->outputs;
    if (scale == 1)
        return true;
    if (first->resnet)
        return model_refused(reader,
                             "its first fitting layer has a skip connection" MODEL_UNSUPPORTED_FIX);
    double *weights =
        model_spend(reader, count) ? model_alloc(reader, count, sizeof *weights) : NULL;
    for (size_t i = 0; weights && i < count; i++)
        weights[i] = first->weights[i] * scale * scale;
    first->weights = weights;
    return weights != NULL;
}

/* A type whose pairs are all excluded has a constant energy, so no net and no descriptor. */
static bool read_type(frozen_graph *graph, int32_t type, frozen_descriptor *descriptors,
                      cubridge_dp_net *fitting, double *bias)
{
    frozen_net net;
    if (!frozen_read_energy(graph, find_atom_energy(graph), type, &net, bias))
        return false;
    *fitting = (cubridge_dp_net){net.layer_count, net.layers};
    if (!net.layer_count)
        return true;
    if (type > 0 && descriptors[type - 1].output == net.input)
        descriptors[type] = descriptors[type - 1];
    else if (!frozen_read_descriptor(graph, net.input, &descriptors[type]))
        return false;
    return rescale(graph->reader, descriptors[type].scale, net.layers);
}

static bool check_widths(model_reader *reader, const frozen_descriptor *descriptors, int32_t width)
{
    cubridge_dp_model *model = &reader->model;
    for (int32_t type = 0; type < model->type_count; type++) {
        int32_t axis = descriptors[type].axis_neuron;
        if (!axis)
            continue;
        if (!model->axis_neuron)
            model->axis_neuron = axis;
        if (axis != model->axis_neuron || axis > width ||
            (int64_t)width * axis != model->fittings[type].layers->inputs)
            return model_damaged(reader, "the fitting net of type %d does not fit its descriptor",
                                 type);
    }
    return true;
}

static bool read_nets(frozen_graph *graph)
{
    model_reader *reader = graph->reader;
    size_t types = (size_t)reader->model.type_count;
    frozen_descriptor descriptors[CUBRIDGE_DP_MAX_TYPES] = {0};
    cubridge_dp_net *fittings = model_alloc(reader, types, sizeof *fittings);
    double *biases = model_alloc(reader, types, sizeof *biases);
    reader->model.fittings = fittings;
    reader->model.energy_biases = biases;
    bool done = fittings && biases;
    for (int32_t type = 0; done && type < reader->model.type_count; type++)
        done = read_type(graph, type, descriptors, &fittings[type], &biases[type]);
    int32_t width = 0;
    return done && frozen_gather_embeddings(reader, descriptors, &width) &&
           check_widths(reader, descriptors, width);
}

bool model_from_frozen(model_reader *reader, const char *bytes, size_t size)
{
    frozen_graph graph = {.reader = reader};
    bool done = graph_parse(&graph, bytes, size) && is_supported(&graph) &&
                frozen_read_environment(&graph) && read_type_names(&graph) && read_nets(&graph);
    if (graph.scratch.failed)
        (void)model_no_memory(reader);
    cbr_arena_free(&graph.scratch);
    return done && reader->status == CUBRIDGE_OK;
}
