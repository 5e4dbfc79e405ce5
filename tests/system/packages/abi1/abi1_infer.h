/* The capability "infer" as release 0.2.0 declared it. Like abi1.h, this is never edited. */
#ifndef ABI1_INFER_H
#define ABI1_INFER_H

#include "abi1.h"

enum { ABI1_LINEAR = 0 };

typedef struct abi1_dp_layer {
    int32_t inputs, outputs;
    int activation;
    bool resnet;
    const double *weights;
    const double *biases;
    const double *scales;
} abi1_dp_layer;

typedef struct abi1_dp_net {
    int32_t layer_count;
    const abi1_dp_layer *layers;
} abi1_dp_net;

typedef struct abi1_dp_model {
    size_t size;
    int32_t type_count;
    int32_t axis_neuron;
    double rcut, rcut_smth, env_protection;
    const int32_t *sel;
    const double *davg;
    const double *dstd;
    const uint8_t *pairings;
    bool type_one_side;
    const abi1_dp_net *embeddings;
    const abi1_dp_net *fittings;
    const double *energy_biases;
} abi1_dp_model;

typedef struct abi1_infer_config {
    size_t size;
    int precision;
    uint32_t flags;
} abi1_infer_config;

typedef struct abi1_infer_args {
    size_t size;
    int32_t nframes;
    int32_t nloc;
    int32_t nall;
    const double *coordinates;
    const int32_t *types;
    const double *cells;
    const int64_t *neighbour_starts;
    const int32_t *neighbours;
    double *energy;
    double *atom_energy;
    double *force;
    double *virial;
    double *atom_virial;
} abi1_infer_args;

typedef struct abi1_infer_facts {
    size_t size;
    uint64_t memory_bytes;
    double table_error;
    int64_t table_intervals;
} abi1_infer_facts;

typedef struct abi1_infer_table {
    size_t size;
    int (*create)(void *session, const abi1_dp_model *model, const abi1_infer_config *config,
                  void **state, abi1_report *report);
    void (*destroy)(void *state);
    int (*run)(void *state, const abi1_infer_args *args, abi1_report *report);
    int (*describe)(void *state, abi1_infer_facts *facts, abi1_report *report);
} abi1_infer_table;

#endif
