/* Which program installs things here, and how a command of its begins. */
#include "loader/explain/installers.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/search/folders.h"

#include <string.h>

enum { MAX_SETTINGS_BYTES = 1 << 20 };

static bool has_any(cbr_arena *arena, const char *root, const char *pattern)
{
    cbr_list paths = cbr_expand(arena, root, pattern);
    CBR_FOR_EACH (const char, path, paths)
        if (cbr_exists(path))
            return true;
    return false;
}

/* A small file's text, with a newline before its first line as before the others. */
static const char *lines_of(cbr_arena *arena, const char *folder, const char *name)
{
    const char *text =
        cbr_read_file(arena, cbr_path(arena, folder, name), MAX_SETTINGS_BYTES, NULL);
    return cbr_format(arena, "\n%s", text ? text : "");
}

cbr_package_system cbr_package_system_of(cbr_arena *arena, const cbr_machine *machine)
{
    if (cbr_system_has(arena, machine, "/etc/apt") ||
        cbr_system_has(arena, machine, "/etc/debian_version"))
        return CBR_APT;
    if (cbr_system_has(arena, machine, "/etc/yum.repos.d") ||
        cbr_system_has(arena, machine, "/etc/redhat-release"))
        return CBR_DNF;
    return CBR_OTHER_SYSTEM;
}

/* Containers are run as root, and have no sudo. */
static const char *as_root(cbr_arena *arena, const cbr_machine *machine)
{
    bool contained = cbr_machine_container(arena, machine) == CBR_DOCKER;
    return contained && !cbr_system_has(arena, machine, "/usr/bin/sudo") ? "" : "sudo ";
}

const char *cbr_system_install_command(cbr_arena *arena, const cbr_machine *machine)
{
    const char *root = as_root(arena, machine);
    if (cbr_package_system_of(arena, machine) == CBR_DNF)
        return cbr_format(arena, "%sdnf install", root);
    /* Images are built without apt's lists, and then it knows no package. */
    const char *lists = cbr_system_path(arena, machine, "/var/lib/apt/lists");
    if (cbr_exists(lists) && !cbr_list_folder(arena, lists, "*Packages*", NULL).count)
        return cbr_format(arena, "%sapt-get update && %sapt-get install", root, root);
    return cbr_format(arena, "%sapt-get install", root);
}

const char *cbr_active_environment(void)
{
    return cbr_getenv("VIRTUAL_ENV") ? cbr_getenv("VIRTUAL_ENV") : cbr_getenv("CONDA_PREFIX");
}

bool cbr_is_active_environment(cbr_arena *arena, const char *environment)
{
    const char *active = cbr_active_environment();
    return active && cbr_equal(cbr_real_path(arena, active), cbr_real_path(arena, environment));
}

bool cbr_is_conda_environment(cbr_arena *arena, const char *environment)
{
    return cbr_exists(cbr_path(arena, environment, "conda-meta")) ||
           (cbr_getenv("CONDA_PREFIX") && cbr_equal(cbr_getenv("CONDA_PREFIX"), environment));
}

/* conda and mamba may be shell functions, which leave only a variable to show for themselves. */
static bool shell_has(cbr_arena *arena, const char *command)
{
    static const char *const variables[] = {"CONDA_EXE", "MAMBA_EXE"};
    for (size_t i = 0; i < CBR_COUNT(variables); i++)
        if (cbr_getenv(variables[i]) && cbr_equal(cbr_base_name(cbr_getenv(variables[i])), command))
            return true;
    return cbr_prefix_of_command(arena, command) != NULL;
}

/* Any of them can change any environment. The one that made it is preferred, which its history
 * names in lines such as "# cmd: /usr/bin/micromamba create". */
static const char *conda_program(cbr_arena *arena, const char *environment)
{
    static const char *const programs[] = {"conda", "micromamba", "mamba"};
    const char *history = environment ? lines_of(arena, environment, "conda-meta/history") : "";
    const char *line = strstr(history, "\n# cmd: ");
    const char *first = line ? line + strlen("\n# cmd: ") : "";
    const char *maker = cbr_base_name(cbr_copy_part(arena, first, strcspn(first, " \n")));
    const char *chosen = programs[0];
    for (size_t i = 0; i < CBR_COUNT(programs); i++)
        if (cbr_equal(maker, programs[i]))
            chosen = programs[i];
    for (size_t i = 0; i < CBR_COUNT(programs) && !shell_has(arena, chosen); i++)
        if (shell_has(arena, programs[i]))
            chosen = programs[i];
    return chosen;
}

const char *cbr_conda_command(cbr_arena *arena, const char *environment, const char *verb)
{
    const char *active = cbr_getenv("CONDA_PREFIX");
    const char *program = conda_program(arena, environment ? environment : active);
    if (cbr_equal(verb, "uninstall"))
        verb = "remove";
    if (!environment ||
        (active && cbr_equal(cbr_real_path(arena, active), cbr_real_path(arena, environment))))
        return cbr_format(arena, "%s %s", program, verb);
    return cbr_format(arena, "%s %s -p %s", program, verb, cbr_shell_word(arena, environment));
}

static bool has_pip(cbr_arena *arena, const char *prefix)
{
    return has_any(arena, prefix, "bin/pip*") ||
           has_any(arena, prefix, "lib*/python3*/*-packages/pip");
}

