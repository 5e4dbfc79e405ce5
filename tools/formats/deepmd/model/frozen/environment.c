/* The one operation that turns coordinates into the environment matrix. */
#include "tools/formats/deepmd/model/frozen/parts.h"

#include <math.h>

enum { MEANS_INPUT = 5, DEVIATIONS_INPUT = 6 };

static bool find_operation(frozen_graph *graph, const graph_node **found)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i].op != OP_ENVIRONMENT)
            continue;
        if (*found)
            return model_refused(graph->reader,
                                 "it has several descriptors, as a hybrid one does, and "
                                 "only one se_e2_a is supported" MODEL_UNSUPPORTED_FIX);
        *found = &graph->nodes[i];
    }
    return *found ||
           model_refused(
               graph->reader,
               "it is a TensorFlow graph, but has no se_e2_a descriptor" MODEL_UNSUPPORTED_FIX);
}

static bool read_sel(model_reader *reader, const Tf__List *list)
{
    size_t types = list ? list->n_integers : 0;
    if (types < 1 || types > CUBRIDGE_DP_MAX_TYPES)
        return model_damaged(reader, "its sel must be a list of 1 to %d numbers",
                             CUBRIDGE_DP_MAX_TYPES);
    int32_t *sel = model_alloc(reader, types, sizeof *sel);
    if (!sel)
        return false;
    for (size_t type = 0; type < types; type++) {
        if (list->integers[type] < 0 || list->integers[type] > CUBRIDGE_DP_MAX_SLOTS)
            return model_damaged(reader, "its sel has %lld", (long long)list->integers[type]);
        sel[type] = (int32_t)list->integers[type];
    }
    reader->model.sel = sel;
    reader->model.type_count = (int32_t)types;
    size_t slots = frozen_slots(&reader->model);
    return (slots > 0 && slots <= CUBRIDGE_DP_MAX_SLOTS) ||
           model_damaged(reader, "its sel must be from 1 to %d in all", CUBRIDGE_DP_MAX_SLOTS);
}

/* The radii are float32, and so is their difference, by which the switch divides. The cutoff goes
 * where that switch ends. A neighbour between the two places has no weight in double precision.
 * Equal radii make a step, which the shortest switch stands for. */
static bool read_radii(model_reader *reader, float inner, float outer)
{
    float span = outer - inner;
    reader->model.rcut_smth = span > 0 ? inner : nextafter(inner, 0);
    reader->model.rcut = (double)inner + span;
    return (outer > 0 && span >= 0) ||
           model_damaged(reader, "its rcut is %g, and its rcut_smth %g", outer, inner);
}

bool frozen_read_environment(frozen_graph *graph)
{
    model_reader *reader = graph->reader;
    cubridge_dp_model *model = &reader->model;
    const graph_node *node = NULL;
    if (!find_operation(graph, &node) || !read_sel(reader, graph_attribute(node, "sel_a")->list) ||
        !read_radii(reader, graph_attribute(node, "rcut_r_smth")->real,
                    graph_attribute(node, "rcut_r")->real))
        return false;
    size_t count = (size_t)model->type_count * frozen_slots(model) * 4;
    return graph_values(graph, node, MEANS_INPUT, count, &model->davg) &&
           graph_values(graph, node, DEVIATIONS_INPUT, count, &model->dstd);
}
