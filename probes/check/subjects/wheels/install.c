/* Which wheels share an environment, and what reports call the files there. */
#include "probes/check/scratch.h"
#include "probes/check/subjects/wheels/wheels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Environment markers need some Python, where neither a wheel nor the shell names one. */
enum { USUAL_PYTHON = 12 };

/* Wheels that can be installed together, and the Pythons that all of them take. */
typedef struct company {
    cbr_list wheels;
    int oldest_python, newest_python;
} company;

static bool join(cbr_arena *arena, company *group, given_wheel *wheel)
{
    const wheel_file *file = &wheel->file;
    int oldest =
        file->oldest_python > group->oldest_python ? file->oldest_python : group->oldest_python;
    int newest = group->newest_python;
    if (file->newest_python && (!newest || file->newest_python < newest))
        newest = file->newest_python;
    if (newest && oldest > newest)
        return false;
    CBR_FOR_EACH (const given_wheel, other, group->wheels)
        if (wheels_are_rivals(file, &other->file))
            return false;
    cbr_list_add(arena, &group->wheels, wheel);
    group->oldest_python = oldest;
    group->newest_python = newest;
    return true;
}

/* Each wheel that has no place yet begins a company, and every other that fits joins it. So the
 * builds of one project are apart, and each has what it requires. */
static company company_of(exam *state, given_wheel *first)
{
    company group = {0};
    join(state->arena, &group, first);
    for (int has_a_place = 0; has_a_place <= 1; has_a_place++)
        CBR_FOR_EACH (given_wheel, wheel, state->wheels)
            if (wheel->is_installed == has_a_place && !wheel->file.zip.status)
                join(state->arena, &group, wheel);
    CBR_FOR_EACH (given_wheel, wheel, group.wheels)
        wheel->is_installed = true;
    return group;
}

static int python_for(exam *state, const company *group)
{
    int python = python_of_shell(state) ? python_of_shell(state) : USUAL_PYTHON;
    if (group->newest_python && python > group->newest_python)
        return group->newest_python;
    return python < group->oldest_python ? group->oldest_python : python;
}

/* With these two files the fixes take it for an environment that has pip. */
static wheel_home *make_home(exam *state, int python)
{
    cbr_arena *arena = state->arena;
    const char *root = scratch_folder(state);
    if (!root)
        return NULL;
    wheel_home *home = NEW(arena, wheel_home);
    *home = (wheel_home){.root = root,
                         .site = cbr_format(arena, "%s/lib/python3.%d/site-packages", root, python),
                         .python = python};
    cbr_list *sites = NEW(arena, cbr_list);
    cbr_list_add(arena, sites, home->site);
    map_put(arena, &state->sites, home->site, sites);
    bool has_folders = !cbr_make_folders(arena, home->site, 0700) &&
                       !cbr_make_folders(arena, cbr_path(arena, root, "bin"), 0700);
    int error =
        has_folders ? cbr_replace_file(arena, cbr_path(arena, root, "pyvenv.cfg"), "") : errno;
    error = error ? error : cbr_replace_file(arena, cbr_path(arena, root, "bin/pip"), "");
    if (error)
        cbr_fail(state->report, CUBRIDGE_IO_ERROR, "set TMPDIR to a folder with room in it",
                 "the temporary folder cannot be written: %s", cbr_error_text(arena, error));
    return error ? NULL : home;
}

static bool place(exam *state, wheel_home *home, given_wheel *given)
{
    cbr_arena *arena = state->arena;
    placed_wheel *wheel = NEW(arena, placed_wheel);
    *wheel = (placed_wheel){.given = given, .home = home};
    if (!wheel_unpack(&given->file, home->root, home->site, &wheel->files)) {
        report_refusal(state, given);
        return false;
    }
    wheel->record = pip_package(arena, home->site, given->file.dist_info);
    CBR_FOR_EACH (const char, extra, given->extras)
        cbr_list_add(arena, &wheel->extras, extra);
    cbr_list_add(arena, &home->wheels, wheel);
    return true;
}

static int by_length(const void *a, const void *b)
{
    size_t first = strlen(*(const char *const *)a);
    size_t second = strlen(*(const char *const *)b);
    return (first > second) - (first < second);
}

/* A wheel's own files are shown below its name, as Python shows those in a zip archive. That name
 * lands in commands that have been quoted already, so it must need no quotes. One path may begin
 * with another, as jaxlib does with jax, and the alias that is given last wins. */
static void name_files(exam *state, const wheel_home *home)
{
    cbr_arena *arena = state->arena;
    cbr_distinct tops = {0};
    const char *shared = cbr_path(arena, home->site, "nvidia");
    cbr_distinct_add(arena, &tops, shared);
    CBR_FOR_EACH (const placed_wheel, wheel, home->wheels) {
        cbr_list own = top_levels_of(arena, wheel);
        CBR_FOR_EACH (const char, top, own)
            cbr_distinct_add(arena, &tops, top);
    }
    qsort(tops.list.items, tops.list.count, sizeof *tops.list.items, by_length);
    CBR_FOR_EACH (const char, top, tops.list) {
        const placed_wheel *owner = top == shared ? NULL : wheel_holding(state, top);
        const char *name = owner ? cbr_base_name(owner->given->file.zip.path) : "";
        bool is_plain = *name && *name != '-' && cbr_equal(cbr_shell_word(arena, name), name);
        const char *shown = cbr_path(arena, is_plain ? name : "site-packages", cbr_base_name(top));
        scratch_show_as(state, top, is_plain && cbr_ends_with(top, ".dist-info") ? name : shown);
    }
}

static void name_environment(exam *state, const wheel_home *home)
{
    cbr_arena *arena = state->arena;
    const char *python = cbr_shell_word(arena, cbr_path(arena, home->root, "bin/python"));
    scratch_show_as(state, home->root, "PREFIX");
    scratch_show_as(state, home->site, "site-packages");
    scratch_show_as(state, cbr_shell_word(arena, cbr_path(arena, home->root, "bin/python3")),
                    "python3");
    scratch_show_as(state, cbr_format(arena, "%s -m pip", python), "pip");
}

/* With one of them damaged, whatever else was said of a company might follow from that. */
static void install(exam *state, const company *group)
{
    wheel_home *home = make_home(state, python_for(state, group));
    if (!home)
        return;
    name_environment(state, home);
    CBR_FOR_EACH (given_wheel, wheel, group->wheels)
        if (!place(state, home, wheel))
            return;
    cbr_list_add(state->arena, &state->wheel_homes, home);
    name_files(state, home);
    resolve_requirements(state, home);
    if (!install_assumed_wheels(state, home))
        return;
    weigh_absent_packages(state, home);
    add_wheel_subjects(state, home);
}

void exam_install_wheels(exam *state)
{
    CBR_FOR_EACH (given_wheel, wheel, state->wheels) {
        if (wheel->is_installed)
            continue;
        company group = company_of(state, wheel);
        install(state, &group);
    }
}