static const char *pip_verb(const char *verb)
{
    return cbr_equal(verb, "uninstall") ? "uninstall -y" : verb;
}

static const char *environment_pip(cbr_arena *arena, const char *environment, const char *verb)
{
    bool active = cbr_is_active_environment(arena, environment);
    const char *interpreter = cbr_path(arena, environment, "bin/python");
    const char *python = cbr_shell_word(arena, interpreter);
    bool lacks_pip = !has_pip(arena, environment);
    if (lacks_pip && (strstr(lines_of(arena, environment, "pyvenv.cfg"), "\nuv =") ||
                      cbr_prefix_of_command(arena, "uv"))) {
        /* By itself uv passes over conda's base environment. */
        bool found_by_uv = active && cbr_getenv("VIRTUAL_ENV");
        return found_by_uv ? cbr_format(arena, "uv pip %s", verb)
                           : cbr_format(arena, "uv pip %s --python %s", verb, python);
    }
    if (lacks_pip && cbr_exists(interpreter))
        return cbr_format(arena, "%s -m ensurepip && %s -m pip %s", python, python, pip_verb(verb));
    return active ? cbr_format(arena, "pip %s", pip_verb(verb))
                  : cbr_format(arena, "%s -m pip %s", python, pip_verb(verb));
}

/* The prefix of the Python that the shell finds. It is /usr if there is none, since that is where
 * one would be installed. */
static const char *shell_python(cbr_arena *arena, const cbr_machine *machine)
{
    const char *prefix = cbr_prefix_of_command(arena, "python3");
    if (prefix && *machine->root && !cbr_path_within(prefix, machine->root))
        prefix = NULL;
    return prefix && !cbr_equal(prefix, "/") ? prefix : cbr_system_path(arena, machine, "/usr");
}

/* Distributions package pip apart from Python. Any other Python is taken to have it. */
static bool system_lacks_pip(cbr_arena *arena, const cbr_machine *machine, const char *prefix)
{
    const char *home = cbr_getenv("HOME");
    return cbr_equal(prefix, cbr_system_path(arena, machine, "/usr")) &&
           cbr_exists(cbr_path(arena, prefix, "bin")) && !has_pip(arena, prefix) &&
           !has_pip(arena, cbr_path(arena, prefix, "local")) &&
           !(home && has_pip(arena, cbr_path(arena, home, ".local")));
}

/* pip and uv refuse to change a Python that is marked as the distribution's, but not to fill a
 * folder `apart` from it. */
static const char *shell_pip(cbr_arena *arena, const char *verb, bool apart)
{
    cbr_machine machine = cbr_machine_read(arena);
    const char *prefix = shell_python(arena, &machine);
    if (cbr_exists(cbr_path(arena, prefix, "pyvenv.cfg")))
        return environment_pip(arena, prefix, verb);
    const char *force = !apart && has_any(arena, prefix, "lib*/python3*/EXTERNALLY-MANAGED")
                            ? " --break-system-packages"
                            : "";
    const char *pip = cbr_format(arena, "python3 -m pip %s%s", pip_verb(verb), force);
    if (!system_lacks_pip(arena, &machine, prefix))
        return pip;
    if (cbr_prefix_of_command(arena, "uv"))
        return cbr_format(arena, "uv pip %s%s%s", verb, apart ? "" : " --system", force);
    if (cbr_package_system_of(arena, &machine) == CBR_OTHER_SYSTEM)
        return cbr_format(arena, "python3 -m ensurepip --user && %s", pip);
    return cbr_format(arena, "%s python3-pip && %s", cbr_system_install_command(arena, &machine),
                      pip);
}

const char *cbr_pip_command(cbr_arena *arena, const char *environment, const char *verb)
{
    environment = environment ? environment : cbr_active_environment();
    return environment ? environment_pip(arena, environment, verb) : shell_pip(arena, verb, false);
}

const char *cbr_pip_apart_command(cbr_arena *arena, const char *name)
{
    const char *active = cbr_active_environment();
    bool has_python = active && (cbr_getenv("VIRTUAL_ENV") || has_any(arena, active, "bin/python"));
    return cbr_format(arena, "%s --target ~/" CBR_OWN_WHEELS "/%s",
                      has_python ? environment_pip(arena, active, "install")
                                 : shell_pip(arena, "install", true),
                      cbr_shell_word(arena, name));
}

const char *cbr_debian_name(cbr_arena *arena, const char *soname)
{
    const char *suffix = strstr(soname, ".so.");
    if (!suffix || suffix == soname)
        return NULL;
    size_t length = (size_t)(suffix - soname);
    char *stem = cbr_alloc(arena, length + 1, 1);
    for (size_t i = 0; stem && i < length; i++) {
        bool capital = soname[i] >= 'A' && soname[i] <= 'Z';
        stem[i] = (char)(soname[i] == '_' ? '-' : capital ? soname[i] - 'A' + 'a' : soname[i]);
    }
    bool ends_in_digit = suffix[-1] >= '0' && suffix[-1] <= '9';
    return cbr_format(arena, "%s%s%s", stem ? stem : "", ends_in_digit ? "-" : "",
                      suffix + strlen(".so."));
}
