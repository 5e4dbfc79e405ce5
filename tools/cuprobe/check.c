/* cuprobe check: will this program, library or folder load here, or on another machine? */
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/machines.h"
#include "tools/cuprobe/terminal.h"

static void print_libraries(session *run, const cubridge_report *report)
{
    cbr_list libraries = {0};
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(report, i)); i++) {
        const char *title = cbr_equal(item->name, "cuda") && *item->version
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

static const char *place_in_words(session *run, const profile *stated)
{
    cbr_arena *arena = run->arena;
    if (!stated)
        return cli_given(run->call, "no-gpu") ? "here, given a driver" : "here";
    const char *gpus = gpus_in_words(arena, stated);
    return cbr_format(arena, "with %s, %s%s", driver_in_words(arena, stated),
                      *gpus ? "on " : "if it suits the GPU, which --arch would tell", gpus);
}

static void print_text(session *run, const answer *given, const profile *stated)
{
    cbr_arena *arena = run->arena;
    outcome verdict = outcome_of(given->report);
    if (print_diagnostics(arena, stdout, given->report, CUBRIDGE_NOTE) && verdict != WILL_NOT_LOAD)
        putchar('\n');
    if (verdict == LOADS) {
        print_row(arena, "ok", cbr_format(arena, "it will load %s", place_in_words(run, stated)));
        print_libraries(run, given->report);
    } else if (verdict == CANNOT_TELL) {
        printf("cannot tell whether it will load %s. This would settle it:\n  %s\n",
               stated ? "there" : "here", cbr_printable(arena, given->settle_with, false));
    }
}

static void print_json(session *run, const answer *given, const profile *stated)
{
    cbr_arena *arena = run->arena;
    cbr_list members = answer_members(arena, given);
    if (stated)
        cbr_list_add(
            arena, &members,
            cbr_format(arena, "\"machine\": {%s}", profile_summary_as_json(arena, stated)));
    json_print_report(arena, given->report, &members);
}

static int check(session *run)
{
    const cli_call *call = run->call;
    bool is_stated = cli_given(call, "driver") || cli_given(call, "arch");
    if (cli_given(call, "no-gpu") && (is_stated || cli_given(call, "on")))
        return cli_bad_usage(call, "--no-gpu leaves out the driver that --driver, --arch and --on "
                                   "describe; they need no GPU here");
    if (cli_given(call, "on"))
        return check_on_profiles(run);
    profile machine = stated_machine(run->arena);
    const profile *stated = is_stated ? &machine : NULL;
    if (!restate(run, run->arena, &machine))
        return CLI_BAD_USAGE;
    answer given;
    int status = CLI_BAD_USAGE;
    if (check_one(run, stated, &given)) {
        (run->json ? print_json : print_text)(run, &given, stated);
        status = is_refused(run, &given) ? CLI_FAILED : CLI_OK;
    }
    cubridge_report_destroy(given.report);
    return status;
}

static int run_check(cli_call *call)
{
    return with_session(call, check);
}

static const cli_option options[] = {
    {"strict", NULL, "fail also if it cannot tell, or if there is no CUDA support"},
    {"driver", "RELEASE",
     "judge for a machine with this driver, such as 535, and not for this one"},
    {"arch", "LIST", "judge for a machine with these GPUs, such as 70,80"},
    {"on", "FILE...", "judge for each machine that cuprobe profile has described"},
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
