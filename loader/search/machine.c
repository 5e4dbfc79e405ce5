#include "loader/search/machine.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

const char *cbr_system_path(cbr_arena *arena, const cbr_machine *machine, const char *path)
{
    return *machine->root ? cbr_format(arena, "%s%s", machine->root, path) : path;
}

bool cbr_system_has(cbr_arena *arena, const cbr_machine *machine, const char *path)
{
    return cbr_exists(cbr_system_path(arena, machine, path));
}

/* The wording differs between the open and the closed module; the release is the first word that
 * is a dotted number. */
static void read_kernel_module(cbr_arena *arena, cbr_machine *machine)
{
    const char *path = cbr_system_path(arena, machine, "/proc/driver/nvidia/version");
    cbr_list words = cbr_split(arena, cbr_read_file(arena, path, 4096, NULL), " \n");
    CBR_FOR_EACH (const char, word, words) {
        const char *end = NULL;
        cbr_version release = cbr_version_parse(word, &end);
        if (release.count >= 2 && !*end) {
            machine->kernel_module = release;
            machine->kernel_release = word;
            return;
        }
    }
}

cbr_machine cbr_machine_read(cbr_arena *arena)
{
    cbr_machine machine = {.root = cbr_copy(arena, cbr_getenv("CUBRIDGE_SYSROOT")),
                           .kernel_release = ""};
    read_kernel_module(arena, &machine);
    machine.wsl = cbr_system_has(arena, &machine, "/dev/dxg");
    return machine;
}

cbr_container cbr_machine_container(cbr_arena *arena, const cbr_machine *machine)
{
    if (cbr_system_has(arena, machine, "/.singularity.d"))
        return CBR_APPTAINER;
    bool docker = cbr_system_has(arena, machine, "/.dockerenv") ||
                  cbr_system_has(arena, machine, "/run/.containerenv") ||
                  cbr_getenv("KUBERNETES_SERVICE_HOST") || cbr_getenv("NVIDIA_VISIBLE_DEVICES");
    return docker ? CBR_DOCKER : CBR_NO_CONTAINER;
}
