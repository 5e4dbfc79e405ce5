/* A provider whose descriptor is written by hand, which cubridge_add_provider() only builds. */
#include "functions.h"

#include <cubridge/provider.h>

#define TEXT_OF(value) #value
#define NAME_OF(major) "cuda" TEXT_OF(major)

int cublasGetProperty(int part, int *value);

static int cublas_major(void)
{
    int major = 0;
#if CUBRIDGE_CUDA_MAJOR
    cublasGetProperty(0, &major);
#endif
    return major;
}

static cubridge_status open_session(const cubridge_host *host, void **session,
                                    cubridge_report *report)
{
    (void)report;
    *session = (void *)host;
    return CUBRIDGE_OK;
}

static void close_session(void *session)
{
    (void)session;
}

static const written_table table = {sizeof table, cublas_major};
static const cubridge_capability capability = {sizeof capability, WRITTEN, 1, &table};
static const cubridge_capability *const capabilities[] = {&capability};

static const cubridge_provider provider = {
    .size = sizeof provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = CUBRIDGE_CUDA_MAJOR ? NAME_OF(CUBRIDGE_CUDA_MAJOR) : "cpu",
    .cuda_major = CUBRIDGE_CUDA_MAJOR,
    .capabilities = capabilities,
    .capability_count = 1,
    .open = open_session,
    .close = close_session,
};

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : NULL;
}
