#include "probes/trace/explain/replay.h"

#include <stdlib.h>
#include <string.h>

typedef struct replay {
    witness base;
    exam *state;
    const process *running;
    cbr_list failures;
    scrutiny how;

    /* These belong to the trial in hand. */
    size_t place;            /* among the requests, of the start or dlopen() that is replayed */
    const string_map *links; /* of a planned repair, or NULL */
    cbr_list proven;         /* the objects that ld.so has accepted */
} replay;

/* The requests of one dlopen() follow each other. */
static const request *mapped_as(const replay *again, const char *name)
{
    const cbr_list *requests = &again->running->requests;
    for (size_t i = again->place; i < requests->count; i++) {
        const request *asked = requests->items[i];
        if (asked->root != ((const request *)requests->items[again->place])->root)
            break;
        if (was_mapped(asked) && cbr_equal(asked->name, name))
            return asked;
    }
    return NULL;
}

/* A name for which a repair has a link is searched for anew. */
static const char *file_that_was_taken(void *the_replay, const loaded *user, const char *name)
{
    (void)user;
    const replay *again = the_replay;
    const request *asked = mapped_as(again, name);
    return asked && !(again->links && map_get(again->links, name)) ? asked->path : NULL;
}

static void credit_rules(const replay *again, ldso_process *model, size_t first)
{
    for (size_t i = first; i < model->objects.count; i++) {
        loaded *object = model->objects.items[i];
        const request *asked = mapped_as(again, object->name);
        if (!asked || !cbr_equal(asked->path, object->path) ||
            cbr_equal(object->found_by, "LD_PRELOAD"))
            continue;
        bool has_runpath = object->loader && object->loader->file->elf.runpath;
        object->found_by = !cbr_equal(asked->found_by, "run path") ? asked->found_by
                           : has_runpath                           ? "RUNPATH"
                                                                   : "RPATH";
    }
}

static loaded *object_of(const ldso_process *model, const binary *file)
{
    CBR_FOR_EACH (loaded, object, model->objects)
        if (object->file == file)
            return object;
    return model->program;
}

static loaded *asker_of(ldso_process *model, const request *asked)
{
    return object_of(model, binary_at(&model->machine->files, asked->asker->path));
}

/* The model would take relative folders from cuprobe's working directory. */
static const char *library_path_in(cbr_arena *arena, const char *list, const char *directory)
{
    cbr_list folders = {0};
    for (bool more = list && *list; more; list++) {
        const char *folder = cbr_copy_part(arena, list, strcspn(list, ":;"));
        bool stays = folder[0] == '/' || folder[0] == '$';
        cbr_list_add(arena, &folders, stays ? folder : cbr_path(arena, directory, folder));
        list += strlen(folder);
        more = *list != '\0';
    }
    return cbr_join(arena, &folders, ":");
}

/* Whatever the model has against these objects, ld.so had nothing. That does not hold for the
 * files that a repair brings in. */
static void accept(replay *again, ldso_process *model, size_t first_object, size_t first_fault)
{
    if (!again->links)
        model->faults.count = first_fault;
    for (size_t i = first_object; i < model->objects.count; i++)
        if (!cbr_starts_with(((const loaded *)model->objects.items[i])->path, LDSO_PLANNED_FOLDER))
            cbr_list_add(again->state->arena, &again->proven, model->objects.items[i]);
}

static void start(replay *again, ldso_process *model, const repair *plan)
{
    cbr_arena *arena = again->state->arena;
    const process *running = again->running;
    const failure *first = again->failures.count ? again->failures.items[0] : NULL;
    const char *directory = first ? first->root->directory : running->program->directory;
    const char *preload = running->preload ? running->preload : "";
    for (size_t i = plan ? plan->preloads.count : 0; i-- > 0;)
        preload = cbr_format(arena, LDSO_PLANNED_FOLDER "/%s:%s",
                             (const char *)plan->preloads.items[i], preload);
    again->place = 0;
    again->links = plan ? &plan->links : NULL;
    again->proven = (cbr_list){0};
    *model = (ldso_process){
        .machine = &again->state->ldso,
        .environment = {.library_path = library_path_in(arena, running->library_path, directory),
                        .preload = preload,
                        .planned_links = again->links},
        .host_preloads = file_that_was_taken,
        .host = again};
    const char *path = running->program->path;
    ldso_start(model, binary_at(&again->state->ldso.files, path), path, NULL);
    credit_rules(again, model, 0);
    if (running->started)
        accept(again, model, 0, 0);
}

static loaded *open_again(replay *again, ldso_process *model, size_t place, ldso_fault *fault)
{
    const request *asked = again->running->requests.items[place];
    size_t objects = model->objects.count;
    size_t faults = model->faults.count;
    bool by_path = strchr(asked->name, '/') && asked->fate == FATE_NOT_MAPPED;
    again->place = place;
    loaded *object =
        ldso_open(model, asker_of(model, asked), by_path ? asked->path : asked->name, fault);
    credit_rules(again, model, objects);
    if (has_succeeded(asked) && !asked->maybe_undone)
        accept(again, model, objects, faults);
    return object;
}

