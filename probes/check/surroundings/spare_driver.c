/* A driver that ld.so does not take, and that would serve. */
#include "probes/check/surroundings/surroundings.h"

cbr_verdict judge_driver_by_name(const exam *state, const cbr_candidate *driver)
{
    cbr_question question = {
        .arena = state->arena, .candidates = state->spares.candidates, .wants = &(cbr_wants){0}};
    return cbr_judge_driver(&question, state->survey.machine, driver);
}

const cbr_candidate *choose_spare_driver(exam *state)
{
    const cbr_list *drivers = cbr_survey_drivers(&state->survey);
    CBR_FOR_EACH (const cbr_candidate, driver, *drivers) {
        const driver_answer *answer = map_get(&state->drivers, driver->real_path);
        if (!(answer && answer->failure.code) && !judge_driver_by_name(state, driver).code)
            return driver;
    }
    return NULL;
}
