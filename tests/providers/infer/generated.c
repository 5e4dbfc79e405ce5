#include "tests/providers/infer/generated.h"

#include "tools/workloads/random.h"

recipe usual_recipe(void)
{
    return (recipe){{20, 20, 20}, {5, 10, 10}, {12, 12, 24}, 3, CUBRIDGE_TANH};
}

static double *draw(generated *self, size_t count, double mean, double spread)
{
    double *numbers = self->numbers + self->used;
    assert_true((self->used += count) <= MAX_NUMBERS);
    for (size_t i = 0; i < count; i++)
        numbers[i] = mean + spread * random_signed(&self->random);
    return numbers;
}

static void add_net(generated *self, int index, int32_t inputs, const int32_t *widths,
                    bool ends_in_one)
{
    cubridge_dp_layer *layers = self->layers[index];
    int32_t count = 0;
    for (bool more = true; more; inputs = layers[count++].outputs) {
        bool is_hidden = widths[count] != 0;
        size_t outputs = is_hidden ? (size_t)widths[count] : 1;
        layers[count] = (cubridge_dp_layer){
            inputs, (int32_t)outputs, is_hidden ? self->made_from.activation : CUBRIDGE_LINEAR,
            is_hidden};
        layers[count].weights = draw(self, (size_t)inputs * outputs, 0, 1.5 / sqrt(inputs));
        layers[count].biases = count == 2 ? NULL : draw(self, outputs, 0, 0.5);
        layers[count].scales = count == 1 ? draw(self, outputs, 0.5, 0.2) : NULL;
        more = is_hidden && (ends_in_one || widths[count + 1]);
    }
    self->nets[index] = (cubridge_dp_net){count, layers};
}

static void add_statistics(generated *self, size_t slots)
{
    double *means = draw(self, TYPES * slots * 4, 0.03, 0.02);
    double *deviations = draw(self, TYPES * slots * 4, 0.12, 0.04);
    for (size_t i = 0; !self->made_from.varying_statistics && i < TYPES * slots * 4; i++) {
        size_t first = i / (4 * slots) * 4 * slots + i % 4;
        means[i] = means[first];
        deviations[i] = deviations[first];
    }
    self->model.davg = means;
    self->model.dstd = deviations;
}

generated *generate(recipe wanted)
{
    generated *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->made_from = wanted;
    int embeddings = wanted.two_sides ? TYPES * TYPES : TYPES;
    self->model = (cubridge_dp_model){
        .size = sizeof self->model,
        .type_count = TYPES,
        .axis_neuron = wanted.axis,
        .rcut = CUTOFF,
        .rcut_smth = 1,
        .env_protection = wanted.protection,
        .sel = self->made_from.sel,
        .pairings = (const uint8_t *)self->made_from.pairings,
        .type_one_side = !wanted.two_sides,
        .embeddings = self->nets,
        .fittings = self->nets + embeddings,
        .energy_biases = draw(self, TYPES, -100, 50),
    };
    add_statistics(self, (size_t)wanted.sel[0] + (size_t)wanted.sel[1] + (size_t)wanted.sel[2]);
    for (int i = 0; i < embeddings; i++)
        add_net(self, i, 1, wanted.embedding, false);
    int32_t width = self->layers[0][self->nets[0].layer_count - 1].outputs;
    for (int i = 0; i < TYPES; i++)
        add_net(self, embeddings + i, width * wanted.axis, wanted.fitting, true);
    return self;
}

void compress(generated *self, int32_t missing_rows)
{
    int32_t width = self->layers[0][self->nets[0].layer_count - 1].outputs, rows = 9 - missing_rows;
    for (int i = 0; i < TYPES * TYPES; i++)
        self->tables[i] =
            (cubridge_dp_table){.lower = -0.1,
                                .upper = 0.9,
                                .end = 2.9,
                                .fine_step = 0.15,
                                .coarse_step = 0.7,
                                .first_coarse = 6,
                                .rows = rows,
                                .outputs = width,
                                .terms = draw(self, (size_t)rows * (size_t)width * 6, 0, 0.5)};
    self->model.embeddings = NULL;
    self->model.tables = self->tables;
}

static bool is_crowded(const frame *self, int32_t atom)
{
    for (int32_t other = 0; other < atom; other++) {
        const double *a = self->x[atom], *b = self->x[other];
        if (hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) < 0.7)
            return true;
    }
    return false;
}

frame random_frame(int32_t atoms, double edge, bool periodic, uint64_t seed)
{
    frame made = {atoms, atoms, periodic};
    for (int i = 0; i < 9; i++)
        made.cell[i / 3][i % 3] = edge * ((i % 4 == 0) + 0.2 * random_signed(&seed));
    for (int32_t atom = 0; atom < atoms; atom += !is_crowded(&made, atom)) {
        made.types[atom] = atom % TYPES;
        memset(made.x[atom], 0, sizeof made.x[atom]);
        /* Clear of the faces, so that images are not crowded either. */
        for (int vector = 0; vector < 3; vector++) {
            double fraction = 0.5 + (0.5 - 0.4 / edge) * random_signed(&seed);
            for (int axis = 0; axis < 3; axis++)
                made.x[atom][axis] += fraction * made.cell[vector][axis];
        }
    }
    return made;
}
