#include "loader/host/own_modules.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/search/process.h"
#include "loader/search/typed_paths.h"

#include <sys/stat.h>

/* CUBRIDGE_PROVIDER_PATH is for every provider in the process, so only those of its folders count
 * that have this one's name, or hold a folder of that name. */
static void add_users_places(cbr_arena *arena, cbr_list *places, const char *name, cbr_pin path,
                             cubridge_report *report)
{
    cbr_list named = {0};
    cbr_read_typed_paths(arena, path, CBR_ANY_PATHS, &named, report);
    CBR_FOR_EACH (const cbr_typed_path, typed, named) {
        CBR_FOR_EACH (const char, given, typed->paths) {
            const char *folder = cbr_real_path(arena, given);
            bool is_it = cbr_equal(cbr_base_name(folder), name);
            cbr_list_add(arena, places, is_it ? folder : cbr_path(arena, folder, name));
        }
    }
}

/* Anyone could put a module in a folder such as /tmp. */
static bool is_everyones(const char *folder)
{
    struct stat facts;
    return stat(folder, &facts) == 0 && facts.st_mode & S_IWOTH && facts.st_mode & S_ISVTX;
}

/* The caller may be at any depth below its prefix: in bin, in libexec, or in site-packages. */
static void add_callers_places(cbr_arena *arena, cbr_list *places, const char *folder,
                               const void *landmark)
{
    const char *name = cbr_base_name(folder);
    const char *beside = cbr_path(arena, "cubridge", name);
    const char *above = cbr_folder_of(arena, cbr_path_of_object_at(arena, landmark));
    if (above[0] == '/')
        cbr_list_add(arena, places, cbr_path(arena, above, beside));

    /* CMake names the build tree's modules there, and takes them out when it installs. */
    cbr_list run_path = cbr_run_path_of_object_at(arena, landmark);
    CBR_FOR_EACH (const char, entry, run_path)
        if (cbr_equal(cbr_base_name(entry), name))
            cbr_list_add(arena, places, entry);

    while (above[0] == '/' && !is_everyones(above)) {
        if (folder[0] != '/')
            cbr_list_add(arena, places, cbr_path(arena, above, folder));
        cbr_list_add(arena, places, cbr_path(arena, above, beside));
        above = above[1] ? cbr_folder_of(arena, above) : "";
    }
    if (folder[0] == '/')
        cbr_list_add(arena, places, folder);
}

cbr_modules cbr_own_modules_find(cbr_arena *arena, const char *folder, const void *landmark,
                                 cbr_pin path, cubridge_report *report)
{
    cbr_list places = {0};
    add_users_places(arena, &places, cbr_base_name(folder), path, report);
    add_callers_places(arena, &places, folder, landmark);
    cbr_modules none = {0};
    CBR_FOR_EACH (const char, place, places) {
        cbr_modules here = {0};
        cbr_modules_add_folder(arena, &here, cbr_real_path(arena, place));
        if (here.all.count)
            return here;
        cbr_list_add_once(arena, &none.folders, place);
    }
    return none;
}
