/* The capability of the ABI-1 provider. It multiplies by the host's thread count, and fails through
 * the host for a negative value, so that a result shows that the host's structs were understood. */
#ifndef ABI1_SCALE_H
#define ABI1_SCALE_H

#include "abi1.h"

#define SCALE "test.scale"

typedef struct scale_table {
    size_t size;
    int (*by_threads)(void *session, int *value, abi1_report *report);
} scale_table;

#endif
