/* cuprobe check: will this program, library or folder load here? */
#include "probes/check/shim.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/terminal.h"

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

/* Stand-ins are only weighed where the real libraries on this machine are not enough. */
static cbr_list weigh_shim(exam *state)
{
    cbr_list verdicts = {0};
    CBR_FOR_EACH (subject, item, state->subjects) {
        repair plan = {.may_stand_in = true};
        trial shimmed = item->now;
        if (item->set_aside)
            continue;
        if (!item->repairable)
            plan_repair(item, &plan, &shimmed);
        const shim_verdict *verdict = add_shim_verdict(&verdicts, item, &shimmed);
        if (verdict && plan.has_stand_ins) {
            item->shim_repairs = verdict->works;
            report_shim_verdict(verdict);
        }
    }
    return verdicts;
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
    bool usable =
        exam_begin(&state, run, cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_EVERYTHING);
    bool named = true;
    cbr_list shim = {0};
    CBR_FOR_EACH (const char, operand, run->call->operands)
        named = named && exam_add_operand(&state, operand);
    if (usable && named) {
        exam_examine(&state);
        find_repairable(&state);
        shim = weigh_shim(&state);
        report_packages(&state);
        report_verdict(&state);
    }
    cbr_list members = {0};
    cbr_list_add(run->arena, &members, shim_json_member(run->arena, &shim));
    if (named && run->json)
        json_print_report(run->arena, run->report, &members);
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
