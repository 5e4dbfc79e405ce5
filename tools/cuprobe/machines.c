#include "tools/cuprobe/machines.h"

#include "probes/check/scratch.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/terminal.h"

/* Each machine has an arena of its own, since a cluster may have hundreds. */
bool check_one(session *run, const profile *machine, answer *out)
{
    cbr_arena arena = {0};
    *out = (answer){.report = cubridge_report_create()};
    if (!out->report)
        on_no_memory();
    exam state;
    probe asker = {.arena = &arena, .report = out->report, .seconds = run->probe.seconds};
    inquiry how = cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING;
    bool usable = exam_begin(&state, &asker, how);
    bool supposed = !usable || !machine || exam_suppose(&state, machine);
    if (!supposed)
        print_diagnostics(&arena, stderr, out->report, CUBRIDGE_ERROR);
    bool named = supposed && add_operands(&state, &run->call->operands);
    cbr_list shim = usable && named ? exam_diagnose(&state) : (cbr_list){0};
    out->shim = cbr_copy(run->arena, shim_json_member(&arena, &shim));
    if (named && outcome_of(out->report) == CANNOT_TELL)
        out->settle_with = cbr_copy(run->arena, settling_command(&state));
    const char *plain = named && outcome_of(out->report) == LOADS && cli_given(run->call, "strict")
                            ? operand_without_cuda(&state)
                            : NULL;
    out->without_cuda = plain ? cbr_copy(run->arena, as_shown(&state, plain)) : NULL;
    exam_end(&state);
    run->arena->failed |= arena.failed;
    cbr_arena_free(&arena);
    return named;
}

bool is_refused(const session *run, const answer *given)
{
    outcome verdict = outcome_of(given->report);
    if (given->without_cuda)
        cli_error("%s has no CUDA support, which --strict requires", given->without_cuda);
    return cli_given(run->call, "strict") ? verdict != LOADS || given->without_cuda
                                          : verdict == WILL_NOT_LOAD;
}

cbr_list answer_members(cbr_arena *arena, const answer *given)
{
    cbr_list members = {0};
    cbr_list_add(arena, &members,
                 cbr_format(arena, "\"verdict\": \"%s\"", outcome_name(outcome_of(given->report))));
    cbr_list_add(arena, &members,
                 cbr_format(arena, "\"settle_with\": %s", json_or_null(arena, given->settle_with)));
    cbr_list_add(arena, &members, given->shim);
    return members;
}

bool restate(session *run, cbr_arena *arena, profile *machine)
{
    const char *driver = cli_value(run->call, "driver");
    cbr_list given = cli_values(run->call, "arch");
    const char *gpus = cbr_join(arena, &given, ",");
    if (driver && !state_driver(arena, machine, driver))
        return !cli_bad_usage(run->call,
                              "--driver takes a release such as 535 or 535.104.05, or a version "
                              "of CUDA such as 12.2, not '%s'",
                              driver);
    if (given.count && !state_gpus(arena, machine, gpus))
        return !cli_bad_usage(
            run->call, "--arch takes GPU architectures such as 70,80 or sm_90, not '%s'", gpus);
    if (driver && machine->file && !machine->driver.facts.devices.count)
        return !cli_bad_usage(run->call, "%s shows no GPU, so --driver needs --arch too",
                              machine->file);
    return true;
}
