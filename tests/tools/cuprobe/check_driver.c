/* cuprobe check, on each way that the driver and the GPU go wrong. */
#include "subjects.h"

#include <stdlib.h>

#define APP "/app"

static void put_app(const char *set, const char *libraries, const char *flags)
{
    put_package("/usr/lib64", set, NULL);
    put_program(APP, set, libraries, "", flags);
}

MACHINE_TEST(no_driver)
{
    put_system();
    put_app("12.4", "cudart", "");
    assert_errors(APP, "driver-missing");
    assert_exits(0, "$BIN/cuprobe check --no-gpu $ROOT/app");
    put_text("/.dockerenv", "");
    put_driver_library("/usr/local/cuda-12.4/compat", "550.54.14", "init=100");
    assert_errors(APP, "driver-missing");
    assert_prints("--gpus all");
    put_kernel_module("550.54.14");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "utility", 1);
    assert_errors(APP, "driver-missing");
    assert_prints("compute,utility");
}

MACHINE_TEST(a_login_node_with_stubs_in_the_run_path)
{
    put_system();
    put_fixture("/cuda/stubs/libcuda.so", "cuda/stubs/libcuda.so.1.0.0");
    put_program(APP, NULL, "", "", "$ROOT/cuda/stubs/libcuda.so -Wl,-rpath,$ROOT/cuda/stubs");
    assert_errors(APP, "driver-missing");
    assert_prints("do not create libcuda.so.1 there");
    assert_exits(0, "$BIN/cuprobe check --no-gpu $ROOT/app");
}

MACHINE_TEST(a_driver_where_ld_so_does_not_look)
{
    put_system();
    put_kernel_module("550.54.14");
    put_driver_library("/usr/local/nvidia/lib64", "550.54.14", "api=12040");
    put_library("/usr/local/nvidia/lib64/libnvidia-ptxjitcompiler.so.1", NULL, "", "", "");
    put_program(APP, NULL, "", "libcuda.so.1 libnvidia-ptxjitcompiler.so.1", "");
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);
}

MACHINE_TEST(a_stub_wins)
{
    put_gpu_system("550.54.14", "api=12040");
    put_sonames("/cuda/stubs", "stubs", "cuda");
    set_path("LD_LIBRARY_PATH", "/cuda/stubs");
    put_app("12.4", "cudart", "");
    assert_errors(APP, "stub-library");
    assert_prints(text("good   %s", at("/usr/lib64/libcuda.so.1")));
    put_sonames("/cuda/stubs", "stubs", "cublasLt");
    put_app("12.4", "cublasLt", "");
    assert_errors(APP, "stub-library");
    assert_prints("\"fix\": \"cuprobe run -- ");
}

MACHINE_TEST(an_empty_driver)
{
    put_system();
    put_text("/usr/lib64/libcuda.so.1", "");
    put_app("12.4", "cudart", "");
    assert_errors(APP, "damaged-file");
    assert_prints("0 bytes");
    assert_prints("GPU access");
}

MACHINE_TEST(a_compat_driver_older_than_the_host)
{
    put_gpu_system("580.105.08", "");
    put_driver_library("/usr/local/cuda-12.4/compat", "550.54.14", "init=803");
    put_cache("/usr/local/cuda-12.4/compat");
    put_app("12.4", "cudart", "");
    assert_errors(APP, "driver-mismatch");
    assert_prints("compat driver 550.54.14, but the kernel module is 580.105.08");
    assert_prints("\"fix\": \"cuprobe run -- ");
}

MACHINE_TEST(a_compat_driver_that_the_gpu_refuses)
{
    put_gpu_system("535.54.03", "api=12020");
    put_driver_library("/usr/local/cuda-12.4/compat", "550.54.14", "init=804");
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-12.4/compat");
    put_app("12.4", "cudart", "");
    assert_errors(APP, "driver-mismatch");
    assert_exits(0, "$BIN/cuprobe run --for $ROOT/app -- sh -c 'readlink "
                    "${LD_LIBRARY_PATH%%%%:*}/libcuda.so.1'");
    assert_string_equal(output, text("%s\n", at("/usr/lib64/libcuda.so.1")));
}

MACHINE_TEST(wsl)
{
    put_system();
    put_text("/dev/dxg", "");
    put_driver_library("/usr/lib64", "535.54.03", "init=100");
    put_driver_library("/usr/lib/wsl/lib", "1.1", "api=12020");
    put_app("11.8", "cudart", "");
    assert_errors(APP, "driver-mismatch");
    assert_prints("cannot work in WSL2");

    remove_file("/usr/lib64/libcuda.so.1");
    put_cache("/usr/lib/wsl/lib");
    assert_errors(APP, "");
    put_package("/usr/lib64", "cudnn8-cu11", NULL);
    put_program(APP, "cudnn8-cu11", "cudnn", "", "");
    assert_errors(APP, "not-on-path");
    assert_prints("needs  libcuda.so");
}

