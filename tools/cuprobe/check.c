/* cuprobe check: will this program, library or folder load here? */
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

static void print_text(session *run, const exam *state)
{
    size_t printed = print_diagnostics(run->arena, stdout, run->report, CUBRIDGE_NOTE);
    if (cubridge_report_error(run->report))
        return;
    if (printed)
        putchar('\n');
    cbr_list libraries = {0};
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++) {
        const char *title = cbr_equal(item->name, "cuda")
                                ? "driver for CUDA"
                                : cbr_libraries[cbr_library_named(item->name)].title;
        const char *text =
            cbr_equal(item->reason, CBR_STAND_IN_REASON)
                ? cbr_format(run->arena, "%s (stand-in)", item->soname)
                : cbr_format(run->arena, "%s%s%s", title, *item->version ? " " : "", item->version);
        cbr_list_add_once(run->arena, &libraries, text);
    }
    print_row(run->arena, "ok",
              state->inquiry == ASK_NO_DRIVER ? "it will load here, given a driver"
                                              : "it will load here");
    print_items(run->arena, "", &libraries);
}

static int check(session *run)
{
    exam state;
    bool usable = exam_begin(&state, &run->probe,
                             cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING);
    bool named = add_operands(&state, &run->call->operands);
    cbr_list shim = usable && named ? exam_diagnose(&state) : (cbr_list){0};
    cbr_list members = {0};
    cbr_list_add(
        run->arena, &members,
        cbr_format(run->arena, "\"verdict\": \"%s\"", outcome_name(outcome_of(run->report))));
    cbr_list_add(run->arena, &members, shim_json_member(run->arena, &shim));
    if (named && run->json)
        json_print_report(run->arena, run->report, &members);
    else if (named)
        print_text(run, &state);
    exam_end(&state);
    return named ? exit_status(run) : CLI_BAD_USAGE;
}

static int run_check(cli_call *call)
{
    return with_session(call, check);
}

static const cli_option options[] = {NO_GPU_OPTION, TIMEOUT_OPTION, JSON_OPTION, {0}};

const cli_command check_command = {
    .name = "check",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .help = "will this program, library or folder load here? If not: the cause and the fix",
    .options = options,
    .run = run_check};
