/* A stripped program that has the strings of CUDA 13's static runtime. The matrix tries the real
 * one. */
#include "tests/support/machine.h"
#include "tests/support/runtime_marks.h"

#include <cubridge/link.h>

#include <stdlib.h>

#define TOO_NEW "runtime that is linked into test_loader_forward_runtime is too new for the "

__attribute__((used)) static const char marks[] = RUNTIME_13;

int cublasGetProperty(int part, int *value);
const char *cublasGetStatusString(int status);

static void put_older_driver(void)
{
    put_driver("535.183.01", "api=12020");
}

static void assert_blames_runtime(const char *diagnosis)
{
    assert_non_null(diagnosis);
    assert_contains(diagnosis, "[driver-too-old]");
    assert_contains(diagnosis, TOO_NEW "driver");
    assert_contains(diagnosis, "with an older toolkit, such as CUDA 12");
    assert_contains(diagnosis, "upgrade NVIDIA's driver to 580.65.06 or newer");
}

MACHINE_TEST(the_link_libraries_say_so_and_still_forward)
{
    int major = 0;
    put_older_driver();
    put_toolkit("12.1");
    assert_blames_runtime(cubridge_link_error("cudart"));
    assert_blames_runtime(cubridge_link_error("cublas"));
    assert_null(cubridge_link_error("cuda"));
    assert_int_equal(cublasGetProperty(0, &major), 0);
    assert_int_equal(major, 12);
    assert_false(driver_started());
}

MACHINE_TEST(a_missing_library_does_not_hide_it)
{
    put_older_driver();
    assert_blames_runtime(cublasGetStatusString(1));
    assert_contains(cublasGetStatusString(1), "error[library-missing]");
}

MACHINE_TEST(a_look_up_warns)
{
    put_older_driver();
    put_toolkit("12.1");
    assert_ok(find(NULL, "cublas"));
    assert_blames_runtime(cubridge_report_text(report, CUBRIDGE_WARNING));
    assert_string_equal(cubridge_report_diagnostic(report, 0)->library, "cudart");
    assert_false(is_loaded("libcuda.so.1"));
}

MACHINE_TEST(a_provider_opens_with_the_warning)
{
    cubridge_options options = {sizeof options, .provider_path = built("tests/fixtures/providers")};
    cubridge_context *context = NULL;
    put_older_driver();
    assert_ok(cubridge_open(&options, NULL, &context, report));
    assert_string_equal(cubridge_context_info(context)->provider, "cuda12");
    assert_blames_runtime(cubridge_report_text(report, CUBRIDGE_WARNING));
    cubridge_close(context);
}

MACHINE_TEST(a_new_driver_is_enough)
{
    put_driver("580.65.06", "");
    put_toolkit("12.1");
    assert_null(cubridge_link_error("cudart"));
    assert_null(cubridge_link_error("cublas"));
}

MACHINE_TEST(unless_the_runtime_has_dropped_the_gpu)
{
    put_driver("580.65.06", "gpus=70");
    assert_int_equal(setenv("CUBRIDGE_ARCH", "70", 1), 0);
    assert_contains(cubridge_link_error("cudart"), TOO_NEW "GPU");
    assert_contains(cubridge_link_error("cudart"), "such as CUDA 12");
}

MACHINE_TEST(with_no_driver_that_is_the_cause)
{
    assert_contains(cubridge_link_error("cudart"), "error[driver-missing]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_link_libraries_say_so_and_still_forward),
        cmocka_unit_test(a_missing_library_does_not_hide_it),
        cmocka_unit_test(a_look_up_warns),
        cmocka_unit_test(a_provider_opens_with_the_warning),
        cmocka_unit_test(a_new_driver_is_enough),
        cmocka_unit_test(unless_the_runtime_has_dropped_the_gpu),
        cmocka_unit_test(with_no_driver_that_is_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
