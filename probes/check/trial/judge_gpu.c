/* Whether a driver that starts, and its GPUs, can run the subject's CUDA release and GPU code. */
#include "probes/check/trial/trial.h"

#include "probes/binary/gpu_code.h"

static const char *older_build_fix(const subject *item, const cbr_question *question,
                                   const char *lead)
{
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (cbr_judge_major(question, major->number).code == CUBRIDGE_OK)
            return cbr_format(item->exam->arena, "%sinstall a CUDA %d build of %s", lead,
                              major->number, cbr_base_name(item->group));
    return *lead ? "" : "use a newer GPU";
}

bool judge_major(subject *item, trial *tried)
{
    exam *state = item->exam;
    cbr_question question = {state->arena, .driver_version = tried->driver_version,
                             .gpus = tried->gpus};
    int major = tried->cuda_major ? tried->cuda_major : cbr_releases[0].cuda / 1000;
    int newer = major_behind_stand_ins(tried);
    major = newer > major ? newer : major;
    cbr_verdict verdict = cbr_judge_major(&question, major);
    if (verdict.code == CUBRIDGE_DRIVER_TOO_OLD) {
        /* The functions that it lacks are a consequence. */
        CBR_FOR_EACH (problem, found, tried->problems)
            if (found->library == CBR_DRIVER && found->code == CUBRIDGE_SYMBOL_MISSING)
                found->severity = CUBRIDGE_NOTE;
        add_driver_problem(item, tried, verdict.code, verdict.reason,
                           cbr_format(state->arena, "%s%s",
                                      cbr_fix_upgrade_driver(
                                          state->arena, cbr_survey_drivers(&state->survey), major),
                                      older_build_fix(item, &question, "\nor ")));
    } else if (verdict.code) {
        add_driver_problem(item, tried, verdict.code, verdict.reason,
                           older_build_fix(item, &question, ""));
    }
    return verdict.code == CUBRIDGE_OK;
}

/* Returns true if the driver must compile PTX for it. */
static bool judge_gpu_code(subject *item, trial *tried, const loaded *object, int sm)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_list *code = binary_gpu_code(object->file);
    gpu_fit fit = gpu_code_fit(code, sm, tried->driver_version);
    const char *name = cbr_base_name(object->path);
    if (fit == GPU_NO_CODE)
        ADD_PROBLEM(
            item, tried, .code = CUBRIDGE_GPU_UNSUPPORTED, .severity = CUBRIDGE_ERROR,
            .library = CBR_NO_LIBRARY, .path = object->path,
            .message = cbr_format(arena, "%s has no code for this sm_%d GPU\nfound  %s", name, sm,
                                  gpu_code_text(arena, code)),
            .fix = cbr_format(
                arena, "install a build for sm_%d, or rebuild it with nvcc -arch=sm_%d", sm, sm));
    if (fit == GPU_PTX_TOO_NEW)
        ADD_PROBLEM(
            item, tried, .code = CUBRIDGE_PTX_TOO_NEW, .severity = CUBRIDGE_ERROR,
            .library = CBR_NO_LIBRARY, .path = object->path,
            .message = cbr_format(arena,
                                  "%s has only PTX for this sm_%d GPU, too new for this driver "
                                  "(CUDA %s)\nfound  %s",
                                  name, sm, cbr_cuda_text(arena, tried->driver_version),
                                  gpu_code_text(arena, code)),
            .fix =
                cbr_format(arena, CBR_FIX_OLD_DRIVER ", or rebuild it with nvcc -arch=sm_%d", sm));
    return fit == GPU_NEEDS_JIT;
}

/* Returns true if what NVRTC writes for the subject is likely to be PTX. */
static bool judge_nvrtc(subject *item, trial *tried, const use *wanted)
{
    cbr_arena *arena = item->exam->arena;
    const loaded *behind = library_behind(tried, wanted->object);
    const loaded *compiler = behind ? behind : wanted->object;
    const cbr_candidate *nvrtc = binary_candidate(compiler->file);
    cbr_question question = {arena, .driver_version = tried->driver_version, .gpus = tried->gpus};
    cbr_verdict drawback = nvrtc ? cbr_drawback(&question, nvrtc) : (cbr_verdict){CUBRIDGE_OK};
    bool wants_ptx = !wanted->by_name && !binary_imports(wanted->user->file, "nvrtcGetCUBIN");
    if (drawback.code)
        ADD_PROBLEM(
            item, tried, .code = drawback.code,
            .severity = wants_ptx || drawback.code != CUBRIDGE_PTX_TOO_NEW ? CUBRIDGE_ERROR
                                                                           : CUBRIDGE_WARNING,
            .library = CBR_NVRTC, .path = compiler->path,
            .message = cbr_format(arena, "%s %s\nfound  %s", cbr_candidate_title(arena, nvrtc),
                                  drawback.reason, describe_object(arena, compiler)),
            .fix = cbr_fix_drawback(arena, drawback.code, tried->driver_version));
    return wants_ptx;
}

bool judge_gpus(subject *item, trial *tried)
{
    bool needs_jit = false;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        if (!tried->gpus.oldest || is_nvidia_object(object))
            continue;
        needs_jit |= judge_gpu_code(item, tried, object, tried->gpus.oldest);
        if (tried->gpus.newest != tried->gpus.oldest)
            needs_jit |= judge_gpu_code(item, tried, object, tried->gpus.newest);
    }
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == CBR_NVRTC && wanted->object)
            needs_jit |= judge_nvrtc(item, tried, wanted);
    return needs_jit;
}
