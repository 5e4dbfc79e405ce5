/* A driver that ld.so does not take, and that would serve. The loader chooses it. */
#include "probes/check/surroundings/surroundings.h"

static const cbr_starter *starter_of(exam *state)
{
    return state->inquiry == ASK_NO_DRIVER ? NULL : &state->driver_probe->starter;
}

const cbr_candidate *choose_spare_driver(exam *state)
{
    return cbr_survey_driver(&state->survey, starter_of(state));
}

const cbr_candidate *choose_newer_driver(exam *state, int driver_version)
{
    return cbr_survey_newer_driver(&state->survey, &state->driver_probe->starter, driver_version);
}

bool may_have_newer_driver(const exam *state, const binary *driver, int driver_version)
{
    CBR_FOR_EACH (const cbr_candidate, other, *cbr_survey_drivers(&state->survey))
        if (!cbr_equal(other->real_path, driver->real_path) &&
            cbr_driver_may_be_newer(other, driver_version))
            return true;
    return false;
}

bool driver_is_in_doubt(const exam *state, binary *driver)
{
    const cbr_candidate *candidate = binary_candidate(driver);
    const cbr_machine *machine = state->survey.machine;
    return !candidate || !machine->kernel_module.count || !candidate->release.count ||
           cbr_driver_difference(state->arena, machine, candidate).code;
}
