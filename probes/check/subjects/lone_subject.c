/* A file that stands for itself alone, even if it is a Python. */
#include "probes/check/subjects/subjects.h"

/* A link in the last component is kept: it decides a library's $ORIGIN, and a Python's venv. */
subject *lone_subject(exam *state, const char *given)
{
    cbr_arena *arena = state->arena;
    const char *folder = cbr_real_path(arena, cbr_folder_of(arena, given));
    const char *path = cbr_path(arena, folder, cbr_base_name(given));
    const char *site = site_around(state, folder);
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
