#include "loader/search/folders.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/report/log.h"

#include <unistd.h>

cbr_folder *cbr_search_add(cbr_search *search, cbr_rule rule, const char *install, const char *path)
{
    /* A relative folder means the working directory, which anyone may have filled. */
    if (path[0] != '/')
        return NULL;
    CBR_FOR_EACH (cbr_folder, known, search->folders) {
        if (cbr_equal(known->path, path)) {
            known->on_ld_path |= rule.on_ld_path;
            return NULL;
        }
    }
    cbr_folder *folder = cbr_list_new(search->arena, &search->folders, sizeof *folder);
    if (folder)
        *folder = (cbr_folder){.path = path,
                               .found_by = rule.found_by,
                               .tier = rule.tier,
                               .install = install,
                               .on_ld_path = rule.on_ld_path};
    cbr_log(search->settings->log, "search %s (%s)", path, rule.found_by);
    return folder;
}

const cbr_list *cbr_folder_names(cbr_arena *arena, cbr_folder *folder)
{
    if (!folder->listed)
        folder->names =
            cbr_list_folder(arena, folder->path, "lib[cn][uvc]*.so*", &folder->list_error);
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
