/* The capability "infer", over a provider's backend. */
#include "providers/assemble/common/args.h"
#include "providers/infer/common/backend.h"
#include "providers/infer/common/search.h"
#include "providers/runtime/common/take.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct infer_engine {
    void *session;
    infer_network network;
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
    cbr_free_network(&self->network);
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

static cubridge_status create(void *session, const cubridge_dp_model *given_model,
                              const cubridge_infer_config *given_config, void **state,
                              cubridge_report *report)
{
    error_sink errors = {cbr_session_host(session), report};
    infer_engine *self = calloc(1, sizeof *self);
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->session = session;
    cubridge_infer_config config;
    cubridge_dp_model model;
    cubridge_status status = TAKE(&config, given_config, errors);
    if (status == CUBRIDGE_OK)
        status = check_config(&config, errors);
    if (status == CUBRIDGE_OK)
        status = TAKE(&model, given_model, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_build_network(&model, &config, &self->network, errors);
    if (status == CUBRIDGE_OK)
        status =
            cbr_infer_backend.create(session, &self->network, config.flags, &self->backend, errors);
    self->candidates = smaller(self->network.model.slots, 256);
    if (status == CUBRIDGE_OK)
        *state = self;
    else
        destroy(self);
    return status;
}

static cubridge_status make_room(infer_engine *self, int32_t atoms, error_sink errors)
{
    if (atoms <= self->capacity)
        return CUBRIDGE_OK;
    /* An MD code's count of ghosts keeps changing a little. */
    cubridge_assembler_config config = {.size = sizeof config,
                                        .precision = self->network.precision,
                                        .max_nall = atoms + atoms / 16};
    size_t bytes = ((size_t)config.max_nall * (1 + FORCE_VALUES + VIRIAL_VALUES) + VIRIAL_VALUES) *
                   real_bytes(&self->network);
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

static infer_results results_for(const infer_engine *self, const cubridge_infer_args *args)
{
    size_t number = real_bytes(&self->network), column = (size_t)args->nall * number;
    char *force = self->staging + column, *virial = force + FORCE_VALUES * column;
    return (infer_results){
        .energies = self->staging,
        .force = args->force || args->virial || args->atom_virial ? force : NULL,
        .virial = args->virial ? virial : NULL,
        .atom_virial = args->atom_virial ? virial + VIRIAL_VALUES * number : NULL,
    };
}

static cubridge_status compute(infer_engine *self, int32_t frame, infer_results *results,
                               error_sink errors)
{
    for (;;) {
        cubridge_status status = cbr_infer_backend.run(
            self->backend, &self->frame, self->candidates, &self->assembler, results, errors);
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

static cubridge_status explain(infer_engine *self, int32_t frame, const infer_findings *found,
                               error_sink errors)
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
    char message[200];
    (void)snprintf(
        message, sizeof message,
        "an atom has %u neighbours of type %u, but the model's sel keeps the nearest %d, so "
        "the energy is not smooth",
        (unsigned)(found->truncation >> 32), type, self->network.sections[type].size);
    (void)errors.host->diagnose(errors.report, CUBRIDGE_WARNING, CUBRIDGE_OVERFLOW, message,
                                "train the model with a larger sel");
    return CUBRIDGE_OK;
}

static double number_at(const infer_engine *self, const void *numbers, size_t index)
{
    return self->network.precision == CUBRIDGE_F32 ? ((const float *)numbers)[index]
                                                   : ((const double *)numbers)[index];
}

/* Widens `count` numbers into a frame of an output, which may be NULL. */
static void deliver(const infer_engine *self, const void *numbers, size_t count, int32_t frame,
                    double *output)
{
    if (!output)
        return;
    output += (size_t)frame * count;
    if (self->network.precision == CUBRIDGE_F64)
        memcpy(output, numbers, count * sizeof *output);
    else
        for (size_t i = 0; i < count; i++)
            output[i] = ((const float *)numbers)[i];
}

static cubridge_status deliver_energies(const infer_engine *self, const cubridge_infer_args *args,
                                        int32_t frame, const void *energies, error_sink errors)
{
    const infer_scene *scene = &self->frame.scene;
    /* The biases are large and the nets' energies small, so they are summed apart. */
    double total = 0, biases = 0;
    for (int32_t type = 0; type < self->network.model.type_count; type++) {
        const int32_t *starts = &self->frame.type_starts[type];
        double bias = self->network.energy_biases[type];
        bool has_net = fitting_net(&self->network.model, type)->layer_count > 0;
        biases += bias * (starts[1] - starts[0]);
        for (int32_t centre = starts[0]; centre < starts[1]; centre++) {
            double energy = has_net ? number_at(self, energies, (size_t)centre) : 0;
            total += energy;
            if (args->atom_energy)
                args->atom_energy[(size_t)frame * (size_t)args->nloc +
                                  (size_t)scene->atoms[scene->centres[centre].atom].index] =
                    energy + bias;
        }
    }
    if (args->energy)
        args->energy[frame] = total + biases;
    if (isfinite(total))
        return CUBRIDGE_OK;
    return cbr_raise(errors, CUBRIDGE_NOT_FINITE, "look for atoms that nearly overlap, or use f64",
                     "the energy of frame %d is %g", frame, total);
}

static void fill_frames(double *output, size_t count, int32_t first, int32_t end, double value)
{
    for (size_t i = (size_t)first * count; output && i < (size_t)end * count; i++)
        output[i] = value;
}

static void fill_outputs(const cubridge_infer_args *args, int32_t first, int32_t end, double value)
{
    fill_frames(args->energy, 1, first, end, value);
    fill_frames(args->atom_energy, (size_t)args->nloc, first, end, value);
    fill_frames(args->force, FORCE_VALUES * (size_t)args->nall, first, end, value);
    fill_frames(args->virial, VIRIAL_VALUES, first, end, value);
    fill_frames(args->atom_virial, VIRIAL_VALUES * (size_t)args->nall, first, end, value);
}

static cubridge_status run_frame(infer_engine *self, const cubridge_infer_args *args, int32_t frame,
                                 error_sink errors)
{
    cubridge_status status = make_room(self, args->nall, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_sort_frame(&self->network.model, args, frame, &self->frame, errors);
    if (status != CUBRIDGE_OK)
        return status;
    infer_results results = results_for(self, args);
    status = compute(self, frame, &results, errors);
    if (status == CUBRIDGE_OK)
        status = explain(self, frame, &results.findings, errors);
    if (status != CUBRIDGE_OK)
        return status;
    deliver(self, results.force, FORCE_VALUES * (size_t)args->nall, frame, args->force);
    deliver(self, results.virial, VIRIAL_VALUES, frame, args->virial);
    deliver(self, results.atom_virial, VIRIAL_VALUES * (size_t)args->nall, frame,
            args->atom_virial);
    fill_frames(args->atom_energy, (size_t)args->nloc, frame, frame + 1, 0);
    return deliver_energies(self, args, frame, results.energies, errors);
}

static cubridge_status run_frames(infer_engine *self, const cubridge_infer_args *args,
                                  error_sink errors)
{
    cubridge_status status = cbr_check_infer_args(&self->network.model, args, errors);
    if (status == CUBRIDGE_OK && args->nloc == 0)
        fill_outputs(args, 0, args->nframes, 0);
    for (int32_t frame = 0; status == CUBRIDGE_OK && args->nloc > 0 && frame < args->nframes;
         frame++) {
        status = run_frame(self, args, frame, errors);
        if (status != CUBRIDGE_OK)
            fill_outputs(args, frame, args->nframes, NAN);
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
    facts.memory_bytes = cbr_infer_backend.memory_bytes(self->backend) +
                         (size_t)self->capacity * atom_bytes(ATOM_VIRIALS, self->network.precision);
    facts.table_error = self->network.table_error;
    facts.table_intervals = self->network.table_intervals;
    CBR_WRITE_SIZED(given, &facts);
    return CUBRIDGE_OK;
}

const cubridge_infer_table cbr_infer_table = {.size = sizeof cbr_infer_table,
                                              .create = create,
                                              .destroy = destroy,
                                              .run = run,
                                              .describe = describe};
