/* An application's own providers, on make-believe machines. Their CUDA modules are those of the
 * build's toolkits, and run on the test driver as far as they need no kernel. */
#include "tests/support/machine.h"

#include "loader/base/files.h"
#include "tests/system/outside/ledger.h"
#include "tests/system/outside/provider/functions.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char *const releases[] = {[11] = "11.8", [12] = "12.4", [13] = "13.0"};

static cubridge_context *context;
static cubridge_options options = {sizeof options};
static int major;

static bool has_module(int cuda_major)
{
    return cbr_exists(built(text("cubridge/cubridge-outside_host/cubridge-cuda%d.so", cuda_major)));
}

static void put_test_driver(void)
{
    put_driver("580.65.06", "");
    put_fixture("/usr/lib64/libcuda.so.580.65.06", "outside/libcuda.so.1");
}

/* Runs `body` on a new machine for each CUDA module, and for the CPU's if `first` is 0. */
static void for_each_module(int first, void (*body)(void))
{
    int runs = 0;
    for (major = first; major < (int)CBR_COUNT(releases); major++) {
        if (major == 0 || has_module(major)) {
            on_new_machine(body);
            runs++;
        }
    }
    if (!runs)
        skip();
}

#define MODULES_TEST(name, first)            \
    static void name##_body(void);           \
    TEST(name)                               \
    {                                        \
        for_each_module(first, name##_body); \
    }                                        \
    static void name##_body(void)
#define EVERY_MODULE_TEST(name) MODULES_TEST(name, 0)
#define CUDA_MODULE_TEST(name) MODULES_TEST(name, 1)

/* The machine has one major's libraries, so that nothing need be pinned. */
static void open_host(void)
{
    if (major) {
        put_test_driver();
        put_toolkit(releases[major]);
    }
    assert_ok(CUBRIDGE_OPEN(outside_host, &options, &context, report));
    assert_int_equal(cubridge_context_info(context)->cuda_major, major);
    if (major)
        assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
    cubridge_report_clear(report);
}

#define assert_refused(call, code, words) \
    do {                                  \
        cubridge_report_clear(report);    \
        assert_fails(call, code);         \
        assert_says(words);               \
    } while (0)

EVERY_MODULE_TEST(arrays_go_in_and_come_back)
{
    double a[] = {1, 2}, b[] = {10, 20}, sum[] = {0, 0};
    open_host();
    assert_ok(add(context, (add_args){2, a, b, sum}, report));
    assert_true(sum[0] == 11 && sum[1] == 22 && a[0] == 0 && a[1] == 0 && b[1] == 20);
    assert_ok(add(context, (add_args){0}, report));
    assert_refused(add(context, (add_args){2, a, NULL, sum}, report), CUBRIDGE_INVALID_ARGUMENT,
                   "add was given NULL for args.b");
    assert_refused(add(context, (add_args){-1, a, b, sum}, report), CUBRIDGE_INVALID_ARGUMENT,
                   "add was given a count of -1 for args.a");
    cubridge_close(context);
}

CUDA_MODULE_TEST(a_failed_call_copies_nothing_back)
{
    double a = 1, b = 2, sum = 7;
    open_host();
    assert_refused(add(context, (add_args){1, &a, &b, &sum, CUBRIDGE_OVERFLOW}, report),
                   CUBRIDGE_OVERFLOW, text("add failed, in provider cuda%d", major));
    assert_true(a == 1 && sum == 7);
    assert_refused(add(context, (add_args){1 << 20, &a, &b, &sum}, report), CUBRIDGE_OUT_OF_MEMORY,
                   "the GPU is out of memory");
    cubridge_close(context);
}

static int allocate(void **block, size_t bytes)
{
    return posix_memalign(block, 256, bytes);
}

static int release(void *block)
{
    free(block);
    return 0;
}

EVERY_MODULE_TEST(memory_comes_from_the_application)
{
    double a = 1, b = 2, sum = 0;
    const int blocks = major ? 4 : 1;
    ledger books = {allocate, release, major ? CUBRIDGE_DEVICE : CUBRIDGE_HOST, 2 * blocks - 1};
    options.allocator =
        &(cubridge_allocator){sizeof(cubridge_allocator), allocate_from, release_to, &books};
    open_host();
    assert_ok(add(context, (add_args){1, &a, &b, &sum}, report));
    assert_int_equal(books.released, blocks);
    assert_refused(add(context, (add_args){1, &a, &b, &sum}, report), CUBRIDGE_OUT_OF_MEMORY,
                   "add could not get 8 bytes for args.sum");
    assert_int_equal(books.released, books.limit);
    cubridge_close(context);
}

EVERY_MODULE_TEST(each_context_has_its_own_state)
{
    int first = 0, second = 0;
    cubridge_context *other = NULL;
    open_host();
    assert_ok(CUBRIDGE_OPEN(outside_host, NULL, &other, NULL));
    assert_ok(count_call(context, (count_call_args){&first}, report));
    assert_ok(count_call(context, (count_call_args){&first}, report));
    assert_ok(count_call(other, (count_call_args){&second}, report));
    cubridge_close(other);
    assert_int_equal(first, 2);
    assert_int_equal(second, 101);
    cubridge_close(context);
}

EVERY_MODULE_TEST(cubridges_inline_functions_work_in_a_module)
{
    open_host();
    assert_refused(wait_for(context, (wait_for_args){&(cubridge_assembler){0}}, report),
                   CUBRIDGE_INVALID_ARGUMENT, "cubridge_assembler_wait was given an empty handle");
    cubridge_close(context);
}

/* Another major's cuBLAS is loaded too, and the user's settings ask for that one. */
CUDA_MODULE_TEST(plain_calls_reach_the_hosts_set_in_the_gpus_context)
{
    int other = major == 12 ? 11 : 12, seen = 0;
    void *during = NULL, *after = &after;
    put_test_driver();
    put_toolkit(releases[other]);
    put_package("/opt/own", releases[major], NULL);
    setenv("CUBRIDGE_CUDA", text("%d", other), 1);
    assert_ok(load(NULL, "cublas"));
    options.cuda_major = major;
    options.cuda_path = at("/opt/own");
    assert_ok(CUBRIDGE_OPEN(outside_host, &options, &context, report));
    assert_ok(look_around(context, (look_around_args){&during, &seen}, report));
    assert_int_equal(seen, major);
    assert_non_null(during);
    assert_false(is_loaded("libcufft.so.10") || is_loaded("libcufft.so.11") ||
                 is_loaded("libcufft.so.12"));

    int (*get_current)(void **) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
    assert_fails(misbehave(context, (misbehave_args){DRIVER_ERROR}, report), CUBRIDGE_NO_DEVICE);
    assert_int_equal(get_current(&after), 0);
    assert_null(after);
    cubridge_close(context);
}

static void call_after_fork(void)
{
    assert_fails(add(context, (add_args){0}, report), CUBRIDGE_FORKED);
}

CUDA_MODULE_TEST(failed_calls_are_diagnosed)
{
    open_host();
    in_child(call_after_fork);
    assert_refused(misbehave(context, (misbehave_args){DRIVER_ERROR}, report), CUBRIDGE_NO_DEVICE,
                   "cuDeviceGet, at host_cuda.c:");
    assert_refused(misbehave(context, (misbehave_args){ABSENT_FUNCTION}, report),
                   CUBRIDGE_SYMBOL_MISSING, "needs cublasSetMathMode, which this machine's cublas");
    assert_refused(misbehave(context, (misbehave_args){OTHER_RESULT}, report), CUBRIDGE_CUDA_ERROR,
                   ", returned 2");
    cubridge_report_clear(report);
    assert_ok(add(context, (add_args){0}, report));
    cubridge_close(context);
}

CUDA_MODULE_TEST(without_its_libraries_a_module_is_passed_over)
{
    put_test_driver();
    assert_ok(CUBRIDGE_OPEN(outside_host, NULL, &context, report));
    assert_string_equal(cubridge_context_info(context)->provider, "cpu");
    assert_says("warning[library-missing]: this machine has no cuBLAS");
    cubridge_close(context);
    options.cuda_major = major;
    assert_refused(CUBRIDGE_OPEN(outside_host, &options, &context, report),
                   CUBRIDGE_LIBRARY_MISSING, text("libcublas.so.%d", major));
}

CUDA_MODULE_TEST(a_module_that_will_not_open_is_passed_over)
{
    put_test_driver();
    put_toolkit(releases[major]);
    setenv("OUTSIDE_REFUSES", text("%d", major), 1);
    assert_ok(CUBRIDGE_OPEN(outside_host, NULL, &context, report));
    assert_string_equal(cubridge_context_info(context)->provider, "cpu");
    assert_says(text("warning[unsupported]: cuda%d will not open", major));
    cubridge_close(context);
}

EVERY_MODULE_TEST(a_descriptor_may_be_written_by_hand)
{
    const cubridge_needs needs = {sizeof needs, WRITTEN, 1};
    cubridge_binding binding;
    put_test_driver();
    if (major)
        put_toolkit(releases[major]);
    assert_ok(CUBRIDGE_OPEN_FOR(outside_written, NULL, &needs, &context, report));
    assert_ok(cubridge_bind(context, WRITTEN, 1, &binding, report));
    assert_int_equal(((const written_table *)binding.table)->cublas_major(), major);
    assert_refused(add(context, (add_args){0}, report), CUBRIDGE_CAPABILITY_MISSING,
                   "has no function add");
    cubridge_close(context);
}

MACHINE_TEST(a_call_that_does_not_fit_the_module_is_refused)
{
    add_args args = {0};
    cubridge_signature other = cubridge_signature_of_add;
    assert_ok(CUBRIDGE_OPEN(outside_host, NULL, &context, report));
    assert_refused(misbehave(context, (misbehave_args){EXCEPTION}, report),
                   CUBRIDGE_CAPABILITY_MISSING, "cubridge-cpu.so has no function misbehave");
    other.args_size += 8;
    assert_refused(cubridge_call_function(context, &other, &args, report),
                   CUBRIDGE_PROVIDER_INCOMPATIBLE, "was built with other arguments for add");
    other = (cubridge_signature){"add", "{ float count; }", sizeof args};
    assert_refused(cubridge_call_function(context, &other, &args, report),
                   CUBRIDGE_PROVIDER_INCOMPATIBLE, "the caller has { float count; }");
    assert_refused(cubridge_call_function(context, NULL, &args, report), CUBRIDGE_INVALID_ARGUMENT,
                   "no signature");
    assert_refused(add(NULL, args, report), CUBRIDGE_INVALID_ARGUMENT, "\"add\" is NULL");
    cubridge_close(context);
}

static void assert_opens_from(const char *folder)
{
    assert_ok(CUBRIDGE_OPEN(outside_host, &options, &context, report));
    assert_string_equal(cubridge_context_info(context)->module, text("%s/cubridge-cpu.so", folder));
    cubridge_close(context);
}

MACHINE_TEST(the_users_path_redirects_only_the_providers_that_it_has)
{
    const char *module = "../../cubridge/cubridge-outside_host/cubridge-cpu.so";
    setenv("CUBRIDGE_PROVIDER_PATH", built("lib/cubridge"), 1);
    assert_opens_from(built("cubridge/cubridge-outside_host"));

    put_fixture("/newer/cubridge-outside_host/cubridge-cpu.so", module);
    set_path("CUBRIDGE_PROVIDER_PATH", "/newer");
    assert_opens_from(at("/newer/cubridge-outside_host"));
    set_path("CUBRIDGE_PROVIDER_PATH", "/newer/cubridge-outside_host/");
    assert_opens_from(at("/newer/cubridge-outside_host"));

    put_fixture("/named/cubridge-cpu.so", module);
    options.provider_path = at("/named");
    assert_opens_from(at("/named"));
}

MACHINE_TEST(absent_modules_are_named_with_the_places_tried)
{
    assert_refused(
        cubridge_open_own("lib/cubridge/app-absent", &major, NULL, NULL, &context, report),
        CUBRIDGE_PROVIDER_MISSING, "the modules of app-absent were not found");
    assert_says(built("lib/cubridge/app-absent"));
    assert_refused(cubridge_open_own("", &major, NULL, NULL, &context, report),
                   CUBRIDGE_INVALID_ARGUMENT, "no folder");
}

MACHINE_TEST(a_provider_for_the_cpu_alone_asks_for_no_driver)
{
    put_link("/modules/cubridge-cpu.so", built("cubridge/cubridge-outside_host/cubridge-cpu.so"));
    options.provider_path = at("/modules");
    assert_ok(CUBRIDGE_OPEN(outside_host, &options, &context, report));
    assert_says("warning[provider-missing]: there is no provider \"cuda\"");
    cubridge_close(context);
    setenv("OUTSIDE_REFUSES", "0", 1);
    assert_refused(CUBRIDGE_OPEN(outside_host, &options, &context, report), CUBRIDGE_UNSUPPORTED,
                   "will not open");
}

MACHINE_TEST(a_provider_for_cuda_alone_is_not_blamed_for_that)
{
    put_text("/modules/cubridge-cuda12.so", "");
    options.provider_path = at("/modules");
    assert_refused(CUBRIDGE_OPEN(outside_host, &options, &context, report), CUBRIDGE_DRIVER_MISSING,
                   "no NVIDIA driver");
    assert_null(cubridge_report_diagnostic(report, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_go_in_and_come_back),
        cmocka_unit_test(a_failed_call_copies_nothing_back),
        cmocka_unit_test(memory_comes_from_the_application),
        cmocka_unit_test(each_context_has_its_own_state),
        cmocka_unit_test(cubridges_inline_functions_work_in_a_module),
        cmocka_unit_test(plain_calls_reach_the_hosts_set_in_the_gpus_context),
        cmocka_unit_test(failed_calls_are_diagnosed),
        cmocka_unit_test(without_its_libraries_a_module_is_passed_over),
        cmocka_unit_test(a_module_that_will_not_open_is_passed_over),
        cmocka_unit_test(a_descriptor_may_be_written_by_hand),
        cmocka_unit_test(a_call_that_does_not_fit_the_module_is_refused),
        cmocka_unit_test(the_users_path_redirects_only_the_providers_that_it_has),
        cmocka_unit_test(absent_modules_are_named_with_the_places_tried),
        cmocka_unit_test(a_provider_for_the_cpu_alone_asks_for_no_driver),
        cmocka_unit_test(a_provider_for_cuda_alone_is_not_blamed_for_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
