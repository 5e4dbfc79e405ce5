/* Faults that only the package managers' records show. */
#include "probes/check/verdict/verdict.h"

#include <string.h>
#include <sys/stat.h>

/* Packages that also come built for the CPU alone, by their top-level folder or conda name. */
static const struct {
    const char *folder, *conda_name, *pip_fix, *conda_package;
} gpu_builds[] = {
    {"torch", "pytorch", "install --force-reinstall torch", "pytorch-gpu"},
    {"onnxruntime", "onnxruntime", "install onnxruntime-gpu", "'onnxruntime=*=*cuda*'"},
    {"tensorflow", "tensorflow", "install 'tensorflow[and-cuda]'", "tensorflow-gpu"},
    {"jaxlib", "jaxlib", "install 'jax[cuda12]'", "'jaxlib=*=*cuda*'"},
    {"paddle", "paddlepaddle", "install paddlepaddle-gpu", "paddlepaddle-gpu"},
    {"faiss", "faiss", "install faiss-gpu-cu12", "faiss-gpu"},
};

static bool is_for_cuda(const package *installed)
{
    return strstr(installed->name, "gpu") || strstr(installed->name, "cuda") ||
           strstr(installed->name, "-cu1");
}

/* What both list, and whether the files on disk are still those of `gpu`. */
static const char *shared_library(cbr_arena *arena, package *gpu, package *other, bool *intact)
{
    const char *shared = NULL;
    cbr_list own = package_libraries(arena, gpu);
    cbr_list theirs = package_libraries(arena, other);
    bool distinguished = false;
    *intact = true;
    CBR_FOR_EACH (const recorded_file, file, own) {
        CBR_FOR_EACH (const recorded_file, rival, theirs) {
            struct stat status;
            if (!cbr_equal(file->path, rival->path))
                continue;
            shared = shared ? shared : file->path;
            distinguished |= file->size != rival->size;
            *intact &= stat(cbr_path(arena, gpu->base, file->path), &status) == 0 &&
                       status.st_size == file->size;
        }
    }
    *intact &= distinguished;
    return shared;
}

/* Builds of one project share the start of their names: onnxruntime-gpu, cupy-cuda12x. */
static size_t stem_length(const char *name)
{
    static const char *const marks[] = {"-gpu", "-cpu", "-cuda1", "-cu1"};
    const char *last = strrchr(name, '-');
    for (size_t i = 0; last && i < CBR_COUNT(marks); i++)
        if (cbr_starts_with(last, marks[i]))
            return (size_t)(last - name);
    return strlen(name);
}

static bool concerns(exam *state, const char *operand, const package *gpu, const char *shared)
{
    cbr_arena *arena = state->arena;
    const char *path = cbr_path(arena, gpu->base, shared);
    const char *top =
        cbr_path(arena, gpu->base, cbr_copy_part(arena, shared, strcspn(shared, "/")));
    if (!cbr_starts_with(gpu->name, "nvidia-"))
        return cbr_path_within(top, operand) || cbr_path_within(operand, top);
    CBR_FOR_EACH (const subject, item, state->subjects)
        CBR_FOR_EACH (const use, wanted, item->now.uses)
            if (wanted->library == owner_of(cbr_base_name(path)))
                return true;
    return false;
}

static bool is_at_fault(const exam *state, const char *path)
{
    const char *folder = cbr_real_path(state->arena, cbr_folder_of(state->arena, path));
    CBR_FOR_EACH (const subject, item, state->subjects)
        CBR_FOR_EACH (const problem, found, item->now.problems)
            if (!item->set_aside && found->severity == CUBRIDGE_ERROR &&
                cbr_path_within(cbr_real_path(state->arena, found->path), folder))
                return true;
    return false;
}

static bool is_for_a_subject(const exam *state, const package *wheel)
{
    int major = parse_wheel_name(state->arena, wheel->name).cuda_major;
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (major && !item->set_aside && item->now.cuda_major == major)
            return true;
    return false;
}

