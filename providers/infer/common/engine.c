/* The capability "infer", over a provider's backend. */
#include "providers/assemble/common/args.h"
#include "providers/infer/common/outputs.h"
#include "providers/infer/common/search.h"
#include "providers/runtime/common/take.h"

#include <math.h>
#include <stdlib.h>

typedef struct infer_engine {
    void *session;
    infer_ensemble ensemble;
    void *backend;
    infer_frame frame;
    int32_t candidates;
    bool has_warned;

    /* The assembler and the staging arrays have room for `capacity` atoms. */
    int32_t capacity;
    cubridge_assembler assembler;
    char *staging;
} infer_engine;

static void destroy(void *state)
{
    infer_engine *self = state;
    if (self->backend)
        cbr_infer_backend.destroy(self->backend);
    cubridge_assembler_destroy(&self->assembler);
    cbr_free_ensemble(&self->ensemble);
    free(self->frame.memory);
    free(self->staging);
    free(self);
}

static cubridge_status check_config(const cubridge_infer_config *config, error_sink errors)
{
    if ((config->precision != CUBRIDGE_F32 && config->precision != CUBRIDGE_F64) ||
        config->flags & ~(CUBRIDGE_INFER_TF32 | CUBRIDGE_INFER_NO_TABLE))
        return REFUSE(errors, "use the constants of cubridge/infer.h",
                      "precision is %d, and flags are %u", (int)config->precision, config->flags);
    return CUBRIDGE_OK;
}

