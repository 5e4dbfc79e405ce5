/* cuprobe needs, which must agree with cuprobe check. */
#include "subjects.h"

#include "tests/support/runtime_marks.h"

#define APP "/opt/app/bin/app"

static void ask(const char *options)
{
    assert_exits(0, "$BIN/cuprobe needs %s %s", options, at(APP));
}

static const char *errors_on(const char *driver, int sm)
{
    return errors_of(text("--driver %s --arch %d %s", driver, sm, at(APP)));
}

MACHINE_TEST(needs_do_not_depend_on_what_is_installed)
{
    put_system();
    put_program(APP, "12.4", "cublas", "libcufft.so.11", gpu_code("sm_70 sm_80 ptx_80_8.4"));
    ask("--json");
    const char *bare = output;
    assert_prints("\"cuda_major\": 12,");
    assert_prints("\"driver\": \"525.60.13\"");
    assert_prints("\"architectures\": [70, 72, 75, 80, 86, 87, 88, 89, 90, 100,");
    assert_prints("{\"sm\": 80, \"driver\": \"525.60.13\", \"compiles_ptx\": false}");
    assert_prints("{\"sm\": 90, \"driver\": \"550\", \"compiles_ptx\": true}");
    assert_prints("\"gpu_code\": [\"sm_70\", \"sm_80\", \"compute_80@12.4\"]");
    assert_prints("{\"soname\": \"libcublas.so.12\", \"nvidia\": true, \"linked\": true, "
                  "\"brought\": false}");
    assert_prints("{\"soname\": \"libcufft.so.11\", \"nvidia\": true, \"linked\": false,");
    assert_prints("\"diagnostics\": []");
    put_driver("470.82.01", "api=11040\ngpus=37");
    put_cache(put_toolkit("12.4"));
    ask("--json");
    assert_string_equal(output, bare);
}

MACHINE_TEST(check_passes_on_just_those_machines)
{
    put_system();
    put_cache(put_toolkit("12.4"));
    put_program(APP, "12.4", "cudart", "", gpu_code("sm_70 ptx_80_8.4"));
    ask("");
    assert_prints("driver     525.60.13 or newer (CUDA 12.0)\n");
    assert_prints("GPUs       sm_70, sm_72, sm_75\n");
    assert_prints("sm_80, sm_86, sm_87, sm_89, sm_90 through PTX with driver 550");
    assert_string_equal(errors_on("525", 75), "");
    assert_string_equal(errors_on("520", 75), "driver-too-old");
    assert_string_equal(errors_on("550", 80), "");
    assert_string_equal(errors_on("545", 80), "ptx-too-new");
    assert_string_equal(errors_on("580", 61), "gpu-unsupported");
}

MACHINE_TEST(what_it_brings_has_needs_too)
{
    put_system();
    put_package("/opt/app/lib", "12.4", "nvrtc nvrtc-builtins");
    put_text("/new.c", "int getrandom(); void *since_2_25 = getrandom;\n");
    put_library("/opt/app/lib/libkernels.so", NULL, "", "", text("new.c %s", gpu_code("sm_90a")));
    put_library(APP, "12.4", "nvrtc", "", "opt/app/lib/libkernels.so -Wl,-rpath,'$ORIGIN/../lib'");
    ask("");
    assert_prints("driver     550 or newer (CUDA 12.4)\nGPUs       sm_90");
    assert_prints("glibc      2.25 or newer\n");
    assert_prints("brings     libnvrtc.so.12");
    assert_null(strstr(output, "libkernels.so"));
}

MACHINE_TEST(kernels_in_a_library_apart_count_or_are_missed_aloud)
{
    put_system();
    put_library("/opt/engine/libengine.so", "12.4", "cudart", "", gpu_code("sm_90"));
    put_program(APP, NULL, "", "", "opt/engine/libengine.so");
    ask("");
    assert_prints("libengine.so was not found");
    set_path("LD_LIBRARY_PATH", "/opt/engine");
    ask("");
    assert_prints("GPUs       sm_90\n");
}

MACHINE_TEST(a_static_runtime_gives_the_major)
{
    put_system();
    put_text("/runtime.c", "#include <dlfcn.h>\nconst char held[] = \"" RUNTIME_13 "\";\n"
                           "void *open_held(void) { return dlopen(held, RTLD_NOW); }\n");
    put_program(APP, NULL, "", "", "runtime.c");
    ask("");
    assert_prints("CUDA       13\ndriver     580.65.06 or newer (CUDA 13.0)\nGPUs       sm_75,");
}

MACHINE_TEST(what_has_no_cuda_or_cannot_be_read_says_so)
{
    put_system();
    put_program(APP, NULL, "", "", "");
    ask("--json");
    assert_prints("\"cuda_major\": null");
    assert_prints("\"driver\": null");
    assert_prints("\"code\": \"cpu-only-build\"");
    assert_exits(1, "truncate -s 300 %s && $BIN/cuprobe needs %s", at(APP), at(APP));
    assert_prints("error[damaged-file]");
    assert_exits(2, "$BIN/cuprobe needs $ROOT/absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_do_not_depend_on_what_is_installed),
        cmocka_unit_test(check_passes_on_just_those_machines),
        cmocka_unit_test(what_it_brings_has_needs_too),
        cmocka_unit_test(kernels_in_a_library_apart_count_or_are_missed_aloud),
        cmocka_unit_test(a_static_runtime_gives_the_major),
        cmocka_unit_test(what_has_no_cuda_or_cannot_be_read_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
