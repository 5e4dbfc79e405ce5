/* Inference on the CPU, for a block of centres of one type. Each centre's neighbours go through the
 * tabulated embedding into its descriptor, with the vector lanes along the embedding's outputs. The
 * fitting net takes the whole block as matrix products, and backpropagation gives each slot's
 * gradient. It looks the embedding up again, so that no slot's outputs are stored. */
#include "providers/infer/common/environment.h"
#include "providers/infer/cpu/kernels/fitting.h"

/* This is one centre's view of the job. Each of its arrays of lanes has `stride` numbers. */
typedef struct centre_work {
    const infer_job *job;
    const infer_section *sections;
    const int32_t *filled;
    size_t first_slot;
    size_t stride;
    real4 *moments;
    dual *exact;
    real *values, *slopes;
    real *components; /* [4]: of the moments, and then of their gradients */
} centre_work;

CBR_INLINE slot_input embed(const centre_work *self, int32_t type, int32_t slot, bool with_slopes)
{
    const infer_model *model = self->job->model;
    const infer_section *section = &self->sections[type];
    const infer_net *net = &model->nets[section->net];
    const real *rijs =
        (const real *)self->job->slots.rijs + 3 * (self->first_slot + (size_t)section->first);
    slot_input input = input_of(model, section, net, slot, self->filled[type], rijs);
    real *restrict values = self->values, *restrict slopes = self->slopes;
    if (input.interval == OFF_TABLE) {
        const dual *outputs = embed_exactly(model, net, input.argument, self->exact);
        for (int32_t m = 0; m < model->width; m++) {
            values[m] = outputs[m].value;
            slopes[m] = outputs[m].slope;
        }
        return input;
    }
    const real *terms = table_row(model, net, input.interval);
    size_t stride = self->stride;
    real per_step = (real)net->per_step, across = input.across;
    for (size_t first = 0; first < stride; first += ROW_GRAIN) {
        const real *group = terms + first_term_of(first);
#pragma omp simd
        for (size_t m = 0; m < ROW_GRAIN; m++) {
            dual output = quintic(group + m, TERM_STRIDE, across);
            values[first + m] = output.value;
            if (with_slopes)
                slopes[first + m] = output.slope * per_step;
        }
    }
    return input;
}

static void add_scaled(real *restrict sums, const real *restrict terms, real scale, size_t count)
{
    for (size_t m = 0; m < count; m++)
        sums[m] += terms[m] * scale;
}

static void describe_centre(const centre_work *self, real *descriptor)
{
    const infer_model *model = self->job->model;
    memset(self->components, 0, 4 * self->stride * sizeof(real));
    for (int32_t type = 0; type < model->type_count; type++) {
        slot_range range = slots_that_count(&self->sections[type], self->filled[type]);
        for (int32_t slot = range.begin; slot < range.end; slot++) {
            slot_input input = embed(self, type, slot, false);
            for (size_t c = 0; c < 4; c++)
                add_scaled(self->components + c * self->stride, self->values, input.row.at[c],
                           self->stride);
        }
    }
    for (size_t m = 0; m < (size_t)model->width; m++)
        for (size_t c = 0; c < 4; c++)
            self->moments[m].at[c] = self->components[c * self->stride + m] / (real)model->slots;
    for (int32_t m = 0; m < model->width; m++)
        for (int32_t n = 0; n < model->axis; n++)
            *descriptor++ = real4_dot(self->moments[m], self->moments[n]);
}

/* Every instruction set sums in ROW_GRAIN lanes and then across them, so all round alike. */
CBR_INLINE real4 row_gradient(const centre_work *self, real4 row)
{
    real sums[4][ROW_GRAIN] = {{0}};
    size_t stride = self->stride;
    for (size_t first = 0; first < stride; first += ROW_GRAIN) {
        const real *values = self->values + first, *slopes = self->slopes + first;
        const real *by = self->components + first;
#pragma omp simd
        for (size_t m = 0; m < ROW_GRAIN; m++) {
            real a = by[m], b = by[stride + m], c = by[2 * stride + m], d = by[3 * stride + m];
            sums[0][m] += values[m] * a + slopes[m] * (a * row.at[0] + b * row.at[1] +
                                                       c * row.at[2] + d * row.at[3]);
            sums[1][m] += values[m] * b;
            sums[2][m] += values[m] * c;
            sums[3][m] += values[m] * d;
        }
    }
    real4 gradient = {{0}};
    for (size_t m = 0; m < ROW_GRAIN; m++)
        for (size_t c = 0; c < 4; c++)
            gradient.at[c] += sums[c][m];
    return gradient;
}

