#include "harness.h"

#include "page_end.h"

enum { MAX_STRUCTS = 32, NEWER_BYTES = 256, PATTERN_BYTES = 64, PATTERN = 0x5a, NONE = -1 };

abi1_report *report;

static struct {
    size_t growth;
    int shrunk, count;
    struct {
        const unsigned char *bytes;
        size_t size;
    } copies[MAX_STRUCTS];
} trial;

int create_report(void **state)
{
    (void)state;
    report = cubridge_report_create();
    return !report;
}

int destroy_report(void **state)
{
    (void)state;
    cubridge_report_destroy(report);
    return 0;
}

abi1_context *open_and_bind(const abi1_options *options, const char *capability,
                            abi1_binding *binding)
{
    abi1_needs needs = {sizeof needs, capability, 1};
    abi1_context *context = NULL;
    assert_int_equal(cubridge_open(AT_PAGE_END(*options), AT_PAGE_END(needs), &context, report),
                     ABI1_OK);
    assert_int_equal(cubridge_bind(context, capability, 1, binding, report), ABI1_OK);
    return context;
}

/* A newer struct is zero where later releases may come to read it, and has a pattern beyond. */
void *sized_copy(const void *value, size_t size, size_t least)
{
    size_t given = trial.count == trial.shrunk ? least - sizeof(size_t) : size + trial.growth;
    unsigned char *copy = at_page_end(given);
    memcpy(copy, value, given < size ? given : size);
    memcpy(copy, &given, sizeof given);
    if (trial.growth)
        memset(copy + given - PATTERN_BYTES, PATTERN, PATTERN_BYTES);
    assert_true(trial.count < MAX_STRUCTS);
    trial.copies[trial.count].bytes = copy;
    trial.copies[trial.count++].size = given;
    return copy;
}

static int run_trial(int (*calls)(const abi1_binding *), const abi1_binding *binding, size_t growth,
                     int shrunk)
{
    trial.growth = growth;
    trial.shrunk = shrunk;
    trial.count = 0;
    int status = calls(binding);
    for (int i = 0; i < trial.count; i++) {
        size_t size = trial.copies[i].size;
        assert_memory_equal(trial.copies[i].bytes, &size, sizeof size);
        for (size_t at = size - PATTERN_BYTES; growth && at < size; at++)
            assert_int_equal(trial.copies[i].bytes[at], PATTERN);
    }
    return status;
}

void try_every_size(const char *capability, int (*calls)(const abi1_binding *binding))
{
    abi1_options options = {sizeof options, .provider = "cpu"};
    abi1_binding binding;
    abi1_context *context = open_and_bind(&options, capability, &binding);
    assert_int_equal(run_trial(calls, &binding, 0, NONE), ABI1_OK);
    assert_int_equal(run_trial(calls, &binding, NEWER_BYTES, NONE), ABI1_OK);
    for (int count = trial.count, shrunk = 0; shrunk < count; shrunk++) {
        destroy_report(NULL);
        create_report(NULL);
        assert_int_equal(run_trial(calls, &binding, 0, shrunk), ABI1_INVALID_ARGUMENT);
        assert_contains(cubridge_report_error(report)->message, ".size is not set");
    }
    cubridge_close(context);
}
