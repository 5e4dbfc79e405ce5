#include "loader/explain/driver_errors.h"

#include "loader/base/text.h"
#include "loader/catalog/cuda_abi.h"
#include "loader/explain/fixes.h"
#include "loader/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct cause {
    int result;
    cubridge_status status;
    const char *meaning, *fix;
} cause;

static const cause causes[] = {
    {CBR_CU_OUT_OF_MEMORY, CUBRIDGE_OUT_OF_MEMORY, "the GPU is out of memory",
     "use a smaller system, or free the GPU: nvidia-smi lists what holds its memory"},
    {CBR_CU_NOT_INITIALIZED, CUBRIDGE_FORKED, "CUDA was started before this process was forked",
     "open CUDA only after fork(), or start workers with exec (Python: the spawn method)"},
    {CBR_CU_STUB_LIBRARY, CUBRIDGE_STUB_LIBRARY, "libcuda is a link-time stub",
     "take the stubs folder off the library path"},
    {CBR_CU_INSUFFICIENT_DRIVER, CUBRIDGE_DRIVER_TOO_OLD, "the driver is too old",
     CBR_FIX_OLD_DRIVER},
    {CBR_CU_CALL_NEEDS_NEWER_DRIVER, CUBRIDGE_DRIVER_TOO_OLD, "the call needs a newer driver",
     CBR_FIX_OLD_DRIVER},
    {CBR_CU_DEVICE_UNAVAILABLE, CUBRIDGE_DEVICE_BUSY, "the GPU is busy or unavailable",
     "choose another GPU, or wait: nvidia-smi shows its compute mode and who holds it"},
    {CBR_CU_NO_DEVICE, CUBRIDGE_NO_DEVICE, "the driver sees no GPU",
     "check that nvidia-smi lists one"},
    {CBR_CU_INVALID_DEVICE, CUBRIDGE_NO_DEVICE, "a GPU that was named does not exist",
     "check CUDA_VISIBLE_DEVICES against nvidia-smi -L"},
    {CBR_CU_NO_BINARY_FOR_GPU, CUBRIDGE_GPU_UNSUPPORTED, "there is no code for this GPU",
     "use a build that includes this GPU's architecture"},
    {CBR_CU_ALREADY_IN_USE, CUBRIDGE_DEVICE_BUSY, "another process holds the GPU in exclusive mode",
     "choose another GPU, or wait for that process"},
    {CBR_CU_NO_JIT_COMPILER, CUBRIDGE_LIBRARY_MISSING,
     "the driver cannot open libnvidia-ptxjitcompiler.so.1", NULL},
    {CBR_CU_PTX_TOO_NEW, CUBRIDGE_PTX_TOO_NEW, "the PTX is newer than the driver",
     CBR_FIX_OLD_DRIVER ", or use a build with machine code for this GPU"},
    {CBR_CU_OPERATING_SYSTEM, CUBRIDGE_DRIVER_NOT_READY,
     "the system refused one of the driver's calls",
     "check ulimit -v, any seccomp or SELinux policy, and dmesg"},
    {CBR_CU_NOT_FOUND, CUBRIDGE_SYMBOL_MISSING, "a function is missing", CBR_FIX_OLD_DRIVER},
    {CBR_CU_NO_FABRIC_MANAGER, CUBRIDGE_DRIVER_NOT_READY,
     "Fabric Manager is not running on this NVSwitch system",
     "install nvidia-fabricmanager in the driver's exact version, then:\nsudo systemctl start "
     "nvidia-fabricmanager"},
    {CBR_CU_DRIVER_MISMATCH, CUBRIDGE_DRIVER_MISMATCH,
     "libcuda and the kernel module are of different releases", NULL},
    {CBR_CU_COMPAT_NOT_SUPPORTED, CUBRIDGE_DRIVER_MISMATCH,
     "libcuda is newer than the kernel module, and this GPU does not allow that", NULL},
    {CBR_CU_UNKNOWN, CUBRIDGE_DRIVER_NOT_READY,
     "the nvidia_uvm module is stuck, as after a suspend",
     "stop whatever uses the GPU, then:\nsudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm"},
};

