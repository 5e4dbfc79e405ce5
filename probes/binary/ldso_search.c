/* ld.so's search: RPATH, LD_LIBRARY_PATH, RUNPATH, the cache, and the default folders. */
#include "probes/binary/ldso.h"

#include "loader/base/c_locale.h"
#include "loader/base/files.h"
#include "loader/base/mounts.h"
#include "loader/base/text.h"
#include "loader/internal.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void ldso_machine_read(cbr_arena *arena, const cbr_machine *machine, ldso_machine *out)
{
    *out = (ldso_machine){.arena = arena, .files = {arena}, .machine = machine};
}

static const string_map *cache_at(ldso_machine *machine, const char *path)
{
    string_map *cache = map_get(&machine->caches, path);
    if (cache)
        return cache;
    map_put(machine->arena, &machine->caches, path, cache = NEW(machine->arena, string_map));
    cbr_list entries = cbr_ldcache_read(machine->arena, path);
    CBR_FOR_EACH (const cbr_cache_entry, entry, entries)
        if (!map_get(cache, entry->name))
            map_put(machine->arena, cache, entry->name, entry->path);
    return cache;
}

/* Guix keeps a cache in the program's own item of the store, which is where ld.so's item is too. */
static const char *cache_of_program(cbr_arena *arena, const interpreter *ldso,
                                    const loaded *program)
{
    const char *item = cbr_folder_of(arena, cbr_folder_of(arena, ldso->file->real_path));
    const char *store = cbr_folder_of(arena, item);
    const char *path = program ? program->file->real_path : "";
    const char *end = cbr_path_within(path, store) ? strchr(path + strlen(store) + 1, '/') : NULL;
    return end ? cbr_format(arena, "%.*s/etc/ld.so.cache", (int)(end - path), path) : "";
}

static const ldso_rules *rules_at(ldso_machine *machine, const char *path)
{
    ldso_rules *rules = map_get(&machine->interpreters, path);
    if (rules)
        return rules;
    map_put(machine->arena, &machine->interpreters, path, rules = NEW(machine->arena, ldso_rules));
    interpreter *ldso = interpreter_read(&machine->files, machine->machine, path);
    rules->ldso = ldso;
    rules->is_systems = cbr_equal(cbr_real_path(machine->arena, path),
                                  cbr_real_path(machine->arena, SYSTEM_INTERPRETER));
    if (rules->is_systems && machine->there && machine->there->ldso)
        elsewhere_replace_interpreter(machine->there, ldso);
    rules->cache_path = rules->ldso->cache_path;
    rules->subfolders = NEW(machine->arena, string_map);
    return rules;
}

const ldso_rules *ldso_rules_of(ldso_process *process)
{
    if (process->rules)
        return process->rules;
    ldso_machine *machine = process->machine;
    const char *path =
        process->program ? process->program->file->interpreter : process->interpreter;
    ldso_rules *rules = process->rules = NEW(machine->arena, ldso_rules);
    *rules = *rules_at(machine, path ? path : SYSTEM_INTERPRETER);
    if (rules->ldso->cache_is_per_program)
        rules->cache_path = cache_of_program(machine->arena, rules->ldso, process->program);
    rules->cache = cache_at(machine, rules->cache_path);
    return rules;
}

cbr_verdict ldso_judge_mount(ldso_machine *machine, const char *path)
{
    static const cbr_verdict verdicts[] = {
        {.code = CUBRIDGE_OK}, {.code = CUBRIDGE_PERMISSION_DENIED, .reason = CBR_NOEXEC_REASON}};
    const cbr_verdict *verdict = map_get(&machine->noexec, path);
    if (!verdict)
        map_put(machine->arena, &machine->noexec, path, verdict = &verdicts[cbr_is_noexec(path)]);
    return *verdict;
}

