/* Some cases need what only some machines allow. */
#ifndef TESTS_CONDITIONS_H
#define TESTS_CONDITIONS_H

#include "tests/support/machine.h"

#include <stdlib.h>

static bool skipped_any;

#define MACHINE_TEST_IF(name, possible) \
    static void name##_body(void);      \
    TEST(name)                          \
    {                                   \
        if (!(possible)) {              \
            skipped_any = true;         \
            skip();                     \
        }                               \
        on_new_machine(name##_body);    \
    }                                   \
    static void name##_body(void)

static inline bool succeeds(const char *command)
{
    // NOLINTNEXTLINE(cert-env33-c)
    return system(text("(%s) >/dev/null 2>&1", command)) == 0;
}

/* CTest sees only the exit status, and would show a program with skipped cases as passed. */
static inline int status_after(int failures)
{
    return failures == 0 && skipped_any ? SKIPPED : failures != 0;
}

#endif
