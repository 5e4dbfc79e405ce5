/* Which set wins: by the driver, the GPUs, the process and the request. */
#include "tests/support/machine.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SITE "/venv/lib/python3.11/site-packages"

static void put_three_majors(void)
{
    put_toolkit("11.8");
    put_toolkit("12.4");
    put_toolkit("13.0");
}

MACHINE_TEST(newest_major_that_the_driver_runs)
{
    put_three_majors();
    put_driver("580.65.06", "");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cublas", "cuda-13.0");
    put_driver("470.42.01", "");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cublas", "cuda-11.8");

    /* Minor-version compatibility: a 12.0 driver runs 12.4. */
    put_driver("525.60.13", "");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cublasLt", "cuda-12.4");
    assert_int_equal(candidate_in("cublas", "cuda-13.0")->code, CUBRIDGE_DRIVER_TOO_OLD);
    assert_contains(candidate_in("cublas", "cuda-13.0")->reason, "580.65.06");
    assert_contains(candidate_in("cublas", "cuda-11.8")->reason, "CUDA 11, not 12");
    assert_false(is_loaded("libcu"));
}

MACHINE_TEST(every_gpu_must_be_supported)
{
    put_three_majors();
    cubridge_options options = {sizeof options, .architectures = "sm_90a,7.0"};
    assert_ok(find(&options, "cufft"));
    assert_selected("cufft", "cuda-12.4");
    assert_int_equal(candidate_in("cufft", "cuda-13.0")->code, CUBRIDGE_GPU_UNSUPPORTED);
    setenv("CUBRIDGE_ARCH", "37", 1);
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-11.8");
    setenv("CUBRIDGE_ARCH", "30", 1);
    assert_fails(find(NULL, "cufft"), CUBRIDGE_GPU_UNSUPPORTED);
}

MACHINE_TEST(gpus_count_once_the_process_has_started_the_driver)
{
    put_three_majors();
    put_driver("580.65.06", "gpus=90,61");
    void *driver = dlopen(at("/usr/lib64/libcuda.so.1"), RTLD_NOW);
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-13.0");
    assert_int_equal(((int (*)(unsigned))dlsym(driver, "cuInit"))(0), 0);
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-12.4");
    setenv("CUBRIDGE_DEVICE", "0", 1);
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-13.0");
}

MACHINE_TEST(a_toolkit_older_than_the_gpu_is_the_last_resort)
{
    set_path("LD_LIBRARY_PATH", put_toolkit("11.8"));
    setenv("CUBRIDGE_ARCH", "120", 1);
    assert_ok(find(NULL, "cublas"));
    assert_says("warning[gpu-unsupported]");
    put_toolkit("13.0");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cublas", "cuda-13.0");
}

MACHINE_TEST(the_environment_comes_before_the_system)
{
    put_cache(put_toolkit("13.0"));
    set_path("LD_LIBRARY_PATH", put_toolkit("11.8"));
    assert_ok(find(NULL, "cublas cufft"));
    assert_selected("cufft", "cuda-11.8");
}

MACHINE_TEST(a_set_is_never_split_between_majors)
{
    put_package("/env", "13.0", "cublas cublasLt");
    set_path("LD_LIBRARY_PATH", "/env");
    put_toolkit("12.4");
    assert_ok(find(NULL, "cublas cufft"));
    assert_selected("cublas", "cuda-12.4");
    remove_file("/usr/local/cuda-12.4/lib64/libcublasLt.so.12");
    remove_file("/usr/local/cuda-12.4/lib64/libcublasLt.so");
    remove_file("/usr/local/cuda-12.4/lib64/libcublasLt.so.12.4.5");
    assert_fails(find(NULL, "cublasLt cufft"), CUBRIDGE_WRONG_MAJOR);
}

MACHINE_TEST(shared_sonames_are_told_apart)
{
    put_sonames("/a", "11.8", "cusolver cublas cublasLt curand");
    put_sonames("/b", "12.4", "cusolver cublas cublasLt cusparse nvJitLink curand");
    put_sonames("/c", "13.0", "cusparse nvJitLink");
    put_package("/d", "13.0", "curand");
    set_path("LD_LIBRARY_PATH", "/d:/a:/c:/b");
    cubridge_options options = {sizeof options, .cuda_major = 12};
    assert_ok(load(&options, "cusolver cusparse curand"));
    assert_selected("cusolver", "/b/");
    assert_selected("cusparse", "/b/");
    assert_selected("curand", "/b/");
    assert_int_equal(candidate_in("cusolver", "/a/")->cuda_major, 11);
    assert_int_equal(candidate_in("curand", "/d/")->cuda_major, 13);
}

