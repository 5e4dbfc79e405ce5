/* The capability's table, where callers' structs become whole ones and results are handed back. */
#include "providers/md/common/engine/engine.h"
#include "providers/runtime/common/take.h"

#define TAKE_FOR(simulation, known, given, report) \
    ((simulation) ? TAKE(known, given, errors_of(simulation, report)) : NO_OBJECT)

static cubridge_status create(void *session, const cubridge_md_system *given, void **simulation,
                              cubridge_report *report)
{
    error_sink errors = {cbr_session_host(session), report};
    cubridge_md_system system;
    cubridge_md_nonbonded nonbonded;
    cubridge_status status = TAKE(&system, given, errors);
    if (status == CUBRIDGE_OK && system.nonbonded) {
        status = TAKE(&nonbonded, system.nonbonded, errors);
        system.nonbonded = &nonbonded;
    }
    return status == CUBRIDGE_OK ? cbr_md_create(session, &system, simulation, report) : status;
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
};
