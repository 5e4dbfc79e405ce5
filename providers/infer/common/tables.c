/* Each embedding net becomes quintics that match its outputs' values, slopes and curvatures at both
 * ends of an interval. The step is halved until the measured error is small enough. */
#define CBR_PRECISION 64

#include "providers/infer/common/environment.h"
#include "providers/infer/common/network.h"

#include <stdlib.h>

enum { MAX_INTERVALS = 4096, MAX_TABLE_NUMBERS = 1 << 26, MOST_HALVINGS = 10 };

/* A table reaches neighbours this close, as a fraction of the cutoff. */
#define CLOSEST 0.1

typedef struct node {
    double value, slope, curvature;
} node;

typedef struct tabulator {
    const infer_model *model;
    const infer_net *net;
    dual *scratch;
    node *ends[2];
    double tolerance;
} tabulator;

static void visit(const tabulator *self, double input, node *nodes)
{
    const double nudge = 0x1p-16;
    for (int side = -1; side <= 1; side++) {
        const dual *outputs =
            embed_exactly(self->model, self->net, input + side * nudge, self->scratch);
        for (int32_t m = 0; m < self->model->width; m++) {
            if (side == 0)
                nodes[m] = (node){outputs[m].value, outputs[m].slope, nodes[m].curvature};
            else
                nodes[m].curvature =
                    (side > 0 ? nodes[m].curvature : 0) + side * outputs[m].slope / (2 * nudge);
        }
    }
}

static void fit(node from, node to, double step, double *terms)
{
    const size_t stride = TERM_STRIDE;
    double rise = to.value - from.value;
    double slope0 = from.slope * step, slope1 = to.slope * step;
    double bend0 = from.curvature * step * step / 2, bend1 = to.curvature * step * step / 2;
    terms[0] = from.value;
    terms[stride] = slope0;
    terms[2 * stride] = bend0;
    terms[3 * stride] = 10 * rise - 6 * slope0 - 4 * slope1 - 3 * bend0 + bend1;
    terms[4 * stride] = -15 * rise + 8 * slope0 + 7 * slope1 + 3 * bend0 - 2 * bend1;
    terms[5 * stride] = 6 * rise - 3 * slope0 - 3 * slope1 - bend0 + bend1;
}

/* The error is measured where it peaks, and is relative to the largest output or slope. */
static double error_of(const tabulator *self, const double *terms, double start, double step)
{
    static const double places[] = {0.2764, 0.5, 0.7236};
    double error = 0;
    double size = 1e-300;
    for (int i = 0; i < 3; i++) {
        const dual *exact =
            embed_exactly(self->model, self->net, start + places[i] * step, self->scratch);
        for (int32_t m = 0; m < self->model->width; m++) {
            dual found = quintic(terms + first_term_of((size_t)m), TERM_STRIDE, places[i]);
            double off =
                fabs(found.value - exact[m].value) + fabs(found.slope / step - exact[m].slope);
            error = off <= error ? error : off;
            size = fmax(size, fmax(fabs(exact[m].value), fabs(exact[m].slope)));
        }
    }
    return error / size;
}

/* Returns the largest error, and stops at the first that is too large. */
static double fill(const tabulator *self, double *table)
{
    const infer_net *net = self->net;
    double step = 1 / net->per_step;
    double worst = 0;
    visit(self, net->lowest, self->ends[0]);
    for (int32_t i = 0; i < net->intervals; i++, table += interval_numbers(self->model->width)) {
        visit(self, net->lowest + (i + 1) * step, self->ends[~i & 1]);
        for (int32_t m = 0; m < self->model->width; m++)
            fit(self->ends[i & 1][m], self->ends[~i & 1][m], step,
                table + first_term_of((size_t)m));
        double error = error_of(self, table, net->lowest + i * step, step);
        if (!(error <= self->tolerance))
            return INFINITY;
        worst = fmax(worst, error);
    }
    return worst;
}

/* The inputs of all slots that use a net: from an empty one's, to that of the closest neighbour. */
static void find_range(const infer_model *model, int32_t net, double *lowest, double *highest)
{
    double closest = 1 / (CLOSEST * model->cutoff + model->protection);
    for (int32_t i = 0; i < model->type_count * model->type_count; i++) {
        const infer_section *section = &model->sections[i];
        for (int32_t slot = 0; section->net == net && slot < section->size; slot++) {
            const slot_statistics statistics = statistics_of(model, section, slot);
            double mean = statistics.mean.at[0], scale = statistics.scale.at[0];
            double low = -mean * scale, high = (closest - mean) * scale;
            /* GCC 12 for aarch64 crashes when it vectorises fmin() and fmax() here. */
            *lowest = low < *lowest ? low : *lowest;
            *highest = high > *highest ? high : *highest;
        }
    }
}

/* A kink between two places where the error is measured would go unseen. */
static bool is_smooth(const infer_model *model, const infer_net *net)
{
    for (int32_t i = net->first_layer; i < net->first_layer + net->layer_count; i++)
        if (model->layers[i].activation == CUBRIDGE_RELU ||
            model->layers[i].activation == CUBRIDGE_RELU6)
            return false;
    return true;
}

static cubridge_status tabulate(infer_network *network, tabulator *self, int32_t index,
                                error_sink errors)
{
    const infer_model *model = &network->model;
    infer_net *net = &network->nets[index];
    size_t each = interval_numbers(model->width);
    size_t share =
        MAX_TABLE_NUMBERS / (TABLE_TERMS * padded(model->width)) / (size_t)model->first_fitting;
    double lowest = INFINITY, highest = -INFINITY;
    find_range(model, index, &lowest, &highest);
    if (!(lowest < highest) || !is_smooth(model, net))
        return CUBRIDGE_OK;

    self->net = net;
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++) {
        /* Powers of two, so that single precision has the same intervals. */
        net->per_step = ldexp(1, halvings);
        net->lowest = floor(lowest * net->per_step - 0.01) / net->per_step;
        net->intervals = (int32_t)fmin(ceil((highest - net->lowest) * net->per_step),
                                       fmin(MAX_INTERVALS, (double)share));
        cubridge_status status =
            cbr_add_numbers(network, (size_t)net->intervals * each, &net->table, errors);
        if (status != CUBRIDGE_OK)
            return status;
        double error = fill(self, (double *)network->numbers + net->table);
        if (error <= self->tolerance) {
            network->table_error = fmax(network->table_error, error);
            network->table_intervals += net->intervals;
            return CUBRIDGE_OK;
        }
        network->number_count = net->table;
    }
    net->intervals = 0;
    return CUBRIDGE_OK;
}

cubridge_status cbr_tabulate(infer_network *network, error_sink errors)
{
    size_t widest = (size_t)network->model.widest_layer;
    node *nodes = calloc(2 * widest, sizeof *nodes);
    tabulator self = {.model = &network->model,
                      .scratch = calloc(2 * widest, sizeof(dual)),
                      .tolerance = network->precision == CUBRIDGE_F32 ? 2e-7 : 1e-10};
    cubridge_status status = CUBRIDGE_OK;
    if (nodes && self.scratch) {
        self.ends[0] = nodes;
        self.ends[1] = nodes + widest;
        for (int32_t i = 0; status == CUBRIDGE_OK && i < network->model.first_fitting; i++)
            status = tabulate(network, &self, i, errors);
    } else {
        status = cbr_fail_to_allocate(errors, 2 * widest * sizeof *nodes, CUBRIDGE_HOST);
    }
    free(nodes);
    free(self.scratch);
    return status;
}