static const char *replace_token(cbr_arena *arena, const char *text, const char *token,
                                 const char *value)
{
    cbr_list pieces = {0};
    size_t length = strlen(token);
    for (const char *dollar = text; (dollar = strchr(dollar, '$'));) {
        bool braced = dollar[1] == '{';
        const char *after = dollar + 1 + braced;
        if (strncmp(after, token, length) != 0 ||
            (braced ? after[length] != '}'
                    : isalnum_l((unsigned char)after[length], cbr_c_locale()) ||
                          after[length] == '_')) {
            dollar++;
            continue;
        }
        cbr_list_add(arena, &pieces, cbr_copy_part(arena, text, (size_t)(dollar - text)));
        text = dollar = after + length + braced;
    }
    cbr_list_add(arena, &pieces, text);
    return cbr_join(arena, &pieces, value);
}

/* A program's $ORIGIN has its links resolved. A library's does not, which is why a link to a
 * library cuts it off from its neighbours. */
static const char *expand(const ldso_process *process, const loaded *object, const char *text)
{
    cbr_arena *arena = process->machine->arena;
    if (!strchr(text, '$'))
        return text;
    text = replace_token(arena, text, "LIB", process->rules ? process->rules->ldso->lib : "lib64");
    text = replace_token(arena, text, "PLATFORM", CBR_PROCESSOR);
    if (!object)
        return text;
    return replace_token(
        arena, text, "ORIGIN",
        cbr_folder_of(arena, object == process->program ? object->file->real_path : object->path));
}

/* An empty element is the working directory. */
static cbr_list folders_of(const ldso_process *process, const loaded *object, const char *list,
                           const char *separators)
{
    cbr_arena *arena = process->machine->arena;
    cbr_list folders = {0};
    for (bool more = list && *list; more; list++) {
        size_t length = strcspn(list, separators);
        cbr_list_add(arena, &folders,
                     length ? expand(process, object, cbr_copy_part(arena, list, length)) : ".");
        list += length;
        more = *list != '\0';
    }
    return folders;
}

cbr_list ldso_run_path(const ldso_process *process, const loaded *object)
{
    const cbr_elf *elf = &object->file->elf;
    return folders_of(process, object, elf->runpath ? elf->runpath : elf->rpath, ":");
}

static bool is_in_default_folder(const interpreter *ldso, const char *path)
{
    CBR_FOR_EACH (const char, folder, ldso->default_folders)
        if (cbr_path_within(path, folder))
            return true;
    return false;
}

bool ldso_is_in_default_folder(ldso_process *process, const char *path)
{
    return is_in_default_folder(ldso_rules_of(process)->ldso, path);
}

/* In secure execution $ORIGIN must begin its element. A program's must also lead into a default
 * folder, since anyone can make a hard link to the program elsewhere. */
static cbr_list trusted_run_path(const ldso_process *process, const loaded *object)
{
    cbr_arena *arena = process->machine->arena;
    const cbr_elf *elf = &object->file->elf;
    cbr_list elements = cbr_split(arena, elf->runpath ? elf->runpath : elf->rpath, ":");
    cbr_list folders = {0};
    CBR_FOR_EACH (const char, element, elements) {
        const char *folder = expand(process, object, element);
        const char *marked = replace_token(arena, element, "ORIGIN", ":");
        bool leads = strrchr(marked, ':') == marked && (marked[1] == '/' || !marked[1]);
        bool trusted = object != process->program ||
                       is_in_default_folder(process->rules->ldso, cbr_real_path(arena, folder));
        if (!strchr(marked, ':') || (leads && trusted))
            cbr_list_add(arena, &folders, folder);
    }
    return folders;
}

typedef struct search {
    ldso_process *process;
    const char *name;
    ldso_fault *where;
    binary *found;
    bool borrows; /* this machine's own files are wanted, though another is meant */
    bool over;    /* something was found, or ld.so has given up */
} search;

static bool names_cuda(const char *path)
{
    size_t length = (size_t)(cbr_base_name(path) - path);
    return memmem(path, length, "cud", strlen("cud")) ||
           memmem(path, length, "nvidia", strlen("nvidia"));
}

