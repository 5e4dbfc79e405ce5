/* What a package requires of its environment, and which of that stands for a CUDA library. */
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

enum { MAX_REQUIREMENTS = 4096 };

/* cuda-toolkit[cublas] stands for what that extra of cuda-toolkit requires. */
static void add_through_extras(exam *state, const requirement *outer, cbr_list *all)
{
    package *inner =
        outer->extras.count ? package_named(state, outer->by->base, outer->name) : NULL;
    if (!inner)
        return;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, inner)) {
        if (!wanted->extra || !cbr_list_has(&outer->extras, wanted->extra) ||
            all->count >= MAX_REQUIREMENTS)
            continue;
        requirement *copy = NEW(state->arena, requirement);
        *copy = *wanted;
        copy->by = outer->by;
        copy->extra = outer->extra;
        cbr_list_add(state->arena, all, copy);
    }
}

const cbr_list *all_requirements(exam *state, package *installed)
{
    cbr_list *all = map_get(&state->requirements, installed->record);
    if (all)
        return all;
    map_put(state->arena, &state->requirements, installed->record,
            all = NEW(state->arena, cbr_list));
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, installed))
        cbr_list_add(state->arena, all, wanted);
    CBR_FOR_EACH (const requirement, wanted, *all)
        add_through_extras(state, wanted, all);
    return all;
}

nvidia_wheel parse_wheel_name(cbr_arena *arena, const char *name)
{
    if (!cbr_starts_with(name, "nvidia-"))
        return (nvidia_wheel){0};
    nvidia_wheel wheel = {.component = cbr_replace(arena, name + strlen("nvidia-"), "-", "_")};
    const char *last = strrchr(wheel.component, '_');
    if (last && cbr_starts_with(last, "_cu") &&
        cbr_parse_count(last + strlen("_cu"), 31, &wheel.cuda_major))
        wheel.component = cbr_copy_part(arena, wheel.component, (size_t)(last - wheel.component));
    else if (cbr_majors[0].shares_wheel_folder)
        wheel.cuda_major = cbr_majors[0].number;
    return wheel;
}

static bool is_catalog_wheel(const char *component)
{
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (cbr_equal(cbr_libraries[id].wheel, component))
            return true;
    return false;
}

/* Outside the catalog a wheel is named for its library, as nvidia-cuda-cupti is for libcupti. */
static bool holds(cbr_arena *arena, nvidia_wheel wheel, const char *soname)
{
    cbr_library_id library = owner_of(soname);
    if (library != CBR_NO_LIBRARY)
        return cbr_equal(wheel.component, cbr_libraries[library].wheel);
    const char *stem = cbr_equal(wheel.component, "nvtx")
                           ? "nvtoolsext"
                           : cbr_replace(arena, wheel.component, "cuda_", "");
    return !is_catalog_wheel(wheel.component) &&
           cbr_starts_with(canonical_name(arena, soname),
                           canonical_name(arena, cbr_format(arena, "lib%s", stem)));
}

static const requirement *stated_by(const subject *item, package *installed, const char *soname,
                                    bool extras_too)
{
    cbr_arena *arena = item->exam->arena;
    const requirement *best = NULL;
    int major = major_for(item, soname);
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(item->exam, installed)) {
        nvidia_wheel wheel = parse_wheel_name(arena, wanted->name);
        if (wheel.component && holds(arena, wheel, soname) && (extras_too || !wanted->extra) &&
            (!major || major == wheel.cuda_major) && (!best || (best->extra && !wanted->extra)))
            best = wanted;
    }
    return best;
}

const requirement *own_requirement_for(const subject *item, const char *soname)
{
    package *owner = item->site ? package_of(item->exam, item->path) : NULL;
    return owner ? stated_by(item, owner, soname, true) : NULL;
}

const char *requirement_for(const subject *item, const char *soname)
{
    const requirement *wanted = own_requirement_for(item, soname);
    if (!item->site)
        return NULL;
    /* A framework's pin counts too, since installing another version would break the framework. */
    CBR_FOR_EACH (package, installed, *installed_packages(item->exam, item->site)) {
        const requirement *other = cbr_starts_with(installed->name, "nvidia-")
                                       ? NULL
                                       : stated_by(item, installed, soname, false);
        if (other &&
            (!wanted ||
             (!cbr_starts_with(wanted->versions, "==") && cbr_starts_with(other->versions, "==") &&
              version_satisfies(item->exam->arena, other->versions + 2, wanted->versions))))
            wanted = other;
    }
    return wanted ? requirement_text(item->exam->arena, wanted) : NULL;
}
