/* Good copies of NVIDIA's files outside the catalog's core, found by their names. */
#include "probes/check/surroundings/surroundings.h"

#include <errno.h>
#include <string.h>

bool is_stub(exam *state, binary *file)
{
    static const bool answers[] = {false, true};
    const bool *known = map_get(&state->stubs, file->real_path);
    if (known)
        return *known;
    cbr_elf elf;
    bool stub = cbr_elf_open(state->arena, file->path, &elf) == CUBRIDGE_OK &&
                cbr_is_stub(&elf, binary_symbols(file), binary_library(file));
    cbr_elf_close(&elf);
    map_put(state->arena, &state->stubs, file->real_path, &answers[stub]);
    return stub;
}

bool is_good_copy(exam *state, const char *path, const char *name)
{
    bool is_there = path && elsewhere_locate(state->ldso.there, path) == path;
    binary *file = is_there ? binary_at(&state->ldso.files, path) : NULL;
    return file && file->status == CUBRIDGE_OK && file->elf.soname &&
           cbr_starts_with(file->elf.soname, name) && !binary_is_stand_in(file) &&
           !is_stub(state, file) && !ldso_judge_mount(&state->ldso, path).code;
}

/* Fedora puts pure wheels below lib and others below lib64. pip may also have put some in the
 * user's site-packages, or in a folder that one of our fixes named. */
static cbr_list other_sites(exam *state, const subject *item)
{
    cbr_arena *arena = state->arena;
    const char *python = item->site ? cbr_folder_of(arena, item->site) : "";
    const char *version =
        cbr_starts_with(cbr_base_name(python), "python3") ? cbr_base_name(python) : "python3*";
    const char *const prefixes[] = {
        item->site ? cbr_folder_of(arena, cbr_folder_of(arena, python)) : NULL,
        cbr_getenv("HOME") ? cbr_path(arena, cbr_getenv("HOME"), ".local") : NULL,
        cbr_system_path(arena, state->survey.machine, "/usr/local"),
        cbr_system_path(arena, state->survey.machine, "/usr")};
    cbr_list sites = cbr_getenv("HOME") ? cbr_expand(arena, cbr_getenv("HOME"), CBR_OWN_WHEELS "/*")
                                        : (cbr_list){0};
    cbr_list named = cbr_split(arena, cbr_getenv("PYTHONPATH"), ":");
    CBR_FOR_EACH (const char, site, named)
        if (site[0] == '/')
            cbr_list_add_once(arena, &sites, site);
    for (size_t i = 0; i < 2 * CBR_COUNT(prefixes); i++) {
        const char *pattern =
            cbr_format(arena, "%s/%s/*-packages", i % 2 ? "lib64" : "lib", version);
        cbr_list found =
            prefixes[i / 2] ? cbr_expand(arena, prefixes[i / 2], pattern) : (cbr_list){0};
        CBR_FOR_EACH (const char, site, found)
            cbr_list_add_once(arena, &sites, site);
    }
    return sites;
}

/* The places where a spare may lie. They are listed once, since a folder of libraries may lack as
 * many names as it has subfolders. */
typedef struct shelves {
    cbr_distinct folders;
    string_map by_name; /* of lists of folders */
    cbr_list closed;    /* the folders that may be entered, but not listed */
} shelves;

static void add_shelf(cbr_arena *arena, shelves *all, const char *folder)
{
    if (!cbr_distinct_add(arena, &all->folders, folder))
        return;
    int error = 0;
    cbr_list names = cbr_list_folder(arena, folder, "*.so*", &error);
    if (error == EACCES)
        cbr_list_add(arena, &all->closed, folder);
    CBR_FOR_EACH (const char, name, names) {
        cbr_list *folders = map_get(&all->by_name, name);
        if (!folders)
            map_put(arena, &all->by_name, name, folders = NEW(arena, cbr_list));
        cbr_list_add(arena, folders, folder);
    }
}

/* These sites are not the subject's, so only the places where wheels keep libraries are tried. */
static void add_other_wheels(const subject *item, shelves *all)
{
    static const char *const patterns[] = {"nvidia/*/lib", "*/lib", "*/lib64", "*"};
    cbr_arena *arena = item->exam->arena;
    cbr_list sites = other_sites(item->exam, item);
    CBR_FOR_EACH (const char, site, sites) {
        for (size_t i = 0; i < CBR_COUNT(patterns); i++) {
            cbr_list found = cbr_expand(arena, site, patterns[i]);
            CBR_FOR_EACH (const char, folder, found)
                if (!strstr(folder, ".dist-info"))
                    add_shelf(arena, all, folder);
        }
    }
}

