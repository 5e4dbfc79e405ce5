#include "loader/search/folders.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/report/log.h"

#include <unistd.h>

cbr_folder *cbr_search_add(cbr_search *search, cbr_rule rule, const char *install, const char *path)
{
    /* A relative folder means the working directory, which anyone may have filled. */
    if (path[0] != '/')
        return NULL;
    cbr_folder *known = cbr_map_get(&search->by_path, path);
    if (known) {
        known->on_ld_path |= rule.on_ld_path;
        return NULL;
    }
    cbr_folder *folder = cbr_list_new(search->arena, &search->folders, sizeof *folder);
    if (folder)
        *folder = (cbr_folder){.path = path,
                               .found_by = rule.found_by,
                               .tier = rule.tier,
                               .install = install,
                               .on_ld_path = rule.on_ld_path};
    cbr_map_put(search->arena, &search->by_path, path, folder);
    cbr_log(search->settings->log, "search %s (%s)", path, rule.found_by);
    return folder;
}

cbr_list cbr_search_patterns(const cbr_search *search, cbr_root root)
{
    cbr_list patterns = {0};
    for (const cbr_place *place = cbr_places; place->pattern; place++)
        if (place->root == root && place->libraries & search->libraries)
            cbr_list_add(search->arena, &patterns, place->pattern);
    return patterns;
}

void cbr_search_places(cbr_search *search, cbr_rule rule, cbr_root root, const char *path)
{
    cbr_list patterns = cbr_search_patterns(search, root);
    CBR_FOR_EACH (const char, pattern, patterns) {
        cbr_list folders = cbr_expand(search->arena, path, pattern);
        CBR_FOR_EACH (const char, folder, folders)
            cbr_search_add(search, rule, path, folder);
    }
}

/* A system's folder has thousands of names, which are dear to copy and sort. The first two letters
 * of the catalog's libraries rule out most. */
static const char *pattern_of_catalog(cbr_arena *arena)
{
    char first[CBR_LIBRARY_COUNT + 1] = {0};
    char second[CBR_LIBRARY_COUNT + 1] = {0};
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++) {
        first[id] = cbr_libraries[id].name[0];
        second[id] = cbr_libraries[id].name[1];
    }
    return cbr_format(arena, "lib[%s][%s]*.so*", first, second);
}

const cbr_list *cbr_folder_names(cbr_arena *arena, cbr_folder *folder)
{
    if (!folder->listed)
        folder->names =
            cbr_list_folder(arena, folder->path, pattern_of_catalog(arena), &folder->list_error);
    folder->listed = true;
    return &folder->names;
}

const char *cbr_prefix_of_command(cbr_arena *arena, const char *command)
{
    cbr_list folders = cbr_split(arena, cbr_getenv("PATH"), ":");
    CBR_FOR_EACH (const char, folder, folders)
        if (folder[0] == '/' && access(cbr_path(arena, folder, command), X_OK) == 0)
            return cbr_folder_of(arena, cbr_folder_of(arena, cbr_path(arena, folder, command)));
    return NULL;
}
