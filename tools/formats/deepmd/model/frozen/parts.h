/* The parts of a model, in the order that the walk meets them: an atom's energy, its fitting net,
 * its descriptor, and the embedding of each section of slots. */
#ifndef MODEL_FROZEN_PARTS_H
#define MODEL_FROZEN_PARTS_H

#include "tools/formats/deepmd/model/frozen/graph.h"

typedef struct frozen_net {
    int32_t layer_count;
    cubridge_dp_layer *layers;
    graph_node *input; /* of the first layer */
} frozen_net;

/* nets.c. A weighted sum is a layer's product, with its bias if it has one. */
bool frozen_is_weighted_sum(frozen_graph *graph, const graph_node *node);
bool frozen_read_net(frozen_graph *graph, graph_node *output, frozen_net *net);

/* energy.c. Sets the fitting net and the bias of a type. */
bool frozen_read_energy(frozen_graph *graph, graph_node *energy, int32_t type, frozen_net *net,
                        double *bias);

enum { TABLE_TERMS = 6 }; /* of a quintic */

/* A section has a net, or a table, or neither if its pair of types is excluded. */
typedef struct frozen_section {
    frozen_net net;
    cubridge_dp_table table;
} frozen_section;

/* It is all zero for a type whose pairs are all excluded. */
typedef struct frozen_descriptor {
    const graph_node *output;
    int32_t axis_neuron;
    double scale;             /* of the mean over the slots */
    const double *mask;       /* [centre's type][neighbour's], in which 0 excludes; or NULL */
    frozen_section *sections; /* by the neighbour's type */
} frozen_descriptor;

/* descriptor.c */
bool frozen_read_descriptor(frozen_graph *graph, graph_node *output, frozen_descriptor *descriptor);

/* environment.c. Sets the model's types, slots and cutoffs, and its statistics. */
bool frozen_read_environment(frozen_graph *graph);

/* embeddings.c. Sets the model's embeddings and pairings from each type's descriptor. `*width`
 * becomes the number of an embedding's outputs. */
bool frozen_gather_embeddings(model_reader *reader, const frozen_descriptor *descriptors,
                              int32_t *width);

static inline size_t frozen_slots(const cubridge_dp_model *model)
{
    size_t slots = 0;
    for (int32_t type = 0; type < model->type_count; type++)
        slots += (size_t)model->sel[type];
    return slots;
}

#endif
