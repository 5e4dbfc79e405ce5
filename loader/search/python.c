#include "loader/search/python.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

/* The library folders of one entry of site-packages. */
static cbr_list folders_of_package(cbr_arena *arena, const char *site, const char *name)
{
    cbr_list folders = {0};
    const char *package = cbr_path(arena, site, name);
    if (cbr_equal(name, "nvidia")) {
        cbr_list components = cbr_list_folder(arena, package, "*", NULL);
        CBR_FOR_EACH (const char, component, components)
            if (!strchr(component, '.') && component[0] != '_')
                cbr_list_add(arena, &folders, cbr_format(arena, "%s/%s/lib", package, component));
    } else {
        cbr_list_add(arena, &folders,
                     cbr_equal(name, "torch") ? cbr_path(arena, package, "lib") : package);
    }
    return folders;
}

void cbr_search_site_packages(cbr_search *search, cbr_rule rule, const char *path)
{
    cbr_arena *arena = search->arena;
    if (path[0] != '/' || !cbr_distinct_add(arena, &search->python_folders, path))
        return;

    cbr_list names = cbr_list_folder(arena, path, "*", NULL);
    cbr_list *metadata = cbr_alloc(arena, 1, sizeof *metadata);
    cbr_list holders = {0};
    if (cbr_list_has(&names, "nvidia"))
        cbr_list_add(arena, &holders, "nvidia");
    CBR_FOR_EACH (const char, name, names) {
        if (metadata && cbr_ends_with(name, ".dist-info"))
            cbr_list_add(arena, metadata, name);
        if (cbr_equal(name, "torch") || cbr_ends_with(name, ".libs"))
            cbr_list_add(arena, &holders, name);
    }
    CBR_FOR_EACH (const char, holder, holders) {
        cbr_list folders = folders_of_package(arena, path, holder);
        CBR_FOR_EACH (const char, library_folder, folders) {
            cbr_folder *folder = cbr_search_add(search, rule, path, library_folder);
            if (folder && cbr_equal(holder, "nvidia"))
                folder->packages = metadata;
        }
    }
    cbr_list places = cbr_search_patterns(search, CBR_IN_SITE_PACKAGES);
    CBR_FOR_EACH (const char, place, places) {
        cbr_folder *folder = cbr_list_has(&names, cbr_copy_part(arena, place, strcspn(place, "/")))
                                 ? cbr_search_add(search, rule, path, cbr_path(arena, path, place))
                                 : NULL;
        if (folder)
            folder->packages = metadata;
    }
}

void cbr_search_python_prefix(cbr_search *search, cbr_rule rule, const char *prefix)
{
    static const char *const patterns[] = {
        "lib/python3*/site-packages", "lib64/python3*/site-packages", "lib/python3*/dist-packages"};
    for (size_t i = 0; i < CBR_COUNT(patterns); i++) {
        cbr_list paths = cbr_expand(search->arena, prefix, patterns[i]);
        CBR_FOR_EACH (const char, path, paths)
            cbr_search_site_packages(search, rule, path);
        /* In a venv lib64 is a link to lib, and each listing may be of thousands of names. */
        if (i == 0 && paths.count && cbr_exists(cbr_path(search->arena, prefix, "pyvenv.cfg")))
            return;
    }
}

static void add_conda(cbr_search *search, cbr_rule rule, const char *prefix)
{
    cbr_search_add(search, rule, prefix, cbr_path(search->arena, prefix, "lib"));
    cbr_list targets = cbr_expand(search->arena, prefix, "targets/*/lib");
    CBR_FOR_EACH (const char, path, targets)
        cbr_search_add(search, rule, prefix, path);
    cbr_search_places(search, rule, CBR_IN_TOOLKIT, prefix);
    cbr_search_python_prefix(search, rule, prefix);
}

/* An environment that is in use without having been activated. */
static void add_if_environment(cbr_search *search, const char *found_by, const char *prefix)
{
    cbr_rule rule = {found_by, CBR_ENVIRONMENT};
    if (cbr_exists(cbr_path(search->arena, prefix, "conda-meta")))
        add_conda(search, rule, prefix);
    else if (cbr_exists(cbr_path(search->arena, prefix, "pyvenv.cfg")))
        cbr_search_python_prefix(search, rule, prefix);
}

/* A Python process has extension modules loaded from the site-packages that it uses. */
static void add_those_in_use(cbr_search *search)
{
    static const char *const markers[] = {"/site-packages/", "/dist-packages/"};
    cbr_arena *arena = search->arena;
    cbr_list objects = cbr_search_objects(search);
    CBR_FOR_EACH (const char, object, objects) {
        for (size_t i = 0; i < CBR_COUNT(markers); i++) {
            const char *marker = strstr(object, markers[i]);
            size_t length = marker ? (size_t)(marker - object) + strlen(markers[i]) - 1 : 0;
            if (marker)
                cbr_search_site_packages(search, (cbr_rule){"running Python", CBR_ENVIRONMENT},
                                         cbr_copy_part(arena, object, length));
        }
    }
    add_if_environment(search, "program's prefix",
                       cbr_folder_of(arena, cbr_folder_of(arena, cbr_search_program(search))));
}

void cbr_search_active_python(cbr_search *search)
{
    add_those_in_use(search);
    cbr_list paths = cbr_split(search->arena, cbr_getenv("PYTHONPATH"), ":");
    CBR_FOR_EACH (const char, path, paths)
        cbr_search_site_packages(search, (cbr_rule){"PYTHONPATH", CBR_ENVIRONMENT}, path);

    const char *venv = cbr_getenv("VIRTUAL_ENV");
    const char *conda = cbr_getenv("CONDA_PREFIX");
    if (venv)
        cbr_search_python_prefix(search, (cbr_rule){"VIRTUAL_ENV", CBR_ENVIRONMENT}, venv);
    if (conda)
        add_conda(search, (cbr_rule){"CONDA_PREFIX", CBR_ENVIRONMENT}, conda);
    const char *python = venv || conda ? NULL : cbr_prefix_of_command(search->arena, "python3");
    if (python)
        add_if_environment(search, "python3 on PATH", python);
}

void cbr_search_system_python(cbr_search *search)
{
    cbr_arena *arena = search->arena;
    const char *home = cbr_getenv("HOME");
    if (home)
        cbr_search_python_prefix(search, (cbr_rule){"user site-packages", CBR_SYSTEM},
                                 cbr_path(arena, home, ".local"));

    cbr_list apart = home ? cbr_expand(arena, home, CBR_OWN_WHEELS "/*") : (cbr_list){0};
    CBR_FOR_EACH (const char, path, apart)
        cbr_search_site_packages(search, (cbr_rule){"~/" CBR_OWN_WHEELS, CBR_SYSTEM}, path);

    cbr_rule rule = {"system site-packages", CBR_SYSTEM};
    const char *python = *search->machine->root ? NULL : cbr_prefix_of_command(arena, "python3");
    if (python && cbr_ends_with(python, "/.pyenv")) {
        cbr_list versions = cbr_expand(arena, python, "versions/*");
        CBR_FOR_EACH (const char, version, versions)
            cbr_search_python_prefix(search, rule, version);
    } else if (python && !cbr_equal(python, "/usr") && !cbr_equal(python, "/")) {
        cbr_search_python_prefix(search, rule, python);
    }
    cbr_search_python_prefix(search, rule, cbr_system_path(arena, search->machine, "/usr/local"));
    cbr_search_python_prefix(search, rule, cbr_system_path(arena, search->machine, "/usr"));
}
