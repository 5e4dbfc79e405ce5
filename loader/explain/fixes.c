#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/explain/places.h"
#include "loader/select/select.h"

#include <string.h>
#include <unistd.h>

typedef enum installer { PIP, CONDA, APT, DNF, PIP_APART } installer;

static bool has_nvidia_repository(cbr_arena *arena, const cbr_machine *machine, const char *folder)
{
    return cbr_list_folder(arena, cbr_system_path(arena, machine, folder), "cuda*", NULL).count;
}

/* A distribution's own packages carry one major at most, so apt and dnf are only suggested where
 * NVIDIA's repository is set up. Wheels work everywhere, and without root. */
static installer choose_installer(cbr_arena *arena, const cbr_machine *machine)
{
    if (cbr_getenv("VIRTUAL_ENV"))
        return PIP;
    if (cbr_getenv("CONDA_PREFIX"))
        return CONDA;
    if (has_nvidia_repository(arena, machine, "/etc/apt/sources.list.d"))
        return APT;
    return has_nvidia_repository(arena, machine, "/etc/yum.repos.d") ? DNF : PIP_APART;
}

/* Wheels of two majors share folders, and sometimes files. A conda environment holds one major. The
 * system's packages of cuDNN and NCCL replace each other. Something may be using the old one. */
static bool would_displace(installer with, const cbr_edition *edition, const cbr_list *candidates)
{
    const char *environment = cbr_getenv(with == PIP ? "VIRTUAL_ENV" : "CONDA_PREFIX");
    bool one_per_system = edition->library == CBR_CUDNN || edition->library == CBR_NCCL;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (const cbr_candidate, other, candidates[id]) {
            bool same_library = id == edition->library;
            bool other_major = other->cuda_major && other->cuda_major != edition->cuda_major;
            if (environment
                    ? cbr_path_within(other->path, environment) && (same_library || other_major)
                    : same_library && one_per_system)
                return true;
        }
    }
    return false;
}

static const char *package_of(cbr_arena *arena, const cbr_edition *edition, installer with,
                              int driver_version)
{
    if (with == CONDA)
        return edition->conda;
    if (with != APT && with != DNF)
        return edition->pip;
    int cuda =
        cbr_release_at_most(edition->cuda_major, driver_version ? driver_version : 99000)->cuda;
    return cbr_replace(arena, with == APT ? edition->apt : edition->dnf, "@",
                       cbr_replace(arena, cbr_cuda_text(arena, cuda), ".", "-"));
}

/* pip will not add to a --target folder, so each list of packages gets one of its own. */
static const char *pip_apart(cbr_arena *arena, const cbr_list *editions)
{
    cbr_list names = {0};
    CBR_FOR_EACH (const cbr_edition, edition, *editions) {
        const char *name = cbr_replace(arena, cbr_libraries[edition->library].wheel, "cuda_", "");
        if (edition->library == CBR_CUDNN)
            name = cbr_format(arena, "%s%s", name, edition->suffix);
        if (names.count == 0)
            cbr_list_add(arena, &names, cbr_format(arena, "cu%d", edition->cuda_major));
        cbr_list_add_once(arena, &names, name);
    }
    return cbr_format(arena, "python3 -m pip install --target ~/" CBR_OWN_WHEELS "/%s",
                      cbr_join(arena, &names, "-"));
}

static const char *install_with(cbr_arena *arena, installer with, const cbr_list *editions,
                                int driver_version)
{
    static const char *const commands[] = {[PIP] = "pip install",
                                           [CONDA] = "conda install -c conda-forge",
                                           [APT] = "sudo apt-get install",
                                           [DNF] = "sudo dnf install"};
    cbr_list words = {0};
    cbr_list_add(arena, &words, with == PIP_APART ? pip_apart(arena, editions) : commands[with]);
    CBR_FOR_EACH (const cbr_edition, edition, *editions) {
        if (with == CONDA && words.count == 1)
            cbr_list_add(arena, &words, cbr_format(arena, "cuda-version=%d", edition->cuda_major));
        const char *word = cbr_shell_word(arena, package_of(arena, edition, with, driver_version));
        cbr_list_add_once(arena, &words, word);
    }
    return cbr_join(arena, &words, " ");
}

const char *cbr_fix_install_apart(cbr_arena *arena, const cbr_list *editions)
{
    return install_with(arena, PIP_APART, editions, 0);
}

const char *cbr_fix_install(cbr_arena *arena, const cbr_machine *machine, const cbr_list *editions,
                            int driver_version, const cbr_list *candidates)
{
    installer with = choose_installer(arena, machine);
    CBR_FOR_EACH (const cbr_edition, edition, *editions)
        if (would_displace(with, edition, candidates))
            with = PIP_APART;
    return install_with(arena, with, editions, driver_version);
}

/* The outermost folder on the way to a file that cannot be entered, or else the file. */
static const char *first_closed(cbr_arena *arena, const char *path)
{
    const char *closed = path;
    for (path = cbr_folder_of(arena, path); path[0] == '/' && path[1];
         path = cbr_folder_of(arena, path))
        if (access(path, X_OK) != 0)
            closed = path;
    return closed;
}