/* Of two builds for CUDA, the one of the subjects' major is meant, or else the newer. */
static bool is_meant(const exam *state, const package *gpu, const package *other)
{
    if (!is_for_cuda(other))
        return true;
    if (cbr_starts_with(gpu->name, "nvidia-") && cbr_starts_with(other->name, "nvidia-") &&
        is_for_a_subject(state, gpu) != is_for_a_subject(state, other))
        return is_for_a_subject(state, gpu);
    return strcmp(gpu->name, other->name) > 0;
}

static bool report_conflict(exam *state, const char *operand, package *gpu, package *other)
{
    cbr_arena *arena = state->arena;
    size_t stem = stem_length(gpu->name);
    if (gpu->conda || other->conda || stem_length(other->name) != stem ||
        strncmp(gpu->name, other->name, stem) != 0 || !is_meant(state, gpu, other))
        return false;
    bool intact = false;
    const char *shared = shared_library(arena, gpu, other, &intact);
    const char *top = cbr_copy_part(arena, gpu->name, stem);
    if (!shared && package_owns(arena, gpu, top) && package_owns(arena, other, top)) {
        shared = top;
        intact = false;
    }
    if (!shared || !concerns(state, operand, gpu, shared))
        return false;

    /* Of two of NVIDIA's builds either may be the one that is meant, so the trial decides. */
    const char *path = cbr_path(arena, gpu->base, shared);
    cubridge_severity severity = intact ? CUBRIDGE_NOTE : CUBRIDGE_ERROR;
    if (cbr_starts_with(gpu->name, "nvidia-"))
        severity = is_at_fault(state, path) ? CUBRIDGE_ERROR
                   : intact                 ? CUBRIDGE_NOTE
                                            : CUBRIDGE_WARNING;
    const char *pinned =
        cbr_shell_word(arena, cbr_format(arena, "%s==%s", gpu->name, gpu->version));
    CBR_REPORT(
        state->report, .code = CUBRIDGE_PACKAGE_CONFLICT, .severity = severity, .path = path,
        .message =
            cbr_format(arena,
                       "%s and %s own the same files, and the one installed last has overwritten "
                       "the other\nfound  %s",
                       other->name, gpu->name, path),
        .fix = cbr_format(arena, "%s %s %s\n%s %s", package_command(state, gpu, "uninstall"),
                          cbr_shell_word(arena, other->name), cbr_shell_word(arena, gpu->name),
                          package_command(state, gpu, "install"), pinned));
    return severity == CUBRIDGE_ERROR;
}

static bool report_conflicts(exam *state, const char *operand, const char *site)
{
    const cbr_list *packages = installed_packages(state, site);
    bool found = false;
    CBR_FOR_EACH (package, gpu, *packages)
        CBR_FOR_EACH (package, other, *packages)
            if (is_for_cuda(gpu) && gpu != other)
                found |= report_conflict(state, operand, gpu, other);
    return found;
}

static bool any_uses_cuda(const exam *state, const char *folder)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if ((item->now.uses_cuda || !item->now.root) &&
            (cbr_path_within(item->path, folder) || cbr_equal(item->operand, folder)))
            return true;
    return false;
}

static const char *gpu_build_fix(exam *state, const char *site, size_t row)
{
    cbr_arena *arena = state->arena;
    package fallback = {.name = gpu_builds[row].folder, .version = "", .record = "", .base = site};
    const package *owner = &fallback;
    CBR_FOR_EACH (package, installed, *installed_packages(state, site)) {
        if (installed->conda && cbr_equal(installed->name, gpu_builds[row].conda_name))
            return cbr_format(arena, "%s -c conda-forge %s",
                              package_command(state, installed, "install"),
                              gpu_builds[row].conda_package);
        if (!installed->conda && cbr_starts_with(installed->name, gpu_builds[row].folder) &&
            package_owns(arena, installed, gpu_builds[row].folder))
            owner = installed;
    }
    return cbr_format(arena, "%s %s\n%s", package_command(state, owner, "uninstall"),
                      cbr_shell_word(arena, owner->name),
                      package_command(state, owner, gpu_builds[row].pip_fix));
}

