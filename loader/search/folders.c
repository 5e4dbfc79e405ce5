#include "loader/search/folders.h"

#include "loader/base/c_locale.h"
#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/report/log.h"
#include "loader/search/process.h"

#include <fnmatch.h>
#include <unistd.h>

const char *cbr_search_program(const cbr_search *search)
{
    const cbr_proxy *proxy = search->settings->proxy;
    return proxy ? proxy->program : cbr_program_path(search->arena);
}

cbr_list cbr_search_objects(const cbr_search *search)
{
    const cbr_proxy *proxy = search->settings->proxy;
    return proxy ? proxy->objects : cbr_loaded_objects(search->arena);
}

/* Where another machine's own files of a folder lie; NULL if it has none. */
static const char *twin_of(const cbr_search *search, const char *folder)
{
    const cbr_proxy *proxy = search->settings->proxy;
    const char *twin = cbr_is_elsewhere(proxy) ? proxy->twin(proxy->context, folder) : NULL;
    return twin && cbr_exists(twin) ? twin : NULL;
}

cbr_list cbr_search_expand(const cbr_search *search, const char *root, const char *pattern)
{
    cbr_arena *arena = search->arena;
    cbr_list here = cbr_expand(arena, root, pattern);
    if (!cbr_is_elsewhere(search->settings->proxy))
        return here;
    const char *twin = twin_of(search, root);
    cbr_list paths = twin ? cbr_expand(arena, twin, pattern) : (cbr_list){0};
    CBR_FOR_EACH (const char, link, search->settings->proxy->links)
        if (CBR_IN_C_LOCALE(fnmatch(cbr_path(arena, root, pattern), link, FNM_PATHNAME)) == 0)
            cbr_list_add(arena, &paths, link);
    CBR_FOR_EACH (const char, path, here)
        cbr_list_add(arena, &paths, path);
    return paths;
}

static cbr_folder *add_folder(cbr_search *search, cbr_rule rule, const char *install,
                              const char *path)
{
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

cbr_folder *cbr_search_add(cbr_search *search, cbr_rule rule, const char *install, const char *path)
{
    /* A relative folder means the working directory, which anyone may have filled. */
    if (path[0] != '/')
        return NULL;
    const char *twin = twin_of(search, path);
    if (twin)
        add_folder(search, rule, install, twin);
    return add_folder(search, rule, install, path);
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
        cbr_list folders = cbr_search_expand(search, path, pattern);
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
