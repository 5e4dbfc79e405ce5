/* The libraries beyond the core: where they lie, and how their versions and majors are told. */
#include "tests/support/machine.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SITE "/venv/lib/python3.11/site-packages"
#define SYSTEM "/usr/lib64"

#define assert_is(library, own_version, major)                                       \
    do {                                                                             \
        const cubridge_candidate *item_ = cubridge_report_selected(report, library); \
        assert_non_null(item_);                                                      \
        assert_string_equal(item_->version, own_version);                            \
        assert_int_equal(item_->cuda_major, major);                                  \
    } while (0)

static bool is_verified(const char *library)
{
    return cubridge_report_selected(report, library)->verified;
}

static void put_wheel(const char *record, const char *folder, const char *set, const char *library)
{
    put_sonames(text(SITE "/%s", folder), set, library);
    put_text(text(SITE "/%s.dist-info/METADATA", record), "");
    set_path("VIRTUAL_ENV", "/venv");
}

static void put_whole_toolkit(const char *release)
{
    const char *set = text("add-ons-%.2s", release);
    put_package(put_toolkit(release), set, "cufile nppc nppig nvjpeg");
    put_package(text("/usr/local/cuda-%s/extras/CUPTI/lib64", release), set, "cupti");
    put_package(text("/usr/local/cuda-%s/nvvm/lib64", release), set, "nvvm");
}

MACHINE_TEST(a_toolkits_own_come_from_the_major_that_runs)
{
    static const char names[] = "CUPTI nvvm cuFile NPP nppig nvjpeg";
    put_whole_toolkit("11.8");
    put_whole_toolkit("12.4");
    put_whole_toolkit("13.0");
    put_driver("520.61.05", "api=11080");
    assert_ok(find(NULL, names));
    assert_is("cupti", "11.8", 11);
    assert_is("nvvm", "11.8", 11);
    assert_is("cufile", "1.4.0", 11);
    assert_selected("cufile", "libcufile.so.0");

    put_driver("550.54.14", "api=12040");
    assert_ok(load(NULL, names));
    assert_is("cupti", "12.4", 12);
    assert_is("nvvm", "12.4", 12);
    assert_is("cufile", "1.9.1", 12);
    assert_is("nppc", "12.2.5", 12);
    assert_is("nppig", "12.2.5", 12);
    assert_true(is_verified("cupti") && is_verified("nvvm") && is_verified("cufile") &&
                is_verified("npp") && is_verified("nppig") && is_verified("nvjpeg"));
    assert_false(driver_started());
}

MACHINE_TEST(a_toolkit_that_is_only_on_the_library_path_gives_its_nvvm)
{
    put_package("/sw/cuda/lib64", "12.4", "cudart");
    put_package("/sw/cuda/nvvm/lib64", "add-ons-12", "nvvm");
    set_path("LD_LIBRARY_PATH", "/sw/cuda/lib64");
    assert_ok(find(NULL, "nvvm cudart"));
    assert_is("nvvm", "12.4", 12);
}

MACHINE_TEST(an_nvvm_that_is_newer_than_the_driver_gets_a_warning)
{
    put_whole_toolkit("12.4");
    put_driver("535.54.03", "api=12020");
    assert_ok(find(NULL, "nvvm"));
    assert_says("warning[ptx-too-new]");
    assert_says("'nvidia-cuda-nvcc-cu12<12.3'");
}

MACHINE_TEST(cupti_of_12_1_answers_as_that_of_11_8_does)
{
    put_wheel("nvidia_cuda_cupti_cu12-12.1.105", "nvidia/cuda_cupti/lib", "cupti-12.1", NULL);
    assert_ok(load(NULL, "cupti"));
    assert_is("cupti", "12.1.105", 12);
    assert_true(is_verified("cupti"));
}

MACHINE_TEST(a_late_cupti_is_not_asked_without_a_whole_driver)
{
    put_whole_toolkit("13.0");
    assert_ok(load(NULL, "cupti"));
    assert_false(is_verified("cupti"));

    put_fixture(SYSTEM "/libcuda.so.1", "cuda/whole/libcuda.so.1.0.0");
    assert_ok(load(NULL, "cupti"));
    assert_is("cupti", "13.2", 13);
}

MACHINE_TEST(each_of_cuptis_sonames_in_cuda_11_is_one_release)
{
    put_package(SYSTEM, "add-ons-11", "cupti");
    assert_exits(0, "$BIN/cuprobe find libcupti.so.11.8");
    assert_exits(1, "$BIN/cuprobe find libcupti.so.11.7");
    assert_prints("nvidia-cuda-cupti-cu11==11.7.*");
}

