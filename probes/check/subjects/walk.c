/* The shared objects and programs below a folder. */
#include "probes/check/subjects/subjects.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A large conda environment has 300,000 entries, 20 folders deep. */
enum { MAX_ENTRIES = 2000000, MAX_DEPTH = 64 };

typedef struct walk {
    exam *state;
    bool programs_too;
    cbr_list files;
    size_t entries;
} walk;

static unsigned char kind_of(const char *path, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN || lstat(path, &status) != 0)
        return entry->d_type;
    return (unsigned char)IFTODT(status.st_mode);
}

/* Links to folders are not followed, so there are no loops. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH
static void walk_folder(walk *tree, const char *folder, int depth)
{
    cbr_arena *arena = tree->state->arena;
    DIR *stream = depth < MAX_DEPTH ? opendir(folder) : NULL;
    if (!stream) {
        CBR_REPORT(tree->state->report,
                   .code = errno == EACCES ? CUBRIDGE_PERMISSION_DENIED : CUBRIDGE_IO_ERROR,
                   .severity = depth ? CUBRIDGE_WARNING : CUBRIDGE_ERROR, .path = folder,
                   .message = cbr_format(arena, "%s was not looked into: %s", folder,
                                         depth < MAX_DEPTH ? strerror(errno) : "it lies too deep"),
                   .fix = "make it readable, or name what is in it");
        return;
    }
    for (const struct dirent *entry; tree->entries++ < MAX_ENTRIES && (entry = readdir(stream));) {
        const char *name = entry->d_name;
        bool library = looks_like_library(name);
        bool plain_file =
            entry->d_type == DT_REG && !library && (!tree->programs_too || strchr(name, '.'));
        if (plain_file || cbr_equal(name, ".") || cbr_equal(name, "..") ||
            cbr_equal(name, "__pycache__") || cbr_equal(name, ".git"))
            continue;
        const char *path = cbr_path(arena, folder, name);
        unsigned char kind = kind_of(path, entry);
        /* cubridge's wheel lies among other packages, and its stand-ins are not theirs to load. */
        if (cbr_ends_with(path, "/cubridge/shim"))
            continue;
        if (kind == DT_DIR)
            walk_folder(tree, path, depth + 1);
        else if (library || (tree->programs_too && kind == DT_REG && access(path, X_OK) == 0))
            cbr_list_add(arena, &tree->files, path);
    }
    closedir(stream);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static cbr_list files_below(exam *state, const char *folder, bool programs_too)
{
    walk tree = {state, programs_too};
    walk_folder(&tree, folder, 0);
    if (tree.entries > MAX_ENTRIES) {
        cbr_fail(state->report, CUBRIDGE_INVALID_ARGUMENT, "name a smaller folder",
                 "%s has more than %d entries", folder, MAX_ENTRIES);
        return (cbr_list){0};
    }
    if (tree.files.count)
        qsort(tree.files.items, tree.files.count, sizeof *tree.files.items, by_path);
    return tree.files;
}

static void make_index(exam *state, const char *folder, const cbr_list *files)
{
    cbr_list *kept = NEW(state->arena, cbr_list);
    *kept = *files;
    map_put(state->arena, &state->libraries, folder, kept);
    string_map *index = NEW(state->arena, string_map);
    CBR_FOR_EACH (const char, path, *files)
        if (!map_get(index, cbr_base_name(path)) && !strstr(path, "/stubs/"))
            map_put(state->arena, index, cbr_base_name(path), path);
    map_put(state->arena, &state->indexes, folder, index);
}

cbr_list index_folder(exam *state, const char *folder, bool programs_too)
{
    cbr_list files = files_below(state, folder, programs_too);
    make_index(state, folder, &files);
    return files;
}

const cbr_list *libraries_below(exam *state, const char *folder)
{
    if (!map_get(&state->libraries, folder))
        index_folder(state, folder, false);
    return map_get(&state->libraries, folder);
}

const string_map *library_index(exam *state, const char *folder)
{
    libraries_below(state, folder);
    return map_get(&state->indexes, folder);
}
