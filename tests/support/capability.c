#include "capability.h"

#include <stdio.h>

cubridge_context *provider;
cubridge_report *report;

static bool machine_cannot_run_it(cubridge_status status)
{
    return status == CUBRIDGE_STUB_LIBRARY || status == CUBRIDGE_LIBRARY_MISSING ||
           status == CUBRIDGE_WRONG_MAJOR ||
           (status >= CUBRIDGE_DRIVER_MISSING && status <= CUBRIDGE_GPU_UNSUPPORTED);
}

int run_on_provider(const char *name, const char *capability, int (*tests)(void), int argc,
                    char **argv)
{
    cubridge_options options = {sizeof options, .provider = name, .threads = 2};
    cubridge_needs needs = {sizeof needs, capability, 1};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    report = cubridge_report_create();
    cubridge_status status = cubridge_open(&options, capability ? &needs : NULL, &provider, report);
    fputs(cubridge_report_text(report, CUBRIDGE_ERROR), stdout);
    cubridge_report_clear(report);
    int exit_status = status != CUBRIDGE_OK || tests() != 0;
    if (machine_cannot_run_it(status) && capability) {
        printf("skipped: %s\n", cubridge_status_name(status));
        exit_status = SKIPPED;
    }
    cubridge_close(provider);
    cubridge_report_destroy(report);
    return exit_status;
}

cubridge_context *open_cpu(int threads, const char *isa, const cubridge_allocator *allocator)
{
    cubridge_options options = {sizeof options, .provider = "cpu", .threads = threads,
                                .allocator = allocator};
    cubridge_context *context = NULL;
    setenv("CUBRIDGE_CPU_ISA", isa, 1);
    assert_ok(cubridge_open(&options, NULL, &context, report));
    unsetenv("CUBRIDGE_CPU_ISA");
    return context;
}

void assert_fails(cubridge_status actual, cubridge_status expected, const char *message)
{
    assert_contains(cubridge_report_text(report, CUBRIDGE_ERROR), message);
    assert_int_equal(actual, expected);
    assert_int_equal(cubridge_report_error(report)->code, expected);
    cubridge_report_clear(report);
}