static const shelves *shelves_for(const subject *item)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *key = item->site ? item->site : "";
    shelves *all = map_get(&state->spare_files, key);
    if (all)
        return all;
    map_put(arena, &state->spare_files, key, all = NEW(arena, shelves));
    take_stock(state);
    CBR_FOR_EACH (const cbr_folder, folder, state->spares.folders)
        add_shelf(arena, all, folder->path);
    add_other_wheels(item, all);
    return all;
}

static bool defines_needs(binary *copy, const ldso_fault *fault)
{
    const cbr_symbols *offered = binary_symbols(copy);
    const cbr_symbols *wanted = binary_symbols(fault->user->file);
    for (size_t i = 1; i < wanted->count; i++) {
        cbr_import import;
        if (!cbr_symbols_import(wanted, i, &import))
            continue;
        bool is_its = import.file ? cbr_equal(import.file, fault->provider->name)
                                  : cbr_equal(import.name, fault->name) ||
                                        cbr_symbols_define(binary_symbols(fault->provider->file),
                                                           import.name, NULL);
        if (is_its && !cbr_symbols_define(offered, import.name, import.version))
            return false;
    }
    return fault->kind != LDSO_NO_VERSION || cbr_symbols_define_version(offered, fault->name);
}

/* `unbound` is what the copy in use fails to define, or NULL. */
static bool can_serve(exam *state, const char *path, const char *name, const ldso_fault *unbound)
{
    return is_good_copy(state, path, name) && is_nvidia_file(state, path) &&
           (!unbound || defines_needs(binary_at(&state->ldso.files, path), unbound));
}

/* A subject that has no major of its own can take any that the machine runs. */
static bool suits_major(const subject *item, int cuda_major)
{
    return item->now.cuda_major ? cuda_major == item->now.cuda_major
                                : machine_runs_major(item, cuda_major);
}

/* Many add-ons have one soname for all of CUDA's majors, and only the loader tells those apart. */
static const cbr_list *copies_of_add_on(exam *state, const char *name)
{
    static const cbr_list none;
    cbr_library_id library = cbr_parse_any_library_name(name).library;
    return CBR_ADD_ONS & CBR_BIT(library) ? take_stock_of_add_on(state, library) : &none;
}

/* A soname of one major leaves no choice, whatever the rest of the subject was built for. */
static bool is_of_wrong_major(const subject *item, const char *path, const char *name)
{
    if (cbr_only_member(cbr_majors_of_name(cbr_parse_any_library_name(name))))
        return false;
    const char *real_path = cbr_real_path(item->exam->arena, path);
    CBR_FOR_EACH (const cbr_candidate, copy, *copies_of_add_on(item->exam, name))
        if (copy->cuda_major && cbr_equal(copy->real_path, real_path))
            return !suits_major(item, copy->cuda_major);
    return false;
}

static bool can_spare(const subject *item, const char *path, const char *name,
                      const ldso_fault *unbound)
{
    return can_serve(item->exam, path, name, unbound) && !is_of_wrong_major(item, path, name);
}

static const char *find_copy(const subject *item, const char *name, const ldso_fault *unbound)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *environment = item->site ? item->site : cbr_getenv("VIRTUAL_ENV");
    const char *path = environment && cbr_exists(environment)
                           ? map_get(library_index(state, environment), name)
                           : NULL;
    if (can_spare(item, path, name, unbound))
        return path;
    const shelves *all = shelves_for(item);
    CBR_FOR_EACH (const cbr_candidate, copy, *copies_of_add_on(state, name))
        if (!copy->flaw.code && suits_major(item, copy->cuda_major) &&
            can_serve(state, copy->path, name, unbound))
            return copy->path;
    const cbr_list *const lists[] = {map_get(&all->by_name, name), &all->closed};
    for (size_t i = 0; i < CBR_COUNT(lists); i++)
        for (size_t j = 0; lists[i] && j < lists[i]->count; j++)
            if (can_spare(item, path = cbr_path(arena, lists[i]->items[j], name), name, unbound))
                return path;
    return NULL;
}

const char *find_spare_file(const subject *item, const char *name)
{
    return find_copy(item, name, NULL);
}

const char *find_spare_provider(const subject *item, const ldso_fault *unbound)
{
    const char *name = cbr_base_name(unbound->provider->name);
    return is_outside_catalog(name) && !is_system_runtime(name) ? find_copy(item, name, unbound)
                                                                : NULL;
}
