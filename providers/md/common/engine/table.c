/* The capability's table, where callers' structs become whole ones and results are handed back. */
#include "providers/md/common/engine/engine.h"
#include "providers/runtime/common/take.h"

#include <stdlib.h>

#define TAKE_FOR(simulation, known, given, report) \
    ((simulation) ? TAKE(known, given, errors_of(simulation, report)) : NO_OBJECT)

enum { MAX_CUSTOMS = 100000 };

/* A system and the structs that it points to, each whole. */
typedef struct whole_system {
    cubridge_md_system system;
    cubridge_md_nonbonded nonbonded;
    cubridge_md_custom *customs; /* followed by a pointer to each */
} whole_system;

static cubridge_status take_customs(whole_system *whole, error_sink errors)
{
    const cubridge_md_custom *const *given = whole->system.customs;
    int32_t count = whole->system.custom_count;
    if (count < 0 || count > MAX_CUSTOMS || !given)
        return REFUSE(errors, "correct the system",
                      "custom_count is %d; it must be from 0 to %d, and have an array", count,
                      MAX_CUSTOMS);
    size_t bytes = (size_t)count * (sizeof *whole->customs + sizeof *given);
    whole->customs = malloc(bytes);
    if (!whole->customs)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    const cubridge_md_custom **pointers = (const cubridge_md_custom **)(whole->customs + count);
    whole->system.customs = pointers;
    cubridge_status status = CUBRIDGE_OK;
    for (int32_t i = 0; status == CUBRIDGE_OK && i < count; i++) {
        pointers[i] = &whole->customs[i];
        status = TAKE(&whole->customs[i], given[i], errors);
    }
    return status;
}

/* Free `customs`, even after an error. */
static cubridge_status take_system(whole_system *whole, const cubridge_md_system *given,
                                   error_sink errors)
{
    whole->customs = NULL;
    cubridge_status status = TAKE(&whole->system, given, errors);
    if (status == CUBRIDGE_OK && whole->system.nonbonded) {
        status = TAKE(&whole->nonbonded, whole->system.nonbonded, errors);
        whole->system.nonbonded = &whole->nonbonded;
    }
    return status == CUBRIDGE_OK && whole->system.custom_count ? take_customs(whole, errors)
                                                               : status;
}

static cubridge_status create(void *session, const cubridge_md_system *given, void **simulation,
                              cubridge_report *report)
{
    whole_system whole;
    cubridge_status status =
        take_system(&whole, given, (error_sink){cbr_session_host(session), report});
    if (status == CUBRIDGE_OK)
        status = cbr_md_create(session, &whole.system, simulation, report);
    free(whole.customs);
    return status;
}

static cubridge_status set_state(void *simulation, const cubridge_md_state *given,
                                 cubridge_report *report)
{
    cubridge_md_state state;
    cubridge_status status = TAKE_FOR(simulation, &state, given, report);
    return status == CUBRIDGE_OK ? cbr_md_set_state(simulation, &state, report) : status;
}

static cubridge_status get_state(void *simulation, cubridge_md_state *given,
                                 cubridge_report *report)
{
    cubridge_md_state state;
    cubridge_status status = TAKE_FOR(simulation, &state, given, report);
    if (status != CUBRIDGE_OK)
        return status;
    status = cbr_md_get_state(simulation, &state, report);
    CBR_WRITE_SIZED(given, &state);
    return status;
}

static cubridge_status set_dynamics(void *simulation, const cubridge_md_dynamics *given,
                                    cubridge_report *report)
{
    cubridge_md_dynamics dynamics;
    cubridge_status status = TAKE_FOR(simulation, &dynamics, given, report);
    return status == CUBRIDGE_OK ? cbr_md_set_dynamics(simulation, &dynamics, report) : status;
}