static void add_opened_use(const subject *item, trial *tried, const request *asked, loaded *object)
{
    const char *name = cbr_base_name(asked->name);
    use wanted = {.library = cbr_parse_library_name(name).library,
                  .name = name,
                  .user = asker_of(&tried->process, asked),
                  .object = object,
                  .by_name = true};
    tried->uses_cuda |= object ? wanted.library != CBR_NO_LIBRARY : is_nvidia_library(name);
    if (wanted.library != CBR_NO_LIBRARY && !(object && is_nvidia_object(wanted.user)))
        add_use(item, tried, wanted);
}

/* judge_driver() explains a driver that is absent. No link helps a path that is wrong. */
static void add_absence(const subject *item, trial *tried, const ldso_fault *fault)
{
    cbr_arena *arena = item->exam->arena;
    if (strchr(fault->name, '/') && !fault->path)
        ADD_PROBLEM(item, tried, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_ERROR,
                    .library = CBR_NO_LIBRARY, .path = fault->name,
                    .message = cbr_format(arena, "%s opens %s, which does not exist",
                                          cbr_base_name(item->path), fault->name),
                    .fix = "install it there, or give the program the path where it is");
    else if (cbr_parse_library_name(fault->name).library != CBR_DRIVER)
        add_link_problem(item, tried, fault, CUBRIDGE_ERROR);
}

static bool is_repeated(const replay *again, const request *root)
{
    CBR_FOR_EACH (const failure, failed, again->failures)
        if (failed->root == root)
            return true;
    return false;
}

/* A library that was closed again is left out, unless it is NVIDIA's or the subject. */
static bool has_a_part(const subject *item, const request *asked)
{
    return asked->fate == FATE_LOADED ||
           (asked->fate == FATE_CLOSED &&
            (is_nvidia_library(cbr_base_name(asked->name)) ||
             binary_at(&item->exam->ldso.files, asked->path) == item->file));
}

static loaded *link_as_seen(subject *item, const repair *plan, trial *out)
{
    replay *again = (replay *)item->witness;
    size_t left = again->failures.count ? again->failures.count : SIZE_MAX;
    start(again, &out->process, plan);
    CBR_FOR_EACH (const request, asked, again->running->requests) {
        bool failed = is_repeated(again, asked);
        ldso_fault fault;
        if (!left || !is_dlopen(asked) || !(failed || has_a_part(item, asked)))
            continue;
        loaded *object = open_again(again, &out->process, asked_at, &fault);
        if (object || failed)
            add_opened_use(item, out, asked, object);
        if (!object && failed)
            add_absence(item, out, &fault);
        left -= failed;
    }
    again->place = again->running->requests.count;
    return object_of(&out->process, item->file);
}

static bool is_proven(const replay *again, const loaded *object)
{
    CBR_FOR_EACH (const loaded, known, again->proven)
        if (known == object)
            return true;
    return false;
}

/* The faults that remain are known to have been met, so none is left to lazy binding. */
static void bind_unproven(const replay *again, ldso_process *model)
{
    cbr_list kept = {0};
    ldso_bind(model, true);
    CBR_FOR_EACH (ldso_fault, fault, model->faults) {
        bool stands = is_proven(again, fault->user) &&
                      (!fault->provider || is_proven(again, fault->provider));
        bool excused = stands || (fault->lazy && !again->running->started);
        fault->lazy = false;
        if (!excused || again->how == BIND_EVERYTHING)
            cbr_list_add(again->state->arena, &kept, fault);
    }
    model->faults = kept;
}

/* What was seen has the last word, if the model finds nothing wrong. */
static void add_unexplained(subject *item, trial *tried, const failure *failed)
{
    const request *lacking = failed->lacking;
    if (lacking && lacking->fate == FATE_NOT_FOUND) {
        add_absence(item, tried,
                    &(ldso_fault){.kind = LDSO_NOT_FOUND,
                                  .user = asker_of(&tried->process, lacking),
                                  .name = lacking->name});
        return;
    }
    const char *path = lacking ? lacking->path : failed->root->path;
    const char *hint = lacking ? "memory may be short, as under ulimit -v"
                               : "a symbol's library may have been loaded without RTLD_GLOBAL, or "
                                 "static TLS may be used up";
    ADD_PROBLEM(item, tried, .code = lacking ? CUBRIDGE_DAMAGED_FILE : CUBRIDGE_SYMBOL_MISSING,
                .severity = CUBRIDGE_ERROR, .library = CBR_NO_LIBRARY, .path = path,
                .message = cbr_format(item->exam->arena,
                                      "ld.so could not %s %s, and the files do not show why\n"
                                      "note   %s",
                                      lacking ? "map" : "relocate", path, hint),
                .fix = "run the command with LD_DEBUG=libs, and see what ld.so says of that file");
}

