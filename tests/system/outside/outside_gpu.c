/* An application's own kernels, on a real GPU. CUBRIDGE_CUDA chooses the module. */
#include "tests/system/outside/ledger.h"
#include "tests/system/outside/provider/functions.h"

#include <stdio.h>

static int (*cuMemAlloc)(void **block, size_t bytes);
static int (*cuMemFree)(void *block);
static int (*cuCtxCreate)(void **context, unsigned flags, int device);
static int (*cuCtxDestroy)(void *context);
static int (*cuCtxGetCurrent)(void **context);

static const cubridge_symbol driver_symbols[] = {
    {"cuMemAlloc_v2", &cuMemAlloc},        {"cuMemFree_v2", &cuMemFree},
    {"cuCtxCreate_v2", &cuCtxCreate},      {"cuCtxDestroy_v2", &cuCtxDestroy},
    {"cuCtxGetCurrent", &cuCtxGetCurrent},
};

static cubridge_report *report;
static cubridge_context *context;

static void assert_status(cubridge_status status, cubridge_status expected, const char *words)
{
    const char *said = cubridge_report_text(report, CUBRIDGE_WARNING);
    if (status != expected || !strstr(said, words))
        fail_msg("%s, where %s and \"%s\" were expected:\n%s", cubridge_status_name(status),
                 cubridge_status_name(expected), words, said);
    cubridge_report_clear(report);
}

static void assert_current(const void *expected)
{
    void *current = &current;
    assert_int_equal(cuCtxGetCurrent(&current), 0);
    assert_ptr_equal(current, expected);
}

static cubridge_status add_many(cubridge_context *on)
{
    enum { COUNT = 100003 };
    static double a[COUNT], b[COUNT], sum[COUNT];
    for (int i = 0; i < COUNT; i++)
        a[i] = i, b[i] = 3 - 2.0 * i, sum[i] = 0.5;
    cubridge_status status = add(on, (add_args){COUNT, a, b, sum}, report);
    for (int i = 0; status == CUBRIDGE_OK && i < COUNT; i++)
        assert_true(sum[i] == 3 - i && a[i] == 0);
    return status;
}

static cubridge_status provoke(fault how)
{
    return misbehave(context, (misbehave_args){how}, report);
}

TEST(launches_its_kernel)
{
    assert_status(add_many(context), CUBRIDGE_OK, "");
    assert_current(NULL);
}

TEST(keeps_the_callers_context)
{
    void *callers = NULL;
    assert_int_equal(cuCtxCreate(&callers, 0, cubridge_context_info(context)->device), 0);
    assert_status(add_many(context), CUBRIDGE_OK, "");
    assert_current(callers);
    assert_status(provoke(SET_DEVICE), CUBRIDGE_OK, "");
    assert_current(callers);
    assert_status(provoke(EXCEPTION), CUBRIDGE_PROVIDER_FAILED, "exception: as it was told");
    assert_current(callers);
    assert_int_equal(cuCtxDestroy(callers), 0);
}

TEST(takes_its_memory_from_the_application)
{
    ledger books = {cuMemAlloc, cuMemFree, CUBRIDGE_DEVICE, .limit = 5};
    cubridge_allocator allocator = {sizeof allocator, allocate_from, release_to, &books};
    cubridge_options options = {sizeof options, .provider = "cuda", .allocator = &allocator};
    cubridge_context *other = NULL;
    assert_status(CUBRIDGE_OPEN(outside_kernels, &options, &other, report), CUBRIDGE_OK, "");
    assert_status(add_many(other), CUBRIDGE_OK, "");
    assert_int_equal(books.released, 3);
    assert_status(add_many(other), CUBRIDGE_OUT_OF_MEMORY, "args.sum");
    assert_int_equal(books.released, 5);
    cubridge_close(other);
}

TEST(the_runtimes_errors_are_diagnosed_once)
{
    assert_status(provoke(RUNTIME_ERROR), CUBRIDGE_OUT_OF_MEMORY, "cudaMalloc, at kernels.cu:");
    assert_status(add_many(context), CUBRIDGE_OK, "");
    assert_status(provoke(REFUSED_LAUNCH), CUBRIDGE_CUDA_ERROR, "cudaErrorInvalid");
    assert_status(add_many(context), CUBRIDGE_OK, "");
}

/* This spoils the GPU's context, so it is the last. */
TEST(a_kernels_fault_is_diagnosed)
{
    assert_status(provoke(WILD_POINTER), CUBRIDGE_CUDA_ERROR, "returned 700");
    assert_current(NULL);
}

int main(void)
{
    cubridge_options options = {sizeof options, .provider = "cuda"};
    cubridge_request driver = {sizeof driver, "cuda", .symbols = driver_symbols,
                               .symbol_count = sizeof driver_symbols / sizeof *driver_symbols};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_its_kernel),
        cmocka_unit_test(keeps_the_callers_context),
        cmocka_unit_test(takes_its_memory_from_the_application),
        cmocka_unit_test(the_runtimes_errors_are_diagnosed_once),
        cmocka_unit_test(a_kernels_fault_is_diagnosed),
    };
    report = cubridge_report_create();
    cubridge_status status = CUBRIDGE_OPEN(outside_kernels, &options, &context, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_load(NULL, &driver, 1, report);
    bool cannot_run = status == CUBRIDGE_DRIVER_MISSING || status == CUBRIDGE_NO_DEVICE ||
                      status == CUBRIDGE_PROVIDER_MISSING;
    int result = cannot_run ? SKIPPED : 1;
    if (status == CUBRIDGE_OK) {
        printf("provider %s\n", cubridge_context_info(context)->provider);
        result = cmocka_run_group_tests(tests, NULL, NULL);
    }
    fputs(cannot_run ? "skipped: there is no GPU, or no CUDA module\n"
                     : cubridge_report_text(report, CUBRIDGE_WARNING),
          stdout);
    cubridge_close(context);
    cubridge_report_destroy(report);
    return result;
}