MACHINE_TEST(a_driver_below_the_floor)
{
    put_gpu_system("575.57.08", "api=12090");
    put_driver_library("/usr/local/cuda-13.0/compat", "580.65.06", "");
    put_app("13.0", "cublas", "");
    assert_errors(APP, "driver-too-old");
    assert_prints("580.65.06");
    assert_prints("cuda-13.0/compat");
    assert_prints("install a CUDA 12 build");
}

MACHINE_TEST(a_foreign_driver_is_not_the_cause)
{
    put_gpu_system("418.74", "api=10010");
    put_driver_library("/lib32", "418.74", "");
    assert_exits(0, "printf '\\1' | dd of=$ROOT/lib32/libcuda.so.1 bs=1 seek=4 conv=notrunc");
    set_path("LD_LIBRARY_PATH", "/lib32");
    put_app("11.8", "cudart", "");
    assert_errors(APP, "driver-too-old");
}

MACHINE_TEST(a_function_that_the_driver_lacks)
{
    put_gpu_system("535.54.03", "api=12020");
    put_text("/new.c", "int cuCtxCreate_v4(); void *create = cuCtxCreate_v4;");
    put_library("/plugin.so", NULL, "", "", "new.c $ROOT/usr/lib64/libcuda.so.1");
    assert_errors("/plugin.so", "symbol-missing");
    assert_prints("cuCtxCreate_v4");
    assert_prints("upgrade NVIDIA's driver");
}

MACHINE_TEST(the_state_of_the_driver)
{
    static const char *const cases[][3] = {
        {"init=802", "driver-not-ready", "fabricmanager"},
        {"init=999", "driver-not-ready", "nvidia_uvm"},
        {"init=3", "driver-not-ready", "could not start"},
        {"init=-1", "driver-not-ready", "crashed"},
        {"init=-2", "driver-not-ready", "did not finish"},
        {"init=100", "no-device", "nvidia-smi"},
        {"init=46", "device-busy", "busy"},
        {"mode=2", "device-busy", "prohibited"},
        {"mode=3", "", "exclusive mode"},
        {"gpus=61", "gpu-unsupported", "install a CUDA 12 build"}};
    put_gpu_system("580.65.06", "");
    put_app("13.0", "cudart", "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_driver("580.65.06", cases[i][0]);
        assert_errors(APP, cases[i][1]);
        assert_prints(cases[i][2]);
    }
}

MACHINE_TEST(embedded_gpu_code)
{
    static const char *const cases[][2] = {{"sm_80", ""},
                                           {"sm_70 sm_75", "gpu-unsupported"},
                                           {"sm_89 sm_90", "gpu-unsupported"},
                                           {"sm_80a", "gpu-unsupported"},
                                           {"sm_70 ptx_70_8.2", ""},
                                           {"sm_70 ptx_70_8.4", "ptx-too-new"},
                                           {"ptx_90_8.0", "gpu-unsupported"},
                                           {"sm_86 ptx_86_8.4", ""}};
    put_gpu_system("535.54.03", "api=12020\ngpus=86");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_program(APP, NULL, "", "", gpu_code(cases[i][0]));
        assert_errors(APP, cases[i][1]);
    }
    remove_file("/usr/lib64/libnvidia-ptxjitcompiler.so.1");
    assert_errors(APP, "");
    put_program(APP, NULL, "", "", gpu_code("ptx_52_7.8"));
    assert_errors(APP, "library-missing");
    assert_prints("cannot compile PTX");
}

MACHINE_TEST(nvrtc_must_suit_the_driver_and_the_gpu)
{
    put_gpu_system("530.30.02", "api=12010");
    put_package("/usr/lib64", "12.4", NULL);
    put_program(APP, "12.1", "nvrtc", "", "");
    assert_errors(APP, "ptx-too-new");
    assert_prints("nvidia-cuda-nvrtc-cu12");
    put_toolkit("12.1");
    assert_errors(APP, "ptx-too-new");
    assert_prints("\"fix\": \"cuprobe run -- ");
    put_driver("570.26", "api=12080\ngpus=120");
    assert_errors(APP, "gpu-unsupported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_driver),
        cmocka_unit_test(a_login_node_with_stubs_in_the_run_path),
        cmocka_unit_test(a_driver_where_ld_so_does_not_look),
        cmocka_unit_test(a_stub_wins),
        cmocka_unit_test(an_empty_driver),
        cmocka_unit_test(a_compat_driver_older_than_the_host),
        cmocka_unit_test(a_compat_driver_that_the_gpu_refuses),
        cmocka_unit_test(wsl),
        cmocka_unit_test(a_driver_below_the_floor),
        cmocka_unit_test(a_foreign_driver_is_not_the_cause),
        cmocka_unit_test(a_function_that_the_driver_lacks),
        cmocka_unit_test(the_state_of_the_driver),
        cmocka_unit_test(embedded_gpu_code),
        cmocka_unit_test(nvrtc_must_suit_the_driver_and_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
