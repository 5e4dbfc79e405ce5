/* What the CPU provider's capabilities share. It does not change after it is opened. */
#ifndef PROVIDERS_RUNTIME_CPU_SESSION_H
#define PROVIDERS_RUNTIME_CPU_SESSION_H

#include "providers/runtime/common/session.h"
#include "providers/runtime/cpu/isa.h"

typedef struct provider_session {
    const cubridge_host *host;
    cpu_isa isa;
} cpu_session;

cubridge_status cbr_open_session(const cubridge_host *host, void **opened, cubridge_report *report);

#endif
