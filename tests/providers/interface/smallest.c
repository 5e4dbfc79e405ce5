#include "tests/providers/interface/smallest.h"

#define NUMBERS(...) ((const double[]){__VA_ARGS__})

static double positions[] = {0, 0, 0, 0.5, 0, 0}, forces[6];

static const cubridge_md_nonbonded nonbonded = {
    .size = sizeof nonbonded,
    .method = CUBRIDGE_MD_PME,
    .cutoff = 0.9,
    .ewald_tolerance = 1e-2,
    .charges = NUMBERS(1, -1),
    .sigmas = NUMBERS(0.3, 0.3),
    .epsilons = NUMBERS(1, 1),
};
const cubridge_md_system small_system = {
    .size = sizeof small_system,
    .atom_count = 2,
    .box = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}},
    .masses = NUMBERS(23, 35),
    .nonbonded = &nonbonded,
};
const cubridge_md_state small_state = {
    .size = sizeof small_state, .box = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}, .positions = positions};
const cubridge_md_dynamics small_dynamics = {
    .size = sizeof small_dynamics, .time_step = 0.001, .temperature = 300, .barostat_interval = 2};

static const cubridge_dp_layer layer = {1, 1, CUBRIDGE_TANH, .weights = NUMBERS(0.5)};
static const cubridge_dp_net net = {1, &layer};
const cubridge_dp_model small_model = {
    .size = sizeof small_model,
    .type_count = 1,
    .axis_neuron = 1,
    .rcut = 2,
    .rcut_smth = 1,
    .sel = (const int32_t[]){1},
    .davg = NUMBERS(0, 0, 0, 0),
    .dstd = NUMBERS(1, 1, 1, 1),
    .embeddings = &net,
    .fittings = &net,
    .energy_biases = NUMBERS(0),
};
const cubridge_infer_config small_infer_config = {sizeof small_infer_config, CUBRIDGE_F32};
const cubridge_infer_args small_frame = {
    .size = sizeof small_frame,
    .nframes = 1,
    .nloc = 2,
    .nall = 2,
    .coordinates = positions,
    .types = (const int32_t[]){0, 0},
    .force = forces,
};

const cubridge_assembler_config small_assembler_config = {sizeof small_assembler_config,
                                                          CUBRIDGE_F64, .max_nall = 2};
