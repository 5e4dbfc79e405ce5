/* What a package requires of its environment, and which of that stands for a CUDA library. */
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

enum { MAX_REQUIREMENTS = 4096 };

static void add_inner(exam *state, const requirement *outer, requirement inner, cbr_list *all)
{
    if (all->count >= MAX_REQUIREMENTS)
        return;
    requirement *copy = NEW(state->arena, requirement);
    *copy = inner;
    copy->by = outer->by;
    copy->extra = outer->extra;
    cbr_list_add(state->arena, all, copy);
}

/* A requirement such as jax-cuda12-plugin[with-cuda] stands also for what that extra requires. */
static void add_through_extras(exam *state, const requirement *outer, cbr_list *all)
{
    package *inner =
        outer->extras.count ? package_named(state, outer->by->base, outer->name) : NULL;
    if (inner) {
        CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, inner))
            if (wanted->extra && cbr_list_has(&outer->extras, wanted->extra))
                add_inner(state, outer, *wanted, all);
    } else if (cbr_equal(outer->name, "cuda-toolkit")) {
        cbr_list parts = toolkit_requirements(state->arena, outer);
        CBR_FOR_EACH (const requirement, part, parts)
            add_inner(state, outer, *part, all);
    }
}

/* What a package's tests or documentation need says nothing of how it runs. */
static bool is_for_development(const char *extra)
{
    static const char *const starts[] = {"test", "dev", "doc", "lint", "bench", "example"};
    for (size_t i = 0; extra && i < CBR_COUNT(starts); i++)
        if (cbr_starts_with(extra, starts[i]))
            return true;
    return false;
}

const cbr_list *all_requirements(exam *state, package *installed)
{
    cbr_list *all = map_get(&state->requirements, installed->record);
    if (all)
        return all;
    map_put(state->arena, &state->requirements, installed->record,
            all = NEW(state->arena, cbr_list));
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, installed))
        if (!is_for_development(wanted->extra))
            cbr_list_add(state->arena, all, wanted);
    CBR_FOR_EACH (const requirement, wanted, *all)
        add_through_extras(state, wanted, all);
    return all;
}

static bool is_catalog_wheel(const char *component)
{
    for (cbr_library_id id = CBR_FIRST_CORE; id < CBR_DRIVER; id++)
        if (cbr_equal(cbr_libraries[id].wheel, component))
            return true;
    return false;
}

static bool holds(cbr_arena *arena, nvidia_wheel wheel, const char *soname)
{
    cbr_library_id library = owner_of(soname);
    if (library != CBR_NO_LIBRARY)
        return cbr_equal(wheel.component, cbr_libraries[library].wheel);
    return !is_catalog_wheel(wheel.component) && is_named_for_library(arena, wheel, soname);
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

const requirement *requirement_on(exam *state, package *user, const char *name)
{
    const requirement *best = NULL;
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(state, user))
        if (cbr_equal(wanted->name, name) && (!best || (best->extra && !wanted->extra)))
            best = wanted;
    return best;
}

static bool requires_cuda(exam *state, package *installed)
{
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(state, installed)) {
        nvidia_wheel wheel = parse_wheel_name(state->arena, wanted->name);
        if (wheel.component && is_catalog_wheel(wheel.component))
            return true;
    }
    return false;
}

/* One part of a project may state the needs of another, as jax-cuda12-plugin does for
 * jax-cuda12-pjrt. */
static package *find_declarer(exam *state, const char *site, package *owner)
{
    if (requires_cuda(state, owner))
        return owner;
    const cbr_list *installed = installed_packages(state, site);
    CBR_FOR_EACH (package, other, *installed)
        if (strncmp(other->name, owner->name, strcspn(owner->name, "-") + 1) == 0 &&
            !cbr_starts_with(owner->name, "cuda-") && requirement_on(state, other, owner->name) &&
            requires_cuda(state, other))
            return other;
    return owner;
}

static package *declarer_of(const subject *item)
{
    exam *state = item->exam;
    package *owner = item->site ? package_of(state, item->path) : NULL;
    package *declarer = owner ? map_get(&state->declarers, owner->record) : NULL;
    if (owner && !declarer)
        map_put(state->arena, &state->declarers, owner->record,
                declarer = find_declarer(state, item->site, owner));
    return declarer;
}

cbr_list declared_editions(const subject *item, int cuda_major)
{
    cbr_arena *arena = item->exam->arena;
    package *declarer = declarer_of(item);
    cbr_list editions = {0};
    cbr_set seen = 0;
    if (!declarer)
        return editions;
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(item->exam, declarer)) {
        nvidia_wheel wheel = parse_wheel_name(arena, wanted->name);
        bool pinned = false;
        for (cbr_library_id id = CBR_FIRST_CORE;
             wheel.component && wheel.cuda_major == cuda_major && id < CBR_DRIVER; id++) {
            if (seen & CBR_BIT(id) || !cbr_equal(wheel.component, cbr_libraries[id].wheel))
                continue;
            /* Only cuDNN has two sonames in one CUDA major, and its lowest version picks one. */
            const char *oldest =
                id == CBR_CUDNN ? oldest_allowed(arena, wanted->versions, &pinned) : NULL;
            cbr_version own = cbr_version_parse(oldest ? oldest : "", NULL);
            const cbr_edition *edition = cbr_edition_within(id, cuda_major, own, own);
            seen |= CBR_BIT(id);
            if (edition)
                cbr_list_add(arena, &editions, edition);
        }
    }
    return editions;
}

const requirement *own_requirement_for(const subject *item, const char *soname)
{
    package *declarer = declarer_of(item);
    return declarer ? stated_by(item, declarer, soname, true) : NULL;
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
