/* What the CPU provider's capabilities share. It does not change after it is opened. */
#ifndef PROVIDERS_CPU_SESSION_H
#define PROVIDERS_CPU_SESSION_H

#include "providers/runtime/cpu/isa.h"

typedef struct cpu_session {
    const cubridge_host *host;
    cpu_isa isa;
} cpu_session;

cubridge_status cbr_open_session(const cubridge_host *host, void **opened, cubridge_report *report);
void cbr_close_session(void *opened);

/* Scratch memory, from the application's allocator if there is one. */
cubridge_status cbr_allocate(const cpu_session *session, size_t bytes, void **block,
                             cubridge_report *report);
void cbr_release(const cpu_session *session, void *block);

#endif
