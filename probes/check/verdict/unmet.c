/* Requirements that are not met, where no trial has failed for it. */
#include "probes/check/verdict/verdict.h"

static bool uses_cuda(exam *state, const package *installed)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->site && item->now.uses_cuda && package_of(state, item->path) == installed)
            return true;
    return false;
}

/* Several extras may name one plugin, and any of them may be the one that was installed. */
static bool meets_any(exam *state, package *user, const package *installed)
{
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, user))
        if (cbr_equal(wanted->name, installed->name) &&
            version_satisfies(state->arena, installed->version, wanted->versions))
            return true;
    return false;
}

static bool differs_in_patch_alone(cbr_arena *arena, const package *installed,
                                   const requirement *wanted)
{
    bool pinned = false;
    const char *oldest = oldest_allowed(arena, wanted->versions, &pinned);
    cbr_version series = cbr_version_parse(oldest ? oldest : "", NULL);
    series.count = series.count > 2 ? 2 : series.count;
    return series.count == 2 &&
           cbr_version_compare(series, cbr_version_parse(installed->version, NULL)) == 0;
}

/* The parts of one project, such as jax and jaxlib, check each other's versions as they load. */
static void report_version(exam *state, package *user, const requirement *wanted,
                           const package *installed)
{
    cbr_arena *arena = state->arena;
    bool own_part = cbr_starts_with(installed->name, user->name);
    bool for_gpu = uses_cuda(state, installed);
    if (wanted->extra ? !(own_part && for_gpu) || meets_any(state, user, installed)
                      : !(own_part || for_gpu) ||
                            version_satisfies(arena, installed->version, wanted->versions))
        return;
    bool harmless = !own_part && differs_in_patch_alone(arena, installed, wanted);
    CBR_REPORT(state->report, .code = CUBRIDGE_PACKAGE_CONFLICT,
               .severity = harmless ? CUBRIDGE_NOTE : CUBRIDGE_WARNING,
               .path = cbr_folder_of(arena, installed->record),
               .message = cbr_format(arena, "%s is not made for this %s%s", user->name,
                                     installed->name, requirement_line(state, wanted)),
               .fix = own_part ? requirement_fix(state, wanted)
                               : matching_build_fix(state, user, installed, wanted));
}

/* Many requirements serve only some features. One matters if importing the package imports it. */
static void report_absence(exam *state, package *user, const requirement *wanted,
                           const char *folder)
{
    cbr_arena *arena = state->arena;
    const imports *reached = imports_of(state, folder);
    const char *fix = missing_requirements_fix(state, user);
    if (fix && reached && map_get(&reached->absent, cbr_replace(arena, wanted->name, "-", "_")))
        CBR_REPORT(state->report, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_WARNING,
                   .path = folder,
                   .message = cbr_format(arena, "%s requires and imports %s, which was not found",
                                         user->name, wanted->name),
                   .fix = fix);
}

static void report_unmet_of(exam *state, const char *folder, string_map *done)
{
    package *user = package_of(state, folder);
    if (!user || map_get(done, user->record))
        return;
    map_put(state->arena, done, user->record, user);
    CBR_FOR_EACH (const subject, item, *subjects_of_group(state, folder))
        if (!item->set_aside && has_error(&item->now))
            return;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, user)) {
        const package *installed = package_named(state, user->base, wanted->name);
        if (installed && installed != user && !cbr_starts_with(wanted->name, "nvidia-"))
            report_version(state, user, wanted, installed);
        else if (!installed && !wanted->extra)
            report_absence(state, user, wanted, folder);
    }
}

void report_unmet_requirements(exam *state)
{
    string_map done = {0};
    CBR_FOR_EACH (const char, operand, state->operands)
        report_unmet_of(state, operand, &done);
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->site && item->now.uses_cuda)
            report_unmet_of(state, item->group, &done);
}
