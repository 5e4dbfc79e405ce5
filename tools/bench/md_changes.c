/* How long it takes to change a simulation between two steps. */
#include "tools/cli/timing.h"
#include "tools/formats/openmm/openmm.h"

#include <cubridge/cubridge.h>

#include <string.h>

enum { REPEATS = 101, MAX_PARAMETERS = 1024 };

typedef struct subject {
    cubridge_md md;
    cubridge_md_system system;
    cubridge_report *report;
    double values[MAX_PARAMETERS];
    int32_t changing; /* the parameter */
} subject;

typedef cubridge_status change(subject *self, int turn);

static cubridge_status change_nothing(subject *self, int turn)
{
    (void)self;
    (void)turn;
    return CUBRIDGE_OK;
}

static cubridge_status set_parameters(subject *self, int turn)
{
    self->values[self->changing] *= turn % 2 ? 1 / 0.999 : 0.999;
    return cubridge_md_set_parameters(&self->md, self->values, self->report);
}

static cubridge_status update_last_custom(subject *self, int turn)
{
    (void)turn;
    return cubridge_md_update(&self->md, &self->system, CUBRIDGE_MD_ONE_CUSTOM,
                              self->system.custom_count - 1, self->report);
}

static cubridge_status update_all(subject *self, int turn)
{
    (void)turn;
    return cubridge_md_update(&self->md, &self->system, CUBRIDGE_MD_WHOLE_SYSTEM, 0, self->report);
}

/* The step after each change is timed too, so that no cost can hide in it. */
static bool time_change(subject *self, const char *title, change *make)
{
    double alone[REPEATS], with_step[REPEATS];
    for (int turn = 0; turn < REPEATS; turn++) {
        double start = seconds_now();
        cubridge_status status = make(self, turn);
        alone[turn] = 1e6 * (seconds_now() - start);
        if (status != CUBRIDGE_OK || cubridge_md_step(&self->md, 1, self->report) != CUBRIDGE_OK)
            return false;
        with_step[turn] = 1e6 * (seconds_now() - start);
    }
    printf("%-28s %9.1f us, and %9.1f with a step\n", title, median_of(alone, REPEATS),
           median_of(with_step, REPEATS));
    return true;
}

static bool start(subject *self, cubridge_context *context, const openmm_state *read)
{
    cubridge_md_state state = {sizeof state, .positions = read->positions,
                               .velocities = read->velocities};
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_LANGEVIN_MIDDLE,
                                     .time_step = 0.002, .temperature = 300, .friction = 1};
    memcpy(state.box, read->box, sizeof state.box);
    return cubridge_md_create(context, &self->system, &self->md, self->report) == CUBRIDGE_OK &&
           cubridge_md_set_state(&self->md, &state, self->report) == CUBRIDGE_OK &&
           cubridge_md_set_dynamics(&self->md, &dynamics, self->report) == CUBRIDGE_OK;
}

static bool measure(const openmm_inputs *inputs, const char *name, cubridge_report *report)
{
    static cubridge_md_parameter parameters[MAX_PARAMETERS];
    subject self = {.system = inputs->system.md, .report = report, .changing = -1};
    for (int32_t i = 0; i < self.system.parameter_count; i++) {
        parameters[i] = self.system.parameters[i];
        parameters[i].fixed = false;
        self.values[i] = inputs->system.values[i];
        self.changing = strcmp(parameters[i].name, name) == 0 ? i : self.changing;
    }
    self.system.parameters = parameters;
    if (self.changing < 0 || !self.system.custom_count) {
        fputs("the System needs that global parameter, and a custom force\n", stderr);
        return false;
    }
    cubridge_needs needs = {sizeof needs, CUBRIDGE_MD, CUBRIDGE_MD_VERSION};
    cubridge_context *context = NULL;
    bool done = cubridge_open(NULL, &needs, &context, report) == CUBRIDGE_OK &&
                start(&self, context, &inputs->state);
    if (done)
        printf("%d atoms, on %s\n", self.system.atom_count,
               cubridge_context_info(context)->provider);
    done = done && time_change(&self, "no change", change_nothing) &&
           time_change(&self, "set the parameters", set_parameters) &&
           time_change(&self, "update the last custom force", update_last_custom) &&
           time_change(&self, "update the whole system", update_all);
    cubridge_md_destroy(&self.md);
    cubridge_close(context);
    return done;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: bench_md_changes SYSTEM.xml STATE.xml PARAMETER\n", stderr);
        return 2;
    }
    openmm_inputs inputs;
    cubridge_report *report = cubridge_report_create();
    const char *fault = openmm_read(argv[1], argv[2], NULL, &inputs);
    bool done = !fault && measure(&inputs, argv[3], report);
    if (fault)
        fprintf(stderr, "%s\n", fault);
    fputs(cubridge_report_text(report, CUBRIDGE_ERROR), stderr);
    cubridge_report_destroy(report);
    openmm_free(&inputs);
    return !done;
}