MACHINE_TEST(wheels_say_their_major_wherever_they_lie)
{
    put_wheels(SITE, "12.4", "cublasLt");
    put_wheel("nvidia_cusparselt_cu12-0.8.1", "cusparselt/lib", "add-ons-12", "cusparseLt");
    put_wheel("cutensor_cu12-2.6.0", "cutensor/lib", "add-ons-12", "cutensor");
    put_wheel("nvidia_cudss_cu12-0.7.1.4", "nvidia/cu12/lib", "add-ons-12", "cudss");
    put_wheel("nvidia_nvshmem_cu12-3.3.20", "nvidia/nvshmem/lib", "add-ons-12", "nvshmem_host");
    put_wheel("tensorrt_cu12_libs-10.3.0", "tensorrt_libs", "add-ons-12", "nvinfer");
    put_fixture(SITE "/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so", "cuda/add-ons-12/libnvvm.so.4.0.0");
    put_driver("580.65.06", "");
    for (int loads = 0; loads <= 1; loads++) {
        assert_ok((loads ? load : find)(NULL, "cusparselt cutensor cudss nvshmem TensorRT nvvm"));
        assert_is("cusparseLt", "0.8.1", 12);
        assert_is("cutensor", "2.6.0", 12);
        assert_is("cudss", "0.7.1", 12);
        assert_is("nvshmem_host", "3.3.20", 12);
        assert_is("nvinfer", "10.3.0", 12);
        assert_is("nvvm", "12.4", 12);
    }
    assert_true(is_verified("cusparseLt") && is_verified("cutensor") && is_verified("cudss") &&
                is_verified("nvshmem") && is_verified("tensorrt"));
}

MACHINE_TEST(a_wheel_keeps_its_major_on_the_library_path_and_once_loaded)
{
    put_wheel("tensorrt_cu12_libs-10.3.0", "tensorrt_libs", "add-ons-12", "nvinfer");
    set_path("LD_LIBRARY_PATH", SITE "/tensorrt_libs");
    put_toolkit("12.4");
    put_toolkit("13.0");
    assert_ok(load(NULL, "tensorrt"));
    assert_is("tensorrt", "10.3.0", 12);
    assert_ok(find(NULL, "tensorrt cufft"));
    assert_selected("cufft", "cuda-12.4");
}

MACHINE_TEST(another_majors_wheel_is_refused_and_not_displaced)
{
    put_wheel("tensorrt_cu13_libs-10.16.1.11", "tensorrt_libs", "add-ons-13", "nvinfer");
    put_driver("550.54.14", "api=12040");
    assert_fails(find(NULL, "nvinfer:10:10"), CUBRIDGE_DRIVER_TOO_OLD);
    assert_says("--target ~/.local/share/cubridge/cu12-tensorrt10 'tensorrt-cu12-libs==10.*'");
}

MACHINE_TEST(system_packages_are_told_apart_by_their_folders)
{
    put_package(SYSTEM "/libcusparseLt/12", "add-ons-12", "cusparseLt");
    put_package(SYSTEM "/libcusparseLt/13", "add-ons-13", "cusparseLt");
    put_link(SYSTEM "/libcusparseLt.so.0", "libcusparseLt/13/libcusparseLt.so.0");
    put_package(SYSTEM "/nvshmem/12", "add-ons-12", "nvshmem_host");
    put_driver("550.54.14", "api=12040");
    assert_ok(find(NULL, "cusparseLt nvshmem"));
    assert_selected("cusparseLt", "/libcusparseLt/12/");
    assert_is("nvshmem", "3.3.20", 12);
}

