/* cuprobe check: will this program, library or folder load here? */
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

static void print_libraries(session *run)
{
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
    print_items(run->arena, "", &libraries);
}

static void print_text(session *run, exam *state)
{
    outcome verdict = outcome_of(run->report);
    if (print_diagnostics(run->arena, stdout, run->report, CUBRIDGE_NOTE) &&
        verdict != WILL_NOT_LOAD)
        putchar('\n');
    if (verdict == LOADS) {
        print_row(run->arena, "ok",
                  state->inquiry == ASK_NO_DRIVER ? "it will load here, given a driver"
                                                  : "it will load here");
        print_libraries(run);
    } else if (verdict == CANNOT_TELL) {
        printf("cannot tell whether it will load here. This would settle it:\n  %s\n",
               cbr_printable(run->arena, settling_command(state), false));
    }
}

static void print_json(session *run, exam *state, const cbr_list *shim)
{
    cbr_arena *arena = run->arena;
    outcome verdict = outcome_of(run->report);
    cbr_list members = {0};
    cbr_list_add(arena, &members, cbr_format(arena, "\"verdict\": \"%s\"", outcome_name(verdict)));
    cbr_list_add(arena, &members,
                 cbr_format(arena, "\"settle_with\": %s",
                            verdict == CANNOT_TELL ? cbr_json_string(arena, settling_command(state))
                                                   : "null"));
    cbr_list_add(arena, &members, shim_json_member(arena, shim));
    json_print_report(arena, run->report, &members);
}

static bool fails_if_strict(const session *run, exam *state)
{
    if (outcome_of(run->report) != LOADS)
        return true;
    const char *operand = operand_without_cuda(state);
    if (operand)
        cli_error("%s has no CUDA support, which --strict requires", operand);
    return operand != NULL;
}

static int check(session *run)
{
    exam state;
    bool usable = exam_begin(&state, &run->probe,
                             cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING);
    bool named = add_operands(&state, &run->call->operands);
    cbr_list shim = usable && named ? exam_diagnose(&state) : (cbr_list){0};
    if (named && run->json)
        print_json(run, &state, &shim);
    else if (named)
        print_text(run, &state);
    bool refused = named && cli_given(run->call, "strict") && fails_if_strict(run, &state);
    exam_end(&state);
    return !named ? CLI_BAD_USAGE : refused ? CLI_FAILED : exit_status(run);
}

static int run_check(cli_call *call)
{
    return with_session(call, check);
}

static const cli_option options[] = {
    {"strict", NULL, "fail also if it cannot tell, or if there is no CUDA support"},
    NO_GPU_OPTION,
    TIMEOUT_OPTION,
    JSON_OPTION,
    {0}};

const cli_command check_command = {.name = "check",
                                   .operands = "PATH|MODULE...",
                                   .min_operands = 1,
                                   .max_operands = SIZE_MAX,
                                   .help = "will this program, library, folder or Python package "
                                           "load here? If not: the cause and the fix",
                                   .options = options,
                                   .run = run_check};
