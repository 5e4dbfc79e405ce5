/* What pip would install along with the wheels: another of them, one of NVIDIA's, or the rest. */
#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

static bool leads_to(const placed_wheel *wheel, const placed_wheel *other)
{
    while (wheel && wheel != other)
        wheel = wheel->required_by;
    return wheel != NULL;
}

static bool applies(const placed_wheel *wheel, const requirement *wanted)
{
    return !wanted->extra || cbr_list_has(&wheel->extras, wanted->extra);
}

/* Returns true if another wheel has come to need more of its extras. */
static bool pass_on_extras(cbr_arena *arena, placed_wheel *wheel)
{
    bool grown = false;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(arena, wheel->record)) {
        placed_wheel *other =
            applies(wheel, wanted) ? (placed_wheel *)wheel_named(wheel->home, wanted->name) : NULL;
        if (!other)
            continue;
        if (!other->required_by && !leads_to(wheel, other))
            other->required_by = wheel;
        size_t before = other->extras.count;
        CBR_FOR_EACH (const char, extra, wanted->extras)
            cbr_list_add_once(arena, &other->extras, extra);
        grown |= other->extras.count > before;
    }
    return grown;
}

static const char *with_clauses(cbr_arena *arena, const char *versions, const char *more)
{
    cbr_list clauses = cbr_split(arena, versions, ",");
    cbr_list added = cbr_split(arena, more, ",");
    CBR_FOR_EACH (const char, clause, added)
        cbr_list_add_once(arena, &clauses, clause);
    return cbr_join(arena, &clauses, ",");
}

static assumed_wheel *assume(cbr_arena *arena, const placed_wheel *by, const char *name)
{
    assumed_wheel *wheel = (assumed_wheel *)assumed_named(by->home, name);
    if (wheel)
        return wheel;
    *(wheel = NEW(arena, assumed_wheel)) =
        (assumed_wheel){.name = name, .versions = "", .by = by, .is_indirect = true};
    cbr_list_add(arena, &by->home->assumed, wheel);
    return wheel;
}

/* The name of the wheel of NVIDIA's libraries that a requirement stands for, or NULL. Many of their
 * wheels are plain Python, as nvidia-ml-py is, or hold modules, as DALI does. tensorrt-cu12 only
 * requires tensorrt-cu12-libs, and the name tensorrt does not say which CUDA it is for. */
static const char *wheel_of_libraries(cbr_arena *arena, const char *name)
{
    const char *libs = cbr_format(arena, "%s-libs", name);
    if (editions_in_wheel(arena, libs).count)
        return libs;
    if (strstr(name, "-cu1"))
        return editions_in_wheel(arena, name).count || cbr_starts_with(name, "nvidia-") ? name
                                                                                        : NULL;
    bool is_of_toolkit = cbr_starts_with(name, "nvidia-cu") || cbr_starts_with(name, "nvidia-nv") ||
                         (cbr_starts_with(name, "nvidia-") && editions_in_wheel(arena, name).count);
    return is_of_toolkit ? name : NULL;
}

static void add_requirement(cbr_arena *arena, const placed_wheel *by, const requirement *wanted)
{
    wheel_home *home = by->home;
    const char *name = wheel_of_libraries(arena, wanted->name);
    if (wheel_named(home, wanted->name) || (name && wheel_named(home, name)))
        return;
    if (name) {
        assumed_wheel *wheel = assume(arena, by, name);
        wheel->versions = with_clauses(arena, wheel->versions, wanted->versions);
        wheel->is_indirect = false;
        return;
    }
    CBR_FOR_EACH (absent_package, known, home->absent) {
        if (cbr_equal(known->name, wanted->name)) {
            known->versions = with_clauses(arena, known->versions, wanted->versions);
            return;
        }
    }
    absent_package *other = NEW(arena, absent_package);
    *other = (absent_package){
        .name = wanted->name, .versions = wanted->versions, .by = by, .is_required = true};
    cbr_list_add(arena, &home->absent, other);
}

static void add_requirements_of(cbr_arena *arena, const placed_wheel *wheel)
{
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(arena, wheel->record)) {
        if (!applies(wheel, wanted))
            continue;
        if (!cbr_equal(wanted->name, "cuda-toolkit") || wheel_named(wheel->home, wanted->name)) {
            add_requirement(arena, wheel, wanted);
            continue;
        }
        cbr_list parts = toolkit_requirements(arena, wanted);
        CBR_FOR_EACH (const requirement, part, parts)
            add_requirement(arena, wheel, part);
    }
}

/* The catalog lists a library's newer soname first, as cuDNN 9 before cuDNN 8. */
static void choose_version(cbr_arena *arena, assumed_wheel *wheel)
{
    cbr_list editions = editions_in_wheel(arena, wheel->name);
    cbr_set chosen = 0;
    CBR_FOR_EACH (const cbr_edition, edition, editions) {
        const char *version = chosen & CBR_BIT(edition->library)
                                  ? NULL
                                  : version_pip_takes(arena, edition, wheel->versions);
        if (!version)
            continue;
        chosen |= CBR_BIT(edition->library);
        wheel->version = wheel->version ? wheel->version : version;
        cbr_list_add(arena, &wheel->editions, edition);
    }
    bool pinned = false;
    const char *oldest = editions.count ? NULL : oldest_allowed(arena, wheel->versions, &pinned);
    if (!editions.count)
        wheel->version = oldest ? cbr_replace(arena, oldest, ".*", "") : "0";
}

static void assume_needs_of(cbr_arena *arena, const assumed_wheel *wheel)
{
    CBR_FOR_EACH (const cbr_edition, edition, wheel->editions) {
        cbr_list needs = needs_of_wheel(arena, edition, wheel->version);
        CBR_FOR_EACH (const wheel_need, need, needs) {
            const char *name =
                wheel_name_of(arena, cbr_edition_of(need->needed, edition->cuda_major));
            if (!wheel_named(wheel->by->home, name))
                assume(arena, wheel->by, name);
        }
    }
}

void resolve_requirements(exam *state, wheel_home *home)
{
    cbr_arena *arena = state->arena;
    for (bool grown = true; grown;) {
        grown = false;
        CBR_FOR_EACH (placed_wheel, wheel, home->wheels)
            grown |= pass_on_extras(arena, wheel);
    }
    CBR_FOR_EACH (const placed_wheel, wheel, home->wheels)
        add_requirements_of(arena, wheel);
    CBR_FOR_EACH (assumed_wheel, wheel, home->assumed) {
        choose_version(arena, wheel);
        assume_needs_of(arena, wheel);
    }
}
