/* The packages that are installed around a subject. */
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

const cbr_list *installed_packages(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    cbr_list *packages = map_get(&state->packages, path);
    if (packages)
        return packages;
    map_put(arena, &state->packages, path, packages = NEW(arena, cbr_list));
    *packages = conda_packages(arena, environment_around(arena, path));
    cbr_list wheels = pip_packages(arena, site_packages_around(arena, path));
    CBR_FOR_EACH (const package, wheel, wheels)
        cbr_list_add(arena, packages, wheel);
    return packages;
}

package *package_named(exam *state, const char *site, const char *name)
{
    CBR_FOR_EACH (const char, place, *sites_around(state, site))
        CBR_FOR_EACH (package, installed, *installed_packages(state, place))
            if (!installed->conda && cbr_equal(installed->name, name))
                return installed;
    return NULL;
}

/* Several packages may share a top-level folder, so the one that lists the very file comes first.
 */
static package *find_owner(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *site = site_packages_around(arena, path);
    if (!site || cbr_equal(site, path))
        return NULL;
    const char *top = cbr_base_name(package_folder(arena, site, path));
    package *of_folder = NULL;
    CBR_FOR_EACH (package, installed, *installed_packages(state, site)) {
        if (installed->conda || !package_lists(arena, installed, top))
            continue;
        if (package_has_file(arena, installed, path + strlen(site) + 1))
            return installed;
        if (!of_folder && !cbr_equal(top, "nvidia") && package_owns(arena, installed, top))
            of_folder = installed;
    }
    return of_folder;
}

package *package_of(exam *state, const char *path)
{
    package **owner = map_get(&state->owners, path);
    if (!owner) {
        map_put(state->arena, &state->owners, path, owner = NEW(state->arena, package *));
        *owner = find_owner(state, in_real_folder(state->arena, path));
    }
    return *owner;
}

/* The command must reach the package's own environment, which need not be the active one. */
const char *package_command(const exam *state, const package *installed, const char *verb)
{
    cbr_arena *arena = state->arena;
    const char *environment = environment_around(arena, installed->base);
    if (installed->conda)
        return cbr_conda_command(arena, installed->base, verb);
    return cbr_pip_command(arena, environment, verb);
}

static const package *lost_from(exam *state, const char *place, const char *name, const char **path)
{
    cbr_arena *arena = state->arena;
    CBR_FOR_EACH (package, installed, *installed_packages(state, place)) {
        cbr_list files = package_lists(arena, installed, name) ? package_libraries(arena, installed)
                                                               : (cbr_list){0};
        CBR_FOR_EACH (const recorded_file, file, files) {
            *path = cbr_path(arena, installed->base, file->path);
            if (cbr_equal(cbr_base_name(file->path), name) && !cbr_exists(*path))
                return installed;
        }
    }
    return NULL;
}

const package *package_that_lost(const subject *item, const char *name, const char **path)
{
    cbr_arena *arena = item->exam->arena;
    const char *active = cbr_active_environment();
    cbr_list places =
        active ? cbr_expand(arena, active, "lib/python3*/site-packages") : (cbr_list){0};
    cbr_list_add(arena, &places, active ? active : "/");
    const package *loser = lost_from(item->exam, item->site ? item->site : item->path, name, path);
    for (size_t i = 0; i < places.count && !loser; i++)
        loser = lost_from(item->exam, places.items[i], name, path);
    return loser;
}
