/* cuprobe run and cuprobe env: the repair, applied to a command or printed for a shell. */
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These are the exit statuses that a shell gives for the same failures. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

/* Whoever opts into stand-ins must hear which functions those refuse. */
static void print_remains(session *run, const repair *plan)
{
    bool failed = cubridge_report_error(run->report) != NULL;
    bool warn = plan->has_stand_ins || (plan->may_stand_in && failed);
    print_diagnostics(run->arena, stderr, run->report, warn ? CUBRIDGE_WARNING : CUBRIDGE_ERROR);
}

/* Returns the folder of the links, or says why not and returns NULL. */
static const char *write_links(cbr_arena *arena, const repair *plan, const char *lasting)
{
    const char *folder = NULL;
    const char *error = lasting ? write_lasting_links(arena, plan, lasting, &folder)
                                : write_cached_links(arena, plan, &folder);
    if (error)
        cli_error("%s", error);
    return folder;
}

static const char *preload_list(cbr_arena *arena, const repair *plan, const char *folder)
{
    cbr_list paths = {0};
    CBR_FOR_EACH (const char, name, plan->names)
        if (cbr_list_has(&plan->preloads, name))
            cbr_list_add(arena, &paths, cbr_path(arena, folder, name));
    return cbr_join(arena, &paths, ":");
}

static void prepend(cbr_arena *arena, const char *variable, const char *value)
{
    const char *old = cbr_getenv(variable);
    if (*value)
        setenv(variable, old ? cbr_format(arena, "%s:%s", value, old) : value, 1);
}

