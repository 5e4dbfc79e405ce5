/* ld.so's search: RPATH, LD_LIBRARY_PATH, RUNPATH, the cache, and the default folders. */
#include "probes/binary/ldso.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"

#include <ctype.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Subfolders for this processor, which ld.so tries before the folder itself. */
static cbr_list subfolder_names(cbr_arena *arena)
{
    cbr_version glibc = cbr_version_parse(gnu_get_libc_version(), NULL);
    const char *levels = "";
#if defined(__x86_64__)
    if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
        levels = "2";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        levels =
            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") ? "432" : "32";
#endif
    cbr_list names = {0};
    for (; glibc.part[1] >= 33 && *levels; levels++)
        cbr_list_add(arena, &names, cbr_format(arena, "/glibc-hwcaps/x86-64-v%c", *levels));
    static const char *const legacy[] = {"/tls/" CBR_PROCESSOR, "/tls", "/" CBR_PROCESSOR};
    for (size_t i = 0; glibc.part[1] < 37 && i < CBR_COUNT(legacy); i++)
        cbr_list_add(arena, &names, legacy[i]);
    cbr_list_add(arena, &names, "");
    return names;
}

void ldso_machine_read(cbr_arena *arena, const cbr_machine *machine, ldso_machine *out)
{
    *out = (ldso_machine){.arena = arena,
                          .files = {arena},
                          .machine = machine,
                          .subfolder_names = subfolder_names(arena)};
    cbr_list entries = cbr_ldcache_read(arena, cbr_system_path(arena, machine, "/etc/ld.so.cache"));
    CBR_FOR_EACH (const cbr_cache_entry, entry, entries)
        if (!map_get(&out->cache, entry->name))
            map_put(arena, &out->cache, entry->name, entry->path);

    /* These are compiled into ld.so, and go with where the distribution keeps libc. */
    bool multiarch = cbr_system_has(arena, machine, "/lib/" CBR_TRIPLET "/libc.so.6");
    out->lib = multiarch ? "lib/" CBR_TRIPLET : "lib64";
    cbr_list folders =
        cbr_split(arena,
                  multiarch ? "/lib/" CBR_TRIPLET ":/usr/lib/" CBR_TRIPLET ":/lib:/usr/lib"
                            : "/lib64:/usr/lib64",
                  ":");
    CBR_FOR_EACH (const char, folder, folders)
        cbr_list_add(arena, &out->default_folders, cbr_system_path(arena, machine, folder));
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
                    : isalnum((unsigned char)after[length]) || after[length] == '_')) {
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
    text = replace_token(arena, text, "LIB", process->machine->lib);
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

typedef struct search {
    ldso_process *process;
    const char *name;
    ldso_fault *where;
    binary *found;
    bool over; /* something was found, or ld.so has given up */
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
static const cbr_list *existing_subfolders(ldso_machine *machine, const char *folder)
{
    cbr_list *found = map_get(&machine->subfolders, folder);
    if (found)
        return found;
    found = NEW(machine->arena, cbr_list);
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    if (cbr_equal(folder, LDSO_PLANNED_FOLDER) || (!cbr_exists(folder) && errno == EACCES))
        cbr_list_add(machine->arena, found, folder);
    for (size_t i = 0; i < machine->subfolder_names.count && cbr_exists(folder); i++) {
        const char *path = cbr_format(machine->arena, "%.*s%s", (int)length, folder,
                                      (const char *)machine->subfolder_names.items[i]);
        if (cbr_exists(path))
            cbr_list_add(machine->arena, found, path);
    }
    map_put(machine->arena, &machine->subfolders, folder, found);
    return found;
}

static void try_folders(search *state, const cbr_list *folders, const char *found_by)
{
    CBR_FOR_EACH (const char, folder, *folders) {
        bool go_on = true;
        CBR_FOR_EACH (const char, subfolder,
                      *existing_subfolders(state->process->machine, folder)) {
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
        object->run_path = ldso_run_path(state->process, object);
    object->knows_run_path = true;
    try_folders(state, &object->run_path, found_by);
}

/* An RPATH also serves all that its object loads, directly or not. A RUNPATH switches that off,
 * both for its own object's search and as something to inherit. */
static void try_rpaths(search *state, loaded *user)
{
    loaded *program = state->process->program;
    for (loaded *object = user; object; object = object->loader) {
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
            if (existing_subfolders(process->machine, folder)->count)
                cbr_list_add(arena, &process->library_folders, folder);
    }
    try_folders(state, &process->library_folders, "LD_LIBRARY_PATH");
}

static void try_system(search *state, const loaded *user)
{
    ldso_machine *machine = state->process->machine;
    bool no_defaults = user && cbr_elf_tag(&user->file->elf, DT_FLAGS_1) & DF_1_NODEFLIB;
    const char *cached = map_get(&machine->cache, state->name);
    cached = cached ? cbr_system_path(machine->arena, machine->machine, cached) : NULL;
    CBR_FOR_EACH (const char, folder, machine->default_folders)
        if (cached && no_defaults && cbr_path_within(cached, folder))
            cached = NULL;
    if (cached && !state->over)
        try_file(state, cached, "ld.so.cache");
    if (!no_defaults)
        try_folders(state, &machine->default_folders, "default folder");
}

binary *ldso_search(ldso_process *process, loaded *user, const char *name, ldso_fault *where)
{
    search state = {process, name, where};
    *where = (ldso_fault){LDSO_NOT_FOUND, user, name};
    if (strchr(name, '/')) {
        try_file(&state, expand(process, user, name), "its path");
        return state.found;
    }
    if (!user || !user->file->elf.runpath)
        try_rpaths(&state, user);
    try_library_path(&state);
    if (user && user->file->elf.runpath)
        try_run_path(&state, user, "RUNPATH");
    try_system(&state, user);
    return state.found;
}