static cubridge_status evaluate(void *simulation, const cubridge_md_evaluation *given,
                                cubridge_report *report)
{
    cubridge_md_evaluation evaluation;
    cubridge_status status = TAKE_FOR(simulation, &evaluation, given, report);
    if (status != CUBRIDGE_OK)
        return status;
    if (!evaluation.energies)
        return cbr_md_evaluate(simulation, &evaluation, report);

    cubridge_md_energies energies, *callers = evaluation.energies;
    status = TAKE_FOR(simulation, &energies, callers, report);
    if (status != CUBRIDGE_OK)
        return status;
    evaluation.energies = &energies;
    status = cbr_md_evaluate(simulation, &evaluation, report);
    CBR_WRITE_SIZED(callers, &energies);
    return status;
}

static cubridge_status step(void *simulation, int64_t steps, cubridge_report *report)
{
    return simulation ? cbr_md_step(simulation, steps, report) : NO_OBJECT;
}

static cubridge_status measure(void *simulation, cubridge_md_energies *given, double *kinetic,
                               cubridge_report *report)
{
    if (!given)
        return simulation ? cbr_md_measure(simulation, NULL, kinetic, report) : NO_OBJECT;
    cubridge_md_energies energies;
    cubridge_status status = TAKE_FOR(simulation, &energies, given, report);
    if (status != CUBRIDGE_OK)
        return status;
    status = cbr_md_measure(simulation, &energies, kinetic, report);
    CBR_WRITE_SIZED(given, &energies);
    return status;
}

static cubridge_status minimise(void *simulation, cubridge_md_minimisation *given,
                                cubridge_report *report)
{
    cubridge_md_minimisation minimisation;
    cubridge_status status = TAKE_FOR(simulation, &minimisation, given, report);
    if (status != CUBRIDGE_OK)
        return status;
    status = cbr_md_minimise(simulation, &minimisation, given, report);
    CBR_WRITE_SIZED(given, &minimisation);
    return status;
}

static cubridge_status draw_velocities(void *simulation, double temperature, uint64_t seed,
                                       cubridge_report *report)
{
    return simulation ? cbr_md_draw_velocities(simulation, temperature, seed, report) : NO_OBJECT;
}

static cubridge_status describe(void *simulation, cubridge_md_facts *given, cubridge_report *report)
{
    cubridge_md_facts facts;
    cubridge_status status = TAKE_FOR(simulation, &facts, given, report);
    if (status != CUBRIDGE_OK)
        return status;
    cbr_md_describe(simulation, &facts);
    CBR_WRITE_SIZED(given, &facts);
    return CUBRIDGE_OK;
}

static cubridge_status make_whole(void *simulation, const double *box, double *positions,
                                  int32_t *moved, cubridge_report *report)
{
    return simulation ? cbr_md_make_whole(simulation, box, positions, moved, report) : NO_OBJECT;
}

static cubridge_status set_parameters(void *simulation, const double *values,
                                      cubridge_report *report)
{
    return simulation ? cbr_md_set_parameters(simulation, values, errors_of(simulation, report))
                      : NO_OBJECT;
}

static cubridge_status update(void *simulation, const cubridge_md_system *given,
                              cubridge_md_part part, int32_t index, cubridge_report *report)
{
    if (!simulation)
        return NO_OBJECT;
    whole_system whole;
    error_sink errors = errors_of(simulation, report);
    cubridge_status status = take_system(&whole, given, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_md_update(simulation, &whole.system, part, index, errors);
    free(whole.customs);
    return status;
}

static cubridge_status constrain(void *simulation, uint32_t what, cubridge_report *report)
{
    return simulation ? cbr_md_constrain(simulation, what, errors_of(simulation, report))
                      : NO_OBJECT;
}

static void step_together(void *simulation, cubridge_md_member *members, size_t count)
{
    cbr_md_step_together(simulation, &cbr_md_table, members, count);
}

const cubridge_md_table cbr_md_table = {
    .size = sizeof cbr_md_table,
    .create = create,
    .destroy = cbr_md_destroy,
    .set_state = set_state,
    .get_state = get_state,
    .set_dynamics = set_dynamics,
    .evaluate = evaluate,
    .step = step,
    .measure = measure,
    .minimise = minimise,
    .draw_velocities = draw_velocities,
    .describe = describe,
    .make_whole = make_whole,
    .set_parameters = set_parameters,
    .update = update,
    .constrain = constrain,
    .step_together = step_together,
};
