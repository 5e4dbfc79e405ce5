/* cuprobe check, on each way that a program's libraries go wrong. */
#include "subjects.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define APP "/app"

static void put_healthy_driver(void)
{
    put_gpu_system("550.54.14", "api=12040");
}

static void on_path(const char *folders)
{
    set_path("LD_LIBRARY_PATH", folders);
}

MACHINE_TEST(healthy)
{
    put_healthy_driver();
    put_cache(put_toolkit("12.4"));
    put_program(APP, "12.4", "cusolver cufft nvrtc cudart", "", "");
    assert_errors(APP, "");
    assert_prints("\"version\": \"11.6.1\", \"cuda_major\": 12, \"found_by\": \"ld.so.cache\", "
                  "\"selected\": true, \"verified\": true");
    assert_exits(0, "PATH=$ROOT $BIN/cuprobe check app");
    assert_prints("it will load here");
    assert_exits(2, "$BIN/cuprobe check no-such-thing");
}

MACHINE_TEST(a_pin_gets_the_same_fix_as_from_the_loader)
{
    static const char fix[] =
        "make CUBRIDGE_CUDA_PATH name folders that hold them, or remove that pin";
    put_healthy_driver();
    put_toolkit("12.4");
    put_program(APP, "12.4", "cufft", "", "");
    put_sonames("/pinned", "12.4", "cudart");
    set_path("CUBRIDGE_CUDA_PATH", "/pinned");
    assert_errors(APP, "library-missing");
    assert_prints(fix);
    assert_exits(1, "$BIN/cuprobe find --json cufft");
    assert_prints(fix);

    assert_exits(0, "CUBRIDGE_CUDA_PATH= $BIN/cuprobe run -- $ROOT" APP);

    unsetenv("CUBRIDGE_CUDA_PATH");
    put_text("/etc/cubridge.conf", text("pin %s\n", at("/pinned")));
    assert_errors(APP, "library-missing");
    assert_prints("/pinned; set CUBRIDGE_CUDA_PATH to folders that hold these libraries");
    assert_exits(1, "$BIN/cuprobe find --json cufft");
    assert_prints("set CUBRIDGE_CUDA_PATH to folders that hold these libraries");
    assert_exits(0, "CUBRIDGE_CUDA_PATH=$ROOT/usr/local/cuda-12.4 $BIN/cuprobe run -- $ROOT" APP);
}

MACHINE_TEST(another_cuda_major)
{
    put_healthy_driver();
    put_cache(put_toolkit("12.4"));
    put_program(APP, "11.8", "cublasLt cufft cudart", "", "");
    assert_errors(APP, "wrong-major");
    assert_prints("built for CUDA 11; this machine has CUDA 12");
    assert_prints("libcublasLt.so.11, libcufft.so.10, libcudart.so.11.0");
    assert_prints("nvidia-cublas-cu11 nvidia-cufft-cu11 nvidia-cuda-runtime-cu11");

    put_wheels("/home/.local/share/cubridge/cu11-cublas-cufft-runtime", "11.8", NULL);
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);
}

MACHINE_TEST(another_cudnn_major)
{
    put_healthy_driver();
    put_package("/usr/lib64", "12.4", NULL);
    put_package("/usr/lib64", "cudnn8-cu11", NULL);
    put_program(APP, "12.4", "cublas", "libcudnn.so.9", "");
    assert_errors(APP, "wrong-major");
    assert_prints("built for CUDA 12 and cuDNN 9; this machine has cuDNN 8");
}

MACHINE_TEST(cudnn_built_for_another_cuda)
{
    put_healthy_driver();
    put_package("/usr/lib64", "11.8", NULL);
    put_package("/usr/lib64", "cudnn9-cu12", NULL);
    put_program(APP, "11.8", "cublas", "libcudnn.so.9", "");
    assert_errors(APP, "wrong-major");
    assert_prints("this cuDNN is built for CUDA 12; app is built for CUDA 11");
    assert_prints("nvidia-cudnn-cu11==9.*");
    put_package("/usr/lib64", "12.4", "cublasLt");
    assert_errors(APP, "");
}

