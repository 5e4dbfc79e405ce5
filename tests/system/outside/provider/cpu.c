/* The smallest useful provider: cubridge-cpu.so, for machines without a GPU. */
#include "distance.h"

#include <cubridge/provider.h>

#include <math.h>

static cubridge_status between(void *session, const double *a, const double *b, int count,
                               double *distance, cubridge_report *report)
{
    const cubridge_host *host = session;
    if (count < 1)
        return host->diagnose(report, CUBRIDGE_ERROR, CUBRIDGE_INVALID_ARGUMENT,
                              "the vectors are empty", "pass a count of 1 or more");
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    *distance = sqrt(sum);
    return CUBRIDGE_OK;
}

/* This provider has no state of its own, so the host serves as its session. */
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

static const distance_table table = {sizeof table, between};
static const cubridge_capability capability = {sizeof capability, EXAMPLE_DISTANCE,
                                               EXAMPLE_DISTANCE_VERSION, &table};
static const cubridge_capability *const capabilities[] = {&capability};

static const cubridge_provider provider = {
    .size = sizeof provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = "cpu",
    .capabilities = capabilities,
    .capability_count = 1,
    .open = open_session,
    .close = close_session,
};

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : NULL;
}
