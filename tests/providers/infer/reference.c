#include "tests/providers/infer/reference.h"

enum { MAX_WIDTH = 2048, MAX_NEAR = 1000, IMAGES = 3, SIDE = 2 * IMAGES + 1 };

typedef struct neighbour {
    double distance, way[3];
} neighbour;

static double activation_of(cubridge_activation kind, double z)
{
    const double values[] = {
        [CUBRIDGE_LINEAR] = z,
        [CUBRIDGE_TANH] = tanh(z),
        [CUBRIDGE_GELU] = z / 2 * (1 + tanh(sqrt(2 / M_PI) * (z + 0.044715 * z * z * z))),
        [CUBRIDGE_RELU] = fmax(z, 0),
        [CUBRIDGE_RELU6] = fmin(fmax(z, 0), 6),
        [CUBRIDGE_SOFTPLUS] = log(1 + exp(z)),
        [CUBRIDGE_SIGMOID] = 1 / (1 + exp(-z)),
        [CUBRIDGE_SILU] = z / (1 + exp(-z)),
    };
    return values[kind];
}

static void run_net(const cubridge_dp_net *net, double x[MAX_WIDTH])
{
    for (const cubridge_dp_layer *layer = net->layers; layer < net->layers + net->layer_count;
         layer++) {
        double y[MAX_WIDTH];
        bool skips = layer->resnet &&
                     (layer->outputs == layer->inputs || layer->outputs == 2 * layer->inputs);
        for (int32_t o = 0; o < layer->outputs; o++) {
            double z = layer->biases ? layer->biases[o] : 0;
            for (int32_t i = 0; i < layer->inputs; i++)
                z += x[i] * layer->weights[i * layer->outputs + o];
            y[o] = activation_of(layer->activation, z) * (layer->scales ? layer->scales[o] : 1) +
                   (skips ? x[o % layer->inputs] : 0);
        }
        memcpy(x, y, (size_t)layer->outputs * sizeof *x);
    }
}

static void read_table(const cubridge_dp_table *table, double x[MAX_WIDTH])
{
    double end =
        fmin(table->end, table->upper + (table->rows - table->first_coarse) * table->coarse_step);
    double inside = fmax(table->lower, fmin(x[0], end - 1e-14)), beyond = x[0] - inside;
    bool is_fine = inside < table->upper;
    double from = is_fine ? table->lower : table->upper,
           step = is_fine ? table->fine_step : table->coarse_step;
    double steps = floor((inside - from) / step), t = inside - from - steps * step;
    size_t row = (size_t)steps + (is_fine ? 0 : (size_t)table->first_coarse);
    const double *terms = table->terms + row * (size_t)table->outputs * 6;
    for (int32_t m = 0; m < table->outputs; m++, terms += 6) {
        x[m] = terms[0];
        for (int k = 1; k < 6; k++)
            x[m] += terms[k] * pow(t, k - 1) * (t + k * beyond);
    }
}

static int by_distance(const void *a, const void *b)
{
    double first = ((const neighbour *)a)->distance, second = ((const neighbour *)b)->distance;
    return (first > second) - (first < second);
}

static int32_t find_neighbours(const frame *atoms, int32_t centre, int32_t type, neighbour *found)
{
    int32_t count = 0;
    for (int32_t i = 0; i < atoms->nall * SIDE * SIDE * SIDE; i++) {
        int32_t other = i % atoms->nall, image = i / atoms->nall;
        int shift[3] = {image % SIDE - IMAGES, image / SIDE % SIDE - IMAGES,
                        image / SIDE / SIDE - IMAGES};
        if (atoms->types[other] != type || (!atoms->periodic && (shift[0] || shift[1] || shift[2])))
            continue;
        double *way = found[count].way;
        for (int k = 0; k < 3; k++)
            way[k] = atoms->x[other][k] - atoms->x[centre][k] + shift[0] * atoms->cell[0][k] +
                     shift[1] * atoms->cell[1][k] + shift[2] * atoms->cell[2][k];
        found[count].distance = sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
        count += found[count].distance > 0 && found[count].distance <= CUTOFF;
        assert_true(count < MAX_NEAR);
    }
    qsort(found, (size_t)count, sizeof *found, by_distance);
    return count;
}

/* `near` is NULL for an empty slot. */
static void add_slot(const cubridge_dp_model *model, int32_t embedding, size_t slot,
                     const neighbour *near, double moments[][4])
{
    double row[4] = {0};
    if (near) {
        double u = fmax(0, (near->distance - model->rcut_smth) / (model->rcut - model->rcut_smth));
        double q = near->distance + model->env_protection;
        row[0] = (1 - 10 * pow(u, 3) + 15 * pow(u, 4) - 6 * pow(u, 5)) / q;
        for (int k = 0; k < 3; k++)
            row[1 + k] = row[0] * near->way[k] / q;
    }
    for (size_t c = 0; c < 4; c++)
        row[c] = (row[c] - model->davg[4 * slot + c]) / model->dstd[4 * slot + c];
    double outputs[MAX_WIDTH] = {row[0]};
    if (model->tables)
        read_table(&model->tables[embedding], outputs);
    else
        run_net(&model->embeddings[embedding], outputs);
    for (int32_t m = 0; m < model->fittings[0].layers->inputs / model->axis_neuron; m++)
        for (int c = 0; c < 4; c++)
            moments[m][c] += outputs[m] * row[c];
}

double reference_energy(const cubridge_dp_model *model, const frame *atoms, int32_t centre)
{
    int32_t own = atoms->types[centre], slots = model->sel[0] + model->sel[1] + model->sel[2];
    if (own < 0 || model->fittings[own].layer_count == 0)
        return own < 0 ? 0 : model->energy_biases[own];
    double moments[MAX_WIDTH][4] = {{0}};
    size_t slot = (size_t)own * (size_t)slots;
    for (int32_t type = 0; type < TYPES; type++) {
        neighbour near[MAX_NEAR];
        int pairing = model->pairings[own * TYPES + type];
        int32_t count =
            pairing == CUBRIDGE_DP_UNSEEN ? 0 : find_neighbours(atoms, centre, type, near);
        for (int32_t k = 0; k < model->sel[type]; k++, slot++)
            if (k >= count || pairing != CUBRIDGE_DP_MUTED)
                add_slot(model, model->type_one_side ? type : own + TYPES * type, slot,
                         k < count ? &near[k] : NULL, moments);
    }
    double descriptor[MAX_WIDTH] = {0};
    for (int32_t i = 0; i < model->fittings[own].layers->inputs; i++)
        for (int c = 0; c < 4; c++)
            descriptor[i] += moments[i / model->axis_neuron][c] *
                             moments[i % model->axis_neuron][c] / slots / slots;
    run_net(&model->fittings[own], descriptor);
    return descriptor[0] + model->energy_biases[own];
}
