/* The packages that are installed around a path, and which of them it belongs to. */
#include "probes/check/subjects/subjects.h"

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
