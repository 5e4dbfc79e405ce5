/* Code of the initial-exec model reaches a thread-local variable at a fixed offset from the thread
 * pointer. So the whole TLS segment that holds the variable must lie in the static block, which is
 * laid out when the program starts, and keeps only a small surplus for dlopen(). */
#ifndef PROBES_BINARY_STATIC_TLS_H
#define PROBES_BINARY_STATIC_TLS_H

#include "probes/binary/ldso.h"

#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls"

typedef struct tls_room {
    uint64_t least, most; /* in bytes; they differ by the block's padding */
    uint64_t alignment;   /* the strictest that it can give */
    uint64_t tunable;     /* the value of STATIC_TLS_TUNABLE */
} tls_room;

tls_room static_tls_room(ldso_process *process);

/* Adds each binary that takes from the surplus to `files`, unless it is there already. */
void static_tls_add_takers(const ldso_process *process, cbr_list *files);

#endif
