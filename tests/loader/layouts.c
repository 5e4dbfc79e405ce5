/* Every way that CUDA gets installed is found, from a plain C process. */
#include "tests/support/machine.h"

#include "loader/search/machine.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define EVERYTHING "cudart cublas cublasLt cufft curand cusparse cusolver nvrtc nccl"
#define SITE "/home/user/venv/lib/python3.11/site-packages"

static void check_everything_loads(int cuda_major, const char *path_part, const char *found_by)
{
    assert_ok(load(NULL, EVERYTHING));
    const cubridge_candidate *item = NULL;
    size_t selected = 0;
    for (size_t i = 0; (item = cubridge_report_candidate(report, i)); i++) {
        if (!item->selected)
            continue;
        selected++;
        assert_true(item->verified);
        assert_int_equal(item->cuda_major, cuda_major);
        assert_contains(item->path, path_part);
        assert_string_equal(item->found_by, found_by);
    }
    assert_int_equal(selected, cuda_major == 11 ? 9 : 10);
}

MACHINE_TEST(toolkit_11_outside_the_cache)
{
    put_toolkit("11.8");
    check_everything_loads(11, "/usr/local/cuda-11.8/", "toolkit folder");
    assert_string_equal(cubridge_report_selected(report, "cublasLt")->version, "11.11.3");
    assert_string_equal(cubridge_report_selected(report, "nvrtc")->soname, "libnvrtc.so.11.2");
    assert_string_equal(cubridge_report_selected(report, "nccl")->version, "2.11.5");
    assert_true(is_loaded("libnvrtc-builtins.so.11.8"));
}

MACHINE_TEST(folder_known_only_to_the_cache)
{
    put_package("/srv/odd/place", "12.4", NULL);
    assert_fails(find(NULL, "cufft"), CUBRIDGE_LIBRARY_MISSING);
    put_cache("/srv/odd/place");
    check_everything_loads(12, "/srv/odd/place/", "ld.so.cache");
}

MACHINE_TEST(debian)
{
    put_package("/usr/lib/" CBR_TRIPLET, "11.8", NULL);
    check_everything_loads(11, CBR_TRIPLET, "default folder");
}

MACHINE_TEST(arch)
{
    put_package("/opt/cuda/targets/x86_64-linux/lib", "13.0", NULL);
    put_link("/opt/cuda/lib64", "targets/x86_64-linux/lib");
    check_everything_loads(13, "/opt/cuda/", "toolkit folder");
}

MACHINE_TEST(wheels_of_12)
{
    put_wheels(SITE, "12.4", NULL);
    set_path("VIRTUAL_ENV", "/home/user/venv");
    assert_ok(find(NULL, "cublas"));
    assert_string_equal(cubridge_report_selected(report, "cublas")->version, "12.4.5");
    check_everything_loads(12, SITE "/nvidia/", "VIRTUAL_ENV");
}

MACHINE_TEST(wheels_of_13_in_a_venv_that_is_only_on_path)
{
    put_wheels(SITE, "13.0", NULL);
    put_text("/home/user/venv/pyvenv.cfg", "");
    put_text("/home/user/venv/bin/python3", "");
    chmod(at("/home/user/venv/bin/python3"), 0755);
    set_path("PATH", "/nothing:/home/user/venv/bin");
    check_everything_loads(13, SITE "/nvidia/", "python3 on PATH");
    assert_selected("cufft", "/nvidia/cu13/lib/");
}

MACHINE_TEST(wheels_of_the_user_and_of_the_system)
{
    put_wheels("/usr/local/lib/python3.12/dist-packages", "11.8", NULL);
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "dist-packages");
    put_wheels("/home/user/.local/lib/python3.9/site-packages", "11.8", NULL);
    set_path("HOME", "/home/user");
    check_everything_loads(11, "/.local/", "user site-packages");
}

MACHINE_TEST(wheels_on_pythonpath)
{
    put_wheels("/srv/target", "12.1", NULL);
    set_path("PYTHONPATH", "/srv/target");
    check_everything_loads(12, "/srv/target/", "PYTHONPATH");
}

MACHINE_TEST(private_copies_in_wheels)
{
    put_sonames(SITE "/torch/lib", "11.8", "cublas cublasLt");
    put_sonames(SITE "/tool.libs", "renamed", NULL);
    set_path("VIRTUAL_ENV", "/home/user/venv");
    assert_ok(load(NULL, "cublas cudart"));
    assert_selected("cublasLt", "/torch/lib/");
    assert_selected("cudart", "/tool.libs/libcudart-d0da41ae.so.11.0");
    assert_string_equal(cubridge_report_selected(report, "cudart")->version, "11.8");
}

MACHINE_TEST(conda)
{
    put_package("/opt/env/targets/x86_64-linux/lib", "12.4", NULL);
    put_link("/opt/env/lib/libnvrtc.so.12", "../targets/x86_64-linux/lib/libnvrtc.so.12");
    set_path("CONDA_PREFIX", "/opt/env");
    check_everything_loads(12, "/opt/env/", "CONDA_PREFIX");
}

