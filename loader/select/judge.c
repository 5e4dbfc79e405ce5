/* What rules a major, a library or a pair of libraries out. */
#include "loader/select/select.h"

#include "loader/base/text.h"

static const cbr_verdict fine = {CUBRIDGE_OK, ""};

static const char *driver_needed(cbr_arena *arena, int cuda)
{
    const cbr_major *major = cbr_major_numbered(cuda / 1000);
    return major ? cbr_format(arena, "CUDA %d needs driver %s or newer", major->number,
                              major->driver_floor)
                 : cbr_format(arena, "CUDA %s needs a newer driver", cbr_cuda_text(arena, cuda));
}

cbr_verdict cbr_judge_release(const cbr_question *question, int cuda)
{
    cbr_arena *arena = question->arena;
    int driver = question->driver_version;
    int oldest_sm = cbr_oldest_sm_of(cuda / 1000);
    /* Minor-version compatibility began with CUDA 11: any driver of a major runs all of that
     * major's libraries. */
    int needed = cuda < cbr_releases[0].cuda ? cuda : cuda - cuda % 1000;
    bool driver_too_old = driver && driver < needed;
    /* A driver that runs none of the catalog's majors is the first thing to mend. */
    bool driver_first = driver_too_old && driver < cbr_releases[0].cuda;
    if (question->gpus.oldest && question->gpus.oldest < oldest_sm && !driver_first)
        return (cbr_verdict){
            CUBRIDGE_GPU_UNSUPPORTED,
            cbr_format(arena, "CUDA %d does not support this sm_%d GPU; it starts at sm_%d",
                       cuda / 1000, question->gpus.oldest, oldest_sm)};
    if (driver_too_old)
        return (cbr_verdict){CUBRIDGE_DRIVER_TOO_OLD,
                             cbr_format(arena, "%s; this one supports CUDA %s",
                                        driver_needed(arena, needed),
                                        cbr_cuda_text(arena, driver))};
    return fine;
}

cbr_verdict cbr_judge_major(const cbr_question *question, int cuda_major)
{
    return cbr_judge_release(question, 1000 * cuda_major);
}

int cbr_newest_usable_major(const cbr_question *question)
{
    const cbr_major *major = cbr_majors;
    while (major->number && cbr_judge_major(question, major->number).code)
        major++;
    return major->number;
}

static cbr_verdict judge_requests(const cbr_question *question, const cbr_candidate *candidate)
{
    cbr_arena *arena = question->arena;
    const cbr_request *range =
        cbr_wants_objection(question->wants, candidate->library, candidate->version);
    if (range) {
        cbr_version major = {1, {candidate->version.part[0]}};
        bool other_major = cbr_wants_objection(question->wants, candidate->library, major);
        return (cbr_verdict){other_major ? CUBRIDGE_WRONG_MAJOR : CUBRIDGE_VERSION_OUT_OF_RANGE,
                             cbr_format(arena, "is version %s, and %s is needed",
                                        cbr_version_text(arena, candidate->version),
                                        cbr_range_text(arena, range))};
    }
    CBR_FOR_EACH (const cbr_request, request, question->wants->requests) {
        for (size_t i = 0; request->library == candidate->library && i < request->symbol_count;
             i++) {
            const cubridge_symbol *symbol = &request->symbols[i];
            if (!symbol->optional && !cbr_symbols_define(&candidate->symbols, symbol->name, NULL))
                return (cbr_verdict){CUBRIDGE_SYMBOL_MISSING,
                                     cbr_format(arena, "lacks %s", symbol->name)};
        }
    }
    return fine;
}

/* The first library loaded under a soname serves every later user of that soname. */
static cbr_verdict judge_shadowing(const cbr_question *question, const cbr_candidate *candidate)
{
    CBR_FOR_EACH (const cbr_candidate, other, question->candidates[candidate->library])
        if (other->loaded && !candidate->loaded && cbr_equal(other->soname, candidate->soname))
            return (cbr_verdict){CUBRIDGE_MIXED_INSTALLS,
                                 cbr_format(question->arena,
                                            "comes too late: the process has loaded %s",
                                            other->path)};
    return fine;
}

cbr_verdict cbr_judge_pair(cbr_arena *arena, const cbr_candidate *user,
                           const cbr_candidate *dependency)
{
    if (!cbr_equal(user->needs[dependency->library], dependency->soname))
        return (cbr_verdict){CUBRIDGE_LIBRARY_MISSING, "has another soname"};
    const char *symbol = cbr_unresolved_import(user, dependency);
    if (symbol)
        return (cbr_verdict){CUBRIDGE_MIXED_INSTALLS, cbr_format(arena, "lacks %s", symbol)};

    /* A newer cuBLASLt serves an older cuBLAS silently, and cuBLAS then reports cuBLASLt's
     * version as its own, so not even the version call would show the mix. */
    bool same_release = cbr_equal(user->real_folder, dependency->real_folder) ||
                        (user->version.count == 3 && dependency->version.count == 3 &&
                         cbr_version_compare(user->version, dependency->version) == 0);
    if (cbr_libraries[user->library].same_release & CBR_BIT(dependency->library) && !same_release)
        return (cbr_verdict){CUBRIDGE_MIXED_INSTALLS, "is from another release"};
    return fine;
}