MACHINE_TEST(what_is_loaded_decides)
{
    put_three_majors();
    put_toolkit("12.1");
    assert_non_null(dlopen(at("/usr/local/cuda-12.1/lib64/libcublasLt.so.12"), RTLD_NOW));
    assert_ok(load(NULL, "cublas cufft"));
    assert_string_equal(cubridge_report_selected(report, "cublasLt")->found_by, "already loaded");
    assert_selected("cublas", "cuda-12.1");
    assert_int_equal(cubridge_report_selected(report, "cufft")->cuda_major, 12);
    assert_contains(candidate_in("cublasLt", "cuda-12.4")->reason, "the process has loaded");

    assert_ok(load(NULL, "cublasLt:13"));
    assert_says("warning[mixed-installs]");
}

MACHINE_TEST(cublas_is_never_paired_with_another_release)
{
    put_package("/old", "12.1", "cublas");
    put_package("/new", "12.4", "cublasLt");
    set_path("LD_LIBRARY_PATH", "/old:/new");
    assert_fails(find(NULL, "cublas"), CUBRIDGE_MIXED_INSTALLS);
    assert_says("/new/libcublasLt.so.12 is from another release");
    put_package("/old", "12.1", "cublasLt");
    set_path("LD_LIBRARY_PATH", "/new:/old");
    assert_ok(load(NULL, "cublasLt cublas"));
    assert_selected("cublasLt", "/old/");
}

MACHINE_TEST(nvjitlink_must_be_as_new_as_its_users)
{
    put_package("/module", "12.1", "nvJitLink");
    put_wheels(SITE, "12.4", "cusparse");
    set_path("LD_LIBRARY_PATH", "/module");
    set_path("VIRTUAL_ENV", "/venv");
    assert_fails(find(NULL, "cusparse"), CUBRIDGE_MIXED_INSTALLS);
    assert_says("lacks nvJitLinkSince12040");
    put_package("/usr/lib64", "12.4", "nvJitLink");
    assert_ok(load(NULL, "cusparse"));
    assert_selected("nvJitLink", "/usr/lib64/");
    assert_int_equal(candidate_in("nvJitLink", "/module/")->code, CUBRIDGE_MIXED_INSTALLS);
}

MACHINE_TEST(nvrtc_no_newer_than_the_driver_is_preferred)
{
    put_driver("535.54.03", "api=12020");
    put_toolkit("12.4");
    assert_ok(find(NULL, "nvrtc"));
    assert_says("warning[ptx-too-new]");
    assert_says("'nvidia-cuda-nvrtc-cu12<12.3'\n         or upgrade NVIDIA's driver");
    put_toolkit("12.1");
    assert_ok(find(NULL, "nvrtc cublas"));
    assert_selected("nvrtc", "cuda-12.1");
    assert_selected("cublas", "cuda-12.4");
}

MACHINE_TEST(a_missing_companion_is_a_note)
{
    put_package("/usr/lib64", "12.4", "cufft nvJitLink");
    assert_ok(load(NULL, "cufft"));
    assert_true(is_loaded("libnvJitLink.so.12"));
    assert_says("note[library-missing]: there is no NVRTC");
}

MACHINE_TEST(version_ranges)
{
    put_three_majors();
    put_toolkit("12.1");
    assert_ok(find(NULL, "cublasLt:12:12.3"));
    assert_selected("cublasLt", "cuda-12.1");
    assert_ok(find(NULL, "cublasLt:12.4.5:12"));
    assert_selected("cublasLt", "cuda-12.4");
    assert_fails(find(NULL, "cublasLt:12.5:12"), CUBRIDGE_VERSION_OUT_OF_RANGE);
    assert_fails(find(NULL, "cublasLt:13 cufft:10:10"), CUBRIDGE_WRONG_MAJOR);
    assert_fails(find(NULL, "cublasLt:13:12"), CUBRIDGE_INVALID_ARGUMENT);
    assert_fails(find(NULL, "cublasLt:twelve"), CUBRIDGE_INVALID_ARGUMENT);
    assert_fails(find(NULL, "cuquantum"), CUBRIDGE_INVALID_ARGUMENT);
}

