/* NVML comes with the driver, and belongs to no CUDA major. */
#include "tests/support/machine.h"

#include <stdlib.h>

MACHINE_TEST(it_is_verified_without_loading_the_driver)
{
    put_driver("580.65.06", "");
    put_package("/usr/lib64", "nvml-580", NULL);
    assert_ok(load(NULL, "NVML:535:580"));
    const cubridge_candidate *nvml = cubridge_report_selected(report, "nvml");
    assert_ptr_equal(nvml, cubridge_report_selected(report, "nvidia-ml"));
    assert_string_equal(nvml->version, "580.65.06");
    assert_true(nvml->verified);
    assert_int_equal(nvml->cuda_major, 0);
    assert_false(is_loaded("libcuda."));
    assert_fails(find(NULL, "nvml:590:999"), CUBRIDGE_DRIVER_TOO_OLD);
}

MACHINE_TEST(no_major_and_no_pin_rules_it_out)
{
    put_driver("550.54.14", "api=12040");
    put_package("/usr/lib64", "nvml-550", NULL);
    set_path("CUBRIDGE_CUDA_PATH", put_toolkit("11.8"));
    assert_ok(load(NULL, "nvidia-ml cublas"));
    assert_selected("nvml", "/usr/lib64/");
    assert_selected("cublas", "cuda-11.8");
    cubridge_options options = {sizeof options, .cuda_major = 13, .architectures = "30"};
    assert_ok(find(&options, "nvml"));
    assert_null(cubridge_report_diagnostic(report, 0));
}

MACHINE_TEST(it_must_match_the_kernel_module)
{
    put_driver("550.54.14", "api=12040");
    put_package("/usr/lib64", "nvml-580", NULL);
    assert_fails(find(NULL, "nvml"), CUBRIDGE_DRIVER_MISMATCH);
    assert_says("the kernel module is 550.54.14");

    /* ldconfig has linked the soname to the newer of two releases. */
    put_fixture("/usr/lib64/libnvidia-ml.so.550.54.14", "cuda/nvml-550/libnvidia-ml.so.550.54.14");
    assert_ok(load(NULL, "nvml"));
    assert_selected("nvml", "so.550.54.14");
}

MACHINE_TEST(a_stub_is_never_chosen)
{
    set_path("LD_LIBRARY_PATH", "/cuda/stubs");
    put_fixture("/cuda/stubs/libnvidia-ml.so", "cuda/nvml-stub/libnvidia-ml.so.1.0.0");
    assert_fails(load(NULL, "nvml"), CUBRIDGE_DRIVER_MISSING);
    put_link("/cuda/stubs/libnvidia-ml.so.1", "libnvidia-ml.so");
    assert_fails(load(NULL, "nvml"), CUBRIDGE_STUB_LIBRARY);
    put_package("/usr/lib64", "nvml-550", NULL);
    assert_ok(load(NULL, "nvml"));
    assert_selected("nvml", "/usr/lib64/");
}

MACHINE_TEST(the_fix_for_its_absence_is_the_drivers)
{
    put_driver("550.54.14", "api=12040");
    put_text("/.dockerenv", "");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "compute", 1);
    assert_fails(find(NULL, "nvml"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("NVIDIA_DRIVER_CAPABILITIES=compute,utility");
}

MACHINE_TEST(it_is_found_beside_a_pinned_driver)
{
    put_driver_library("/own", "550.54.14", "api=12040");
    put_package("/own", "nvml-550", NULL);
    put_package("/usr/lib64", "nvml-580", NULL);
    set_path("CUBRIDGE_DRIVER", "/own/libcuda.so.1");
    assert_ok(find(NULL, "nvml"));
    assert_selected("nvml", "/own/");
}

MACHINE_TEST(a_saved_one_gives_way_on_a_node_with_another_driver)
{
    put_package("/usr/lib64", "nvml-550", NULL);
    put_package("/usr/lib", "nvml-580", NULL);
    assert_ok(save(NULL, "nvml", "/saved"));
    set_path("CUBRIDGE_SELECTION", "/saved");
    assert_ok(find(NULL, "nvml"));
    assert_string_equal(cubridge_report_selected(report, "nvml")->found_by, "saved selection");
    put_kernel_module("580.65.06");
    assert_ok(find(NULL, "nvml"));
    assert_selected("nvml", "/usr/lib/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_verified_without_loading_the_driver),
        cmocka_unit_test(no_major_and_no_pin_rules_it_out),
        cmocka_unit_test(it_must_match_the_kernel_module),
        cmocka_unit_test(a_stub_is_never_chosen),
        cmocka_unit_test(the_fix_for_its_absence_is_the_drivers),
        cmocka_unit_test(it_is_found_beside_a_pinned_driver),
        cmocka_unit_test(a_saved_one_gives_way_on_a_node_with_another_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