MACHINE_TEST(links_from_one_major_to_another)
{
    put_healthy_driver();
    put_package("/cuda", "11.8", NULL);
    put_link("/cuda/libcublas.so.12", "libcublas.so.11");
    put_link("/cuda/libcudart.so.12", "libcudart.so.11.0");
    on_path("/cuda");
    put_program(APP, "12.4", "cublas", "libcudart.so.12", "");
    assert_errors(APP, "soname-mismatch");
    assert_prints("libcublas.so.12 is really libcublas.so.11");
    put_toolkit("12.4");
    assert_errors(APP, "soname-mismatch");
    assert_repaired(APP);
}

MACHINE_TEST(a_folder_that_is_only_on_path)
{
    put_healthy_driver();
    put_sonames("/somewhere", "12.4", "cufft");
    setenv("PATH", text("/usr/bin:%s", at("/somewhere")), 1);
    put_program(APP, "12.4", "cufft", "", "");
    assert_errors(APP, "not-on-path");
    assert_prints("PATH does not affect libraries");
    assert_prints("ldconfig");
    assert_repaired(APP);
}

MACHINE_TEST(a_front_library_without_its_parts)
{
    put_healthy_driver();
    put_sonames("/private", "cudnn9-cu12", "cudnn");
    put_program(APP, "cudnn9-cu12", "cudnn", "", "-Wl,--enable-new-dtags,-rpath,$ROOT/private");
    assert_errors(APP, "library-missing");
    assert_prints("libcudnn_graph.so.9, libcudnn_ops.so.9");
    put_wheels(SITE, "cudnn9-cu12", NULL);
    set_path("VIRTUAL_ENV", "/venv");
    assert_errors(APP, "not-on-path");
    assert_prints("/nvidia/cudnn/lib/libcudnn_ops.so.9");
    assert_prints("\"fix\": \"cuprobe run -- ");
}

MACHINE_TEST(builtins_beside_nvrtc_but_out_of_reach)
{
    put_healthy_driver();
    put_package("/cuda", "11.8", NULL);
    put_program(APP, "11.8", "nvrtc", "", "-Wl,--enable-new-dtags,-rpath,$ROOT/cuda");
    assert_errors(APP, "not-on-path");
    assert_prints("libnvrtc-builtins.so.11.8");
    put_program(APP, "11.8", "nvrtc", "", "-Wl,--disable-new-dtags,-rpath,$ROOT/cuda");
    assert_errors(APP, "");
}

MACHINE_TEST(names_that_no_run_time_package_has)
{
    put_healthy_driver();
    put_wheels(SITE, "11.8", NULL);
    on_path(SITE "/nvidia/cuda_runtime/lib:" SITE "/nvidia/cufft/lib");
    put_program(APP, NULL, "", "libcudart.so.11", "");
    assert_errors(APP, "not-on-path");
    assert_prints("no release has libcudart.so.11;");
    assert_repaired(APP);
    put_program(APP, NULL, "", "libcusolver.so", "");
    set_path("VIRTUAL_ENV", "/venv");
    assert_errors(APP, "not-on-path");
    assert_prints("development name");
    assert_exits(0, "$BIN/cuprobe run -- $ROOT/app");
}

MACHINE_TEST(alternative_names_need_only_one)
{
    put_healthy_driver();
    put_package("/usr/lib64", "11.8", NULL);
    put_program(APP, NULL, "", "libcublas.so.12 libcublas.so.11 libnccl.so.3", "");
    assert_errors(APP, "");
}

MACHINE_TEST(the_library_path_beats_a_runpath)
{
    put_healthy_driver();
    put_sonames("/own", "12.4", "cusparse nvJitLink");
    put_package("/module", "12.1", "nvJitLink");
    on_path("/module");
    put_program(APP, "12.4", "cusparse", "", "-Wl,--enable-new-dtags,-rpath,$ROOT/own");
    assert_errors(APP, "mixed-installs");
    assert_prints("nvJitLinkSince12040");
    assert_prints("(12.1.89, through LD_LIBRARY_PATH)");
    assert_repaired(APP);
}

MACHINE_TEST(cublas_and_cublaslt_from_two_installs)
{
    put_healthy_driver();
    put_package("/new", "12.4", "cublas");
    put_package("/old", "12.1", "cublas cublasLt");
    on_path("/new:/old");
    put_program(APP, "12.1", "cublas", "", "");
    assert_errors(APP, "mixed-installs");
    assert_repaired(APP);

    /* The other way round it loads. */
    put_package("/newer", "12.4", "cublasLt");
    on_path("/newer:/old");
    assert_errors(APP, "");
    assert_prints("\"mixed-installs\", \"severity\": \"warning\"");
}

