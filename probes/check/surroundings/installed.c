/* What a package's own record says of a library that is gone, and the command for that package. */
#include "probes/check/surroundings/surroundings.h"

/* The command must reach the package's own environment, which need not be the active one. */
const char *package_command(const exam *state, const package *installed, const char *verb)
{
    cbr_arena *arena = state->arena;
    const char *environment = environment_around(arena, installed->base);
    if (installed->conda)
        return cbr_conda_command(arena, installed->base, verb);
    return cbr_pip_command(arena, environment, verb);
}

typedef struct loss {
    const package *loser;
    const char *path;
} loss;

static loss find_loss(cbr_arena *arena, const cbr_list *packages, const char *name)
{
    CBR_FOR_EACH (package, installed, *packages) {
        cbr_list files = package_lists(arena, installed, name) ? package_libraries(arena, installed)
                                                               : (cbr_list){0};
        CBR_FOR_EACH (const recorded_file, file, files) {
            const char *path = cbr_path(arena, installed->base, file->path);
            if (cbr_equal(cbr_base_name(file->path), name) && !cbr_exists(path))
                return (loss){installed, path};
        }
    }
    return (loss){0};
}

static const package *lost_from(exam *state, const char *place, const char *name, const char **path)
{
    cbr_arena *arena = state->arena;
    const cbr_list *packages = installed_packages(state, place);
    const char *key = cbr_format(arena, "%p %s", (const void *)packages, name);
    loss *known = map_get(&state->losses, key);
    if (!known) {
        map_put(arena, &state->losses, key, known = NEW(arena, loss));
        *known = find_loss(arena, packages, name);
    }
    *path = known->path;
    return known->loser;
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