/* A CPU build beside something that does use CUDA may well be what the user wants. */
static void report_cpu_builds(exam *state, const char *operand, const char *site)
{
    cbr_arena *arena = state->arena;
    for (size_t row = 0; row < CBR_COUNT(gpu_builds); row++) {
        const char *folder = cbr_path(arena, site, gpu_builds[row].folder);
        bool has_plugin = cbr_equal(gpu_builds[row].folder, "jaxlib") &&
                          cbr_list_folder(arena, site, "jax_cuda*", NULL).count;
        bool links_out = cbr_equal(gpu_builds[row].folder, "torch") &&
                         cbr_expand(arena, folder, "lib/libtorch_cuda*").count;
        bool is_torch = cbr_equal(gpu_builds[row].folder, "torch");
        if (!(cbr_path_within(folder, operand) || (is_torch && cbr_path_within(operand, folder))) ||
            !cbr_exists(folder) || any_uses_cuda(state, folder) || has_plugin || links_out)
            continue;
        CBR_REPORT(state->report, .code = CUBRIDGE_CPU_ONLY_BUILD,
                   .severity = any_uses_cuda(state, operand) ? CUBRIDGE_NOTE : CUBRIDGE_ERROR,
                   .path = folder,
                   .message = cbr_format(
                       arena, "this %s is a CPU-only build, with no CUDA support at all\nfound  %s",
                       gpu_builds[row].folder, folder),
                   .fix = gpu_build_fix(state, site, row));
    }
}

void report_packages(exam *state)
{
    cbr_arena *arena = state->arena;
    CBR_FOR_EACH (const char, operand, state->operands) {
        const char *around = site_around(state, operand);
        cbr_list sites =
            around ? (cbr_list){0} : cbr_expand(arena, operand, "lib/python3*/site-packages");
        if (around)
            cbr_list_add(arena, &sites, around);
        CBR_FOR_EACH (const char, site, sites)
            if (!report_conflicts(state, operand, site))
                report_cpu_builds(state, operand, site);
    }
}

static bool may_use_cuda(const exam *state, const char *operand)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->now.names_driver && cbr_equal(item->operand, operand))
            return true;
    return any_uses_cuda(state, operand);
}

static bool is_mentioned(const exam *state, const char *operand)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(state->report, i)); i++)
        if ((said->code == CUBRIDGE_CANNOT_TELL || said->code == CUBRIDGE_CPU_ONLY_BUILD ||
             said->code == CUBRIDGE_PACKAGE_CONFLICT) &&
            said->severity > CUBRIDGE_NOTE && cbr_path_within(said->path, operand))
            return true;
    return false;
}

void report_lack_of_cuda(exam *state)
{
    CBR_FOR_EACH (const char, operand, state->operands) {
        if (may_use_cuda(state, operand) || is_mentioned(state, operand))
            continue;
        CBR_REPORT(state->report, .code = CUBRIDGE_CPU_ONLY_BUILD, .severity = CUBRIDGE_NOTE,
                   .path = operand,
                   .message = cbr_format(state->arena, "nothing in %s uses CUDA", operand),
                   .fix = "if it should, install a CUDA build, or check the plugin that it loads");
    }
}

/* A Python stands for several folders of packages, and one that has CUDA is enough. */
const char *operand_without_cuda(exam *state)
{
    CBR_FOR_EACH (const char, operand, state->operands) {
        const char *site = site_around(state, operand);
        bool found = may_use_cuda(state, operand);
        CBR_FOR_EACH (const char, other, state->operands)
            found |= site && cbr_equal(site, operand) && any_uses_cuda(state, other) &&
                     cbr_list_has(sites_around(state, other), operand);
        if (!found)
            return operand;
    }
    return NULL;
}
