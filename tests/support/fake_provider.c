/* A provider with no kernels. The build defines PROVIDER (its name) and CUDA_MAJOR. What it does is
 * set at run time, by variables whose value is the name of the provider that they apply to. */
#include "fake_provider.h"

#include <cubridge/md.h>
#include <cubridge/provider.h>

#include <stdlib.h>
#include <string.h>

static bool told(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, PROVIDER) == 0;
}

static cubridge_status open_session(const cubridge_host *host, void **session,
                                    cubridge_report *report)
{
    *session = (void *)host;
    if (told("FAKE_NO_CODE"))
        return host->driver_failed(host, "cuModuleLoadData", 209, report);
    return CUBRIDGE_OK;
}

static void close_session(void *session)
{
    (void)session;
}

static cubridge_status load(void *session, const char *library, cubridge_report *report)
{
    const cubridge_host *host = session;
    cubridge_request request = {sizeof request, library};
    return host->load(host, &request, 1, report);
}

static const fake_table table = {load};
static const cubridge_request fft = {sizeof fft, "cufft"};
static const cubridge_capability plain = {sizeof plain, "plain", 2, &table};
static const cubridge_capability with_fft = {sizeof with_fft, "fft", 1,
                                             &table,          &fft,  CUDA_MAJOR != 0};
static const cubridge_capability *const capabilities[] = {&plain, &with_fft};

static const cubridge_provider usual = {sizeof usual, 1, PROVIDER,     CUDA_MAJOR,   0,
                                        capabilities, 2, open_session, close_session};
static const cubridge_provider demanding = {
    sizeof usual, 1, PROVIDER,     CUDA_MAJOR,   1000 * CUDA_MAJOR + 40,
    capabilities, 2, open_session, close_session};
static const cubridge_md_table short_table = {offsetof(cubridge_md_table, describe)};
static const cubridge_capability short_md = {sizeof short_md, CUBRIDGE_MD, 1, &short_table};
static const cubridge_capability *const short_capabilities[] = {&short_md};
static const cubridge_provider cut_short = {sizeof usual,       1, PROVIDER,     CUDA_MAJOR,   0,
                                            short_capabilities, 1, open_session, close_session};
static const cubridge_provider from_the_future = {sizeof usual, 99};

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    if (oldest_abi > 1 || newest_abi < 1 || told("FAKE_NO_SHARED_ABI"))
        return NULL;
    if (told("FAKE_SHORT_TABLE"))
        return &cut_short;
    if (told("FAKE_IGNORES_ABI"))
        return &from_the_future;
    return told("FAKE_NEEDS_MINOR_4") ? &demanding : &usual;
}
