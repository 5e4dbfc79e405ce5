#include "loader/search/exclusions.h"

#include "loader/base/files.h"
#include "loader/search/typed_paths.h"

typedef struct waiting_line {
    cbr_pin line;
    const char *mount;
} waiting_line;

static const char *folder_around(const cbr_list *folders, const char *path)
{
    CBR_FOR_EACH (const char, folder, *folders)
        if (folder[0] == '/' && cbr_path_within(path, folder))
            return folder;
    return NULL;
}

/* A library may be reached by the name that was typed, or by any other. */
static void add_resolved(cbr_arena *arena, cbr_list *folders, cbr_pin line, cubridge_report *report)
{
    cbr_list items = {0};
    cbr_read_typed_paths(arena, line, CBR_ABSOLUTE_PATHS, &items, report);
    CBR_FOR_EACH (const cbr_typed_path, typed, items) {
        if (typed->paths.count == 0)
            cbr_list_add(arena, folders, typed->item.value);
        CBR_FOR_EACH (const char, path, typed->paths) {
            cbr_list_add(arena, folders, path);
            if (cbr_is_folder(path))
                cbr_list_add(arena, folders, cbr_real_path(arena, path));
        }
    }
}

void cbr_exclusions_add(cbr_arena *arena, cbr_exclusions *exclusions, cbr_pin line,
                        const cbr_list *remote_mounts, cubridge_report *report)
{
    cbr_list items = cbr_split_typed(arena, line.value, CBR_BY_TEXT_ALONE);
    const char *mount = NULL;
    CBR_FOR_EACH (const char, item, items)
        mount = mount ? mount : folder_around(remote_mounts, item);
    if (!mount) {
        add_resolved(arena, &exclusions->folders, line, report);
        return;
    }
    cbr_list_add(arena, &exclusions->folders, line.value);
    CBR_FOR_EACH (const char, item, items) {
        if (folder_around(remote_mounts, item))
            cbr_list_add(arena, &exclusions->folders, item);
        else
            add_resolved(arena, &exclusions->folders, (cbr_pin){item, line.origin}, report);
    }
    waiting_line *waiting = cbr_list_new(arena, &exclusions->waiting, sizeof *waiting);
    if (waiting)
        *waiting = (waiting_line){line, mount};
}

cbr_exclusions cbr_exclusions_after(cbr_arena *arena, cbr_exclusions known, const char *file,
                                    cubridge_report *report)
{
    /* A list that is full moves when it grows, and so leaves the original alone. */
    cbr_exclusions now = {.folders = known.folders};
    now.folders.capacity = now.folders.count;
    CBR_FOR_EACH (const waiting_line, waiting, known.waiting) {
        if (cbr_path_within(file, waiting->mount))
            add_resolved(arena, &now.folders, waiting->line, report);
        else
            cbr_list_add(arena, &now.waiting, waiting);
    }
    return now;
}

const char *cbr_excluded_by(const cbr_exclusions *exclusions, const char *path)
{
    return folder_around(&exclusions->folders, path);
}