MACHINE_TEST(cudnn_parts_from_two_installs)
{
    put_healthy_driver();
    put_sonames("/wheel", "cudnn9-cu12", NULL);
    put_library("/usr/lib64/libcudnn_engines_tensor_ir.so.9", NULL, "", "", "");
    on_path("/wheel");
    put_program(APP, "cudnn9-cu12", "cudnn", "", "");
    assert_errors(APP, ""); /* 9.8 never opens that part */

    put_text("/new.c",
             "int cudnnGetProperty(int part, int *value) { *value = part ? 20 : 9; return 0; }");
    put_library("/wheel/libcudnn.so.9", NULL, "", "", "new.c -Wl,--default-symver");
    assert_errors(APP, "mixed-installs");
    assert_prints("/usr/lib64/libcudnn_engines_tensor_ir.so.9");
}

MACHINE_TEST(an_old_library_in_an_rpath_needs_a_preload)
{
    put_healthy_driver();
    put_package("/old", "12.1", NULL);
    put_program(APP, "12.4", "cufft", "", "-Wl,--disable-new-dtags,-rpath,$ROOT/old");
    assert_errors(APP, "symbol-missing");
    put_toolkit("12.4");
    set_path("HOME", "/a home");
    put_text("/a home/.profile", "");
    set_path("TMPDIR", "/tmp");
    assert_errors(APP, "symbol-missing");
    assert_repaired(APP);
    assert_exits(0, "$BIN/cuprobe env $ROOT/app");
    assert_prints(text("export LD_PRELOAD=%s/cubridge-", at("/tmp")));
}

MACHINE_TEST(damaged_and_foreign_files)
{
    put_healthy_driver();
    put_program(APP, "12.4", "cufft", "", "");
    assert_errors(APP, "library-missing");
    on_path("/bad");
    put_sonames("/bad", "12.4", "cufft");
    assert_exits(0, "printf '\\1' | dd of=$ROOT/bad/libcufft.so.11 bs=1 seek=%d conv=notrunc",
                 EI_CLASS);
    assert_errors(APP, "wrong-architecture");
    put_link("/bad/libcufft.so.11", "gone");
    assert_errors(APP, "damaged-file");
    put_link("/bad/libcufft.so.11", "libcufft.so.11");
    assert_errors(APP, "damaged-file");
    remove_file("/bad/libcufft.so.11");
    assert_int_equal(mkfifo(at("/bad/libcufft.so.11"), 0644), 0);
    assert_errors(APP, "damaged-file");
    assert_errors("/bad/libcufft.so.11", "damaged-file");

    put_sonames("/bad", "12.4", "cufft");
    assert_int_equal(truncate(at("/bad/libcufft.so.11"), 4096), 0);
    put_toolkit("12.4");
    assert_errors(APP, "damaged-file");
    assert_prints("it has 4096 bytes and its headers need");
    assert_repaired(APP);
}

MACHINE_TEST(a_library_is_not_blamed_for_its_damaged_dependency)
{
    put_healthy_driver();
    put_program(APP, "12.4", "cublas", "", "");
    put_sonames("/bad", "12.4", NULL);
    on_path("/bad");
    assert_int_equal(truncate(at("/bad/libcublasLt.so.12"), 4096), 0);
    assert_errors(APP, "damaged-file");
    assert_prints("libcublasLt.so.12 is truncated");
}

static void check_as_an_ordinary_user(void)
{
    assert_exits(0, "cp $BIN/cuprobe $ROOT/cuprobe && chmod a+w $ROOT/output");
    assert_true(geteuid() != 0 || setuid(65534) == 0);
    assert_exits(1, "$ROOT/cuprobe check $ROOT/app");
    assert_prints("error[permission-denied]");
    assert_prints("chmod a+r");
    assert_exits(0, "$ROOT/cuprobe check $ROOT/tree");
    assert_prints("warning[permission-denied]");
    _exit(0);
}

MACHINE_TEST(unreadable_files_and_folders)
{
    put_healthy_driver();
    put_sonames("/usr/lib64", "12.4", "cufft");
    put_program(APP, "12.4", "cufft", "", "");
    put_text("/tree/closed/file", "");
    chmod(at("/usr/lib64/libcufft.so.11"), 0);
    chmod(at("/tree/closed"), 0);
    in_child(check_as_an_ordinary_user);
    chmod(at("/tree/closed"), 0755);
}

