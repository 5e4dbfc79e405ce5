/* cuprobe check: will this program, library or folder load here? */
#include "check/exam.h"
#include "json.h"
#include "terminal.h"

static void find_repairable(exam *state)
{
    CBR_FOR_EACH (subject, item, state->subjects) {
        repair plan = {0};
        trial repaired;
        if (item->set_aside || !has_error(&item->now))
            continue;
        plan_repair(item, &plan, &repaired);
        item->repairable = !has_error(&repaired);
    }
}

static void print_text(const exam *state)
{
    session *run = state->run;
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
            cbr_format(run->arena, "%s%s%s", title, *item->version ? " " : "", item->version);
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
    bool usable =
        exam_begin(&state, run, cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING);
    bool named = true;
    CBR_FOR_EACH (const char, operand, run->call->operands)
        named = named && exam_add_operand(&state, operand);
    if (usable && named) {
        exam_examine(&state);
        find_repairable(&state);
        report_packages(&state);
        report_verdict(&state);
    }
    if (named && run->json)
        json_print_report(run->arena, run->report, NULL);
    else if (named)
        print_text(&state);
    exam_end(&state);
    return named ? exit_status(run) : CLI_BAD_USAGE;
}

static int run_check(cli_call *call)
{
    return with_session(call, check);
}

static const cli_option options[] = {NO_GPU_OPTION, TIMEOUT_OPTION, JSON_OPTION, {0}};

const cli_command check_command = {
    "check",
    "PATH...",
    1,
    SIZE_MAX,
    "will this program, library or folder load here? If not: the cause and the fix",
    options,
    run_check};
