/* A program that has the link libraries in place of NVIDIA's, on make-believe machines. */
#include "tests/loader/forward/racing.h"
#include "tests/support/machine.h"

#include <cubridge/link.h>

#include <dlfcn.h>

int cuInit(unsigned flags);
int cuGetErrorName(int result, const char **name);
int cuGetErrorString(int result, const char **text);
int cublasCreate_v2(void **handle);
const char *cublasGetStatusString(int status);
size_t cublasLtGetVersion(void);
int cufftGetProperty(int part, int *value);
int cufftCreate(int *plan);

MACHINE_TEST(with_no_cuda_each_api_gives_its_own_error_and_the_diagnosis)
{
    const char *words = NULL;
    assert_int_equal(cuInit(0), 100);
    assert_int_equal(cuGetErrorName(100, &words), 0);
    assert_string_equal(words, "CUDA_ERROR_NO_DEVICE");
    assert_int_equal(cuGetErrorString(100, &words), 0);
    assert_contains(words, "error[driver-missing]");

    assert_int_equal(cublasCreate_v2(&(void *){NULL}), 1);
    assert_contains(cublasGetStatusString(1), "error[library-missing]");
    assert_int_equal(cublasLtGetVersion(), 0);
    assert_int_equal(cufftCreate(&(int){0}), 7);
    assert_contains(cubridge_link_error("cufft"), "fix");
    assert_contains(cubridge_link_error("curand"), "error[invalid-argument]");
    assert_all_threads_get(0, cublasDdot);
}

static void assert_binds_to(const char *release, const char *driver, int cublas, int cufft)
{
    int major = 0;
    put_driver("580.65.06", driver);
    put_toolkit(release);
    assert_false(is_loaded(text("libcublas.so.%d", cublas)));
    assert_int_equal(cublasGetProperty(0, &major), 0);
    assert_int_equal(major, cublas);
    assert_int_equal(cufftGetProperty(0, &major), 0);
    assert_int_equal(major, cufft);
    assert_null(cubridge_link_error("cublas"));
    assert_false(driver_started());

    assert_null(cubridge_link_missing_function("cufft"));
    assert_int_equal(cufftCreate(&major), 16);
    assert_string_equal(cubridge_link_missing_function("cufft"), "cufftCreate");
    assert_int_equal(cuInit(0), 0);
    assert_true(driver_started());
}

MACHINE_TEST(it_runs_on_cuda_11)
{
    assert_binds_to("11.8", "version=13000", 11, 10);
}

MACHINE_TEST(it_runs_on_cuda_13)
{
    assert_binds_to("13.0", "version=13000", 13, 12);
}

MACHINE_TEST(later_libraries_follow_the_first)
{
    int major = 0;
    put_toolkit("12.4");
    assert_int_equal(cublasLtGetProperty(0, &major), 0);
    put_toolkit("13.0");
    assert_int_equal(cufftGetProperty(0, &major), 0);
    assert_int_equal(major, 11);
}

MACHINE_TEST(threads_may_race_to_the_first_call)
{
    put_fixture("/opt/lib/libcublas.so.13", "newer/libcublas.so.13");
    put_fixture("/opt/lib/libcublasLt.so.13", "newer/libcublasLt.so.13");
    set_path("LD_LIBRARY_PATH", "/opt/lib");
    assert_all_threads_get(RIGHT_SUM, cublasDdot);
    assert_int_equal(cublasLtMatmulPreferenceSetAttribute(NULL, 11, NULL, 0), 0);
    assert_int_equal(cublasLtMatmulPreferenceSetAttribute(NULL, 2, NULL, 0), 7);
}

/* This program exports all that it can. */
TEST(no_other_library_can_see_its_functions)
{
    assert_null(dlsym(RTLD_DEFAULT, "cublasLtGetVersion"));
    assert_null(dlsym(RTLD_DEFAULT, "cublasLtMatmulPreferenceSetAttribute"));
    assert_null(dlsym(RTLD_DEFAULT, "cuGetErrorName"));
    assert_null(dlsym(RTLD_DEFAULT, "cubridge_link_error"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_cuda_each_api_gives_its_own_error_and_the_diagnosis),
        cmocka_unit_test(it_runs_on_cuda_11),
        cmocka_unit_test(it_runs_on_cuda_13),
        cmocka_unit_test(later_libraries_follow_the_first),
        cmocka_unit_test(threads_may_race_to_the_first_call),
        cmocka_unit_test(no_other_library_can_see_its_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
