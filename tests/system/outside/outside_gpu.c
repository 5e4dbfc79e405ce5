/* An application's own CUDA provider, on a real GPU. */
#include "tests/system/outside/distance_client.h"

#include <stdio.h>

static int (*cuMemAlloc)(void **block, size_t bytes);
static int (*cuMemFree)(void *block);
static int (*cuCtxGetCurrent)(void **context);

static const cubridge_symbol driver_symbols[] = {
    {"cuMemAlloc_v2", &cuMemAlloc},
    {"cuMemFree_v2", &cuMemFree},
    {"cuCtxGetCurrent", &cuCtxGetCurrent},
};

typedef struct ledger {
    int allocated, released;
    bool exhausted;
} ledger;

static void *allocate(void *user, size_t bytes, cubridge_memory memory)
{
    ledger *books = user;
    void *block = NULL;
    assert_int_equal(memory, CUBRIDGE_DEVICE);
    if (books->exhausted)
        return NULL;
    assert_int_equal(cuMemAlloc(&block, bytes), 0);
    books->allocated++;
    return block;
}

static void release(void *user, void *block, cubridge_memory memory)
{
    assert_int_equal(memory, CUBRIDGE_DEVICE);
    assert_int_equal(cuMemFree(block), 0);
    ((ledger *)user)->released++;
}

static cubridge_context *open_on_gpu(const cubridge_allocator *allocator, cubridge_report *report)
{
    cubridge_request driver = {sizeof driver, "cuda", .symbols = driver_symbols,
                               .symbol_count = CBR_COUNT(driver_symbols)};
    cubridge_context *context = NULL;
    if (open_own("cuda", allocator, &context, report) || cubridge_load(NULL, &driver, 1, report))
        fail_msg("%s", cubridge_report_text(report, CUBRIDGE_WARNING));
    return context;
}

TEST(launches_its_kernel_and_gets_cublas_from_the_host)
{
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = open_on_gpu(NULL, report);
    assert_int_equal(measure(context, report), CUBRIDGE_OK);

    const cubridge_candidate *cublas = cubridge_report_selected(report, "cublas");
    assert_true(cublas && cublas->verified);
    assert_int_equal(cublas->cuda_major, cubridge_context_info(context)->cuda_major);
    void *current = &current;
    assert_int_equal(cuCtxGetCurrent(&current), 0);
    assert_null(current);
    cubridge_close(context);
    cubridge_report_destroy(report);
}

TEST(takes_its_memory_from_the_application)
{
    ledger books = {0};
    cubridge_allocator allocator = {sizeof allocator, allocate, release, &books};
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = open_on_gpu(&allocator, report);
    assert_int_equal(measure(context, report), CUBRIDGE_OK);
    assert_int_equal(books.allocated, 1);
    assert_int_equal(books.released, 1);

    books.exhausted = true;
    assert_int_equal(measure(context, report), CUBRIDGE_OUT_OF_MEMORY);
    cubridge_close(context);
    cubridge_report_destroy(report);
}

/* Any other failure to open is the tests' to report. */
static bool lacks_gpu_or_module(cubridge_status status)
{
    return status == CUBRIDGE_DRIVER_MISSING || status == CUBRIDGE_NO_DEVICE ||
           status == CUBRIDGE_PROVIDER_MISSING;
}

int main(void)
{
    cubridge_context *context = NULL;
    cubridge_status status = open_own("cuda", NULL, &context, NULL);
    cubridge_close(context);
    if (lacks_gpu_or_module(status)) {
        printf("skipped: %s\n", cubridge_status_name(status));
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        IN_FOLDER(launches_its_kernel_and_gets_cublas_from_the_host),
        IN_FOLDER(takes_its_memory_from_the_application),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
