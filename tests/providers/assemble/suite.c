#include "suite.h"

#undef NDEBUG
#include <assert.h>
#include <stdio.h>

cubridge_context *open_provider(cubridge_options options)
{
    options.size = sizeof options;
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    if (cubridge_open(&options, NULL, &context, report) != CUBRIDGE_OK)
        fail_msg("%s", cubridge_report_text(report, CUBRIDGE_ERROR));
    cubridge_report_destroy(report);
    return context;
}

cubridge_assembler assembler_for(cubridge_context *context, const problem *subject,
                                 int32_t max_frames)
{
    cubridge_assembler_config config = {sizeof config, subject->precision, subject->args.nall,
                                        max_frames};
    cubridge_assembler assembler;
    assert_int_equal(cubridge_assembler_create(context, &config, &assembler, NULL), CUBRIDGE_OK);
    assert(assembler.table); /* the static analyser does not know that CMocka's asserts leave */
    return assembler;
}

outcome outcome_of(cubridge_status status, cubridge_report *report)
{
    outcome result = {.status = status};
    const cubridge_diagnostic *error = cubridge_report_error(report);
    assert_int_equal(error ? error->code : CUBRIDGE_OK, status);
    if (error) {
        assert_string_not_equal(error->fix, "");
        snprintf(result.message, sizeof result.message, "%s", error->message);
    }
    cubridge_report_destroy(report);
    return result;
}

outcome solve_on(cubridge_context *context, problem *subject, int32_t max_frames)
{
    cubridge_assembler assembler = assembler_for(context, subject, max_frames);
    cubridge_report *report = cubridge_report_create();
    poison_outputs(subject);
    cubridge_status status = cubridge_assemble(&assembler, &subject->args, report);
    assert_int_equal(cubridge_assembler_wait(&assembler, NULL, NULL), CUBRIDGE_OK);
    cubridge_assembler_destroy(&assembler);
    return outcome_of(status, report);
}

void assert_same_outcome(outcome one, outcome other)
{
    assert_string_equal(one.message, other.message);
    assert_int_equal(one.status, other.status);
}

problem lone_slot(void)
{
    problem lone =
        problem_make(CUBRIDGE_F32, (recipe){.nloc = 1, .ghosts = HUGE_ROWS - 1, .nnei = 1});
    set_slot(&lone, 0, 7, 3, 5);
    lone.args.nloc = HUGE_ROWS;
    lone.args.nnei = HUGE_ROW_LENGTH;
    lone.args.flags = CUBRIDGE_SKIP_EMPTY;
    return lone;
}

void assert_lone_slot_was_last(const problem *lone)
{
    const size_t neighbour = 7;
    const size_t centre = HUGE_ROWS - 1;
    for (size_t i = 0; i < lone->counts[FORCE]; i++)
        assert_true(get(lone, FORCE, i) == 3 * (i == 3 * neighbour) - 3 * (i == 3 * centre));
    for (size_t i = 0; i < lone->counts[ATOM_VIRIAL]; i++)
        assert_true(get(lone, ATOM_VIRIAL, i) == 15 * (i == 9 * neighbour + 1));
    for (size_t i = 0; i < lone->counts[VIRIAL]; i++)
        assert_true(get(lone, VIRIAL, i) == 15 * (i == 1));
}
