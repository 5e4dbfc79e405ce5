/* A model, checked and prepared for a backend. It is on the host, and does not change. */
#ifndef PROVIDERS_INFER_COMMON_NETWORK_H
#define PROVIDERS_INFER_COMMON_NETWORK_H

#include "providers/infer/common/layout.h"
#include "providers/runtime/common/fail.h"

typedef struct infer_network {
    infer_model model; /* whose arrays are those below */
    cubridge_precision precision;
    infer_layer *layers;
    infer_net *nets;
    infer_section *sections;
    void *numbers;
    size_t layer_count, number_count;
    double *energy_biases;

    size_t fitting_numbers; /* that a centre needs for its activations and their slopes */
    double table_error;
    int64_t table_intervals;
} infer_network;

static inline size_t real_bytes(const infer_network *network)
{
    return (size_t)network->precision / 8;
}

static inline int32_t embedding_count(const cubridge_dp_model *given)
{
    return given->type_count * (given->type_one_side ? 1 : given->type_count);
}

static inline int32_t embedding_width(const cubridge_dp_model *given)
{
    const cubridge_dp_net *net = given->embeddings;
    return given->tables ? given->tables->outputs : net->layers[net->layer_count - 1].outputs;
}

/* network.c. Adding zeros sets `*first` to their index, and makes older pointers stale. */
cubridge_status cbr_add_numbers(infer_network *network, size_t count, size_t *first,
                                error_sink errors);
void cbr_free_network(infer_network *network);

/* check_model.c, tables.c and compressed.c are stages of the building, during which the numbers are
 * doubles. */
cubridge_status cbr_check_dp_model(const cubridge_dp_model *given, error_sink errors);
cubridge_status cbr_tabulate(infer_network *network, error_sink errors);
cubridge_status cbr_add_compressed(infer_network *network, const cubridge_dp_table *given,
                                   infer_net *net, error_sink errors);

/* build_network.c runs the stages. Free the network even if this fails. */
cubridge_status cbr_build_network(const cubridge_dp_model *given,
                                  const cubridge_infer_config *config, infer_network *network,
                                  error_sink errors);

#endif
