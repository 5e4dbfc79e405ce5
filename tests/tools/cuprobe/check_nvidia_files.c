/* NVIDIA's libraries outside the catalog: the driver's own, and those of names that are new. */
#include "python_subjects.h"

#include "loader/search/machine.h"

static const char app[] = "/opt/app/bin/app";

static void put_gpu(void)
{
    put_gpu_system("550.54.14", "api=12040");
    set_path("LD_LIBRARY_PATH", "/usr/lib64");
}

/* One of a driver's libraries, with its soname's link. Its function `start` gives `status`. */
static void put_part(const char *folder, const char *stem, const char *release, int status)
{
    put_text("/part.c", text("int start(void) { return %d; }", status));
    put_library(text("%s/%s.so.%s", folder, stem, release), NULL, "", "",
                text("part.c -Wl,-soname,%s.so.1", stem));
    put_link(text("%s/%s.so.1", folder, stem), text("%s.so.%s", stem, release));
}

static void put_user_of(const char *library)
{
    put_text("/user.c", "#include <stdlib.h>\nint start(void);\n"
                        "__attribute__((constructor)) static void go(void) { exit(start()); }");
    put_program(app, NULL, "", "", text("user.c %s", at(library)));
}

MACHINE_TEST(a_driver_s_library_must_be_of_the_kernel_module_s_release)
{
    static const char *const stems[] = {"libnvidia-ml", "libnvcuvid"};
    put_gpu();
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
        const char *good = text("/usr/lib64/%s.so.550.54.14", stems[i]);
        put_part("/usr/lib64", stems[i], "550.54.14", 0);
        put_user_of(good);
        assert_verdict(app, "loads");

        put_part("/usr/lib64", stems[i], "570.86.15", 18);
        assert_errors(app, "driver-mismatch");
        assert_prints("is of driver 570.86.15, but the kernel module is 550.54.14");
        assert_prints(text("good   %s", at(good)));
        assert_repaired(app);

        remove_file(good);
        assert_errors(app, "driver-mismatch");
        assert_null(strstr(output, "cuprobe run"));
    }
    put_program(app, NULL, "", "libcuda.so.1 libnvidia-ml.so.1", "");
    assert_verdict(app, "cannot-tell");
}

MACHINE_TEST(a_compat_driver_has_its_own_compiler_and_the_host_s_nvml)
{
    const char *compat = "/usr/local/cuda/compat";
    put_gpu();
    put_part("/usr/lib64", "libnvidia-ml", "550.54.14", 0);
    put_driver_library(compat, "570.86.15", "api=12080");
    put_part(compat, "libnvidia-ptxjitcompiler", "570.86.15", 0);
    set_path("LD_LIBRARY_PATH", text("%s:/usr/lib64", compat));
    put_program(app, NULL, "", "libcuda.so.1",
                text("usr/lib64/libnvidia-ml.so.1 %s", gpu_code("ptx_52_8.4")));
    assert_verdict(app, "loads");
    assert_null(strstr(output, "driver-mismatch"));

    put_part(compat, "libnvidia-ptxjitcompiler", "550.54.14", 0);
    assert_errors(app, "driver-mismatch");
    assert_prints("but libcuda is 570.86.15");
    assert_prints("cuprobe run");

    put_program(app, NULL, "", "libcuda.so.1", "");
    assert_verdict(app, "loads");
}

MACHINE_TEST(a_copy_that_has_the_symbol_is_named)
{
    const char *old = "/usr/local/cuda-12.4/lib64/libcupti.so.12";
    const char *wheel = SITE "/nvidia/cuda_cupti/lib/libcupti.so.12";
    put_venv();
    put_library(old, NULL, "", "", with_symbols("cuptiOld", ""));
    put_library(wheel, NULL, "", "", with_symbols("cuptiOld cuptiNew", ""));
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-12.4/lib64:/usr/lib64");
    put_program(app, NULL, "", "", text("%s %s", with_symbols("", "cuptiOld"), at(wheel)));
    assert_verdict(app, "loads");

    put_program(app, NULL, "", "", text("%s %s", with_symbols("", "cuptiOld cuptiNew"), at(wheel)));
    assert_errors(app, "symbol-missing");
    assert_prints(text("good   %s", at(wheel)));
    assert_repaired(app);

    put_library(wheel, NULL, "", "", with_symbols("cuptiNew", ""));
    assert_errors(app, "symbol-missing");
    assert_null(strstr(output, "good   "));
}

MACHINE_TEST(a_new_name_is_nvidia_s_by_its_place)
{
    static const char *const places[] = {
        SITE "/nvidia/new/lib/libcunew.so.1", SITE "/foo/lib/libfoo.so.2",
        "/usr/local/cuda-13.0/lib64/libbar.so.3",
        "/usr/local/cuda-13.0/targets/" CBR_PROCESSOR "-linux/lib/libbaz.so.4"};
    put_venv();
    set_path("LD_LIBRARY_PATH", "/usr/lib64");
    put_distribution("nvidia-foo-cu13", "1.0", "foo/lib/libfoo.so.2", "");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        put_library(places[i], NULL, "", "", "");
        put_program(app, NULL, "", "", at(places[i]));
        assert_errors(app, "not-on-path");
        assert_prints(text("found  %s", at(places[i])));
        assert_repaired(app);

        put_library(SITE "/engine/_C.abi3.so", NULL, "", "", at(places[i]));
        assert_errors(SITE "/engine/_C.abi3.so", "not-on-path");
        assert_prints("cuprobe run --for");
        put_program("/host", NULL, "", at(SITE "/engine/_C.abi3.so"), "");
        assert_exits(0, "$BIN/cuprobe run --for %s -- $ROOT/host", at(SITE "/engine"));
    }
}

MACHINE_TEST(others_libraries_and_system_runtimes_are_not_brought_along)
{
    static const char *const places[] = {SITE "/other/lib/libother.so.1",
                                         SITE "/nvidia/new/lib/libstdc++.so.7",
                                         "/home/conda/envs/cuda/lib/libthird.so.1"};
    put_venv();
    put_text("/home/conda/envs/cuda/conda-meta/history", "");
    put_sonames("/home/conda/envs/cuda/lib", "13.0", "cudart");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        put_library(places[i], NULL, "", "", "");
        put_program(app, NULL, "", "libcuda.so.1", at(places[i]));
        set_path("LD_LIBRARY_PATH", "/usr/lib64");
        assert_errors(app, "library-missing");
        assert_null(strstr(output, "cuprobe run"));
    }
}

MACHINE_TEST(a_wheel_with_modules_loads_its_own_libraries)
{
    put_venv();
    put_library(SITE "/nvidia/dali/libdali.so", NULL, "", "", "");
    put_distribution("nvidia-dali", "1.0", "nvidia/dali/libdali.so nvidia/dali/backend.abi3.so",
                     "");
    put_library(SITE "/plugin/libplugin.so", NULL, "", "", at(SITE "/nvidia/dali/libdali.so"));
    assert_errors(SITE "/plugin/libplugin.so", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_s_library_must_be_of_the_kernel_module_s_release),
        cmocka_unit_test(a_compat_driver_has_its_own_compiler_and_the_host_s_nvml),
        cmocka_unit_test(a_copy_that_has_the_symbol_is_named),
        cmocka_unit_test(a_new_name_is_nvidia_s_by_its_place),
        cmocka_unit_test(others_libraries_and_system_runtimes_are_not_brought_along),
        cmocka_unit_test(a_wheel_with_modules_loads_its_own_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
