/* What the suites that run one capability on any provider share. */
#ifndef TESTS_CAPABILITY_H
#define TESTS_CAPABILITY_H

#include "check.h"

#include <cubridge/cubridge.h>

#include <stdlib.h>

extern cubridge_context *provider;
extern cubridge_report *report;

/* A test program's whole run. `tests` returns how many failed, and a pattern on the command line
 * picks among them. With a `capability`, it is skipped if the machine has no GPU or no library for
 * that. */
int run_on_provider(const char *name, const char *capability, int (*tests)(void), int argc,
                    char **argv);

/* With this many threads, and instructions up to `isa`. The allocator may be NULL. */
cubridge_context *open_cpu(int threads, const char *isa, const cubridge_allocator *allocator);

/* CMocka does not declare that a failure never returns, so abort() tells the static analyser. */
#define assert_ok(call)                                                  \
    do {                                                                 \
        if ((call) != CUBRIDGE_OK) {                                     \
            fail_msg("%s", cubridge_report_text(report, CUBRIDGE_NOTE)); \
            abort();                                                     \
        }                                                                \
    } while (0)

/* Clears the report. */
void assert_fails(cubridge_status actual, cubridge_status expected, const char *message);

#endif
