/* What a wheel's packager can do about a cause. Whoever installs the wheel gets the usual fix. */
#include "probes/check/subjects/wheels/wheels.h"
#include "probes/check/verdict/cause.h"

#include <string.h>

static const char *required_text(cbr_arena *arena, const assumed_wheel *wheel)
{
    const char *wanted = cbr_format(arena, "%s%s", wheel->name, wheel->versions);
    return cbr_printable(arena,
                         cbr_format(arena, "%s %s %s", wheel->by->given->file.name,
                                    wheel->is_indirect ? "brings along" : "requires", wanted),
                         false);
}

/* The required wheel that has a library, whichever CUDA major it is of. */
static const assumed_wheel *assumed_for(const wheel_home *home, cbr_library_id library)
{
    CBR_FOR_EACH (const assumed_wheel, wheel, home->assumed)
        CBR_FOR_EACH (const cbr_edition, edition, wheel->editions)
            if (edition->library == library)
                return wheel;
    return NULL;
}

const char *remark_on_wheels(const cause *shared)
{
    exam *state = shared->first->exam;
    cbr_arena *arena = state->arena;
    const wheel_home *home = home_around(state, shared->first->path);
    const assumed_wheel *at_fault = home ? assumed_holding(state, shared->is.path) : NULL;
    cbr_list lines = {0};
    if (at_fault)
        cbr_list_add(
            arena, &lines,
            cbr_format(arena, "\nnote   %s%s", required_text(arena, at_fault),
                       is_pinned(at_fault) ? "" : ", so pip takes this release or a later one"));
    for (size_t i = 0; home && shared->is.absent && i < shared->editions.count; i++) {
        const cbr_edition *wanted = shared->editions.items[i];
        const assumed_wheel *other = assumed_for(home, wanted->library);
        if (other)
            cbr_list_add_once(arena, &lines,
                              cbr_format(arena, "\nnote   %s, which does not have it",
                                         required_text(arena, other)));
    }
    return cbr_join(arena, &lines, "");
}

/* The way from a file to a folder of the same environment, as a run path has it. */
static const char *from_origin(cbr_arena *arena, const char *file, const char *folder)
{
    const char *way = "$ORIGIN";
    const char *above = cbr_folder_of(arena, file);
    for (; !cbr_path_within(folder, above); above = cbr_folder_of(arena, above))
        way = cbr_format(arena, "%s/..", way);
    return cbr_format(arena, "%s%s", way, folder + strlen(above));
}

static const char *run_path_fix(const cause *shared, const cbr_list *folders)
{
    exam *state = shared->first->exam;
    cbr_arena *arena = state->arena;
    const char *file = shared->is.user && wheel_holding(state, shared->is.user->file->real_path)
                           ? shared->is.user->file->real_path
                           : shared->first->path;
    const wheel_home *home = home_around(state, file);
    const char *base = cbr_path_within(file, home->site) ? home->site : home->root;
    cbr_list ways = {0};
    CBR_FOR_EACH (const char, folder, *folders)
        cbr_list_add_once(arena, &ways, from_origin(arena, file, folder));
    return cbr_format(arena,
                      "give %s a run path to them, when linking or before the wheel is packed:\n"
                      "patchelf --add-rpath %s %s",
                      shared->subjects.list.count > 1 ? "each file, as this one," : "it",
                      cbr_shell_word(arena, cbr_join(arena, &ways, ":")),
                      cbr_shell_word(arena, file + strlen(base) + 1));
}

static bool are_all_at_home(const cause *shared, const wheel_home *home)
{
    CBR_FOR_EACH (const char, folder, shared->folders.list)
        if (!cbr_path_within(folder, home->root))
            return false;
    return true;
}

