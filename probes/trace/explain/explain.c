#include "probes/trace/explain/explain.h"

#include "probes/trace/explain/blind_spots.h"
#include "probes/trace/explain/unreached.h"
#include "probes/trace/explain/weigh.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

enum { LDSO_FATAL_STATUS = 127, MAX_NAMES_IN_NOTE = 6 };

typedef struct inquest {
    exam *state;
    const history *seen;
    const command *child;
    string_map alike;         /* the processes that have been examined, by what they did */
    cbr_list survived;        /* names that the program did without */
    const failure *doubtful;  /* the last that may be why the command failed */
    cbr_list files, names;    /* for run's --for and --opens */
    const char *library_path; /* that a troubled process had, if the command changed it */
    bool saw_cuda;
} inquest;

/* The code that wanted an object: not NVIDIA's own, and not one that opens it for others. */
static const request *wanted_by(const request *object)
{
    while (object->asker && (!object->path || is_nvidia_request(object) || is_go_between(object)))
        object = object->asker;
    return object;
}

/* The path by which a Python was started leads to its environment, and its real path does not. */
static const char *path_of(exam *state, const request *object)
{
    const char *started = object->process->started_as;
    binaries *files = &state->ldso.files;
    if (object->asker || !is_python(object->path))
        return object->path;
    if (binary_at(files, started) == binary_at(files, object->path))
        return started;
    const char *beside = cbr_path(state->arena, cbr_folder_of(state->arena, started), "python3");
    return binary_at(files, beside) == binary_at(files, object->path) ? beside : object->path;
}

static bool is_cuda(exam *state, const request *asked)
{
    if (is_nvidia_request(asked))
        return cbr_parse_library_name(cbr_base_name(asked->name)).library != CBR_NO_LIBRARY;
    loaded object = {.file = binary_at(&state->ldso.files, asked->path), .path = asked->path};
    return binary_gpu_code(object.file)->count || static_runtime_of(&object);
}

/* What first brought CUDA into a process, or NULL. */
static const request *user_of_cuda(exam *state, const process *running)
{
    const request *found = is_cuda(state, running->program) ? running->program : NULL;
    CBR_FOR_EACH (const request, asked, running->requests)
        if ((!found || is_go_between(found)) && has_succeeded(asked) && is_cuda(state, asked))
            found = wanted_by(asked);
    return found;
}

/* What Python opens is put down to the package that uses CUDA. */
static subject *try_as_seen(exam *state, const process *running, const request *object,
                            cbr_list failures, scrutiny how)
{
    subject *item = lone_subject(state, path_of(state, object));
    const request *user = is_go_between(object) ? user_of_cuda(state, running) : NULL;
    if (user && user != object)
        item->group = lone_subject(state, user->path)->group;
    replay_in_trials(item, running, failures, how);
    try_with(item, NULL, &item->now);
    return item;
}

static bool is_readable(exam *state, const process *running)
{
    return binary_at(&state->ldso.files, running->program->path)->status == CUBRIDGE_OK;
}

bool trace_prepare(exam *state, const history *seen)
{
    const process *running = seen->last_to_load;
    const request *user = running && running->started && is_readable(state, running)
                              ? user_of_cuda(state, running)
                              : NULL;
    if (user)
        try_as_seen(state, running, user, (cbr_list){0}, TRUST_THE_RUN);
    return user != NULL;
}

static bool is_troubled(const trial *tried)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity > CUBRIDGE_NOTE)
            return true;
    return false;
}

/* The name under which the process asked for what a problem is about. */
static const char *name_asked_for(const trial *tried, const problem *found)
{
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == found->library && wanted->by_name && !found->absent)
            return wanted->name;
    return found->library == CBR_DRIVER && !found->absent ? "libcuda.so.1" : name_of(found);
}

static void take_up(inquest *work, subject *item, const process *running)
{
    cbr_arena *arena = work->state->arena;
    const char *own = cbr_getenv("LD_LIBRARY_PATH") ? cbr_getenv("LD_LIBRARY_PATH") : "";
    const char *its = running->library_path ? running->library_path : "";
    cbr_list_add(arena, &work->state->subjects, item);
    work->saw_cuda |= item->now.uses_cuda;
    if (!is_troubled(&item->now))
        return;
    cbr_list_add_once(arena, &work->files, item->path);
    if (!cbr_equal(own, its))
        work->library_path = its;
    /* The files alone show what a program needs at its start. */
    CBR_FOR_EACH (const problem, found, item->now.problems) {
        const char *name = name_asked_for(&item->now, found);
        if (running->started && found->severity == CUBRIDGE_ERROR && is_nvidia_library(name))
            cbr_list_add_once(arena, &work->names, name);
    }
}

