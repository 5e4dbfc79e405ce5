/* A loaded library says which version it is. It cannot be unloaded, so a mismatch is final. */
#include "loader/load/verify.h"

#include "loader/catalog/cuda_abi.h"
#include "loader/lookup.h"
#include "loader/report/log.h"

#include <dlfcn.h>

static cbr_version ask_properties(cbr_property_call *get_property)
{
    cbr_version version = {3};
    for (int part = CBR_CU_MAJOR_VERSION; part <= CBR_CU_PATCH_LEVEL; part++)
        if (get_property(part, &version.part[part]) != 0)
            return (cbr_version){0};
    return version;
}

/* NCCL 2.9 widened its encoding. */
static cbr_version unpack_nccl(int packed)
{
    int per_major = packed < 10000 ? 1000 : 10000;
    return (cbr_version){3, {packed / per_major, packed % per_major / 100, packed % 100}};
}

cbr_version cbr_ask_version(cbr_library_id library, void *handle)
{
    const cbr_library *entry = &cbr_libraries[library];
    void *function = dlsym(handle, entry->version_function);
    int first = 0;
    int second = 0;
    if (!function)
        return (cbr_version){0};
    if (entry->version_call == CBR_CALL_PROPERTY)
        return ask_properties((cbr_property_call *)function);
    if (entry->version_call == CBR_CALL_TWO_PARTS) {
        bool answered = ((cbr_two_parts_call *)function)(&first, &second) == 0;
        return (cbr_version){answered ? 2 : 0, {first, second}};
    }
    if (((cbr_packed_call *)function)(&first) != 0)
        return (cbr_version){0};
    return entry->version_call == CBR_CALL_CUDA ? cbr_version_from_cuda(first) : unpack_nccl(first);
}

/* Only the major is trusted: cuBLAS 12.4.5 says that it was built with 12.3. */
int cbr_ask_cuda_major(cbr_library_id library, void *handle)
{
    const char *name = cbr_libraries[library].cuda_function;
    cbr_built_for_call *ask = name ? (cbr_built_for_call *)dlsym(handle, name) : NULL;
    int major = ask ? (int)(ask() / 1000) : 0;
    return cbr_major_numbered(major) ? major : 0;
}

/* cudart's version call starts the driver, after which fork() is no longer safe. */
static bool may_ask(const cbr_lookup *lookup, const cbr_candidate *candidate)
{
    void *driver = lookup->handles[CBR_DRIVER];
    if (candidate->library != CBR_CUDART)
        return true;
    return driver ? cbr_driver_is_started(driver) : !lookup->inventory.candidates[CBR_DRIVER].count;
}

static cbr_verdict judge_version(cbr_lookup *lookup, const cbr_candidate *candidate,
                                 cbr_version stated)
{
    cbr_arena *arena = &lookup->arena;
    const char *text = cbr_version_text(arena, stated);
    bool is_driver = candidate->library == CBR_DRIVER;
    const cbr_request *range = cbr_wants_objection(&lookup->wants, candidate->library, stated);
    if (!is_driver && stated.part[0] != candidate->version.part[0])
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
        stated = cbr_ask_version(candidate->library, lookup->handles[candidate->library]);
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