const char *cbr_fix_file(cbr_arena *arena, cubridge_status flaw, const char *path)
{
    const char *file = cbr_shell_word(arena, path);
    const char *of_place = cbr_fix_place(arena, flaw, path);
    if (of_place)
        return of_place;
    switch (flaw) {
    case CUBRIDGE_STUB_LIBRARY:
        if (!strstr(path, "stubs/"))
            return cbr_format(arena, "stubs are for linking only; remove this one:\nrm %s", file);
        return cbr_format(arena, "stubs are for linking only: take %s off the library path",
                          cbr_shell_word(arena, cbr_folder_of(arena, path)));
    case CUBRIDGE_SONAME_MISMATCH:
        return cbr_format(arena, "a link cannot turn one major into another; remove it:\nrm %s",
                          file);
    case CUBRIDGE_PERMISSION_DENIED:
        return cbr_format(arena, "have its owner run:\nchmod a+rX %s",
                          cbr_shell_word(arena, first_closed(arena, path)));
    case CUBRIDGE_WRONG_ARCHITECTURE:
        return "install the build for 64-bit " CBR_PROCESSOR;
    case CUBRIDGE_EXCLUDED:
        return "use a copy outside the excluded folder, or ask the site's administrator";
    default:
        return cbr_format(arena, "check for a full disk, then reinstall the package that owns %s",
                          file);
    }
}

const char *cbr_fix_no_driver(cbr_arena *arena, const cbr_machine *machine)
{
    cbr_container container = cbr_machine_container(arena, machine);
    bool has_gpu = cbr_system_has(arena, machine, "/dev/nvidiactl");
    const char *capabilities = cbr_getenv("NVIDIA_DRIVER_CAPABILITIES");
    bool computes =
        capabilities && (strstr(capabilities, "compute") || strstr(capabilities, "all"));
    if (container == CBR_APPTAINER)
        return "start the container with GPU access: apptainer run --nv ...";
    if (has_gpu && !computes && (container || capabilities))
        return "give the container the driver's compute capability:\n"
               "docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility ...";
    if (container == CBR_DOCKER)
        return "start the container with GPU access; a driver inside it will not help:\n"
               "docker run --gpus all ...  (Kubernetes: request nvidia.com/gpu)";
    if (machine->wsl)
        return "install NVIDIA's driver in Windows, not in WSL; it appears in /usr/lib/wsl/lib";
    if (machine->kernel_module.count)
        return cbr_format(arena,
                          "install the libraries of driver %s (Ubuntu: libnvidia-compute-%d)",
                          machine->kernel_release, machine->kernel_module.part[0]);
    return "on a cluster, run on a GPU node: login nodes usually have no driver\n"
           "otherwise install NVIDIA's driver from your distribution, and reboot";
}

const char *cbr_fix_library_file(cbr_arena *arena, const cbr_machine *machine,
                                 cbr_library_id library, cubridge_status flaw, const char *path)
{
    const char *fix = cbr_fix_file(arena, flaw, path);
    if (library != CBR_DRIVER || machine->kernel_module.count || machine->wsl)
        return fix;
    if (flaw == CUBRIDGE_DAMAGED_FILE)
        fix = "an image built with GPU access keeps the driver's mount points as empty files: "
              "rebuild it without";
    return cbr_format(arena, "%s\n%s", fix, cbr_fix_no_driver(arena, machine));
}

const char *cbr_fix_driver_mismatch(cbr_arena *arena, const cbr_machine *machine)
{
    if (machine->wsl)
        return cbr_format(arena, "remove the Linux driver package, or put WSL's driver first:\n%s",
                          cbr_fix_library_path(arena, "/usr/lib/wsl/lib"));
    return "take any cuda compat folder off the library path and out of ld.so.conf.d\n"
           "if the driver was just upgraded, reboot to load its kernel module";
}

const char *cbr_fix_upgrade_driver(cbr_arena *arena, const cbr_list *drivers, int cuda_major)
{
    const char *fix = cbr_format(arena, CBR_FIX_OLD_DRIVER " to %s or newer",
                                 cbr_major_numbered(cuda_major)->driver_floor);
    CBR_FOR_EACH (const cbr_candidate, driver, *drivers)
        if (!driver->flaw.code && cbr_is_compat_driver(driver) &&
            driver->version.part[0] >= cuda_major)
            return cbr_format(arena, "%s\nor, on a data-centre GPU, use the compat driver:\n%s",
                              fix, cbr_fix_library_path(arena, driver->folder->path));
    return fix;
}

const char *cbr_fix_drawback(cbr_arena *arena, cubridge_status drawback, int driver_version)
{
    if (drawback != CUBRIDGE_PTX_TOO_NEW)
        return "install a CUDA release that is as new as the GPU";
    return cbr_format(arena,
                      "install NVRTC %s or older, " CBR_FIX_OLD_DRIVER ", or compile to a cubin",
                      cbr_cuda_text(arena, driver_version));
}

const char *cbr_fix_library_path(cbr_arena *arena, const char *folder)
{
    return cbr_format(arena, "export LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
                      cbr_shell_word(arena, folder));
}
