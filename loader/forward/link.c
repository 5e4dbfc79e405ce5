/* How a link library finds a function: in the library that the loader chooses. */
#include "loader/forward/link.h"

#include "loader/base/c_locale.h"
#include "loader/forward/link_refusal.h"
#include "loader/forward/link_search.h"

#include <cubridge/link.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

/* The driver has no status for its own absence. Programs already handle "no device". */
forward_library cbr_link_cuda = {"cuda", .unavailable = 100, .not_supported = 801,
                                 .is_of_driver = true, .needs_no_runtime = true};
forward_library cbr_link_cublas = {"cublas", .unavailable = 1, .not_supported = 15};
forward_library cbr_link_cublasLt = {"cublasLt", .unavailable = 1, .not_supported = 15};
forward_library cbr_link_cufft = {"cufft", .unavailable = 7, .not_supported = 16};
forward_library cbr_link_cusolver = {"cusolver", .unavailable = 1, .not_supported = 9};
forward_library cbr_link_cusparse = {"cusparse", .unavailable = 1, .not_supported = 10};
forward_library cbr_link_nvml = {"nvidia-ml", .unavailable = 12, .not_supported = 13,
                                 .is_of_driver = true, .needs_no_runtime = true};

/* These have no status for "not supported". The nearest are "version mismatch", "internal error"
 * and "invalid usage". */
forward_library cbr_link_curand = {"curand", .unavailable = 203, .not_supported = 100};
forward_library cbr_link_nvrtc = {"nvrtc", .unavailable = 11, .not_supported = 11,
                                  .needs_no_runtime = true};
forward_library cbr_link_nccl = {"nccl", .unavailable = 2, .not_supported = 5};

/* A program has its own runtime, which needs only the driver. */
static forward_library runtime = {"cuda"};

/* Returns NULL if memory is short. Threads that race here are given the same library by the
 * loader. */
static const link_outcome *outcome_for(forward_library *library)
{
    link_outcome *known = __atomic_load_n(&library->outcome, __ATOMIC_ACQUIRE);
    link_outcome *found = known ? NULL : cbr_link_search(library);
    if (found && __atomic_compare_exchange_n(&library->outcome, &known, found, false,
                                             __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return found;
    free(found);
    return known;
}

static const char *error_of(const link_outcome *outcome)
{
    if (!outcome)
        return "error[out-of-memory]: there was no memory to look for the library\n";
    return *outcome->error ? outcome->error : NULL;
}

static const char *target_in(const forward_slot *slot, int cuda_major)
{
    for (const link_detour *detour = slot->limits ? slot->limits->detours : NULL;
         detour && detour->cuda_major; detour++)
        if (detour->cuda_major == cuda_major)
            return detour->target;
    return slot->target;
}

forward_binding cbr_forward_find(forward_slot *slot)
{
    const link_outcome *outcome = outcome_for(slot->library);
    if (!outcome || !outcome->handle)
        return forward_failure(slot, slot->library->unavailable, error_of(outcome));
    const char *target = target_in(slot, outcome->cuda_major);
    void *address = target ? dlsym(outcome->handle, target) : NULL;
    if (address)
        return (forward_binding){address};
    (void)dlerror();
    __atomic_store_n(&slot->library->last_missing, slot, __ATOMIC_RELEASE);
    return forward_failure(slot, slot->library->not_supported, "not supported");
}

int cbr_link_cuda_major(forward_library *library)
{
    const link_outcome *outcome = outcome_for(library);
    return outcome ? outcome->cuda_major : 0;
}

static forward_slot *last_missing_of(const forward_library *library)
{
    return library ? __atomic_load_n(&library->last_missing, __ATOMIC_ACQUIRE) : NULL;
}

static const char *last_refusal_of(forward_library *library)
{
    forward_slot *slot = last_missing_of(library);
    return slot ? cbr_link_refusal(slot, cbr_link_cuda_major(library)) : NULL;
}

const char *cbr_link_explain(forward_library *library, int status)
{
    return status == library->not_supported ? last_refusal_of(library) : NULL;
}

static forward_library *library_named(const char *name)
{
    forward_library *const all[] = {&cbr_link_cuda,     &cbr_link_cublas, &cbr_link_cublasLt,
                                    &cbr_link_cufft,    &cbr_link_curand, &cbr_link_cusolver,
                                    &cbr_link_cusparse, &cbr_link_nvrtc,  &cbr_link_nvml,
                                    &cbr_link_nccl};
    if (name && strcasecmp_l(name, "nvml", cbr_c_locale()) == 0)
        return &cbr_link_nvml;
    for (size_t i = 0; name && i < sizeof all / sizeof all[0]; i++)
        if (strcasecmp_l(name, all[i]->name, cbr_c_locale()) == 0)
            return all[i];
    return name && strcasecmp_l(name, "cudart", cbr_c_locale()) == 0 ? &runtime : NULL;
}

const char *cubridge_link_error(const char *library)
{
    forward_library *named = library_named(library);
    return named ? error_of(outcome_for(named))
                 : "error[invalid-argument]: the link libraries are cuda, cublas, cublasLt, "
                   "cufft, curand, cusolver, cusparse, nvrtc, nvml and nccl\n";
}

const char *cubridge_link_missing_function(const char *library)
{
    const forward_slot *slot = last_missing_of(library_named(library));
    return slot ? slot->name : NULL;
}

const char *cubridge_link_function_error(const char *library)
{
    return last_refusal_of(library_named(library));
}