/* This goes by the names, since a copy that the machine has leaves the cause without editions. */
static const char *requirements_fix(const cause *shared, const wheel_home *home)
{
    cbr_arena *arena = shared->first->exam->arena;
    cbr_list pins = {0};
    cbr_list folders = {0};
    CBR_FOR_EACH (const char, name, shared->names.list) {
        cbr_library_name parsed = cbr_parse_any_library_name(name);
        cbr_version own = cbr_version_of_name(parsed);
        const cbr_edition *edition =
            parsed.library < CBR_DRIVER && *parsed.suffix && !parsed.renamed
                ? cbr_edition_within(parsed.library, major_for(shared->first, name), own, own)
                : NULL;
        if (!edition || !edition->pip)
            continue;
        cbr_list_add_once(arena, &pins, cbr_format(arena, "\"%s\"", edition->pip));
        const char *folder = cbr_wheel_folder(arena, edition, NULL);
        if (!run_path_reaches(shared->first, folder) && !package_preloads_wheels(shared->first))
            cbr_list_add_once(arena, &folders, cbr_path(arena, home->site, folder));
    }
    if (!pins.count)
        return NULL;
    return cbr_format(arena, "have the wheel require %s%s%s", cbr_join(arena, &pins, ", "),
                      folders.count ? "\nand " : "",
                      folders.count ? run_path_fix(shared, &folders) : "");
}

static const char *range_fix(const cause *shared, const assumed_wheel *wheel)
{
    cbr_arena *arena = shared->first->exam->arena;
    const trial *tried = &shared->first->now;
    const cbr_edition *edition = wheel->editions.items[0];
    cbr_window window =
        cbr_versions_that_suit(shared->is.library, edition->cuda_major, tried->driver_version,
                               tried->gpus.oldest, tried->gpus.newest);
    const char *first = cbr_major_numbered(edition->cuda_major)->first_wheels;
    /* The index may have no release that is old enough. */
    window.empty |=
        first && cbr_libraries[edition->library].follows_toolkit &&
        !cbr_window_holds((cbr_window){.below = window.below}, cbr_version_parse(first, NULL));
    cbr_list clauses = {0};
    if (window.from.count)
        cbr_list_add(arena, &clauses,
                     cbr_format(arena, ">=%s", cbr_version_text(arena, window.from)));
    if (window.below.count)
        cbr_list_add(arena, &clauses,
                     cbr_format(arena, "<%s", cbr_version_text(arena, window.below)));
    return window.empty || !clauses.count ? NULL
                                          : cbr_format(arena, "have the wheel require \"%s%s\"",
                                                       wheel->name, cbr_join(arena, &clauses, ","));
}

const char *fit_fix_to_wheel(const cause *shared, const char *fix)
{
    exam *state = shared->first->exam;
    cbr_arena *arena = state->arena;
    const wheel_home *home = home_around(state, shared->first->path);
    if (!home || shared->is.severity == CUBRIDGE_NOTE || shared->is.library == CBR_DRIVER ||
        obstacle_to(shared).code)
        return fix;
    const assumed_wheel *at_fault = assumed_holding(state, shared->is.path);
    const char *own = NULL;
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH && are_all_at_home(shared, home)) {
        own = run_path_fix(shared, &shared->folders.list);
        fix = run_line(shared, "");
        if (preloading_is_opt_in(shared->first))
            fix = cbr_format(arena, "%s\nor call %s.preload_dlls() first", fix,
                             cbr_base_name(shared->first->group));
    } else if (shared->is.absent && !shared->stated_fix) {
        own = requirements_fix(shared, home);
    } else if (at_fault && (shared->is.code == CUBRIDGE_GPU_UNSUPPORTED ||
                            shared->is.code == CUBRIDGE_PTX_TOO_NEW)) {
        own = range_fix(shared, at_fault);
        fix = !own && shared->is.code == CUBRIDGE_PTX_TOO_NEW ? CBR_FIX_NEW_PTX : fix;
    }
    return own ? cbr_format(arena, "%s\nor, once it is installed:\n%s", own, fix) : fix;
}
