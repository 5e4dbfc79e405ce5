/* A provider as it would have been built against the first release. */
#include "page_end.h"
#include "scale.h"

static int by_threads(void *session, int *value, abi1_report *report)
{
    const abi1_host *host = session;
    if (*value < 0)
        return host->diagnose(report, ABI1_ERROR, ABI1_INVALID_ARGUMENT, "the value is negative",
                              "pass its magnitude");
    *value *= host->info->threads;
    return ABI1_OK;
}

static int open_session(const abi1_host *host, void **session, abi1_report *report)
{
    (void)report;
    *session = (void *)host;
    return ABI1_OK;
}

static void close_session(void *session)
{
    (void)session;
}

static const scale_table table = {sizeof table, by_threads};
static const abi1_capability capability = {sizeof capability, SCALE, 1, &table};

const abi1_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    static const abi1_capability *capabilities[1];
    capabilities[0] = AT_PAGE_END(capability);
    const abi1_provider provider = {
        .size = sizeof provider,
        .abi = 1,
        .name = "first",
        .capabilities = capabilities,
        .capability_count = 1,
        .open = open_session,
        .close = close_session,
    };
    return oldest_abi <= 1 && 1 <= newest_abi ? AT_PAGE_END(provider) : NULL;
}