/* Returns false if ld.so would skip the rest of this list of folders. */
static bool try_file(search *state, const char *path, const char *found_by)
{
    path = state->borrows ? path : elsewhere_locate(state->process->machine->there, path);
    if (!path)
        return true;
    const string_map *links = state->process->environment.planned_links;
    const char *target = links && cbr_starts_with(path, LDSO_PLANNED_FOLDER "/")
                             ? map_get(links, cbr_base_name(path))
                             : NULL;
    binary *file = binary_at(&state->process->machine->files, target ? target : path);
    if (file->status == CUBRIDGE_LIBRARY_MISSING)
        return true;

    cbr_verdict verdict = {file->status, file->elf.problem};
    if (!verdict.code &&
        (file->elf.header.e_type == ET_EXEC || cbr_elf_tag(&file->elf, DT_FLAGS_1) & DF_1_PIE))
        verdict = (cbr_verdict){CUBRIDGE_DAMAGED_FILE, "is a program, not a library"};
    bool passed_over = file->error || verdict.code == CUBRIDGE_PERMISSION_DENIED ||
                       verdict.code == CUBRIDGE_WRONG_ARCHITECTURE;
    /* ld.so has settled on a file by the time that it fails to map it. */
    if (!verdict.code)
        verdict = ldso_judge_mount(state->process->machine, target ? target : path);
    /* Behind someone else's closed home there may be nothing, unless the cache or the path says
     * so. */
    bool suspect = file->error != EACCES || cbr_equal(found_by, "ld.so.cache") ||
                   names_cuda(path) ||
                   cbr_exists(cbr_folder_of(state->process->machine->arena, path));
    if ((!passed_over || !state->where->path) && suspect) {
        state->where->kind = passed_over ? LDSO_NOT_FOUND : LDSO_BAD_FILE;
        state->where->path = cbr_copy(state->process->machine->arena, path);
        state->where->found_by = target ? "cuprobe's links" : found_by;
        state->where->file = verdict;
    }
    state->over = !passed_over;
    state->found = verdict.code ? NULL : file;
    return file->error != ELOOP;
}

/* Remembering what is absent keeps a library path of a thousand entries cheap. */
static const cbr_list *existing_subfolders(const ldso_process *process, const char *folder)
{
    ldso_machine *machine = process->machine;
    const cbr_list *names = &process->rules->ldso->subfolder_names;
    cbr_list *found = map_get(process->rules->subfolders, folder);
    if (found)
        return found;
    found = NEW(machine->arena, cbr_list);
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    if (cbr_equal(folder, LDSO_PLANNED_FOLDER) || (!cbr_exists(folder) && errno == EACCES))
        cbr_list_add(machine->arena, found, folder);
    for (size_t i = 0; i < names->count && cbr_exists(folder); i++) {
        const char *path = cbr_format(machine->arena, "%.*s%s", (int)length, folder,
                                      (const char *)names->items[i]);
        if (cbr_exists(path))
            cbr_list_add(machine->arena, found, path);
    }
    if (!found->count && machine->there && machine->there->ldso)
        cbr_list_add(machine->arena, found, folder);
    map_put(machine->arena, process->rules->subfolders, folder, found);
    return found;
}

static void try_folders(search *state, const cbr_list *folders, const char *found_by)
{
    CBR_FOR_EACH (const char, folder, *folders) {
        bool go_on = true;
        CBR_FOR_EACH (const char, subfolder, *existing_subfolders(state->process, folder)) {
            char path[PATH_MAX];
            if (state->over)
                return;
            if (snprintf(path, sizeof path, "%s/%s", subfolder, state->name) < (int)sizeof path)
                go_on = try_file(state, path, found_by);
        }
        if (!go_on)
            return;
    }
}

static void try_run_path(search *state, loaded *object, const char *found_by)
{
    if (!object->knows_run_path)
        object->run_path = state->process->privileges ? trusted_run_path(state->process, object)
                                                      : ldso_run_path(state->process, object);
    object->knows_run_path = true;
    try_folders(state, &object->run_path, found_by);
}

