#include "loader/load/verify.h"

#include "loader/explain/explain.h"
#include "loader/load/devices.h"
#include "loader/load/version_calls.h"
#include "loader/report/log.h"

#include <dlfcn.h>

/* CUPTI 13.2's call overflows the stack unless a driver gives it its private functions. */
static bool lacks_whole_driver(void *driver, const cbr_candidate *candidate)
{
    const char *since = cbr_libraries[candidate->library].calls_driver_since;
    return since && cbr_version_compare(candidate->version, cbr_version_parse(since, NULL)) >= 0 &&
           !(driver && dlsym(driver, "cuGetExportTable"));
}

/* Some version calls start the driver, after which fork() is no longer safe. */
static bool may_ask(const cbr_lookup *lookup, const cbr_candidate *candidate)
{
    void *driver = lookup->handles[CBR_DRIVER];
    int since = cbr_libraries[candidate->library].starts_driver_since;
    if (lacks_whole_driver(driver, candidate))
        return false;
    if (!since || candidate->version.part[0] < since)
        return true;
    return driver ? cbr_driver_is_started(driver) : !lookup->inventory.candidates[CBR_DRIVER].count;
}

static cbr_verdict judge_version(cbr_lookup *lookup, const cbr_candidate *candidate,
                                 cbr_version stated)
{
    cbr_arena *arena = &lookup->arena;
    const char *text = cbr_version_text(arena, stated);
    bool is_driver = candidate->library >= CBR_DRIVER;
    const cbr_request *range = cbr_wants_objection(&lookup->wants, candidate->library, stated);
    if (!is_driver && candidate->version.count && stated.part[0] != candidate->version.part[0])
        return (cbr_verdict){CUBRIDGE_SONAME_MISMATCH,
                             cbr_format(arena, "says that it is version %s", text)};
    /* The file may have been upgraded on disk since the process loaded it. */
    if (candidate->version_from_name && !candidate->loaded &&
        stated.part[1] != candidate->version.part[1])
        return (cbr_verdict){
            CUBRIDGE_MIXED_INSTALLS,
            cbr_format(
                arena,
                "is named as version %s but answers as %s, so parts of another install are in use",
                cbr_version_text(arena, candidate->version), text)};
    if (range)
        return (cbr_verdict){is_driver ? CUBRIDGE_DRIVER_TOO_OLD : CUBRIDGE_VERSION_OUT_OF_RANGE,
                             cbr_format(arena, "is version %s, and %s is needed", text,
                                        cbr_range_text(arena, range))};
    return (cbr_verdict){CUBRIDGE_OK};
}

static cbr_verdict judge_build(cbr_lookup *lookup, cbr_candidate *candidate)
{
    int built_for = cbr_ask_cuda_major(candidate->library, lookup->handles[candidate->library]);
    if (!built_for)
        return (cbr_verdict){CUBRIDGE_OK};
    bool certain = cbr_major_is_certain(lookup);
    candidate->cuda_major = built_for;
    if (certain && built_for != lookup->choice.cuda_major)
        return (cbr_verdict){CUBRIDGE_WRONG_MAJOR,
                             cbr_format(&lookup->arena, "is built for CUDA %d, not %d", built_for,
                                        lookup->choice.cuda_major)};
    lookup->choice.cuda_major = built_for;
    cbr_verdict machine = cbr_judge_major(&lookup->question, built_for);
    return (cbr_verdict){machine.code,
                         cbr_format(&lookup->arena, "cannot run here: %s", machine.reason)};
}

cubridge_status cbr_verify(cbr_lookup *lookup, cbr_candidate *candidate)
{
    cbr_version stated = {0};
    if (may_ask(lookup, candidate))
        stated = cbr_version_meant(
            candidate->library,
            cbr_ask_version(candidate->library, lookup->handles[candidate->library]),
            candidate->version);
    cbr_verdict verdict = {CUBRIDGE_OK};
    if (stated.count) {
        cbr_log(lookup->settings.log, "verify %s: %s", candidate->path,
                cbr_version_text(&lookup->arena, stated));
        verdict = judge_version(lookup, candidate, stated);
        if (stated.count >= candidate->version.count ||
            cbr_version_compare(stated, candidate->version) != 0)
            candidate->version = stated;
        candidate->verified = true;
    }
    if (verdict.code == CUBRIDGE_OK)
        verdict = judge_build(lookup, candidate);
    if (verdict.code == CUBRIDGE_OK)
        return CUBRIDGE_OK;
    cubridge_status status = cbr_explain_candidate(lookup, candidate, verdict, CUBRIDGE_ERROR);
    candidate->flaw = verdict;
    return status;
}
