/* The capability "infer", over a provider's backend. */
#include "providers/infer/common/backend.h"
#include "providers/infer/common/check_args.h"
#include "providers/runtime/common/take.h"

#include <math.h>
#include <stdlib.h>

typedef struct infer_engine {
    void *session;
    infer_ensemble ensemble;
    void *backend;
    bool has_warned;
} infer_engine;

static void destroy(void *state)
{
    infer_engine *self = state;
    if (self->backend)
        cbr_infer_backend.destroy(self->backend);
    cbr_free_ensemble(&self->ensemble);
    free(self);
}

static cubridge_status check_config(const cubridge_infer_config *config, error_sink errors)
{
    if ((config->precision != CUBRIDGE_F32 && config->precision != CUBRIDGE_F64) ||
        config->flags & ~(CUBRIDGE_INFER_TF32 | CUBRIDGE_INFER_NO_TABLE | CUBRIDGE_INFER_GRAPHS))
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
    *state = self;
    return CUBRIDGE_OK;
}

static cubridge_status create(void *session, const cubridge_dp_model *model,
                              const cubridge_infer_config *config, void **state,
                              cubridge_report *report)
{
    return create_ensemble(session, &model, 1, config, state, report);
}

static cubridge_status explain(infer_engine *self, infer_outcome outcome, error_sink errors)
{
    infer_truncation cut = outcome.truncation;
    if (cut.found && !self->has_warned) {
        self->has_warned = true;
        cbr_warn(errors, CUBRIDGE_OVERFLOW, "train the model with a larger sel",
                 "an atom has %d neighbours of type %d, but the model's sel keeps the nearest %d, "
                 "so the energy is not smooth",
                 cut.found, cut.type, cut.kept);
    }
    return cbr_explain_infer_fault(outcome.fault, errors);
}

static cubridge_status run_on_host(infer_engine *self, const cubridge_infer_args *args,
                                   error_sink errors)
{
    cubridge_status status = cbr_check_infer_arrays(&self->ensemble, args, errors);
    if (status != CUBRIDGE_OK || args->nframes == 0)
        return status;
    int32_t done = 0;
    infer_outcome outcome = {0};
    if (args->nloc > 0)
        status = cbr_infer_backend.run(self->backend, args, &done, &outcome, errors);
    if (status == CUBRIDGE_OK)
        status = explain(self, outcome, errors);
    cbr_fill_outputs(args, self->ensemble.count, done, status == CUBRIDGE_OK ? 0 : NAN);
    return status;
}

static cubridge_status queue_on_device(infer_engine *self, const cubridge_infer_args *args,
                                       error_sink errors)
{
    if (!cbr_infer_backend.queue)
        return cbr_refuse_device_memory(errors);
    if (args->nframes == 0)
        return CUBRIDGE_OK;
    cubridge_status status = cbr_infer_backend.check_places(self->backend, args, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_check_infer_arrays(&self->ensemble, args, errors);
    return status == CUBRIDGE_OK ? cbr_infer_backend.queue(self->backend, args, errors) : status;
}

static cubridge_status run(void *state, const cubridge_infer_args *given, cubridge_report *report)
{
    infer_engine *self = state;
    if (!self)
        return NO_OBJECT;
    error_sink errors = {cbr_session_host(self->session), report};
    cubridge_infer_args args;
    cubridge_status status = TAKE(&args, given, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_check_infer_shape(&self->ensemble, &args, errors);
    if (status != CUBRIDGE_OK)
        return status;
    return args.memory == CUBRIDGE_DEVICE ? queue_on_device(self, &args, errors)
                                          : run_on_host(self, &args, errors);
}

static cubridge_status wait_for(void *state, void *stream, cubridge_report *report)
{
    infer_engine *self = state;
    if (!self)
        return NO_OBJECT;
    if (!cbr_infer_backend.wait)
        return CUBRIDGE_OK;
    error_sink errors = {cbr_session_host(self->session), report};
    infer_outcome outcome = {0};
    cubridge_status status = cbr_infer_backend.wait(self->backend, stream, &outcome, errors);
    return status == CUBRIDGE_OK ? explain(self, outcome, errors) : status;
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
    facts.memory_bytes = cbr_infer_backend.memory_bytes(self->backend);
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
                                              .create_ensemble = create_ensemble,
                                              .wait = wait_for};