/* An RPATH also serves all that its object loads, directly or not. A RUNPATH switches that off,
 * both for its own object's search and as something to inherit. */
static void try_rpaths(search *state, loaded *user)
{
    loaded *program = state->process->program;
    for (loaded *object = user; object; object = object->next_rpath) {
        if (!object->file->elf.runpath)
            try_run_path(state, object, "RPATH");
        program = object == program ? NULL : program;
    }
    if (program && !program->file->elf.runpath)
        try_run_path(state, program, "RPATH");
}

static void try_library_path(search *state)
{
    ldso_process *process = state->process;
    cbr_arena *arena = process->machine->arena;
    if (!process->library_folders.items) {
        cbr_list given =
            folders_of(process, process->program, process->environment.library_path, ":;");
        cbr_list_add(arena, &process->library_folders, LDSO_PLANNED_FOLDER);
        CBR_FOR_EACH (const char, folder, given)
            if (existing_subfolders(process, folder)->count)
                cbr_list_add(arena, &process->library_folders, folder);
    }
    try_folders(state, &process->library_folders, "LD_LIBRARY_PATH");
}

static bool shuns_default_folders(const loaded *user)
{
    return user && cbr_elf_tag(&user->file->elf, DT_FLAGS_1) & DF_1_NODEFLIB;
}

static void try_cache(search *state, const loaded *user)
{
    const ldso_machine *machine = state->process->machine;
    const ldso_rules *rules = state->process->rules;
    const char *cached = map_get(rules->cache, state->name);
    cached = cached ? cbr_system_path(machine->arena, machine->machine, cached) : NULL;
    if (cached && !state->over &&
        !(shuns_default_folders(user) && is_in_default_folder(rules->ldso, cached)))
        try_file(state, cached, "ld.so.cache");
}

static void try_system(search *state, const loaded *user)
{
    const interpreter *ldso = state->process->rules->ldso;
    if (!ldso->cache_is_per_program)
        try_cache(state, user);
    if (!shuns_default_folders(user))
        try_folders(state, &ldso->default_folders, "default folder");
}

/* Where a library that the other machine lists cannot be read here, this one's namesake stands for
 * it. */
static void try_listing(search *state, const loaded *user, const listing *found)
{
    const elsewhere *there = state->process->machine->there;
    const char *path = elsewhere_locate(there, found->path);
    if (there->has_own(state->name) || (path == found->path && cbr_exists(path))) {
        try_file(state, found->path, found->found_by);
        return;
    }
    state->borrows = true;
    try_system(state, user);
    if (!state->over)
        try_file(state, elsewhere_sketch_unseen(there, state->name), found->found_by);
}

/* A program with an ld.so of its own has its own C library too, on every machine. A driver that was
 * only named is taken to be whole. */
static void try_other_system(search *state, const loaded *user, const elsewhere *there)
{
    const listing *found = map_get(&there->listings, state->name);
    if (there->ldso ? !state->process->rules->is_systems : !there->has_own(state->name))
        try_system(state, user);
    else if (found)
        try_listing(state, user, found);
    else if (!there->ldso)
        try_file(state, elsewhere_sketch_unseen(there, state->name), ELSEWHERE_STATED);
}

binary *ldso_search(ldso_process *process, loaded *user, const char *name, ldso_fault *where)
{
    const interpreter *ldso = ldso_rules_of(process)->ldso;
    search state = {process, name, where};
    *where = (ldso_fault){LDSO_NOT_FOUND, user, name};
    if (strchr(name, '/')) {
        try_file(&state, expand(process, user, name), "its path");
        return state.found;
    }
    if (!user || !user->file->elf.runpath)
        try_rpaths(&state, user);
    if (!process->privileges)
        try_library_path(&state);
    if (ldso->cache_is_per_program)
        try_cache(&state, user);
    if (user && user->file->elf.runpath)
        try_run_path(&state, user, "RUNPATH");
    if (!process->machine->there)
        try_system(&state, user);
    else if (!state.over)
        try_other_system(&state, user, process->machine->there);
    return state.found;
}
