/* CMocka, with the headers that it wants first. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* The exit status that CTest shows as skipped. */
enum { SKIPPED = 77 };

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                              \
    do {                                                         \
        const char *whole_ = (text);                             \
        if (!strstr(whole_, (part)))                             \
            fail_msg("expected \"%s\" in:\n%s", (part), whole_); \
    } while (0)

#define assert_near(actual, expected, tolerance)                                  \
    do {                                                                          \
        double actual_ = (actual), expected_ = (expected);                        \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                          \
            fail_msg("%s is %.10g, not %.10g +- %g", #actual, actual_, expected_, \
                     (double)(tolerance));                                        \
    } while (0)

#endif