int refuse_command(const char *name, int error)
{
    cli_error("%s cannot be run: %s", name, strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

static int execute(cbr_arena *arena, const cbr_list *words)
{
    char **arguments = must_allocate(arena, (words->count + 1) * sizeof *arguments);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    fflush(NULL);
    execvp(arguments[0], arguments);
    return refuse_command(arguments[0], errno);
}

/* With --opens, a Python stands for itself, and not for all the packages of its environment. */
static bool add_openers(session *run, exam *state, const cbr_list *operands)
{
    cbr_arena *arena = run->arena;
    cbr_list others = {0};
    state->opens = cli_values(run->call, "opens");
    CBR_FOR_EACH (const char, operand, *operands) {
        const char *path = find_command_path(arena, operand);
        if (state->opens.count && path && is_python(path) &&
            binary_at(&state->ldso.files, path)->status == CUBRIDGE_OK)
            cbr_list_add(arena, &state->subjects, lone_subject(state, path));
        else
            cbr_list_add(arena, &others, operand);
    }
    return add_operands(state, &others);
}

static void set_library_path(const char *list)
{
    if (list)
        setenv("LD_LIBRARY_PATH", list, 1);
    else
        unsetenv("LD_LIBRARY_PATH");
}

/* A command that sets its own library path would drop the links, or put its own folders first. */
static bool plan_for_own_path(exam *state, repair *plan, const char *its_path)
{
    const char *given = getenv("LD_LIBRARY_PATH");
    const char *ours = given ? cbr_copy(state->arena, given) : NULL;
    set_library_path(its_path);
    bool planned = exam_plan_repair(state, plan);
    set_library_path(ours);
    CBR_FOR_EACH (const char, name, plan->names)
        if (!cbr_list_has(&plan->on_demand, name))
            cbr_list_add_once(state->arena, &plan->preloads, name);
    return planned;
}

static int run_repaired(session *run)
{
    exam state;
    repair plan = {.may_stand_in = cli_given(run->call, "shim")};
    bool go = exam_begin(&state, &run->probe,
                         cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_IF_IN_DOUBT);
    const char *its_path = cli_value(run->call, "library-path");
    cbr_list named = cli_values(run->call, "for");
    if (named.count == 0 && cli_given(run->call, "opens"))
        cbr_list_add(run->arena, &named, run->call->operands.items[0]);
    bool known = add_openers(run, &state, &named);
    if (named.count == 0)
        exam_add_command(&state, &run->call->operands);
    go = go && known &&
         (its_path ? plan_for_own_path(&state, &plan, its_path) : exam_plan_repair(&state, &plan));
    if (go && named.count == 0 && state.inquiry != ASK_NO_DRIVER && !exam_found_cuda(&state))
        plan_driver_alone(&state, &plan);
    const char *folder = go && plan.names.count ? write_links(run->arena, &plan, NULL) : "";
    /* The program may not need what stays broken, so it is run all the same. */
    print_remains(run, &plan);
    if (go && folder) {
        prepend(run->arena, "LD_LIBRARY_PATH", folder);
        prepend(run->arena, "LD_PRELOAD", preload_list(run->arena, &plan, folder));
    }
    exam_end(&state);
    if (!known)
        return CLI_BAD_USAGE;
    return go && folder ? execute(run->arena, &run->call->operands) : CLI_FAILED;
}

static void print_export(cbr_arena *arena, const char *variable, const char *value)
{
    if (*value)
        printf("export %s=%s\"${%s:+:$%s}\"\n", variable, cbr_shell_word(arena, value), variable,
               variable);
}

/* A running process cannot change its library path, but it can load these by path. */
static void print_load_order(session *run, exam *state, const repair *plan)
{
    cbr_list shim = {0};
    cbr_list paths = {0};
    cbr_list sonames = {0};
    cbr_list members = {0};
    CBR_FOR_EACH (const char, name, plan->names) {
        const char *path = cbr_json_string(run->arena, map_get(&plan->links, name));
        if (cbr_list_has(&paths, path) || cbr_list_has(&plan->on_demand, name))
            continue;
        cbr_list_add(run->arena, &paths, path);
        cbr_list_add(run->arena, &sonames, cbr_json_string(run->arena, name));
    }
    cbr_list_add(run->arena, &members, json_array_member(run->arena, "load", &paths));
    cbr_list_add(run->arena, &members, json_array_member(run->arena, "load_sonames", &sonames));
    CBR_FOR_EACH (subject, item, state->subjects)
        if (!item->set_aside)
            add_shim_verdict(&shim, item, &item->now);
    cbr_list_add(run->arena, &members, shim_json_member(run->arena, &shim));
    json_print_report(run->arena, run->report, &members);
}

static int print_environment(session *run)
{
    const char *lasting = cli_value(run->call, "dir");
    exam state;
    repair plan = {.may_stand_in = cli_given(run->call, "shim")};
    bool go =
        exam_begin(&state, &run->probe,
                   lasting || cli_given(run->call, "no-gpu") ? ASK_NO_DRIVER : ASK_IF_IN_DOUBT);
    bool known = add_openers(run, &state, &run->call->operands);
    if (!go || !known || !exam_plan_repair(&state, &plan))
        plan = (repair){0};

    const char *folder = "";
    if (known && (lasting || (plan.names.count && !run->json)))
        folder = write_links(run->arena, &plan, lasting);
    if (known && run->json) {
        print_load_order(run, &state, &plan);
    } else if (folder) {
        print_remains(run, &plan);
        print_export(run->arena, "LD_LIBRARY_PATH", folder);
        print_export(run->arena, "LD_PRELOAD", preload_list(run->arena, &plan, folder));
    }
    exam_end(&state);
    return !known ? CLI_BAD_USAGE : folder ? exit_status(run) : CLI_FAILED;
}

static int run_run(cli_call *call)
{
    return with_session(call, run_repaired);
}

static int run_env(cli_call *call)
{
    return with_session(call, print_environment);
}

/* clang-format off */
#define OPENS_OPTION {"opens", "SONAME", "it also opens this library at run time, as cuprobe trace has seen; may be repeated"}
/* clang-format on */

static const cli_option run_options[] = {
    {"for", "PATH",
     "repair for this library, package or folder, and not for the command; may be repeated"},
    OPENS_OPTION,
    {"library-path", "LIST", "the command sets LD_LIBRARY_PATH to this, so preload the repair"},
    SHIM_OPTION,
    NO_GPU_OPTION,
    TIMEOUT_OPTION,
    {0}};

const cli_command run_command = {.name = "run",
                                 .operands = "-- COMMAND...",
                                 .min_operands = 1,
                                 .max_operands = SIZE_MAX,
                                 .help = "run a command with the right CUDA libraries in front",
                                 .options = run_options,
                                 .run = run_run};

static const cli_option env_options[] = {
    {"dir", "DIR", "write the links here for good, as for an image, and leave the driver out"},
    OPENS_OPTION,
    SHIM_OPTION,
    NO_GPU_OPTION,
    TIMEOUT_OPTION,
    JSON_OPTION,
    {0}};

const cli_command env_command = {.name = "env",
                                 .operands = "PATH...",
                                 .min_operands = 1,
                                 .max_operands = SIZE_MAX,
                                 .help = "print the same repair as exports for sh",
                                 .options = env_options,
                                 .run = run_env};
