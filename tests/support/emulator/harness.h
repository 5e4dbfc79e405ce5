/* For a test program that links the emulator. */
#ifndef TESTS_EMULATOR_HARNESS_H
#define TESTS_EMULATOR_HARNESS_H

#include "tests/support/capability.h"
#include "tests/support/emulator/emulator.h"

#include <stdio.h>

static inline int run_on_emulator(const char *name, int (*tests)(void), int argc, char **argv)
{
    clearenv();
    setenv("CUBRIDGE_SYSROOT", "/nonexistent", 1);
    if (__builtin_cpu_supports("fma"))
        return run_on_provider(name, NULL, tests, argc, argv);
    puts("skipped: the emulator needs fused multiply-adds");
    return SKIPPED;
}

/* These only let go of something, so their errors are dropped. */
static inline bool is_teardown(const char *function)
{
    return strstr(function, "Destroy") || strstr(function, "Free") || strstr(function, "Pop");
}

static inline void assert_first_error_names(const char *failed, cubridge_status status)
{
    /* The report has no version on a name such as cuMemAlloc_v2. */
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(failed, "_"), failed);
    if (status == CUBRIDGE_OK)
        fail_msg("%s failed, and nothing was reported", failed);
    assert_int_equal(cubridge_report_error(report)->code, status);
    assert_contains(cubridge_report_error(report)->message, name);
}

/* Repeats an attempt, with each of its driver calls failing in turn, and after every other one all
 * later calls too. That call must be the error, and nothing may be left. Returns how many there
 * are. */
static inline int64_t fail_each_call(cubridge_status (*attempt)(const void *subject, void *made),
                                     void (*destroy)(void *made), const void *subject, void *made)
{
    for (int64_t call = 1;; call++) {
        int64_t objects = emulator.objects;
        emulator.keeps_failing = call % 2;
        emulator.failing_call = emulator.counts.calls + call;
        cubridge_status status = attempt(subject, made);
        const char *failed = emulator.failed_function;
        emulator.failing_call = 0;
        assert_int_equal(emulator.unfinished_work, 0);
        if (failed && !is_teardown(failed))
            assert_first_error_names(failed, status);
        destroy(made);
        assert_int_equal(emulator.objects, objects);
        cubridge_report_clear(report);
        emulator.failed_function = NULL;
        if (!failed)
            return call;
    }
}

#endif