MACHINE_TEST(an_archive_is_found_through_its_variable)
{
    put_toolkit("11.8");
    put_package("/sw/cutensor/lib/11", "add-ons-11", "cutensor");
    put_package("/sw/cutensor/lib/12", "add-ons-12", "cutensor");
    set_path("CUTENSOR_ROOT", "/sw/cutensor");
    assert_ok(load(NULL, "cutensor"));
    assert_is("cutensor", "1.7.0", 11);
    assert_fails(find(NULL, "cutensor:2:2"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("needs libcublasLt.so.12");
}

MACHINE_TEST(conda_speaks_for_the_packages_that_it_lists)
{
    put_package("/conda/lib", "add-ons-12", "cusparseLt cupti nvinfer");
    put_text("/conda/conda-meta/cuda-version-12.4-h3060b56_3.json", "");
    put_text("/conda/conda-meta/cusparselt-0.8.1.1-h58dd1b1_1.json", "");
    put_text("/conda/conda-meta/cuda-cupti-12.4.127-he02047a_2.json", "");
    set_path("CONDA_PREFIX", "/conda");
    assert_ok(find(NULL, "cusparseLt cupti tensorrt"));
    assert_is("cusparseLt", "0.8.1", 12);
    assert_is("cupti", "12.4.127", 12);
    assert_is("tensorrt", "10.3.0", 0);
}

MACHINE_TEST(a_soname_that_the_catalog_lacks_is_taken_too)
{
    put_package(SYSTEM, "future", NULL);
    put_package(SYSTEM, "add-ons-11", "nvinfer");
    assert_ok(load(NULL, "tensorrt"));
    assert_is("tensorrt", "14.1.0", 0);
    assert_ok(load(NULL, "tensorrt:8:8"));
    assert_is("tensorrt", "8.5.3", 0);
    assert_true(is_verified("tensorrt"));
}

MACHINE_TEST(a_call_that_starts_the_driver_waits_for_that)
{
    put_wheel("nvidia_cudss_cu13-1.0.0.35", "nvidia/cu13/lib", "add-ons-13", "cudss");
    put_driver("580.65.06", "");
    assert_ok(load(NULL, "cudss"));
    assert_is("cudss", "1.0.0", 13);
    assert_false(is_verified("cudss"));
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    assert_int_equal(((int (*)(unsigned))dlsym(driver, "cuInit"))(0), 0);
    assert_ok(load(NULL, "cudss"));
    assert_true(is_verified("cudss"));
}

MACHINE_TEST(a_selection_remembers_what_the_scan_found_out)
{
    put_whole_toolkit("12.4");
    put_wheel("tensorrt_cu12_libs-10.3.0", "tensorrt_libs", "add-ons-12", "nvinfer");
    assert_ok(save(NULL, "tensorrt nvvm cupti cufile", "/saved"));
    set_path("CUBRIDGE_SELECTION", "/saved");
    assert_ok(find(NULL, "nvinfer nvvm cupti cufile"));
    assert_is("tensorrt", "10.3.0", 12);
    assert_is("nvvm", "12.4", 12);
    assert_is("cufile", "1.9.1", 12);
}

MACHINE_TEST(the_fix_brings_what_the_library_links_to)
{
    put_driver("580.65.06", "");
    assert_fails(find(NULL, "cutensor"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("'cutensor-cu13==2.*' 'nvidia-cublas==13.*'");
    put_toolkit("12.4");
    assert_fails(find(NULL, "cutensor"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("cu12-cutensor2 'cutensor-cu12==2.*'\n");
}

MACHINE_TEST(the_fix_names_no_package_that_does_not_exist)
{
    put_text("/conda/conda-meta/history", "");
    set_path("CONDA_PREFIX", "/conda");
    put_driver("550.54.14", "api=12040");
    assert_fails(find(NULL, "tensorrt"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("pip install 'tensorrt-cu12-libs==11.*'");
    put_driver("520.61.05", "api=11080");
    assert_fails(find(NULL, "cufile"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("install NVIDIA's own package of cuFile for CUDA 11");
}

MACHINE_TEST(add_ons_have_no_say_in_a_surveys_major)
{
    put_toolkit("12.4");
    put_wheel("nvidia_cuda_cupti-13.0.85", "nvidia/cu13/lib", "add-ons-13", "cupti");
    put_package(SYSTEM, "add-ons-12", "nvvm");
    put_package(SYSTEM, "nvml-580", NULL);
    put_driver("580.65.06", "");
    assert_ok(cubridge_survey(NULL, report));
    assert_selected("cublas", "cuda-12.4");
    assert_is("nvvm", "12.4", 12);
    assert_is("nvml", "580.65.06", 0);
    assert_int_equal(candidate_in("cupti", "cu13")->code, CUBRIDGE_WRONG_MAJOR);
    assert_null(cubridge_report_diagnostic(report, 0));
}

MACHINE_TEST(wheels_of_two_majors_are_told_apart_by_their_folders)
{
    put_wheel("nvidia_cusparselt_cu12-0.6.2", "cusparselt/lib", "add-ons-12", "cusparseLt");
    put_wheel("nvidia_cusparselt_cu13-0.8.1", "nvidia/cusparselt/lib", "add-ons-13", "cusparseLt");
    put_driver("550.54.14", "api=12040");
    assert_ok(find(NULL, "cusparseLt"));
    assert_is("cusparseLt", "0.6.2", 12);
    put_driver("580.65.06", "");
    assert_ok(find(NULL, "cusparseLt"));
    assert_is("cusparseLt", "0.8.1", 13);
}

MACHINE_TEST(a_replay_sees_that_nvvm_was_replaced)
{
    put_driver("550.54.14", "api=12040");
    put_package(SYSTEM, "add-ons-12", "nvvm");
    assert_ok(save(NULL, "nvvm", "/saved"));
    put_fixture(SYSTEM "/libnvvm.so.4.0.0", "cuda/add-ons-13/libnvvm.so.4.0.0");
    set_path("CUBRIDGE_SELECTION", "/saved");
    assert_fails(find(NULL, "nvvm"), CUBRIDGE_WRONG_MAJOR);
    assert_says("CUDA 13");
}

MACHINE_TEST(the_fix_keeps_to_the_range_that_was_asked_for)
{
    put_driver("580.65.06", "");
    assert_fails(find(NULL, "cupti:12.4:12.4"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("'nvidia-cuda-cupti-cu12<12.5'");
    assert_fails(find(NULL, "cufile:1.7:1.9"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("'nvidia-cufile-cu12<1.10'");
    assert_fails(find(NULL, "cublas:12.1:12.1.3"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("'nvidia-cublas-cu12<12.1.4'");
    assert_fails(find(NULL, "cublas:12:12"), CUBRIDGE_LIBRARY_MISSING);
    assert_says(" nvidia-cublas-cu12\n");

    put_text("/conda/conda-meta/history", "");
    set_path("CONDA_PREFIX", "/conda");
    assert_fails(find(NULL, "cublas:12.1:12.4"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("'libcublas>=12.1,<12.5'");
}

MACHINE_TEST(a_pinned_folder_with_only_an_add_on_is_not_idle)
{
    put_package("/sw/cutensor/lib/12", "add-ons-12", "cutensor");
    setenv("CUBRIDGE_CUDA_PATH", text("%s:%s", at(put_toolkit("12.4")), at("/sw/cutensor")), 1);
    put_driver("550.54.14", "api=12040");
    assert_ok(find(NULL, "cudart"));
    assert_null(cubridge_report_diagnostic(report, 0));
    assert_ok(find(NULL, "cutensor"));
}

MACHINE_TEST(a_soname_of_another_interface_is_not_found)
{
    put_package(SYSTEM, "add-ons-12", "nvvm");
    assert_exits(0, "$BIN/cuprobe find libnvvm.so.4");
    assert_exits(1, "$BIN/cuprobe find libnvvm.so.3");
    assert_prints("libnvvm.so.3 belongs to no CUDA major");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_toolkits_own_come_from_the_major_that_runs),
        cmocka_unit_test(a_toolkit_that_is_only_on_the_library_path_gives_its_nvvm),
        cmocka_unit_test(an_nvvm_that_is_newer_than_the_driver_gets_a_warning),
        cmocka_unit_test(cupti_of_12_1_answers_as_that_of_11_8_does),
        cmocka_unit_test(a_late_cupti_is_not_asked_without_a_whole_driver),
        cmocka_unit_test(each_of_cuptis_sonames_in_cuda_11_is_one_release),
        cmocka_unit_test(wheels_say_their_major_wherever_they_lie),
        cmocka_unit_test(a_wheel_keeps_its_major_on_the_library_path_and_once_loaded),
        cmocka_unit_test(another_majors_wheel_is_refused_and_not_displaced),
        cmocka_unit_test(system_packages_are_told_apart_by_their_folders),
        cmocka_unit_test(an_archive_is_found_through_its_variable),
        cmocka_unit_test(conda_speaks_for_the_packages_that_it_lists),
        cmocka_unit_test(a_soname_that_the_catalog_lacks_is_taken_too),
        cmocka_unit_test(a_call_that_starts_the_driver_waits_for_that),
        cmocka_unit_test(a_selection_remembers_what_the_scan_found_out),
        cmocka_unit_test(the_fix_brings_what_the_library_links_to),
        cmocka_unit_test(the_fix_names_no_package_that_does_not_exist),
        cmocka_unit_test(add_ons_have_no_say_in_a_surveys_major),
        cmocka_unit_test(wheels_of_two_majors_are_told_apart_by_their_folders),
        cmocka_unit_test(a_replay_sees_that_nvvm_was_replaced),
        cmocka_unit_test(the_fix_keeps_to_the_range_that_was_asked_for),
        cmocka_unit_test(a_pinned_folder_with_only_an_add_on_is_not_idle),
        cmocka_unit_test(a_soname_of_another_interface_is_not_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
