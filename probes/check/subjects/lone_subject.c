/* A file that stands for itself alone, even if it is a Python. */
#include "probes/check/subjects/subjects.h"

subject *lone_subject(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *site = site_packages_around(arena, cbr_folder_of(arena, path));
    cbr_list sites = is_python(path) ? site_packages_of(arena, path) : (cbr_list){0};
    subject *item = NEW(arena, subject);
    *item = (subject){.exam = state,
                      .path = path,
                      .file = binary_at(&state->ldso.files, path),
                      .operand = path,
                      .site = sites.count ? sites.items[0] : site,
                      .group = site ? package_folder(arena, site, path) : path};
    return item;
}
