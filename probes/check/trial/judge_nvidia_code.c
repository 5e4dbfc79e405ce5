/* Whether NVIDIA's own libraries run on a GPU: by the code in their files, and by their versions.
 */
#include "probes/check/trial/judge_gpu.h"

#include "probes/binary/gpu_code.h"

/* What a library's files show of one GPU. */
typedef struct evidence {
    const loaded *witness; /* NULL if none has code that can be read, as cuFFT 11 has not */
    gpu_fit fit;
    bool partial; /* its PTX serves only the lesser part of its modules */
} evidence;

bool is_incidental(const trial *tried, const loaded *object)
{
    const char *soname = object->file->elf.soname;
    if (object == tried->root || !is_nvidia_object(object) ||
        (soname && owner_of(soname) != CBR_NO_LIBRARY))
        return false;
    return object->loader != tried->root ||
           (!binary_is_program(tried->root->file) &&
            is_in_use(tried, CBR_TOOLKIT_LIBRARIES & ~CBR_BIT(CBR_CUDART)));
}

problem doubt_of_gpu_code(cbr_arena *arena, const loaded *object)
{
    return (problem){.code = CUBRIDGE_CANNOT_TELL,
                     .severity = CUBRIDGE_WARNING,
                     .library = CBR_NO_LIBRARY,
                     .path = object->path,
                     .message =
                         cbr_format(arena, "the GPU code in %s %s, so its GPUs are not known",
                                    cbr_base_name(object->path),
                                    gpu_code_unread(binary_gpu_code(object->file))),
                     .fix = cbr_format(arena, "list them with:\ncuobjdump --list-elf --list-ptx %s",
                                       cbr_shell_word(arena, shown_path(object)))};
}

static const char *other_build_fix(subject *item, const char *name)
{
    return cbr_format(item->exam->arena, "install a build of %s for a CUDA that supports this GPU",
                      name);
}

const char *fix_without_version(subject *item, const trial *tried, const cbr_candidate *library)
{
    int major = library->cuda_major ? library->cuda_major : tried->cuda_major;
    cbr_window window = cbr_versions_that_suit(library->library, major, tried->driver_version,
                                               tried->gpus.oldest, tried->gpus.newest);
    /* A newer soname, such as cuDNN 9's, would not serve this subject. */
    cbr_version own_major = {.count = 1, .part = {library->version.part[0]}};
    bool another_suits =
        cbr_window_holds(window, own_major) && !cbr_window_holds(window, library->version);
    if (another_suits)
        return NULL;
    const char *fix = linked_major_fix(item, tried, library);
    return fix ? fix : other_build_fix(item, cbr_base_name(item->group));
}

static bool is_file_of(const loaded *library, const loaded *object)
{
    const char *soname = object->file->elf.soname;
    return object == library ||
           (binary_library(library->file) == CBR_CUDNN && soname && owner_of(soname) == CBR_CUDNN);
}

/* Most of cuDNN's parts decide, since one keeps code for GPUs that the others have dropped, and
 * another has code only for the newest. */
static evidence read_evidence(const trial *tried, const loaded *library, int sm)
{
    evidence by_fit[GPU_NATIVE + 1] = {0};
    size_t counts[GPU_NATIVE + 1] = {0};
    size_t files = 0;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const cbr_list *code = is_file_of(library, object) ? binary_gpu_code(object->file) : NULL;
        if (!code || !code->count)
            continue;
        gpu_fit fit = gpu_code_best_fit(code, sm, tried->driver_version);
        by_fit[fit].witness = by_fit[fit].witness ? by_fit[fit].witness : object;
        by_fit[fit].fit = fit;
        by_fit[fit].partial |=
            fit == GPU_NEEDS_JIT && gpu_code_fit(code, sm, tried->driver_version) < fit;
        counts[fit]++;
        files++;
    }
    gpu_fit median = GPU_NATIVE;
    for (size_t as_good = counts[median]; 2 * as_good < files; as_good += counts[median])
        median--;
    return by_fit[median];
}