MACHINE_TEST(a_system_library_is_too_old_or_missing)
{
    put_healthy_driver();
    put_text("/old.map", "GLIBC_2.2 { global: *; };");
    put_library("/usr/lib64/libm.so.6", NULL, "", "", "-Wl,--version-script=old.map");
    put_package("/usr/lib64", "newer", "cufft");
    put_program(APP, "newer", "cufft", "", "");
    assert_errors(APP, "system-library-too-old");
    assert_prints("GLIBC_9.99");
    remove_file("/usr/lib64/libm.so.6");
    assert_errors(APP, "library-missing");
}

MACHINE_TEST(the_subject_is_never_run_and_a_library_may_crash)
{
    put_healthy_driver();
    put_text("/crash.c",
             "__attribute__((constructor)) void crash(void) { *(volatile int *)0 = 0; }");
    put_package("/usr/lib64", "12.4", NULL);
    put_library("/plugin.so", "12.4", "cufft", "", "crash.c");
    assert_errors("/plugin.so", "");
    put_library("/usr/lib64/libcufft.so.11", NULL, "", "", "crash.c");
    put_library("/plugin.so", NULL, "", "libcufft.so.11", "");
    assert_errors("/plugin.so", "damaged-file");
    assert_prints("libcufft.so.11 crashed");
}

MACHINE_TEST(a_thousand_folders_on_the_library_path)
{
    put_healthy_driver();
    put_toolkit("12.4");
    put_program(APP, "12.4", "cusolver", "", "");
    const char *path = "/0";
    for (int i = 1; i < 1000; i++)
        path = text("%s:/%d", path, i);
    on_path(path);
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);
}

MACHINE_TEST(a_bad_copy_that_ld_so_does_not_reach_is_still_the_cause)
{
    put_healthy_driver();
    put_program(APP, "12.4", "cublas cublasLt", "", "");
    put_text(text("%s/libcublasLt.so.12.4.5", put_toolkit("12.4")), "");
    assert_errors(APP, "damaged-file");
    assert_exits(0, "rm -r $ROOT/usr/local/cuda-12.4");
    put_toolkit("12.1");
    assert_errors(APP, "symbol-missing");
    put_program(APP, "11.8", "cublasLt", "", "");
    put_link("/usr/local/cuda-12.1/lib64/libcublasLt.so.11", "libcublasLt.so.12");
    assert_errors(APP, "soname-mismatch");
}

MACHINE_TEST(two_majors_in_one_process)
{
    put_healthy_driver();
    put_package("/usr/lib64", "12.4", "cudart");
    put_toolkit("11.8");
    put_toolkit("12.4");
    put_library("/own/libold.so", "11.8", "cublas", "", "");
    put_program(APP, "12.4", "cublas", "", "own/libold.so -Wl,-rpath,$ROOT/own");
    assert_errors(APP, "not-on-path not-on-path");
    assert_repaired(APP);
}

MACHINE_TEST(libraries_outside_the_catalog)
{
    put_healthy_driver();
    put_library("/libcufft.so.7.5", NULL, "", "", "");
    put_program(APP, NULL, "", "", "libcufft.so.7.5");
    remove_file("/libcufft.so.7.5");
    put_toolkit("12.4");
    assert_errors(APP, "wrong-major");
    put_library("/usr/local/cuda-7.5/lib64/libcufft.so.7.5", NULL, "", "", "");
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);

    /* Only once it is linked do its own needs show. */
    put_library("/usr/local/cuda-12.4/lib64/libcutensor.so.2", "12.4", "cublasLt", "", "");
    put_program(APP, NULL, "", "", "usr/local/cuda-12.4/lib64/libcutensor.so.2");
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);
}

MACHINE_TEST(a_dependency_opens_cuda_by_name)
{
    put_healthy_driver();
    put_package("/usr/lib64", "12.4", "cudart");
    put_library("/usr/lib64/libengine.so", NULL, "", "libcublas.so.12", "");
    put_program(APP, "12.4", "cudart", "", "usr/lib64/libengine.so");
    assert_errors(APP, "library-missing");
}

