/* A program that has the link libraries in place of NVIDIA's, on make-believe machines. */
#include "tests/loader/forward/changed_library.h"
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
int cufftCreate(int *plan);
int curandGetProperty(int part, int *value);
int cusolverDnCreate(void **handle);
int cusolverDnPotrf(void);
int cusparseCreateConstCsr(void);
int cusparseGetMatType(void *descriptor);
int cusparseSpMV_preprocess(void);
int nvrtcVersion(int *major, int *minor);
const char *nvrtcGetErrorString(int status);
int nvmlInit_v2(void);
const char *nvmlErrorString(int status);
int ncclGetVersion(int *version);
int pncclGroupStart(void);
const char *ncclGetErrorString(int status);
const char *ncclGetLastError(void *communicator);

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
    assert_contains(cubridge_link_error("cudnn"), "error[invalid-argument]");
    assert_all_threads_get(0, cublasDdot);
}

MACHINE_TEST(with_no_cuda_the_other_apis_do_so_too)
{
    int number = 0;
    assert_int_equal(curandGetProperty(0, &number), 203);
    assert_contains(cubridge_link_error("curand"), "cuRAND");
    assert_int_equal(cusolverDnCreate(&(void *){NULL}), 1);
    assert_contains(cubridge_link_error("cusolver"), "cuSOLVER");
    assert_int_equal(cusparseCreateCsr(), 1);
    assert_int_equal(TRANSPOSE(cusparseCsr2cscEx2, 2), 1);
    assert_int_equal(cusparseGetMatType(NULL), 0);
    assert_contains(cusparseGetErrorString(1), "error[library-missing]");
    assert_int_equal(nvrtcVersion(&number, &number), 11);
    assert_contains(nvrtcGetErrorString(11), "NVRTC");
    assert_int_equal(nvmlInit_v2(), 12);
    assert_contains(nvmlErrorString(12), "fix");
    assert_string_equal(cubridge_link_error("NVML"), cubridge_link_error("nvidia-ml"));
    assert_int_equal(pncclGroupStart(), 2);
    assert_contains(ncclGetErrorString(2), "NCCL");
    assert_contains(ncclGetLastError(NULL), "NCCL");
    assert_null(cubridge_link_function_error("nccl"));
}

MACHINE_TEST(the_other_libraries_are_reached_and_may_lack_a_function)
{
    int number = 0;
    put_driver("580.65.06", "version=13000");
    put_toolkit("13.0");
    assert_true(curandGetProperty(1, &number) == 0 && number == 4);
    assert_true(cusolverGetProperty(0, &number) == 0 && number == 12);
    assert_true(cusparseGetProperty(1, &number) == 0 && number == 6);
    assert_true(nvrtcVersion(&number, &(int){0}) == 0 && number == 13);
    assert_true(ncclGetVersion(&number) == 0 && number == 21305);

    assert_int_equal(cusolverDnPotrf(), 9);
    assert_contains(cubridge_link_function_error("cusolver"),
                    "error[symbol-missing]: cusolverDnPotrf is in CUDA 11.8 to 12.9, and not in "
                    "the libcusolver of CUDA 13 that was loaded\n  fix ");
    assert_int_equal(pncclGroupStart(), 5);
    assert_contains(ncclGetErrorString(5), "pncclGroupStart is not in the libnccl");
    assert_int_equal(cuInit(0), 0);
}

static void put_changed(const char *soname)
{
    put_fixture(text("/opt/lib/%s", soname), text("newer/%s", soname));
    set_path("LD_LIBRARY_PATH", "/opt/lib");
}

MACHINE_TEST(a_newer_program_is_adapted_to_cusparse_11_or_refused)
{
    put_changed("libcusparse.so.11");
    assert_int_equal(cusparseCreateConstCsr(), REACHED_PLAIN_NAME);
    assert_int_equal(TRANSPOSE(cusparseCsr2cscEx2, 2), 2);
    assert_string_equal(cusparseGetErrorString(10), "its own words");

    assert_int_equal(cusparseSpMV_preprocess(), 10);
    assert_contains(cusparseGetErrorString(10), "cusparseSpMV_preprocess is in CUDA 12.4 and "
                                                "later, and not in the libcusparse of CUDA 11");
    assert_ptr_equal(cusparseGetErrorString(10), cubridge_link_function_error("cusparse"));
    assert_string_equal(cusparseGetErrorString(3), "its own words");
}

MACHINE_TEST(an_older_program_is_adapted_to_cusparse_12)
{
    put_changed("libcusparse.so.12");
    assert_int_equal(TRANSPOSE(cusparseCsr2cscEx2, 2), 1);
    assert_int_equal(TRANSPOSE(cusparseCsr2cscEx2_bufferSize, 2), 1);
    assert_int_equal(TRANSPOSE(cusparseCsr2cscEx2, 7), 7);
}

MACHINE_TEST(an_export_that_its_header_does_not_declare_is_never_called)
{
    put_changed("libcufft.so.11");
    assert_int_equal(cufftXtSetJITCallback(), REACHED_VERSIONED_NAME);
    assert_int_equal(__cufftXtSetJITCallback_12_7(), REACHED_VERSIONED_NAME);
}

MACHINE_TEST(a_function_is_found_under_its_newer_name)
{
    put_changed("libcufft.so.12");
    assert_int_equal(cufftXtSetJITCallback(), REACHED_PLAIN_NAME);
    assert_int_equal(__cufftXtSetJITCallback_12_7(), REACHED_PLAIN_NAME);
}

MACHINE_TEST(a_function_with_two_prototypes_is_refused)
{
    put_changed("libcufft.so.10");
    assert_int_equal(cufftXtSetDistribution(), 16);
    assert_contains(cubridge_link_function_error("cufft"),
                    "cufftXtSetDistribution takes other arguments in CUDA 11.8 and 12.1");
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

MACHINE_TEST(the_first_library_is_from_a_major_that_has_the_others)
{
    int major = 0;
    put_toolkit("12.4");
    put_package("/usr/local/cuda-13.0/lib64", "13.0", "cublas cublasLt");
    assert_int_equal(cublasGetProperty(0, &major), 0);
    assert_int_equal(major, 12);
    assert_false(is_loaded("libcusolver.so.11"));
    assert_null(cubridge_link_error("cusolver"));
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
        cmocka_unit_test(with_no_cuda_the_other_apis_do_so_too),
        cmocka_unit_test(the_other_libraries_are_reached_and_may_lack_a_function),
        cmocka_unit_test(a_newer_program_is_adapted_to_cusparse_11_or_refused),
        cmocka_unit_test(an_older_program_is_adapted_to_cusparse_12),
        cmocka_unit_test(an_export_that_its_header_does_not_declare_is_never_called),
        cmocka_unit_test(a_function_is_found_under_its_newer_name),
        cmocka_unit_test(a_function_with_two_prototypes_is_refused),
        cmocka_unit_test(it_runs_on_cuda_11),
        cmocka_unit_test(it_runs_on_cuda_13),
        cmocka_unit_test(later_libraries_follow_the_first),
        cmocka_unit_test(the_first_library_is_from_a_major_that_has_the_others),
        cmocka_unit_test(threads_may_race_to_the_first_call),
        cmocka_unit_test(no_other_library_can_see_its_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
