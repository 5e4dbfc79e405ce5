#include "providers/runtime/cpu/session.h"

#include <stdlib.h>

enum { BLOCK_ALIGNMENT = 256 };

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
    *session = (cpu_session){host, isa};
    *opened = session;
    return CUBRIDGE_OK;
}

void cbr_close_session(void *opened)
{
    free(opened);
}

const cubridge_host *cbr_session_host(const void *session)
{
    return ((const cpu_session *)session)->host;
}

cubridge_status cbr_allocate(const cpu_session *session, size_t bytes, void **block,
                             cubridge_report *report)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (allocator)
        *block = allocator->allocate(allocator->user, bytes, CUBRIDGE_HOST);
    else if (posix_memalign(block, BLOCK_ALIGNMENT, bytes) != 0)
        *block = NULL;
    if (!*block)
        return cbr_fail_to_allocate((error_sink){session->host, report}, bytes, CUBRIDGE_HOST);
    return CUBRIDGE_OK;
}

void cbr_release(const cpu_session *session, void *block)
{
    const cubridge_allocator *allocator = session->host->allocator;
    if (!allocator)
        free(block);
    else if (block)
        allocator->release(allocator->user, block, CUBRIDGE_HOST);
}