static cubridge_status create_ensemble(void *session, const cubridge_dp_model *const *models,
                                       int32_t count, const cubridge_infer_config *given_config,
                                       void **state, cubridge_report *report)
{
    error_sink errors = {cbr_session_host(session), report};
    infer_engine *self = calloc(1, sizeof *self);
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->session = session;
    cubridge_infer_config config;
    cubridge_status status = TAKE(&config, given_config, errors);
    if (status == CUBRIDGE_OK)
        status = check_config(&config, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_build_ensemble(models, count, &config, &self->ensemble, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_infer_backend.create(session, &self->ensemble, config.flags, &self->backend,
                                          errors);
    if (status != CUBRIDGE_OK) {
        destroy(self);
        return status;
    }
    self->candidates = smaller(self->ensemble.networks->model.slots, 256);
    *state = self;
    return CUBRIDGE_OK;
}

static cubridge_status create(void *session, const cubridge_dp_model *model,
                              const cubridge_infer_config *config, void **state,
                              cubridge_report *report)
{
    return create_ensemble(session, &model, 1, config, state, report);
}

static cubridge_status make_room(infer_engine *self, int32_t atoms, error_sink errors)
{
    if (atoms <= self->capacity)
        return CUBRIDGE_OK;
    /* An MD code's count of ghosts keeps changing a little. */
    cubridge_assembler_config config = {.size = sizeof config,
                                        .precision = self->ensemble.networks->precision,
                                        .max_nall = atoms + atoms / 16};
    size_t bytes = ((size_t)config.max_nall * (1 + FORCE_VALUES + VIRIAL_VALUES) + VIRIAL_VALUES) *
                   real_bytes(self->ensemble.networks);
    cubridge_assembler_destroy(&self->assembler);
    free(self->staging);
    self->capacity = 0;
    self->staging = malloc(bytes);
    if (!self->staging)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    self->assembler.table = &cbr_assemble_table;
    cubridge_status status =
        cbr_assemble_table.create(self->session, &config, &self->assembler.state, errors.report);
    self->capacity = status == CUBRIDGE_OK ? config.max_nall : 0;
    return status;
}

static infer_results results_for(const infer_engine *self, infer_outputs first, infer_outputs own)
{
    size_t number = real_bytes(self->ensemble.networks), column = (size_t)self->frame.nall * number;
    bool with_virial = first.virial || own.virial;
    char *force = self->staging + column, *virial = force + FORCE_VALUES * column;
    return (infer_results){
        .energies = self->staging,
        .force = first.force || own.force || with_virial || first.atom_virial ? force : NULL,
        .virial = with_virial ? virial : NULL,
        .atom_virial = first.atom_virial ? virial + VIRIAL_VALUES * number : NULL,
    };
}

static cubridge_status compute(infer_engine *self, int32_t frame, infer_pass pass,
                               infer_results *results, error_sink errors)
{
    for (;;) {
        pass.candidates = self->candidates;
        cubridge_status status = cbr_infer_backend.run(self->backend, &self->frame, pass,
                                                       &self->assembler, results, errors);
        cbr_word needed = results->findings.candidates;
        if (status != CUBRIDGE_OK || !needed)
            return status;
        if (needed > MAX_CANDIDATES)
            return cbr_raise(
                errors, CUBRIDGE_UNSUPPORTED, "check the units of the coordinates and the cell",
                "an atom of frame %d has %llu neighbours within the cutoff; the limit is %d", frame,
                needed, MAX_CANDIDATES);
        self->candidates = smaller((int32_t)(needed + needed / 4), MAX_CANDIDATES);
    }
}

static cubridge_status explain(infer_engine *self, const infer_model *model, int32_t frame,
                               const infer_findings *found, error_sink errors)
{
    if (found->coincidence)
        return cbr_raise(
            errors, CUBRIDGE_NOT_FINITE, "remove one, or look for a ghost that repeats its owner",
            "atoms %u and %u of frame %d are in the same place",
            (unsigned)(~found->coincidence >> 32), (unsigned)~found->coincidence, frame);
    if (!found->truncation || self->has_warned)
        return CUBRIDGE_OK;
    self->has_warned = true;
    unsigned type = (unsigned)found->truncation;
    cbr_warn(errors, CUBRIDGE_OVERFLOW, "train the model with a larger sel",
             "an atom has %u neighbours of type %u, but the model's sel keeps the nearest %d, so "
             "the energy is not smooth",
             (unsigned)(found->truncation >> 32), type, model->sections[type].size);
    return CUBRIDGE_OK;
}

static bool wants_each_model(const cubridge_infer_args *args)
{
    return args->model_energy || args->model_force || args->model_virial;
}

static cubridge_status run_model(infer_engine *self, const cubridge_infer_args *args, int32_t frame,
                                 int32_t model, error_sink errors)
{
    const infer_network *network = &self->ensemble.networks[model];
    infer_pass pass = {.model = model,
                       .has_rows =
                           model > 0 && cbr_have_same_rows(&network[-1].model, &network->model)};
    cubridge_status status =
        pass.has_rows ? CUBRIDGE_OK
                      : cbr_sort_frame(&network->model, args, frame, &self->frame, errors);
    if (status != CUBRIDGE_OK)
        return status;
    infer_outputs first = model == 0 ? cbr_frame_outputs(args, frame) : (infer_outputs){0};
    infer_outputs own = cbr_model_outputs(args, frame, self->ensemble.count, model);
    infer_results results = results_for(self, first, own);
    status = compute(self, frame, pass, &results, errors);
    if (status == CUBRIDGE_OK)
        status = explain(self, &network->model, frame, &results.findings, errors);
    if (status != CUBRIDGE_OK)
        return status;
    double energy = model == 0 ? cbr_deliver(network, &self->frame, &results, first) : 0;
    if (wants_each_model(args))
        energy = cbr_deliver(network, &self->frame, &results, own);
    if (isfinite(energy))
        return CUBRIDGE_OK;
    return cbr_raise(errors, CUBRIDGE_NOT_FINITE, "look for atoms that nearly overlap, or use f64",
                     "the energy of frame %d is %g", frame, energy);
}

/* The limits on a call are those of the most slots and the longest cutoff. */
static cubridge_status check_args(const infer_ensemble *ensemble, const cubridge_infer_args *args,
                                  error_sink errors)
{
    infer_model largest = ensemble->networks->model;
    for (int32_t i = 1; i < ensemble->count; i++) {
        largest.slots = larger(largest.slots, ensemble->networks[i].model.slots);
        largest.cutoff = fmax(largest.cutoff, ensemble->networks[i].model.cutoff);
    }
    return cbr_check_infer_args(&largest, args, errors);
}

static cubridge_status run_frames(infer_engine *self, const cubridge_infer_args *args,
                                  error_sink errors)
{
    const infer_ensemble *ensemble = &self->ensemble;
    cubridge_status status = check_args(ensemble, args, errors);
    if (status == CUBRIDGE_OK && args->nloc == 0)
        cbr_fill_outputs(args, ensemble->count, 0, 0);
    int32_t models = wants_each_model(args) ? ensemble->count : 1;
    for (int32_t frame = 0; status == CUBRIDGE_OK && args->nloc > 0 && frame < args->nframes;
         frame++) {
        status = make_room(self, args->nall, errors);
        for (int32_t model = 0; status == CUBRIDGE_OK && model < models; model++)
            status = run_model(self, args, frame, model, errors);
        if (status != CUBRIDGE_OK)
            cbr_fill_outputs(args, ensemble->count, frame, NAN);
    }
    return status;
}

static cubridge_status run(void *state, const cubridge_infer_args *given, cubridge_report *report)
{
    infer_engine *self = state;
    if (!self)
        return NO_OBJECT;
    error_sink errors = {cbr_session_host(self->session), report};
    cubridge_infer_args args;
    cubridge_status status = TAKE(&args, given, errors);
    return status == CUBRIDGE_OK ? run_frames(self, &args, errors) : status;
}

static cubridge_status describe(void *state, cubridge_infer_facts *given, cubridge_report *report)
{
    const infer_engine *self = state;
    if (!self)
        return NO_OBJECT;
    error_sink errors = {cbr_session_host(self->session), report};
    cubridge_infer_facts facts;
    cubridge_status status = TAKE(&facts, given, errors);
    if (status != CUBRIDGE_OK)
        return status;
    const infer_network *networks = self->ensemble.networks;
    facts.memory_bytes = cbr_infer_backend.memory_bytes(self->backend) +
                         (size_t)self->capacity * atom_bytes(ATOM_VIRIALS, networks->precision);
    facts.table_error = 0;
    facts.table_intervals = 0;
    for (int32_t i = 0; i < self->ensemble.count; i++) {
        facts.table_error = fmax(facts.table_error, networks[i].table_error);
        facts.table_intervals += networks[i].table_intervals;
    }
    CBR_WRITE_SIZED(given, &facts);
    return CUBRIDGE_OK;
}

const cubridge_infer_table cbr_infer_table = {.size = sizeof cbr_infer_table,
                                              .create = create,
                                              .destroy = destroy,
                                              .run = run,
                                              .describe = describe,
                                              .create_ensemble = create_ensemble};