static bool suits_driver(const subject *item, const char *name)
{
    cbr_set majors = cbr_majors_of_name(cbr_parse_library_name(name));
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (majors & CBR_BIT(major->number) && machine_runs_major(item, major->number))
            return true;
    return false;
}

/* Of the names that a program tried for one library, this prefers the easiest to satisfy. */
static bool is_better_try(const subject *item, const request *a, const request *b)
{
    enum { MERITS = 5 };
    bool merits[2][MERITS];
    for (size_t i = 0; i < 2; i++) {
        const request *asked = i ? b : a;
        merits[i][0] = asked->path != NULL;
        merits[i][1] = !strchr(asked->name, '/');
        merits[i][2] = suits_driver(item, asked->name);
        merits[i][3] = !cbr_ends_with(asked->name, ".so");
        merits[i][4] = is_nvidia_library(asked->name) && find_spare_file(item, asked->name);
    }
    for (size_t i = 0; i < MERITS; i++)
        if (merits[0][i] != merits[1][i])
            return merits[0][i];
    return false;
}

static cbr_list best_tries(const subject *item, const cbr_list *failures)
{
    cbr_arena *arena = item->exam->arena;
    string_map best = {0};
    cbr_list kept = {0};
    CBR_FOR_EACH (const failure, failed, *failures) {
        const char *stem = stem_of(arena, failed->root->name);
        const failure *rival = map_get(&best, stem);
        if (!rival || is_better_try(item, failed->root, rival->root))
            map_put(arena, &best, stem, failed);
    }
    CBR_FOR_EACH (const failure, failed, *failures)
        if (map_get(&best, stem_of(arena, failed->root->name)) == failed)
            cbr_list_add(arena, &kept, failed);
    return kept;
}

/* The first trial learns of the driver, which decides between a program's names for a library. */
static void examine_culprit(inquest *work, const request *culprit, const cbr_list *failures)
{
    const process *running = ((const failure *)failures->items[0])->running;
    subject *item = try_as_seen(work->state, running, culprit, *failures, JUDGE_LIBRARIES);
    cbr_list best = best_tries(item, failures);
    if (best.count < failures->count)
        item = try_as_seen(work->state, running, culprit, best, JUDGE_LIBRARIES);
    take_up(work, item, running);
}

/* What NVIDIA's libraries probe for is their own affair, and not worth a note. */
static void examine_failures(inquest *work, const cbr_list *failures)
{
    cbr_arena *arena = work->state->arena;
    string_map by_culprit = {0};
    cbr_list culprits = {0};
    CBR_FOR_EACH (const failure, failed, *failures) {
        const request *root = failed->root;
        const request *culprit = wanted_by(root);
        if (failed->severity == CUBRIDGE_WARNING)
            work->doubtful = failed;
        if (failed->severity == CUBRIDGE_NOTE && !(root->asker && is_nvidia_request(root->asker)))
            cbr_list_add_once(arena, &work->survived, cbr_base_name(root->name));
        if (failed->severity != CUBRIDGE_ERROR)
            continue;
        if (!map_get(&by_culprit, culprit->path)) {
            map_put(arena, &by_culprit, culprit->path, NEW(arena, cbr_list));
            cbr_list_add(arena, &culprits, culprit);
        }
        cbr_list_add(arena, map_get(&by_culprit, culprit->path), failed);
    }
    CBR_FOR_EACH (const request, culprit, culprits)
        examine_culprit(work, culprit, map_get(&by_culprit, culprit->path));
}

/* A job's ranks and workers all do the same, and one of them is enough. */
static bool is_first_of_its_kind(inquest *work, const process *running)
{
    cbr_arena *arena = work->state->arena;
    const char *program = running->program->path;
    uint64_t hash = cbr_hash_bytes(CBR_HASH_START, program, strlen(program));
    CBR_FOR_EACH (const request, asked, running->requests) {
        const char *path = asked->path ? asked->path : asked->name;
        hash = cbr_hash_bytes(cbr_hash_bytes(hash, path, strlen(path)), &asked->fate,
                              sizeof asked->fate);
    }
    const char *key = cbr_format(arena, "%" PRIx64 " %d %s", hash, running->started,
                                 running->visible_devices ? running->visible_devices : "all");
    bool first = !map_get(&work->alike, key);
    map_put(arena, &work->alike, key, running);
    return first;
}