/* A descriptor is D[m][n] = moments[m] . moments[n], for n < axis. This is the energy's gradient by
 * the sum that gave moments[m], from that by D. */
CBR_INLINE real4 moment_gradient(const infer_model *model, const real4 *moments,
                                 const real *by_descriptor, int32_t m)
{
    size_t axis = (size_t)model->axis;
    real4 sum = {{0, 0, 0, 0}};
    for (size_t n = 0; n < axis; n++)
        real4_add_scaled(&sum, moments[n], by_descriptor[(size_t)m * axis + n]);
    for (int32_t l = 0; m < model->axis && l < model->width; l++)
        real4_add_scaled(&sum, moments[l], by_descriptor[(size_t)l * axis + (size_t)m]);
    real4 gradient = {{0, 0, 0, 0}};
    real4_add_scaled(&gradient, sum, 1 / (real)model->slots);
    return gradient;
}

static void backpropagate_centre(const centre_work *self, const real *by_descriptor)
{
    const infer_job *job = self->job;
    const infer_model *model = job->model;
    memset(self->components, 0, 4 * self->stride * sizeof(real));
    for (int32_t m = 0; m < model->width; m++) {
        real4 gradient = moment_gradient(model, self->moments, by_descriptor, m);
        for (size_t c = 0; c < 4; c++)
            self->components[c * self->stride + (size_t)m] = gradient.at[c];
    }
    for (int32_t type = 0; type < model->type_count; type++) {
        const infer_section *section = &self->sections[type];
        for (int32_t slot = 0; section->pairing == CUBRIDGE_DP_PAIRED && slot < self->filled[type];
             slot++) {
            size_t at = self->first_slot + (size_t)section->first + (size_t)slot;
            real4 by_row = row_gradient(self, embed(self, type, slot, true).row);
            slot_gradient(model, statistics_of(model, section, slot),
                          (const real *)job->slots.rijs + 3 * at, by_row,
                          (real *)job->slots.gradients + 3 * at);
            ((real *)job->slots.factors)[at] = 1;
        }
    }
}

static centre_work work_on(const infer_job *job, const infer_worker *worker, int32_t first,
                           int32_t row)
{
    const infer_model *model = job->model;
    const infer_atom *atom = &job->frame->scene.atoms[job->frame->scene.centres[first + row].atom];
    size_t stride = padded(model->width), types = (size_t)model->type_count;
    real *lanes = worker->lanes;
    return (centre_work){.job = job,
                         .sections = model->sections + (size_t)atom->type * types,
                         .filled = job->slots.filled + (size_t)atom->index * types,
                         .first_slot = (size_t)atom->index * (size_t)model->slots,
                         .stride = stride,
                         .moments = (real4 *)worker->moments + (size_t)row * stride,
                         .exact = worker->exact,
                         .values = lanes,
                         .slopes = lanes + stride,
                         .components = lanes + 2 * stride};
}

void KERNEL_NAME(infer_block)(const infer_job *job, infer_worker *worker, int32_t type,
                              int32_t first, int32_t count)
{
    const infer_model *model = job->model;
    size_t stride = padded(model->width * model->axis);
    real *descriptors = worker->fitting;
    for (int32_t row = 0; row < count; row++) {
        centre_work work = work_on(job, worker, first, row);
        if (!job->has_rows)
            cbr_fill_row(job, worker, job->frame->scene.centres[first + row], CBR_PRECISION == 64);
        describe_centre(&work, descriptors + (size_t)row * stride);
    }
    fit(job, fitting_net(model, type), (size_t)count, descriptors, (real *)job->energies + first);
    for (int32_t row = 0; job->with_forces && row < count; row++) {
        centre_work work = work_on(job, worker, first, row);
        backpropagate_centre(&work, descriptors + (size_t)row * stride);
    }
}