/* Passes if any copy of `library` will do. Otherwise the nearest miss gives the reason. */
// NOLINTNEXTLINE(misc-no-recursion): dependencies lie further down the catalog
static cbr_verdict judge_dependency(const cbr_question *question, const cbr_candidate *user,
                                    cbr_library_id library, int cuda_major)
{
    cbr_arena *arena = question->arena;
    cbr_verdict nearest = {CUBRIDGE_LIBRARY_MISSING,
                           cbr_format(arena, "needs %s, which is missing", user->needs[library])};
    bool nearest_is_sound = false;
    CBR_FOR_EACH (const cbr_candidate, dependency, question->candidates[library]) {
        if (!cbr_equal(user->needs[library], dependency->soname))
            continue;
        cbr_verdict verdict = cbr_judge(question, dependency, cuda_major);
        bool sound = verdict.code == CUBRIDGE_OK;
        if (sound)
            verdict = cbr_judge_pair(arena, user, dependency);
        if (verdict.code == CUBRIDGE_OK)
            return fine;
        if (nearest.code == CUBRIDGE_LIBRARY_MISSING || (sound && !nearest_is_sound)) {
            nearest_is_sound = sound;
            nearest = (cbr_verdict){verdict.code, cbr_format(arena, "needs %s, but %s %s",
                                                             cbr_libraries[library].title,
                                                             dependency->path, verdict.reason)};
        }
    }
    return nearest;
}

// NOLINTNEXTLINE(misc-no-recursion)
cbr_verdict cbr_judge(const cbr_question *question, const cbr_candidate *candidate, int cuda_major)
{
    if (candidate->flaw.code)
        return candidate->flaw;
    if (candidate->cuda_major && candidate->cuda_major != cuda_major)
        return (cbr_verdict){CUBRIDGE_WRONG_MAJOR,
                             cbr_format(question->arena, "belongs to CUDA %d, not %d",
                                        candidate->cuda_major, cuda_major)};
    if (candidate->library < CBR_DRIVER && !candidate->cuda_major &&
        !(cbr_majors_of_name(cbr_parse_any_library_name(candidate->soname)) & CBR_BIT(cuda_major)))
        return (cbr_verdict){
            CUBRIDGE_WRONG_MAJOR,
            cbr_format(question->arena, "was never built for CUDA %d", cuda_major)};
    cbr_verdict verdict = judge_requests(question, candidate);
    if (verdict.code == CUBRIDGE_OK)
        verdict = judge_shadowing(question, candidate);
    for (cbr_library_id id = 0; id < CBR_DRIVER && verdict.code == CUBRIDGE_OK; id++)
        if (candidate->needs[id])
            verdict = judge_dependency(question, candidate, id, cuda_major);
    return verdict;
}

cbr_verdict cbr_judge_gpu(cbr_arena *arena, const cbr_candidate *candidate, int sm)
{
    cbr_gpu_support support =
        cbr_support_for_gpu(candidate->library, candidate->cuda_major, candidate->version, sm);
    if (support == CBR_GPU_SUPPORTED)
        return fine;
    if (support == CBR_GPU_DROPPED)
        return (cbr_verdict){CUBRIDGE_GPU_UNSUPPORTED,
                             cbr_format(arena, "no longer supports this sm_%d GPU", sm)};
    return (cbr_verdict){
        CUBRIDGE_GPU_UNSUPPORTED,
        cbr_format(arena, "is older than this sm_%d GPU, and %s", sm,
                   support == CBR_GPU_TOO_NEW ? "does not support it" : "has no code for it")};
}

cbr_verdict cbr_drawback(const cbr_question *question, const cbr_candidate *candidate)
{
    cbr_arena *arena = question->arena;
    if (candidate->library > CBR_DRIVER)
        return fine;
    cbr_verdict verdict = cbr_judge_gpu(arena, candidate, question->gpus.newest);
    if (verdict.code == CUBRIDGE_OK)
        verdict = cbr_judge_gpu(arena, candidate, question->gpus.oldest);
    if (verdict.code || !cbr_libraries[candidate->library].writes_ptx)
        return verdict;
    cbr_window window = cbr_versions_that_suit(candidate->library, candidate->cuda_major,
                                               question->driver_version, 0, 0);
    if (cbr_window_holds(window, candidate->version))
        return fine;
    return (cbr_verdict){CUBRIDGE_PTX_TOO_NEW,
                         cbr_format(arena, "writes PTX that this driver (CUDA %s) cannot compile",
                                    cbr_cuda_text(arena, question->driver_version))};
}
