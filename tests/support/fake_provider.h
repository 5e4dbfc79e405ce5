/* The table of the fake provider's capabilities: "plain", version 2, and "fft", which needs cuFFT.
 */
#ifndef TESTS_FAKE_PROVIDER_H
#define TESTS_FAKE_PROVIDER_H

#include <cubridge/report.h>

typedef struct fake_table {
    /* Asks the host for a library. */
    cubridge_status (*load)(void *session, const char *library, cubridge_report *report);
} fake_table;

#endif
