/* Whether NVRTC can compile for the GPUs, and the driver can take what it writes. */
#include "probes/check/trial/judge_gpu.h"

#include "probes/binary/static_runtime.h"

#include <stdlib.h>
#include <string.h>

/* The NVRTC that a use ends in, or NULL. */
static const loaded *compiler_of(const trial *tried, const use *wanted)
{
    if (wanted->library != CBR_NVRTC || !wanted->object)
        return NULL;
    const loaded *behind = library_behind(tried, wanted->object);
    const loaded *compiler = behind ? behind : wanted->object;
    return binary_library(compiler->file) == CBR_NVRTC ? compiler : NULL;
}

/* A user that opens NVRTC by name may put the prefix before its functions' names as it runs. */
static bool calls(const use *wanted, const char *function)
{
    return binary_imports(wanted->user->file, function) ||
           (wanted->by_name && binary_mentions(wanted->user->file, function + strlen("nvrtc")));
}

static void add_nvrtc_problem(subject *item, trial *tried, const loaded *compiler,
                              cbr_verdict verdict, cubridge_severity severity, const char *remark)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *nvrtc = binary_candidate(compiler->file);
    ADD_PROBLEM(item, tried, .code = verdict.code, .severity = severity, .library = CBR_NVRTC,
                .path = compiler->path,
                .message =
                    cbr_format(arena, "%s %s\nfound  %s%s", cbr_candidate_title(arena, nvrtc),
                               verdict.reason, describe_object(arena, compiler), remark),
                .fix = severity == CUBRIDGE_NOTE ? "" : fix_without_version(item, tried, nvrtc));
}

/* NVRTC's own list has the last word, and covers the releases that no table has. */
static cbr_verdict judge_architecture(cbr_arena *arena, binary *nvrtc, int sm)
{
    const cbr_list *listed = &nvrtc->architectures;
    if (!listed->count)
        return cbr_judge_gpu(arena, binary_candidate(nvrtc), sm);
    if (cbr_list_has(listed, cbr_format(arena, "%d", sm)))
        return (cbr_verdict){CUBRIDGE_OK};
    return (cbr_verdict){CUBRIDGE_GPU_UNSUPPORTED,
                         cbr_format(arena, "cannot compile for this sm_%d GPU\nknows  sm_%s", sm,
                                    cbr_join(arena, listed, ", "))};
}

/* Most programs name the GPU's own architecture, and fail. One that asks for the list can take the
 * newest and write PTX for that. In a hole of the list, not all of them take an older one. */
static cubridge_severity weight_of_lack(const use *wanted, const binary *nvrtc, int sm)
{
    if (!calls(wanted, "nvrtcGetSupportedArchs"))
        return CUBRIDGE_ERROR;
    CBR_FOR_EACH (const char, listed, nvrtc->architectures)
        if (strtol(listed, NULL, 10) > sm)
            return CUBRIDGE_WARNING;
    return nvrtc->architectures.count ? CUBRIDGE_NOTE : CUBRIDGE_WARNING;
}

void judge_nvrtc_for_gpu(subject *item, trial *tried, int sm)
{
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const loaded *compiler = compiler_of(tried, wanted);
        cbr_verdict verdict = compiler ? judge_architecture(item->exam->arena, compiler->file, sm)
                                       : (cbr_verdict){CUBRIDGE_OK};
        if (!verdict.code)
            continue;
        cubridge_severity severity = weight_of_lack(wanted, compiler->file, sm);
        add_nvrtc_problem(item, tried, compiler, verdict, severity,
                          severity == CUBRIDGE_ERROR
                              ? ""
                              : "\nnote   that is harmless if the program picks an older "
                                "architecture from NVRTC's list");
    }
}

static bool is_compiled_ahead(const subject *item, const char *operand)
{
    (void)operand;
    return binary_gpu_code(item->file)->count && !is_in_use(&item->now, CBR_BIT(CBR_NVRTC));
}

/* True for an extension module deep in a package that has other GPU code, as CuPy's Jitify is. */
static bool is_side_module(const subject *item)
{
    if (!item->site || cbr_equal(item->path, item->operand) ||
        !strstr(cbr_base_name(item->path), ".cpython-") ||
        cbr_equal(cbr_folder_of(item->exam->arena, item->path), item->group))
        return false;
    return any_of_its_group(item, is_compiled_ahead);
}

/* A cubin needs no more of the driver than the major. In a package, the file that opens NVRTC is
 * often not the one that calls it. */
static bool judge_ptx(subject *item, trial *tried, const use *wanted, const loaded *compiler)
{
    cbr_question question = {.arena = item->exam->arena, .driver_version = tried->driver_version};
    cbr_verdict verdict = cbr_drawback(&question, binary_candidate(compiler->file));
    if (verdict.code && (calls(wanted, "nvrtcGetCUBIN") || is_side_module(item) ||
                         (item->site && wanted->by_name && !calls(wanted, "nvrtcGetPTX"))))
        add_nvrtc_problem(item, tried, compiler, verdict, CUBRIDGE_NOTE,
                          "\nnote   that is harmless while the program compiles to cubins");
    else if (verdict.code)
        add_nvrtc_problem(item, tried, compiler, verdict,
                          wanted->by_name ? CUBRIDGE_WARNING : CUBRIDGE_ERROR,
                          "\nnote   a newer driver would take it, and a cubin needs none");
    return !wanted->by_name && !calls(wanted, "nvrtcGetCUBIN");
}

bool judge_nvrtc_for_driver(subject *item, trial *tried)
{
    bool needs_jit = false;
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        const loaded *compiler = compiler_of(tried, wanted);
        if (compiler)
            needs_jit |= judge_ptx(item, tried, wanted, compiler);
    }
    return needs_jit;
}
