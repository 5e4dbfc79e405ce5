/* Whether each of the machine's GPUs can run the subject's GPU code. */
#include "probes/check/trial/judge_gpu.h"

#include "probes/binary/gpu_code.h"

static problem lack_of_code(cbr_arena *arena, const trial *tried, const loaded *object, gpu_fit fit,
                            int sm)
{
    const char *name = cbr_base_name(object->path);
    const char *code = gpu_code_text(arena, binary_gpu_code(object->file));
    problem found = {
        .code = CUBRIDGE_GPU_UNSUPPORTED,
        .severity = CUBRIDGE_ERROR,
        .library = CBR_NO_LIBRARY,
        .path = object->path,
        .message =
            cbr_format(arena, "%s has no code for this sm_%d GPU\nfound  %s", name, sm, code),
        .fix = cbr_format(arena, "install a build for sm_%d, or rebuild it with nvcc -arch=sm_%d",
                          sm, sm)};
    if (fit == GPU_PTX_TOO_NEW) {
        found.code = CUBRIDGE_PTX_TOO_NEW;
        found.message = cbr_format(
            arena,
            "%s has only PTX for this sm_%d GPU, too new for this driver (CUDA %s)\nfound  %s",
            name, sm, cbr_cuda_text(arena, tried->driver_version), code);
        found.fix =
            cbr_format(arena, CBR_FIX_OLD_DRIVER ", or rebuild it with nvcc -arch=sm_%d", sm);
    }
    return found;
}

/* Returns true if the driver must compile PTX for it. */
static bool judge_own_code(subject *item, trial *tried, const loaded *object, int sm)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_list *code = binary_gpu_code(object->file);
    gpu_fit fit = gpu_code_fit(code, sm, tried->driver_version);
    if (gpu_code_unread(code)) {
        add_problem(item, tried, doubt_of_gpu_code(arena, object));
        return false;
    }
    if (fit < GPU_NEEDS_JIT)
        add_problem(item, tried, lack_of_code(arena, tried, object, fit, sm));
    return fit == GPU_NEEDS_JIT;
}

static bool judge_gpu(subject *item, trial *tried, int sm)
{
    bool needs_jit = false;
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        needs_jit |= is_nvidia_object(object) ? judge_nvidia_code(item, tried, object, sm)
                                              : judge_own_code(item, tried, object, sm);
    judge_nvrtc_for_gpu(item, tried, sm);
    return needs_jit;
}

/* The oldest architecture of the machine that is newer than `after`, or 0. Code for the oldest and
 * the newest need not run on one between them. */
static int next_gpu(const subject *item, const trial *tried, int after)
{
    const driver_answer *answer =
        known_answer(item->exam->driver_probe, tried->driver->file->real_path);
    int next = tried->gpus.oldest > after ? tried->gpus.oldest : tried->gpus.newest;
    for (size_t i = 0; answer && i < answer->facts.devices.count; i++) {
        const cbr_device *device = answer->facts.devices.items[i];
        next = device->sm > after && device->sm < next ? device->sm : next;
    }
    return next > after ? next : 0;
}

bool judge_gpus(subject *item, trial *tried)
{
    bool needs_jit = false;
    for (int sm = 0; (sm = next_gpu(item, tried, sm));)
        needs_jit |= judge_gpu(item, tried, sm);
    return judge_nvrtc_for_driver(item, tried) || needs_jit;
}

/* These stand for the GPUs that a library's version can rule out, though its major does not. */
bool depends_on_gpus(const trial *tried)
{
    static const int doubtful[] = {70, 89};
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const cbr_candidate *library =
            wanted->object ? binary_candidate(wanted->object->file) : NULL;
        for (size_t i = 0; library && i < CBR_COUNT(doubtful); i++)
            if (doubtful[i] >= cbr_oldest_sm_of(library->cuda_major) &&
                cbr_support_for_gpu(library->library, library->cuda_major, library->version,
                                    doubtful[i]) >= CBR_GPU_TOO_NEW)
                return true;
    }
    return is_in_use(tried, CBR_BIT(CBR_NVRTC));
}