static void judge_files(subject *item, trial *tried)
{
    const replay *again = (const replay *)item->witness;
    const failure *first = again->failures.count ? again->failures.items[0] : NULL;
    judge_stubs(item, tried);
    if (again->how == TRUST_THE_RUN) {
        CBR_FOR_EACH (const loaded, object, tried->process.objects)
            judge_identity(item, tried, object);
        return;
    }
    if (first || again->how == BIND_EVERYTHING)
        bind_unproven(again, &tried->process);
    judge_intruders(item, tried);
    judge_libraries(item, tried);
    if (first && first->lacking && first->lacking->path)
        judge_stack(item, tried);
    if (first && !has_error(tried))
        judge_mapping(item, tried);
    if (first && !first->lacking && !has_error(tried))
        judge_tls(item, tried);
    if (first && !again->links && !has_error(tried))
        add_unexplained(item, tried, first);
}

static bool was_opened(const replay *again, const char *path)
{
    CBR_FOR_EACH (const request, asked, again->running->requests)
        if (is_dlopen(asked) && asked->path && cbr_equal(asked->path, path))
            return true;
    return false;
}

/* A package may load a back end for each kind of GPU, as xFormers does, and use one that fits. */
static bool is_for_other_gpus(const subject *item, const trial *tried, const problem *found)
{
    const replay *again = (const replay *)item->witness;
    cbr_arena *arena = item->exam->arena;
    if (found->library != CBR_NO_LIBRARY ||
        (found->code != CUBRIDGE_GPU_UNSUPPORTED && found->code != CUBRIDGE_PTX_TOO_NEW) ||
        !was_opened(again, found->path))
        return false;
    const char *site = site_around(item->exam, found->path);
    const char *home = site && cbr_path_within(found->path, site)
                           ? package_folder(arena, site, found->path)
                           : cbr_folder_of(arena, found->path);
    CBR_FOR_EACH (const request, asked, again->running->requests)
        if (is_dlopen(asked) && was_mapped(asked) && cbr_path_within(asked->path, home) &&
            !is_blamed(tried, asked->path) &&
            binary_gpu_code(binary_at(&item->exam->ldso.files, asked->path))->count)
            return true;
    return false;
}

/* A warning is a doubt about what the files will do, and a run that succeeds has settled it. That
 * NVRTC was opened by name is no sign of PTX, since Python opens it for whoever links to it. */
static void excuse(subject *item, trial *tried, bool trusted)
{
    cbr_list excused = {0};
    CBR_FOR_EACH (const problem, found, tried->problems) {
        bool is_settled = found->severity == CUBRIDGE_WARNING &&
                          (trusted || (item->site && found->code == CUBRIDGE_PTX_TOO_NEW));
        if (is_settled || is_for_other_gpus(item, tried, found))
            cbr_list_add(item->exam->arena, &excused, found);
    }
    CBR_FOR_EACH (problem, found, excused) {
        found->severity = CUBRIDGE_NOTE;
        found->fix = "";
    }
}

/* Where Python itself asks for a library, it does so for a loaded package that searches. That
 * package's extra brings the others too, which the run did not live to ask for. */
static void offer_extra(exam *state, const trial *tried, problem *found)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const subject *user = is_nvidia_object(object) ? NULL : lone_subject(state, object->path);
        const requirement *wanted =
            user && package_searches(user) ? own_requirement_for(user, found->absent) : NULL;
        if (wanted && wanted->extra && !package_named(state, user->site, wanted->name))
            found->fix = extra_fix(user, tried, wanted);
    }
}

/* The driver is asked in a child, which should see the GPUs that the process saw. */
static void see_same_gpus(const process *running)
{
    if (running->visible_devices)
        setenv("CUDA_VISIBLE_DEVICES", running->visible_devices, 1);
    else
        unsetenv("CUDA_VISIBLE_DEVICES");
}

static void judge_as_seen(subject *item, trial *tried)
{
    see_same_gpus(((const replay *)item->witness)->running);
    bool trusted = ((const replay *)item->witness)->how == TRUST_THE_RUN;
    judge_files(item, tried);
    if (item->site && !trusted && judge_framework(item, tried))
        return;
    if (tried->uses_cuda && item->exam->inquiry != ASK_NO_DRIVER)
        judge_driver(item, tried);
    if (item->site)
        judge_requirements(item, tried);
    CBR_FOR_EACH (problem, found, tried->problems)
        if (found->absent && !found->fix && found->library < CBR_DRIVER &&
            found->severity == CUBRIDGE_ERROR)
            offer_extra(item->exam, tried, found);
    excuse(item, tried, trusted);
}

void replay_in_trials(subject *item, const process *running, cbr_list failures, scrutiny how)
{
    replay *again = NEW(item->exam->arena, replay);
    *again = (replay){.base = {.link = link_as_seen, .judge = judge_as_seen},
                      .state = item->exam,
                      .running = running,
                      .failures = failures,
                      .how = how};
    item->witness = &again->base;
}

bool replay_fails(exam *state, const process *running, const request *root)
{
    replay again = {.state = state, .running = running};
    ldso_process model;
    ldso_fault fault;
    start(&again, &model, NULL);
    CBR_FOR_EACH (const request, asked, running->requests) {
        if (is_dlopen(asked) && (asked == root || asked->fate == FATE_LOADED))
            open_again(&again, &model, asked_at, &fault);
        if (asked == root)
            break;
    }
    bind_unproven(&again, &model);
    return model.faults.count > 0;
}