MACHINE_TEST(required_and_optional_symbols)
{
    set_path("LD_LIBRARY_PATH", put_toolkit("12.1"));
    unsigned long (*built_for)(void) = NULL;
    void *future = &future;
    const cubridge_symbol symbols[] = {{"cublasLtGetCudartVersion", &built_for},
                                       {"cublasLtSince12040"},
                                       {"cublasLtSince12090", &future, true}};
    cubridge_request request = {sizeof request, "CUBLASLT", .symbols = symbols, .symbol_count = 3};
    assert_fails(cubridge_load(NULL, &request, 1, report), CUBRIDGE_SYMBOL_MISSING);
    assert_null(built_for);
    assert_false(is_loaded("libcublasLt"));

    put_toolkit("12.4");
    cubridge_report_clear(report);
    assert_ok(cubridge_load(NULL, &request, 1, report));
    assert_true(built_for && built_for() == 12040);
    assert_null(future);
}

MACHINE_TEST(symbols_are_found_through_either_hash_table)
{
    put_package("/usr/lib64", "sysv", NULL);
    cubridge_symbol symbol = {"cufftGetProperty"};
    cubridge_request request = {sizeof request, "cufft", .symbols = &symbol, .symbol_count = 1};
    assert_ok(cubridge_find(NULL, &request, 1, report));
    symbol.name = "cufftNothing";
    assert_fails(cubridge_find(NULL, &request, 1, report), CUBRIDGE_SYMBOL_MISSING);
}

MACHINE_TEST(cudnn_has_two_majors_of_its_own)
{
    put_wheels(SITE, "cudnn8-cu11", NULL);
    put_wheels(SITE, "11.8", NULL);
    set_path("VIRTUAL_ENV", "/venv");
    assert_fails(find(NULL, "cudnn:9"), CUBRIDGE_WRONG_MAJOR);
    assert_says("libcudnn.so.8 (8.9.7, CUDA 11)");
    assert_ok(load(NULL, "cudnn"));
    assert_true(is_loaded("libcudnn_cnn_infer.so.8") && is_loaded("libcublas.so.11"));
}

MACHINE_TEST(a_survey_lists_everything_and_loads_nothing)
{
    put_three_majors();
    put_driver("550.54.14", "");
    assert_ok(cubridge_survey(NULL, report));
    size_t count = 0;
    for (const cubridge_candidate *item; (item = cubridge_report_candidate(report, count));
         count++) {
        assert_true(item->selected != (*item->reason != '\0'));
        assert_int_equal(item->selected, item->cuda_major == 12 || item->cuda_major == 0);
    }
    assert_int_equal(count, 1 + libraries_in("11.8") + libraries_in("12.4") + libraries_in("13.0"));
    assert_false(is_loaded("libcu"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(newest_major_that_the_driver_runs),
        cmocka_unit_test(every_gpu_must_be_supported),
        cmocka_unit_test(gpus_count_once_the_process_has_started_the_driver),
        cmocka_unit_test(a_toolkit_older_than_the_gpu_is_the_last_resort),
        cmocka_unit_test(the_environment_comes_before_the_system),
        cmocka_unit_test(a_set_is_never_split_between_majors),
        cmocka_unit_test(shared_sonames_are_told_apart),
        cmocka_unit_test(what_is_loaded_decides),
        cmocka_unit_test(cublas_is_never_paired_with_another_release),
        cmocka_unit_test(nvjitlink_must_be_as_new_as_its_users),
        cmocka_unit_test(nvrtc_no_newer_than_the_driver_is_preferred),
        cmocka_unit_test(a_missing_companion_is_a_note),
        cmocka_unit_test(version_ranges),
        cmocka_unit_test(required_and_optional_symbols),
        cmocka_unit_test(symbols_are_found_through_either_hash_table),
        cmocka_unit_test(cudnn_has_two_majors_of_its_own),
        cmocka_unit_test(a_survey_lists_everything_and_loads_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
