/* Python's side of a subject: the package that a name stands for, and what importing it reaches. */
#include "probes/check/subjects/subjects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A venv may see its base's packages and the user's, and each of those may have a lib64 twin. */
const cbr_list *sites_around(exam *state, const char *site)
{
    cbr_arena *arena = state->arena;
    cbr_list *sites = map_get(&state->sites, site);
    if (sites)
        return sites;
    map_put(arena, &state->sites, site, sites = NEW(arena, cbr_list));
    cbr_list_add(arena, sites, site);
    const char *environment = environment_around(arena, site);
    const char *python = environment ? cbr_path(arena, environment, "bin/python3")
                                     : find_command_path(arena, "python3");
    cbr_list seen = python ? site_packages_of(arena, python) : (cbr_list){0};
    CBR_FOR_EACH (const char, other, seen)
        if (environment || cbr_list_has(&seen, site))
            cbr_list_add_once(arena, sites, other);
    return sites;
}

bool is_python_module(const char *path)
{
    return strstr(cbr_base_name(path), ".cpython-") || cbr_ends_with(path, ".abi3.so");
}

bool is_for_another_python(cbr_arena *arena, const char *site, const char *path)
{
    const char *tag = strstr(cbr_base_name(path), ".cpython-");
    const char *version = site ? python_version_of(arena, site) : NULL;
    if (!tag || !version)
        return false;
    tag += strlen(".cpython-");
    return !cbr_equal(cbr_copy_part(arena, tag, strspn(tag, "0123456789")),
                      cbr_replace(arena, version, ".", ""));
}

bool is_left_over(cbr_arena *arena, const char *site, const char *path)
{
    if (!is_for_another_python(arena, site, path))
        return false;
    const char *name = cbr_base_name(path);
    const char *stem = cbr_copy_part(arena, name, strcspn(name, ".") + 1);
    cbr_list names = cbr_list_folder(arena, cbr_folder_of(arena, path), "*.so", NULL);
    CBR_FOR_EACH (const char, other, names)
        if (cbr_starts_with(other, stem) && !is_for_another_python(arena, site, other))
            return true;
    return false;
}

const imports *imports_of(exam *state, const char *folder)
{
    cbr_arena *arena = state->arena;
    imports *reached = map_get(&state->imports, folder);
    const char *site = reached ? NULL : site_around(state, folder);
    if (!site || cbr_equal(site, folder))
        return reached;
    const char *below = folder + strlen(site) + 1;
    const char *name = cbr_copy_part(arena, below, strcspn(below, "."));
    map_put(arena, &state->imports, folder, reached = NEW(arena, imports));
    *reached = follow_imports(arena, sites_around(state, site), cbr_replace(arena, name, "/", "."));
    return reached;
}

bool is_named_package(const subject *item)
{
    return item->site && cbr_path_within(item->operand, item->group);
}

bool is_in_named_environment(const subject *item)
{
    return item->site && cbr_path_within(item->site, item->operand);
}

bool is_imported(const subject *item)
{
    if (!item->site)
        return false;
    const imports *own = imports_of(item->exam, item->group);
    const imports *named = imports_of(item->exam, item->operand);
    const char *name = cbr_base_name(item->path);
    const char *key = cbr_path(item->exam->arena, cbr_folder_of(item->exam->arena, item->path),
                               cbr_copy_part(item->exam->arena, name, strcspn(name, ".")));
    return (own && map_get(&own->natives, key)) || (named && map_get(&named->natives, key));
}

/* find_spec() imports nothing for a name without dots, and the working folder is taken off the
 * path before anything is imported. The name travels in a variable, so that
 * neither the shell nor Python reads it as code. */
static cubridge_status ask_python(const probe *child, const void *name, cbr_list *answers)
{
    static const char command[] =
        "python3 -c 'import sys; sys.path[:] = filter(None, sys.path); import importlib.util, os\n"
        "spec = importlib.util.find_spec(os.environ[\"CUPROBE_MODULE\"])\n"
        "print(os.path.dirname([*(spec.submodule_search_locations or ()), spec.origin][0]), "
        "end=\"\")'";
    char *line = NULL;
    size_t size = 0;
    setenv("CUPROBE_MODULE", name, 1);
    FILE *python = popen(command, "re"); // NOLINT(cert-env33-c): the command is constant
    if (python && getdelim(&line, &size, '\0', python) > 0 && line[0] == '/')
        cbr_list_add(child->arena, answers, cbr_copy(child->arena, line));
    free(line);
    if (python)
        pclose(python);
    return CUBRIDGE_OK;
}

/* Only the interpreter knows where a pyenv shim leads, or what an editable install's hook adds. */
const char *find_importable(exam *state, const char *name, bool may_ask)
{
    cbr_arena *arena = state->arena;
    if (!*name || *name == '.' || name[strspn(name, MODULE_LETTERS ".")])
        return NULL;
    const char *python = find_command_path(arena, "python3");
    cbr_list folders = site_packages_of(arena, python ? python : "/usr/bin/python3");
    const char *path = find_module(arena, &folders, name);
    if (path || !python || !may_ask)
        return path;
    folders = (cbr_list){0};
    probe_in_child(&(probe){.arena = arena, .seconds = state->seconds}, ask_python,
                   cbr_copy_part(arena, name, strcspn(name, ".")), "asking python3",
                   CUBRIDGE_IO_ERROR, &folders);
    return find_module(arena, &folders, name);
}