MACHINE_TEST(a_bad_preload_and_an_empty_file_in_an_rpath)
{
    put_healthy_driver();
    put_toolkit("12.4");
    put_text("/own/libcublasLt.so.12", "");
    put_program(APP, "12.4", "cublasLt cublas", "", "-Wl,--disable-new-dtags,-rpath,$ROOT/own");
    assert_errors(APP, "damaged-file not-on-path");
    assert_repaired(APP);

    put_program(APP, "12.4", "cusparse", "", "");
    put_package("/old", "12.1", "nvJitLink");
    on_path("/usr/local/cuda-12.4/lib64");
    assert_exits(1, "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$ROOT/old/libnvJitLink.so.12 "
                    "$BIN/cuprobe check $ROOT/app");
    assert_prints("LD_PRELOAD");
    assert_exits(0, "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$ROOT/old/libnvJitLink.so.12 "
                    "$BIN/cuprobe run -- $ROOT/app");
}

MACHINE_TEST(a_stale_cache_and_a_function_that_is_never_called)
{
    put_healthy_driver();
    put_package("/sw/lib", "12.4", NULL);
    put_text("/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n");
    put_text("/etc/ld.so.conf.d/sw.conf", "/sw/lib\n");
    put_text("/lazy.c", "void never(void); void call(void) { never(); }");
    put_library("/own/liblazy.so", NULL, "", "", "lazy.c -Wl,-z,lazy");
    put_program(APP, "12.4", "cufft", "", "own/liblazy.so -Wl,-rpath,$ROOT/own");
    assert_errors(APP, "not-on-path");
    assert_repaired(APP);
    assert_exits(0, "LD_LIBRARY_PATH=$ROOT/sw/lib $BIN/cuprobe check $ROOT/app");
    assert_prints("warning[symbol-missing]");

    put_text("/wrapper", text("#!/bin/sh\nexec \"%s\" \"$@\"\n", at(APP)));
    assert_exits(0, "chmod +x $ROOT/wrapper; $BIN/cuprobe run -- nice $ROOT/wrapper");
    assert_exits(0, "$BIN/cuprobe run -- sh -c \"cd / && $ROOT/app\"");
}

MACHINE_TEST(the_report_fits_a_terminal)
{
    put_healthy_driver();
    put_package("/usr/lib64", "12.4", NULL);
    put_program(APP, "11.8", "cublas cufft cudart cusparse nvrtc", "", "");
    assert_exits(1, "$BIN/cuprobe check $ROOT/app");
    assert_null(strchr(output, '\x1b'));
    assert_prints(" \\\n");
    for (const char *line = output; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 0, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy),
        cmocka_unit_test(a_pin_gets_the_same_fix_as_from_the_loader),
        cmocka_unit_test(another_cuda_major),
        cmocka_unit_test(another_cudnn_major),
        cmocka_unit_test(cudnn_built_for_another_cuda),
        cmocka_unit_test(links_from_one_major_to_another),
        cmocka_unit_test(a_folder_that_is_only_on_path),
        cmocka_unit_test(a_front_library_without_its_parts),
        cmocka_unit_test(builtins_beside_nvrtc_but_out_of_reach),
        cmocka_unit_test(names_that_no_run_time_package_has),
        cmocka_unit_test(alternative_names_need_only_one),
        cmocka_unit_test(the_library_path_beats_a_runpath),
        cmocka_unit_test(cublas_and_cublaslt_from_two_installs),
        cmocka_unit_test(cudnn_parts_from_two_installs),
        cmocka_unit_test(an_old_library_in_an_rpath_needs_a_preload),
        cmocka_unit_test(damaged_and_foreign_files),
        cmocka_unit_test(a_library_is_not_blamed_for_its_damaged_dependency),
        cmocka_unit_test(unreadable_files_and_folders),
        cmocka_unit_test(a_system_library_is_too_old_or_missing),
        cmocka_unit_test(the_subject_is_never_run_and_a_library_may_crash),
        cmocka_unit_test(a_thousand_folders_on_the_library_path),
        cmocka_unit_test(a_bad_copy_that_ld_so_does_not_reach_is_still_the_cause),
        cmocka_unit_test(two_majors_in_one_process),
        cmocka_unit_test(libraries_outside_the_catalog),
        cmocka_unit_test(a_dependency_opens_cuda_by_name),
        cmocka_unit_test(a_bad_preload_and_an_empty_file_in_an_rpath),
        cmocka_unit_test(a_stale_cache_and_a_function_that_is_never_called),
        cmocka_unit_test(the_report_fits_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
