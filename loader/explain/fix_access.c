/* How a job or a container gets a GPU, and how a machine gets the rest of its driver. */
#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

/* `capability` is the one under which NVIDIA's container runtime mounts the library, and `ubuntu`
 * is the middle of its package's name there. The last row is for all the others. */
typedef struct driver_part {
    const char *start, *purpose, *capability, *ubuntu;
} driver_part;

static const driver_part driver_parts[] = {
    {"libnvidia-ptxjitcompiler.", "without which it cannot compile PTX", "compute", "compute"},
    {"libnvidia-ml.", "its management library, NVML", "utility", "compute"},
    {"libnvidia-cfg.", "its configuration library", "utility", "cfg1"},
    {"libnvcuvid.", "its video decoder", "video", "decode"},
    {"libnvidia-encode.", "its video encoder", "video", "encode"},
    {"libnvidia-opticalflow.", "its optical flow library", "video", "decode"},
    {"libnvidia-fbc.", "its frame capture library", "graphics", "fbc1"},
    {"libnvoptix.", "its ray tracer, OptiX", "graphics", "gl"},
    {"libnvidia-rtcore.", "a part of its ray tracer", "graphics", "gl"},
    {"libnvidia-ngx.", "its NGX library", "ngx", "gl"},
    {"libnvidia-gl", "a part of its OpenGL", "graphics", "gl"},
    {"libnvidia-egl", "a part of its OpenGL", "graphics", "gl"},
    {"libnvidia-tls.", "a part of its OpenGL", "graphics", "gl"},
    {"libGL", "a part of its OpenGL", "graphics", "gl"},
    {"libEGL", "a part of its OpenGL", "graphics", "gl"},
    {"", "one of its libraries", "compute", "compute"},
};

static const driver_part *part_named(const char *soname)
{
    const driver_part *part = driver_parts;
    while (!cbr_starts_with(soname, part->start))
        part++;
    return part;
}

const char *cbr_driver_part_purpose(const char *soname)
{
    return part_named(soname)->purpose;
}

const char *cbr_fix_capability(cbr_arena *arena, const cbr_machine *machine, const char *soname)
{
    const char *needed = part_named(soname)->capability;
    const char *stated = cbr_getenv("NVIDIA_DRIVER_CAPABILITIES");
    cbr_list capabilities = cbr_split(arena, stated ? stated : "compute,utility", ",");
    if (cbr_machine_container(arena, machine) != CBR_DOCKER || cbr_list_has(&capabilities, "all") ||
        cbr_list_has(&capabilities, needed))
        return NULL;
    /* Every fix restores the default two, so that one of several faults does not undo another's. */
    cbr_list_add_once(arena, &capabilities, "compute");
    cbr_list_add_once(arena, &capabilities, "utility");
    cbr_list_add_once(arena, &capabilities, needed);
    return cbr_format(arena,
                      "give the container the driver's %s capability:\n"
                      "docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=%s ...",
                      needed, cbr_shell_word(arena, cbr_join(arena, &capabilities, ",")));
}

/* The package that holds libcuda shows how the others are named, as in
 * libnvidia-compute-535-server. Returns NULL if the driver did not come from apt. */
static const char *apt_package_of(cbr_arena *arena, const cbr_machine *machine, const char *soname)
{
    const char *records = cbr_system_path(arena, machine, "/var/lib/dpkg/info");
    const char *branch =
        cbr_format(arena, "libnvidia-compute-%d*.list", machine->kernel_module.part[0]);
    cbr_list ubuntu = cbr_list_folder(arena, records, branch, NULL);
    if (!ubuntu.count)
        ubuntu = cbr_list_folder(arena, records, "libnvidia-compute[:.]*list", NULL);
    if (ubuntu.count) {
        const char *end = (const char *)ubuntu.items[0] + strlen("libnvidia-compute");
        return cbr_format(arena, "libnvidia-%s%.*s", part_named(soname)->ubuntu,
                          (int)strcspn(end, ":."), end);
    }
    bool debian = cbr_list_folder(arena, records, "libcuda1[:.]*list", NULL).count;
    return debian ? cbr_debian_name(arena, soname) : NULL;
}

const char *cbr_fix_driver_part(cbr_arena *arena, const cbr_machine *machine, const char *soname)
{
    const char *capability = cbr_fix_capability(arena, machine, soname);
    cbr_container container = cbr_machine_container(arena, machine);
    if (capability)
        return capability;
    if (container == CBR_APPTAINER)
        return cbr_format(arena,
                          "bind the host's %s into /.singularity.d/libs, or have it listed in "
                          "Apptainer's nvliblist.conf",
                          soname);
    if (machine->wsl)
        return "update NVIDIA's driver in Windows; WSL has only what that puts in /usr/lib/wsl/lib";
    if (container == CBR_DOCKER)
        return cbr_format(arena,
                          "install the driver's %s on the host, not in the image, and start the "
                          "container again with --gpus all",
                          soname);
    const char *package = apt_package_of(arena, machine, soname);
    /* Installing what is there already would not bring a lost file back. */
    if (package)
        return cbr_format(arena, "%s --reinstall %s", cbr_system_install_command(arena, machine),
                          cbr_shell_word(arena, package));
    return cbr_format(arena,
                      "reinstall the libraries of driver%s%s, from where the driver came, "
                      "then:\nsudo ldconfig",
                      *machine->kernel_release ? " " : "", machine->kernel_release);
}