static void look_at_device_nodes(cbr_arena *arena, const cbr_machine *machine, cause *found)
{
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/nvidia-uvm"};
    bool contained = cbr_machine_container(arena, machine) != CBR_NO_CONTAINER;
    for (size_t i = 0; i < CBR_COUNT(nodes) && !machine->wsl; i++) {
        if (access(cbr_system_path(arena, machine, nodes[i]), R_OK | W_OK) == 0)
            continue;
        if (errno != ENOENT)
            *found = (cause){
                .status = CUBRIDGE_PERMISSION_DENIED,
                .meaning = cbr_format(arena, "%s cannot be opened", nodes[i]),
                .fix = cbr_format(
                    arena, "join the group that owns it, or ask for a GPU in your job:\nls -l %s",
                    nodes[i])};
        else if (contained)
            *found = (cause){.status = i ? CUBRIDGE_DRIVER_NOT_READY : CUBRIDGE_NO_DEVICE,
                             .meaning = cbr_format(arena, "the container has no %s", nodes[i]),
                             .fix = cbr_fix_container(arena, machine)};
        else
            *found = (cause){.status = i ? CUBRIDGE_DRIVER_NOT_READY : CUBRIDGE_NO_DEVICE,
                             .meaning = cbr_format(arena, "%s does not exist", nodes[i]),
                             .fix = "on a cluster, run on a GPU node; otherwise load the kernel "
                                    "modules:\nsudo nvidia-modprobe -u -c 0"};
        return;
    }
}

static cause cause_of(cbr_arena *arena, const cbr_machine *machine, int result)
{
    cause found = {.result = result,
                   .status = CUBRIDGE_CUDA_ERROR,
                   .meaning = "the driver reported a failure",
                   .fix =
                       "look the code up in cuda.h; compute-sanitizer finds faults in kernels, and "
                       "dmesg shows those of the GPU"};
    for (size_t i = 0; i < CBR_COUNT(causes); i++)
        if (causes[i].result == result)
            found = causes[i];
    if (result == CBR_CU_NOT_INITIALIZED && machine->driver_is_fresh)
        found = (cause){.result = result,
                        .status = CUBRIDGE_DRIVER_NOT_READY,
                        .meaning = "the driver could not start",
                        .fix = "see what nvidia-smi and dmesg say"};
    if (!found.fix)
        found.fix = cbr_fix_driver_mismatch(arena, machine);

    /* An empty value counts here: it hides every GPU. */
    const char *visible = secure_getenv("CUDA_VISIBLE_DEVICES");
    if (result == CBR_CU_NO_DEVICE && visible)
        found =
            (cause){.result = result,
                    .status = CUBRIDGE_NO_DEVICE,
                    .meaning = cbr_format(arena, "CUDA_VISIBLE_DEVICES=%s leaves no GPU",
                                          cbr_shell_word(arena, visible)),
                    .fix = "name a GPU that nvidia-smi -L lists, or:\nunset CUDA_VISIBLE_DEVICES"};
    else if (result == CBR_CU_NO_DEVICE ||
             (found.status == CUBRIDGE_DRIVER_NOT_READY && result != CBR_CU_NO_FABRIC_MANAGER))
        look_at_device_nodes(arena, machine, &found);

    /* A scheduler hides GPUs in each of those ways, and they are not the job's to take back. */
    bool hidden = found.status == CUBRIDGE_NO_DEVICE || found.status == CUBRIDGE_PERMISSION_DENIED;
    if (hidden && cbr_fix_job(arena))
        found.fix = cbr_fix_job(arena);
    if (result == CBR_CU_NO_JIT_COMPILER)
        found.fix = cbr_fix_driver_part(arena, machine, "libnvidia-ptxjitcompiler.so.1");
    return found;
}

cubridge_status cbr_explain_driver_error(const cbr_machine *machine, void *driver, const char *call,
                                         int result, cubridge_report *report)
{
    cbr_arena arena = {0};
    cause found = cause_of(&arena, machine, result);
    cbr_cuGetErrorName *get_name =
        driver ? (cbr_cuGetErrorName *)dlsym(driver, "cuGetErrorName") : NULL;
    const char *name = NULL;
    if (!get_name || get_name(result, &name) != 0 || !name)
        name = "";
    const char *message = cbr_format(&arena, "%s\ncause  %s returned %d%s%s", found.meaning, call,
                                     result, *name ? ", " : "", name);
    CBR_REPORT(report, .code = found.status, .severity = CUBRIDGE_ERROR, .library = "cuda",
               .message = message, .fix = found.fix);
    cbr_arena_free(&arena);
    return found.status;
}
