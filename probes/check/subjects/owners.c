/* The packages that are installed around a path, and which of them it belongs to. */
#include "probes/check/subjects/subjects.h"

#include <string.h>

static cbr_list *read_packages(exam *state, const char *environment, const char *site)
{
    cbr_arena *arena = state->arena;
    const char *key =
        cbr_format(arena, "in %s//%s", environment ? environment : "", site ? site : "");
    cbr_list *packages = map_get(&state->packages, key);
    if (packages)
        return packages;
    map_put(arena, &state->packages, key, packages = NEW(arena, cbr_list));
    *packages = conda_packages(arena, environment);
    cbr_list wheels = pip_packages(arena, site);
    CBR_FOR_EACH (const package, wheel, wheels)
        cbr_list_add(arena, packages, wheel);
    return packages;
}

const cbr_list *installed_packages(exam *state, const char *path)
{
    cbr_list *packages = map_get(&state->packages, path);
    if (!packages) {
        packages =
            read_packages(state, environment_around(state->arena, path), site_around(state, path));
        map_put(state->arena, &state->packages, path, packages);
    }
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

/* The wheels whose records mention a top-level folder. */
static const cbr_list *claimants_of(exam *state, const char *site, const char *folder)
{
    cbr_arena *arena = state->arena;
    cbr_list *claimants = map_get(&state->claimants, folder);
    if (claimants)
        return claimants;
    map_put(arena, &state->claimants, folder, claimants = NEW(arena, cbr_list));
    const cbr_list *packages = installed_packages(state, site);
    CBR_FOR_EACH (package, installed, *packages)
        if (!installed->conda && package_lists(arena, installed, cbr_base_name(folder)))
            cbr_list_add(arena, claimants, installed);
    return claimants;
}

/* Several packages may share a top-level folder, so the one that lists the very file comes first.
 */
static package *find_owner(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *site = site_around(state, path);
    if (!site || cbr_equal(site, path))
        return NULL;
    const char *folder = package_folder(arena, site, path);
    const char *top = cbr_base_name(folder);
    const cbr_list *claimants = claimants_of(state, site, folder);
    package *of_folder = NULL;
    CBR_FOR_EACH (package, installed, *claimants) {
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
