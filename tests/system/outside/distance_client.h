/* The application's side of "example.distance", as both test programs use it. */
#ifndef TESTS_OUTSIDE_DISTANCE_CLIENT_H
#define TESTS_OUTSIDE_DISTANCE_CLIENT_H

#include "tests/system/outside/provider/distance.h"
#include "tests/tools/cumd/harness.h"

#include <cubridge/cubridge.h>

#include <math.h>

static inline const char *own_folder(void)
{
    return built("tests/fixtures/outside");
}

static inline cubridge_status open_own(const char *provider, const cubridge_allocator *allocator,
                                       cubridge_context **context, cubridge_report *report)
{
    cubridge_options options = {sizeof options, .provider = provider, .provider_path = own_folder(),
                                .allocator = allocator};
    cubridge_needs needs = {sizeof needs, EXAMPLE_DISTANCE, EXAMPLE_DISTANCE_VERSION};
    return cubridge_open(&options, &needs, context, report);
}

/* 900 coordinates that each differ by 2 are 60 apart. */
static inline cubridge_status measure(cubridge_context *context, cubridge_report *report)
{
    enum { COUNT = 900 };
    double a[COUNT], b[COUNT], distance = 0;
    for (int i = 0; i < COUNT; i++) {
        a[i] = i;
        b[i] = i % 2 ? i + 2 : i - 2;
    }
    cubridge_binding binding;
    if (cubridge_bind(context, EXAMPLE_DISTANCE, EXAMPLE_DISTANCE_VERSION, &binding, report))
        fail_msg("%s", cubridge_report_text(report, CUBRIDGE_WARNING));
    const distance_table *table = binding.table;
    cubridge_status status = table->between(binding.session, a, b, COUNT, &distance, report);
    if (status == CUBRIDGE_OK)
        assert_true(fabs(distance - 60) < 1e-12);
    return status;
}

#endif
