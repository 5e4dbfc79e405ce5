#include "providers/runtime/cpu/session.h"

#include <stdlib.h>

cubridge_status cbr_open_session(const cubridge_host *host, void **opened, cubridge_report *report)
{
    error_sink errors = {host, report};
    cpu_isa isa = ISA_BASELINE;
    cubridge_status status = cbr_choose_isa(&isa, errors);
    if (status != CUBRIDGE_OK)
        return status;

    cpu_session *session = malloc(sizeof *session);
    if (!session)
        return cbr_fail_to_allocate(errors, sizeof *session, CUBRIDGE_HOST);
    *session = (cpu_session){.host = host, .isa = isa};
    *opened = session;
    return CUBRIDGE_OK;
}

void cbr_close_session(void *opened)
{
    free(opened);
}

const cubridge_host *cbr_session_host(const provider_session *session)
{
    return session->host;
}

cubridge_status cbr_session_allocate(const provider_session *session, size_t bytes, void **block,
                                     error_sink errors)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (allocator)
        *block = allocator->allocate(allocator->user, bytes, CUBRIDGE_HOST);
    else if (posix_memalign(block, BLOCK_ALIGNMENT, bytes) != 0)
        *block = NULL;
    return *block ? CUBRIDGE_OK : cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
}

void cbr_session_release(const provider_session *session, void *block)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (allocator)
        allocator->release(allocator->user, block, CUBRIDGE_HOST);
    else
        free(block);
}
