/* The command that installs an order, by the installer in use, without displacing anything. */
#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

/* Wheels of two majors share their folders, and some of their files, unless one major has a folder
 * to itself. A wheel brings others of its major along. */
static bool wheel_clashes(const cbr_edition *edition, const cbr_candidate *other)
{
    bool in_nvidia = strstr(other->path, "/nvidia/");
    if (other->library == edition->library && cbr_libraries[edition->library].apart)
        return in_nvidia || other->folder->packages;
    if (!in_nvidia)
        return false;
    if (!other->cuda_major || other->cuda_major == edition->cuda_major)
        return other->library == edition->library;
    return !cbr_major_of_wheel_folder(other->path) &&
           !cbr_major_numbered(edition->cuda_major)->shares_wheel_folder;
}

/* A conda environment holds one major. */
static bool conda_clashes(const cbr_edition *edition, const cbr_candidate *other)
{
    return !strstr(other->path, "/site-packages/") &&
           (other->library == edition->library ||
            (other->cuda_major && other->cuda_major != edition->cuda_major));
}

static bool system_clashes(const cbr_edition *edition, const cbr_candidate *other)
{
    return other->library == edition->library && cbr_libraries[edition->library].apart &&
           !strstr(other->path, "-packages/");
}

/* Something may be using what lies below `folder` now. */
static bool would_displace(cbr_arena *arena, const cbr_order *order, const char *folder,
                           bool (*clashes)(const cbr_edition *, const cbr_candidate *))
{
    const char *real = cbr_real_path(arena, folder);
    const char *replaced = order->replaced ? cbr_real_path(arena, order->replaced) : "";
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (const cbr_candidate, other, order->candidates[id]) {
            bool inside =
                cbr_path_within(other->path, folder) || cbr_path_within(other->real_path, real);
            CBR_FOR_EACH (const cbr_edition, edition, order->editions)
                if (inside && !cbr_equal(other->real_path, replaced) && clashes(edition, other))
                    return true;
        }
    }
    return false;
}

static const char *command_with(cbr_arena *arena, const char *command, const cbr_list *packages)
{
    CBR_FOR_EACH (const char, package, *packages)
        command = cbr_format(arena, "%s %s", command, cbr_shell_word(arena, package));
    return command;
}

static const char *with_wheels(cbr_arena *arena, const cbr_order *order, const char *command)
{
    cbr_list packages = {0};
    const char *lead = "";
    CBR_FOR_EACH (const cbr_edition, edition, order->editions) {
        cbr_list_add_once(arena, &packages, cbr_pip_pin(arena, order, edition));
        if (cbr_predates_wheels(order, edition) && !order->requirements[edition->library])
            lead = cbr_format(arena,
                              "no wheel of %s is as old as this driver, so " CBR_FIX_OLD_DRIVER
                              ", and then:\n",
                              cbr_libraries[edition->library].title);
    }
    return cbr_format(arena, "%s%s", lead, command_with(arena, command, &packages));
}

/* pip will not add to a --target folder, so each list of packages gets one of its own. */
static const char *folder_apart(cbr_arena *arena, const cbr_order *order)
{
    cbr_list names = {0};
    CBR_FOR_EACH (const cbr_edition, edition, order->editions) {
        const char *name = cbr_replace(arena, cbr_libraries[edition->library].wheel, "cuda_", "");
        if (cbr_libraries[edition->library].apart && strchr(edition->pip, '='))
            name = cbr_format(arena, "%s%s", name, edition->suffix);
        if (names.count == 0)
            cbr_list_add(arena, &names, cbr_format(arena, "cu%d", edition->cuda_major));
        cbr_list_add_once(arena, &names, name);
    }
    const char *name = cbr_join(arena, &names, "-");
    const char *home = cbr_getenv("HOME");
    const char *free_name = name;
    for (int copy = 2;
         home && cbr_exists(cbr_format(arena, "%s/" CBR_OWN_WHEELS "/%s", home, free_name)); copy++)
        free_name = cbr_format(arena, "%s.%d", name, copy);
    return free_name;
}

static const char *conda_install(cbr_arena *arena, const cbr_order *order, const char *environment)
{
    cbr_list packages = {0};
    int major = 0;
    CBR_FOR_EACH (const cbr_edition, edition, order->editions) {
        major = edition->cuda_major;
        cbr_list_add_once(arena, &packages, cbr_conda_pin(arena, order, edition));
    }
    const char *command = cbr_format(arena, "%s -c conda-forge cuda-version=%d",
                                     cbr_conda_command(arena, environment, "install"), major);
    return command_with(arena, command, &packages);
}

static bool all_on_conda(const cbr_order *order)
{
    CBR_FOR_EACH (const cbr_edition, edition, order->editions)
        if (!edition->conda)
            return false;
    return true;
}

static const cbr_edition *first_without_wheel(const cbr_order *order)
{
    CBR_FOR_EACH (const cbr_edition, edition, order->editions)
        if (!edition->pip)
            return edition;
    return NULL;
}

/* Returns NULL if only a folder apart will do. A distribution's own packages carry one major at
 * most, so apt and dnf are only suggested where NVIDIA's repository is set up. */
static const char *install_in_place(cbr_arena *arena, const cbr_order *order)
{
    const char *environment = order->environment ? order->environment : cbr_active_environment();
    bool wheels = order->destination == CBR_AS_WHEELS;
    if (environment && !wheels && cbr_is_conda_environment(arena, environment) &&
        all_on_conda(order))
        return would_displace(arena, order, environment, conda_clashes)
                   ? NULL
                   : conda_install(arena, order, environment);
    if (environment || wheels)
        return first_without_wheel(order) ||
                       would_displace(arena, order, environment ? environment : "/", wheel_clashes)
                   ? NULL
                   : with_wheels(arena, order, cbr_pip_command(arena, environment, "install"));
    cbr_list packages = cbr_repository_packages(arena, order);
    if (!packages.count ||
        would_displace(arena, order, cbr_system_path(arena, order->machine, "/usr"),
                       system_clashes))
        return NULL;
    return command_with(arena, cbr_system_install_command(arena, order->machine), &packages);
}

const char *cbr_install_command(cbr_arena *arena, const cbr_order *order, bool *apart)
{
    const char *command = order->destination == CBR_APART ? NULL : install_in_place(arena, order);
    const cbr_edition *wheelless = first_without_wheel(order);
    *apart = !command;
    if (!command && wheelless)
        return cbr_format(arena, "install NVIDIA's own package of %s for CUDA %d; it has no wheel",
                          cbr_libraries[wheelless->library].title, wheelless->cuda_major);
    return command ? command
                   : with_wheels(arena, order,
                                 cbr_pip_apart_command(arena, folder_apart(arena, order)));
}

const char *cbr_fix_install(cbr_arena *arena, const cbr_order *order)
{
    bool ignored = false;
    cbr_list sonames = {0};
    CBR_FOR_EACH (const cbr_edition, edition, order->editions)
        cbr_list_add(arena, &sonames, cbr_edition_soname(arena, edition));
    const char *modules = cbr_fix_modules(arena, order, &sonames, &ignored);
    const char *command = cbr_install_command(arena, order, &ignored);
    return modules ? cbr_format(arena, "%s\nor install them yourself:\n%s", modules, command)
                   : command;
}
