#include "tools/python/native/evaluator.h"

#include "tools/python/native/vacuum.h"

#include <stdlib.h>

struct evaluator {
    cubridge_report *report;
    cubridge_context *context;
    cubridge_potential potential;
    int32_t models;
    double cutoff; /* the largest of the models' */
};

evaluator *cubridge_python_create(void)
{
    evaluator *self = calloc(1, sizeof *self);
    if (self && (self->report = cubridge_report_create()))
        return self;
    free(self);
    return NULL;
}

void cubridge_python_destroy(evaluator *self)
{
    cubridge_potential_destroy(&self->potential);
    cubridge_close(self->context);
    cubridge_report_destroy(self->report);
    free(self);
}

cubridge_status cubridge_python_open(evaluator *self, const cubridge_options *options,
                                     const cubridge_dp_model *const *models, int32_t count,
                                     const cubridge_infer_config *config)
{
    self->models = count;
    for (int32_t model = 0; model < count; model++)
        self->cutoff = fmax(self->cutoff, models[model]->rcut);
    cubridge_needs needs = {.size = sizeof needs,
                            .capability = CUBRIDGE_INFER,
                            .capability_version = cubridge_infer_version_for(models, count)};
    cubridge_status status = cubridge_open(options, &needs, &self->context, self->report);
    if (status != CUBRIDGE_OK)
        return status;
    return cubridge_potential_create_ensemble(self->context, models, count, config,
                                              &self->potential, self->report);
}

static cubridge_status infer(const evaluator *self, const evaluator_job *job)
{
    cubridge_infer_args args = {
        .size = sizeof args,
        .nframes = job->frames,
        .nloc = job->atoms,
        .nall = job->atoms,
        .coordinates = job->coordinates,
        .types = job->types,
        .cells = job->cells,
        .energy = job->energy,
        .atom_energy = job->atom_energy,
        .force = job->force,
        .virial = job->virial,
        .atom_virial = job->atom_virial,
        .model_energy = job->model_energy,
        .model_force = job->model_force,
        .model_virial = job->model_virial,
    };
    return cubridge_infer(&self->potential, &args, self->report);
}

static cubridge_deviation deviation_of(const evaluator *self, const evaluator_job *job,
                                       size_t frame)
{
    size_t atoms = (size_t)job->atoms, first = frame * (size_t)self->models;
    return cubridge_frame_deviation(&(cubridge_deviation_args){
        .models = self->models,
        .atoms = job->atoms,
        .model_energy = job->model_energy + first,
        .model_force = job->model_force + first * atoms * 3,
        .model_virial = job->model_virial + first * 9,
        .types = job->types,
        .force_level = job->force_level,
        .virial_level = job->virial_level,
        .atom_deviation = job->atom_deviation + frame * atoms,
    });
}

cubridge_status cubridge_python_run(evaluator *self, const evaluator_job *job)
{
    size_t frames = (size_t)job->frames, atoms = (size_t)job->atoms;
    cubridge_report_clear(self->report);
    for (size_t frame = 0; job->cells && frame < frames; frame++) {
        vacuum_atoms held = {job->atoms, job->coordinates + frame * atoms * 3, job->types};
        vacuum_add(job->cells + frame * 9, job->periodic, held, self->cutoff);
    }
    cubridge_status status = infer(self, job);
    for (size_t frame = 0; status == CUBRIDGE_OK && job->deviations && frame < frames; frame++)
        job->deviations[frame] = deviation_of(self, job, frame);
    return status;
}

const cubridge_diagnostic *cubridge_python_diagnostic(const evaluator *self, size_t index)
{
    return cubridge_report_diagnostic(self->report, index);
}

const char *cubridge_python_provider(const evaluator *self)
{
    return cubridge_context_info(self->context)->provider;
}

const char *cubridge_python_why_no_reader(void)
{
    return WHY_NO_MODEL_READER;
}