static void add_misfit(subject *item, trial *tried, const loaded *object, const evidence *seen,
                       cubridge_severity severity, const char *reason)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *candidate = binary_candidate(object->file);
    const char *name =
        candidate ? cbr_candidate_title(arena, candidate) : cbr_base_name(object->path);
    const char *message =
        cbr_format(arena, "%s %s\nfound  %s", name, reason, describe_object(arena, object));
    if (seen->witness && seen->fit != GPU_NATIVE)
        message = cbr_format(arena, "%s\ncode   %s", message,
                             gpu_code_text(arena, binary_gpu_code(seen->witness->file)));
    const char *fix =
        candidate ? fix_without_version(item, tried, candidate) : other_build_fix(item, name);
    ADD_PROBLEM(item, tried,
                .code =
                    seen->fit == GPU_PTX_TOO_NEW ? CUBRIDGE_PTX_TOO_NEW : CUBRIDGE_GPU_UNSUPPORTED,
                .severity = severity, .library = binary_library(object->file), .path = object->path,
                .message = message, .fix = severity == CUBRIDGE_NOTE ? "" : fix);
}

static const char *reason_by_code(cbr_arena *arena, const trial *tried, gpu_fit fit, int sm)
{
    if (fit == GPU_PTX_TOO_NEW)
        return cbr_format(arena,
                          "has only PTX for this sm_%d GPU, too new for this driver (CUDA %s)", sm,
                          cbr_cuda_text(arena, tried->driver_version));
    return cbr_format(arena, "has no code for this sm_%d GPU", sm);
}

/* The driver compiles what PTX there is. That is known to be too little in CUDA 10's libraries. */
static void judge_older_than_gpu(subject *item, trial *tried, const loaded *object,
                                 const evidence *seen, int sm)
{
    int major = binary_candidate(object->file)->cuda_major;
    bool served = seen->witness && !seen->partial && cbr_major_numbered(major);
    add_misfit(item, tried, object, seen, served ? CUBRIDGE_NOTE : CUBRIDGE_WARNING,
               cbr_format(item->exam->arena, "is older than this sm_%d GPU, %s", sm,
                          served ? "so the driver compiles its PTX on first use"
                                 : "and only the kernels that it holds as PTX can run"));
}

/* The compilers are judged by what they write, and parts with their library. */
static bool runs_kernels(const loaded *object)
{
    const char *soname = object->file->elf.soname;
    cbr_library_id library = binary_library(object->file);
    if (library == CBR_NO_LIBRARY)
        return !soname || owner_of(soname) == CBR_NO_LIBRARY;
    return library < CBR_CUDART && library != CBR_NVRTC && library != CBR_NVJITLINK &&
           !binary_is_stand_in(object->file);
}

bool judge_nvidia_code(subject *item, trial *tried, const loaded *object, int sm)
{
    if (!runs_kernels(object))
        return false;
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *candidate = binary_candidate(object->file);
    cbr_gpu_support support =
        candidate
            ? cbr_support_for_gpu(candidate->library, candidate->cuda_major, candidate->version, sm)
            : CBR_GPU_SUPPORTED;
    evidence seen = read_evidence(tried, object, sm);
    bool lacks_code = seen.witness && seen.fit < GPU_NEEDS_JIT;
    bool incidental = is_incidental(tried, object);
    if (support >= CBR_GPU_TOO_NEW)
        add_misfit(item, tried, object, &seen, CUBRIDGE_ERROR,
                   cbr_judge_gpu(arena, candidate, sm).reason);
    else if (lacks_code && !incidental && gpu_code_unread(binary_gpu_code(seen.witness->file)))
        add_problem(item, tried, doubt_of_gpu_code(arena, seen.witness));
    else if (lacks_code)
        add_misfit(item, tried, object, &seen, incidental ? CUBRIDGE_NOTE : CUBRIDGE_ERROR,
                   reason_by_code(arena, tried, seen.fit, sm));
    else if (support == CBR_GPU_NEEDS_PTX && seen.fit != GPU_NATIVE)
        judge_older_than_gpu(item, tried, object, &seen, sm);
    return seen.fit == GPU_NEEDS_JIT && !incidental;
}