MACHINE_TEST(hpc_sdk)
{
    const char *sdk = "/opt/nvidia/hpc_sdk/Linux_" CBR_PROCESSOR "/24.5";
    put_package(text("%s/cuda/12.4/lib64", sdk), "12.4", "cudart nvJitLink nvrtc nvrtc-builtins");
    put_package(text("%s/math_libs/12.4/lib64", sdk), "12.4",
                "cublas cublasLt cufft curand cusparse cusolver");
    put_package(text("%s/comm_libs/12.4/nccl/lib", sdk), "12.4", "nccl");
    put_package(text("%s/comm_libs/13.0/nccl/lib", sdk), "13.0", "nccl");
    assert_ok(load(NULL, EVERYTHING));
    assert_selected("nvJitLink", "/cuda/12.4/");
    assert_selected("cusolver", "/math_libs/");
    assert_selected("nccl", "/comm_libs/12.4/");
}

MACHINE_TEST(modules_of_spack_easybuild_and_nix)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "EBROOTCUDA",
                                            "NVHPC_CUDA_HOME"};
    put_package("/sw/cuda/lib64", "12.1", NULL);
    for (size_t i = 0; i < CBR_COUNT(variables); i++) {
        set_path(variables[i], "/sw/cuda");
        assert_ok(find(NULL, "cublas"));
        assert_string_equal(cubridge_report_selected(report, "cublas")->found_by, variables[i]);
        unsetenv(variables[i]);
    }
    put_text("/sw/cuda/bin/nvcc", "");
    chmod(at("/sw/cuda/bin/nvcc"), 0755);
    set_path("PATH", "/sw/cuda/bin");
    check_everything_loads(12, "/sw/cuda/", "nvcc on PATH");
}

MACHINE_TEST(drivers_that_ld_so_cannot_see)
{
    static const char *const folders[] = {
        "/usr/local/nvidia/lib64", "/.singularity.d/libs", "/run/opengl-driver/lib",
        ("/usr/lib/" CBR_TRIPLET "/nvidia/current"), ("/usr/lib/" CBR_TRIPLET "/tegra")};
    for (size_t i = 0; i < CBR_COUNT(folders); i++) {
        put_driver_library(folders[i], "550.54.14", "api=12040");
        assert_ok(find(NULL, "cuda"));
        assert_selected("cuda", folders[i]);
        assert_string_equal(cubridge_report_selected(report, "cuda")->version, "12.4");
        remove_file(text("%s/libcuda.so.1", folders[i]));
    }
}

MACHINE_TEST(wsl_passes_over_a_native_driver)
{
    put_text("/dev/dxg", "");
    put_driver_library("/usr/lib64", "535.54.03", "init=100");
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISMATCH);
    put_driver_library("/usr/lib/wsl/lib", "1.1", "api=12020");
    put_toolkit("13.0");
    put_toolkit("12.4");
    assert_ok(load(NULL, "cuda cufft"));
    assert_selected("cuda", "/usr/lib/wsl/lib/");
    assert_selected("cufft", "cuda-12.4");
}

MACHINE_TEST(never_the_working_directory)
{
    put_package("/project/lib", "12.4", NULL);
    assert_int_equal(chdir(at("/project/lib")), 0);
    setenv("LD_LIBRARY_PATH", ":.:../lib:", 1);
    setenv("CUDA_HOME", "..", 1);
    setenv("CONDA_PREFIX", "..", 1);
    assert_fails(find(NULL, "cufft"), CUBRIDGE_LIBRARY_MISSING);
}

MACHINE_TEST(folder_names_are_not_patterns)
{
    put_package("/sw/a[1] *x/targets/sbsa-linux/lib", "12.4", "cufft");
    set_path("CUDA_HOME", "/sw/a[1] *x");
    assert_ok(load(NULL, "cufft"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(toolkit_11_outside_the_cache),
        cmocka_unit_test(folder_known_only_to_the_cache),
        cmocka_unit_test(debian),
        cmocka_unit_test(arch),
        cmocka_unit_test(wheels_of_12),
        cmocka_unit_test(wheels_of_13_in_a_venv_that_is_only_on_path),
        cmocka_unit_test(wheels_of_the_user_and_of_the_system),
        cmocka_unit_test(wheels_on_pythonpath),
        cmocka_unit_test(private_copies_in_wheels),
        cmocka_unit_test(conda),
        cmocka_unit_test(hpc_sdk),
        cmocka_unit_test(modules_of_spack_easybuild_and_nix),
        cmocka_unit_test(drivers_that_ld_so_cannot_see),
        cmocka_unit_test(wsl_passes_over_a_native_driver),
        cmocka_unit_test(never_the_working_directory),
        cmocka_unit_test(folder_names_are_not_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