static void examine_process(inquest *work, const process *running)
{
    exam *state = work->state;
    int status = work->child->status;
    cbr_list failures = weigh_failures(state, work->seen, running, status != 0);
    examine_failures(work, &failures);
    bool called_undefined =
        WIFEXITED(status) && WEXITSTATUS(status) == LDSO_FATAL_STATUS && !running->exited;
    const request *user = user_of_cuda(state, running);
    if (!running->started || !(user || called_undefined))
        return;
    scrutiny how = called_undefined ? BIND_EVERYTHING : status ? JUDGE_LIBRARIES : TRUST_THE_RUN;
    take_up(work, try_as_seen(state, running, user ? user : running->program, (cbr_list){0}, how),
            running);
}

static const char *option_words(cbr_arena *arena, const char *option, const cbr_list *values)
{
    const char *text = "";
    CBR_FOR_EACH (const char, value, *values)
        text = cbr_format(arena, "%s%s %s", text, option, cbr_shell_word(arena, value));
    return text;
}

/* What cuprobe run must be told to make the same repair, since it does not watch. */
static const char *run_arguments(const inquest *work)
{
    cbr_arena *arena = work->state->arena;
    const char *path = work->library_path;
    return cbr_format(
        arena, "%s%s%s%s%s --%s", work->state->inquiry == ASK_NO_DRIVER ? " --no-gpu" : "",
        option_words(arena, " --for", &work->files), option_words(arena, " --opens", &work->names),
        path ? " --library-path " : "", path ? cbr_shell_word(arena, path) : "",
        option_words(arena, "", work->child->words));
}

static void report_last_act(exam *state, const failure *failed)
{
    const char *name = failed->lacking->name;
    cbr_arena *arena = state->arena;
    const char *path = path_of(state, wanted_by(failed->root));
    CBR_REPORT(
        state->report, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_WARNING, .path = path,
        .message = cbr_format(arena,
                              "%s did not find %s, and nothing was loaded after that\nnote   that "
                              "may be why the command failed, or may have been a harmless probe",
                              cbr_base_name(path), name),
        .fix = cbr_format(arena, "if the command's own message names it, install it%s",
                          strchr(name, '/') ? "" : ", or put its folder on LD_LIBRARY_PATH"));
}

static void report_survived(exam *state, cbr_list names)
{
    size_t more = names.count > MAX_NAMES_IN_NOTE ? names.count - MAX_NAMES_IN_NOTE : 0;
    const char *rest = more ? cbr_format(state->arena, " and %zu more", more) : "";
    names.count -= more;
    if (names.count)
        CBR_REPORT(state->report, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_NOTE,
                   .message = cbr_format(state->arena, "the command tried, and did without: %s%s",
                                         cbr_join(state->arena, &names, ", "), rest));
}

cbr_list trace_explain(exam *state, const history *seen, const command *child)
{
    inquest work = {.state = state, .seen = seen, .child = child};
    CBR_FOR_EACH (const process, running, seen->processes) {
        settle_aliases(state, running);
        if (is_readable(state, running) && is_first_of_its_kind(&work, running))
            examine_process(&work, running);
    }
    state->run_arguments = run_arguments(&work);
    cbr_list shim = exam_conclude(state);
    if (work.doubtful && !cubridge_report_error(state->report))
        report_last_act(state, work.doubtful);
    if (outcome_of(state->report) == LOADS)
        report_unreached(state, seen, child);
    report_blind_spots(state, seen, child, work.saw_cuda);
    report_survived(state, work.survived);
    if (!work.saw_cuda && outcome_of(state->report) == LOADS)
        CBR_REPORT(state->report, .code = CUBRIDGE_CPU_ONLY_BUILD, .severity = CUBRIDGE_NOTE,
                   .message = "nothing that the command loaded uses CUDA",
                   .fix = "if it should, trace a command that gets as far as the GPU, or give its "
                          "package to cuprobe check");
    return shim;
}
