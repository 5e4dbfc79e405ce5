/* A provider's state while it is open. The CPU's runtime and the GPU's each define all of this. */
#ifndef PROVIDERS_RUNTIME_COMMON_SESSION_H
#define PROVIDERS_RUNTIME_COMMON_SESSION_H

#include "providers/runtime/common/fail.h"
#include "providers/runtime/common/portable.h"

typedef struct provider_session provider_session;

const cubridge_host *cbr_session_host(const provider_session *session);
void cbr_close_session(void *opened);

/* These use the application's allocator if there is one. A GPU's context must be current. */
enum { BLOCK_ALIGNMENT = 256 };
cubridge_status cbr_session_allocate(const provider_session *session, size_t bytes, void **block,
                                     error_sink errors);
void cbr_session_release(const provider_session *session, void *block);

#endif
