/* cuprobe profile: describes this machine, for check --on to judge by elsewhere. */
#include "probes/profile/profile.h"

#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

/* A machine whose driver does not start is a fact worth saving, and no failure of this command. */
static bool save(session *run, const profile *machine, const char *file)
{
    file = file && cbr_equal(file, "-") ? NULL : file;
    const char *json = profile_as_json(run->arena, machine);
    int error = file && !run->arena->failed ? cbr_replace_file(run->arena, file, json) : 0;
    if (error)
        return cli_fail("%s cannot be written: %s", file, cbr_error_text(run->arena, error));
    if (!file && !run->arena->failed)
        fputs(json, stdout);
    cubridge_diagnostic failure = machine->driver.failure;
    failure.severity = CUBRIDGE_WARNING;
    if (failure.code)
        cbr_report_add(run->report, failure);
    return true;
}

static int describe_machine(session *run)
{
    exam state;
    bool saved = false;
    if (exam_begin(&state, &run->probe, ASK_EVERYTHING)) {
        profile machine = take_profile(&state);
        cbr_report_demote(run->report, 0, CUBRIDGE_WARNING, NULL);
        saved = save(run, &machine, cli_value(run->call, "out"));
    }
    exam_end(&state);
    print_diagnostics(run->arena, stderr, run->report, CUBRIDGE_WARNING);
    return saved ? CLI_OK : CLI_FAILED;
}

static int run_profile(cli_call *call)
{
    return with_session(call, describe_machine);
}

static const cli_option options[] = {{"out", "FILE", "write it there, and not to standard output"},
                                     TIMEOUT_OPTION,
                                     {"json", NULL, "no effect, since a profile is always JSON"},
                                     {0}};

const cli_command profile_command = {
    .name = "profile",
    .help =
        "describe this machine's driver, GPUs, glibc and CUDA libraries as JSON, for check --on",
    .options = options,
    .run = run_profile};