typedef struct scheduler {
    const char *name, *job_variable;
    const char *submitter; /* on a login node's PATH */
    const char *request;
    const char *gpu_variables[3]; /* that it sets in a job that has GPUs */
} scheduler;

static const scheduler schedulers[] = {
    {"Slurm",
     "SLURM_JOB_ID",
     "sbatch",
     "ask for one, here or in an #SBATCH line; your site may also need --partition:\n"
     "srun --gres=gpu:1 ...",
     {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE"}},
    {"PBS",
     "PBS_JOBID",
     "pbsnodes",
     "ask for one, here or in a #PBS line (Torque: -l nodes=1:gpus=1):\n"
     "qsub -l select=1:ngpus=1 ...",
     {"PBS_GPUFILE"}},
    {"LSF",
     "LSB_JOBID",
     "bsub",
     "ask for one, here or in a #BSUB line:\nbsub -gpu num=1 ...",
     {"CUDA_VISIBLE_DEVICES_ORIG"}},
};

static bool job_has_gpus(const scheduler *system)
{
    for (size_t i = 0; i < CBR_COUNT(system->gpu_variables) && system->gpu_variables[i]; i++)
        if (cbr_getenv(system->gpu_variables[i]))
            return true;
    return false;
}

const char *cbr_fix_job(cbr_arena *arena)
{
    for (size_t i = 0; i < CBR_COUNT(schedulers); i++)
        if (cbr_getenv(schedulers[i].job_variable))
            return job_has_gpus(&schedulers[i])
                       ? NULL
                       : cbr_format(arena, "this %s job shows no GPU: %s", schedulers[i].name,
                                    schedulers[i].request);
    return NULL;
}

/* The fix on a cluster's machine that has no GPU at all, or NULL. */
static const char *cluster_fix(cbr_arena *arena, const cbr_machine *machine)
{
    if (machine->kernel_module.count || machine->wsl)
        return NULL;
    const char *job = cbr_fix_job(arena);
    for (size_t i = 0; i < CBR_COUNT(schedulers) && !job; i++)
        if (!cbr_getenv(schedulers[i].job_variable) &&
            cbr_prefix_of_command(arena, schedulers[i].submitter))
            job = cbr_format(arena, "a login node usually has no GPU: %s", schedulers[i].request);
    return job;
}

const char *cbr_fix_container(cbr_arena *arena, const cbr_machine *machine)
{
    if (cbr_machine_container(arena, machine) == CBR_APPTAINER)
        return "start the container with GPU access: apptainer run --nv ...";
    if (cbr_getenv("KUBERNETES_SERVICE_HOST"))
        return "give the pod a GPU: put nvidia.com/gpu: 1 in the container's resources.limits";
    if (cbr_system_has(arena, machine, "/run/.containerenv"))
        return "start the container with GPU access; a driver inside it will not help:\n"
               "podman run --device nvidia.com/gpu=all ...";
    return "start the container with GPU access; a driver inside it will not help:\n"
           "docker run --gpus all ...";
}

const char *cbr_fix_no_driver(cbr_arena *arena, const cbr_machine *machine)
{
    cbr_container container = cbr_machine_container(arena, machine);
    bool has_gpu = cbr_system_has(arena, machine, "/dev/nvidiactl");
    const char *capabilities = cbr_getenv("NVIDIA_DRIVER_CAPABILITIES");
    bool computes =
        capabilities && (strstr(capabilities, "compute") || strstr(capabilities, "all"));
    const char *cluster = cluster_fix(arena, machine);
    if (cluster)
        return container
                   ? cbr_format(arena, "%s\nthen %s", cluster, cbr_fix_container(arena, machine))
                   : cluster;
    if (container != CBR_APPTAINER && has_gpu && !computes && (container || capabilities))
        return "give the container the driver's compute capability:\n"
               "docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility ...";
    if (container)
        return cbr_fix_container(arena, machine);
    if (machine->wsl)
        return "install NVIDIA's driver in Windows, not in WSL; it appears in /usr/lib/wsl/lib";
    if (machine->kernel_module.count)
        return cbr_format(arena,
                          "install the libraries of driver %s (Ubuntu: libnvidia-compute-%d)",
                          machine->kernel_release, machine->kernel_module.part[0]);
    return "on a cluster, run on a GPU node: login nodes usually have no driver\n"
           "otherwise install NVIDIA's driver from your distribution, and reboot";
}
