/* cuprobe on a program that has cubridge's link libraries. The oracle is the program itself. */
#include "subjects.h"

#include "loader/base/files.h"
#include "loader/search/process.h"
#include "tests/support/runtime_marks.h"

#include <stdlib.h>

#define APP "/shared/bin/app"
#define CUPROBE "cd $ROOT && $BIN/cuprobe "

static void link_as(const char *path, const char *flags)
{
    /* A sanitizer brings libraries of its own. */
    cbr_arena arena = {0};
    cbr_list objects = cbr_loaded_objects(&arena);
    CBR_FOR_EACH (const char, object, objects)
        if (!cbr_exists(at(text("/usr/lib64/%s", cbr_base_name(object)))))
            put_link(text("/usr/lib64/%s", cbr_base_name(object)), object);
    cbr_arena_free(&arena);
    put_text(path, "");
    assert_exits(0,
                 "cd $ROOT && " COMPILER " -s -Wl,--gc-sections,--undefined=main -o %s %s "
                 "$BIN/../tests/liblinked_subject.a -L$BIN/../lib -lcubridge_cufft "
                 "-lcubridge_cublas -lcubridge_cusolver -lcubridge_cuda -lcubridge_link "
                 "-l:libcubridge.a -pthread -ldl",
                 path + 1, flags);
}

static void put_machine(const char *release, const char *settings)
{
    put_gpu_system(release, settings);
    link_as(APP, "");
}

static const char *with_runtime(const char *marks)
{
    put_text("/runtime.c", text("const char marks[] = \"%s\";\n", marks));
    return "runtime.c -Wl,--undefined=marks";
}

static void assert_gets(const char *cufft)
{
    assert_exits(0, "$ROOT" APP " start");
    assert_prints(cufft);
    assert_exits(0, CUPROBE "check --strict shared/bin/app");
    assert_prints(cufft);
    assert_prints("cuBLAS ");
}

static void assert_both_fail(const char *code)
{
    assert_exits(1, "$ROOT" APP " start");
    assert_prints(text("error[%s]", code));
    assert_errors(APP, code);
}

MACHINE_TEST(it_gets_the_newest_major_that_the_driver_runs)
{
    put_machine("550.54.14", "api=12040\ngpus=80");
    assert_both_fail("library-missing");
    assert_prints("nvidia-cufft-cu12");
    put_toolkit("13.0");
    assert_both_fail("driver-too-old");
    assert_prints("or use CUDA 12");
    put_toolkit("11.8");
    assert_gets("cuFFT 10.9");
    put_toolkit("12.4");
    assert_gets("cuFFT 11.2");
    setenv("CUBRIDGE_CUDA", "11", 1);
    assert_gets("cuFFT 10.9");
}

MACHINE_TEST(one_major_must_have_all_that_it_calls)
{
    put_machine("580.65.06", "api=13000\ngpus=80");
    put_package("/usr/local/cuda-13.0/lib64", "13.0", "cublas cublasLt");
    assert_both_fail("library-missing");
    put_package("/usr/local/cuda-11.8/lib64", "11.8", "cublas cublasLt cufft");
    assert_gets("cuFFT 10.9");
}

MACHINE_TEST(each_linker_keeps_the_marks_of_what_is_called)
{
    static const char *const linkers[] = {"bfd", "gold", "lld"};
    put_gpu_system("580.65.06", "api=13000\ngpus=80");
    put_package("/usr/local/cuda-13.0/lib64", "13.0", "cublas cublasLt");
    put_package("/usr/local/cuda-11.8/lib64", "11.8", "cublas cublasLt cufft");
    for (size_t i = 0; i < CBR_COUNT(linkers); i++) {
        if (shell("command -v ld.%s", linkers[i]) != 0)
            continue;
        link_as(APP, text("-fuse-ld=%s", linkers[i]));
        assert_gets("cuFFT 10.9");
    }
}

MACHINE_TEST(only_what_its_loader_searches_counts)
{
    put_machine("550.54.14", "api=12040\ngpus=80");
    put_package("/shared/lib", "12.4", NULL);
    assert_both_fail("library-missing");
    assert_prints(text("export LD_LIBRARY_PATH=%s", at("/shared/lib")));
    link_as(APP, "'-Wl,-rpath,$ORIGIN/../lib'");
    assert_gets("cuFFT 11.2");
}

MACHINE_TEST(the_prefix_that_counts_is_the_programs_and_not_cuprobes)
{
    put_machine("550.54.14", "api=12040\ngpus=80");
    put_text("/tools/pyvenv.cfg", "");
    put_wheels("/tools/lib/python3.11/site-packages", "12.4", NULL);
    assert_exits(0, "cd $ROOT && mkdir tools/bin && cp $BIN/cuprobe tools/bin");
    assert_exits(1, "$ROOT/tools/bin/cuprobe check $ROOT" APP);
    assert_prints("error[library-missing]");
    assert_exits(0, "cd $ROOT && mv tools/lib tools/pyvenv.cfg shared");
    assert_gets("cuFFT 11.2");
}

MACHINE_TEST(a_choice_that_depends_on_the_first_call_is_a_doubt)
{
    put_machine("580.65.06", "api=13000\ngpus=70");
    put_toolkit("13.0");
    assert_both_fail("gpu-unsupported");
    put_toolkit("12.4");
    assert_exits(0, "$ROOT" APP " start && $ROOT" APP);
    assert_string_equal(output, "cuFFT 11.2cuFFT 12.0");
    assert_errors(APP, "");
    assert_prints("\"verdict\": \"cannot-tell\"");
    assert_prints("export CUBRIDGE_CUDA=12");
    setenv("CUBRIDGE_CUDA", "12", 1);
    assert_gets("cuFFT 11.2");
}

MACHINE_TEST(only_a_runtime_needs_the_driver_where_ld_so_looks)
{
    put_system();
    put_kernel_module("550.54.14");
    put_driver_library("/usr/local/nvidia/lib64", "550.54.14", "api=12040\ngpus=80");
    put_toolkit("12.4");
    link_as(APP, "");
    assert_gets("cuFFT 11.2");
    link_as(APP, with_runtime(RUNTIME_12));
    assert_errors(APP, "not-on-path");
}

MACHINE_TEST(its_runtime_and_its_kernels_are_still_judged)
{
    put_gpu_system("550.54.14", "api=12040\ngpus=80");
    put_toolkit("12.4");
    link_as(APP, with_runtime(RUNTIME_13));
    assert_errors(APP, "driver-too-old");
    assert_prints("runtime that is linked into app");
    link_as(APP, text("%s -Wl,--no-gc-sections", gpu_code("sm_90")));
    assert_errors(APP, "gpu-unsupported");
}

MACHINE_TEST(a_module_needs_the_major_in_its_name)
{
    put_gpu_system("580.65.06", "api=13000\ngpus=80");
    put_toolkit("12.4");
    link_as("/shared/cubridge-cuda12.so", "-shared");
    link_as("/shared/cubridge-cuda13.so", "-shared");
    assert_errors("/shared/cubridge-cuda12.so", "");
    assert_errors("/shared/cubridge-cuda13.so", "wrong-major");
    assert_exits(0, CUPROBE "check --strict shared");
    assert_prints("cubridge-cuda13.so is an optional back end");
    assert_exits(1, CUPROBE "check --driver 470 --arch 80 shared");
}

MACHINE_TEST(a_program_that_also_opens_providers_stays_in_doubt)
{
    put_gpu_system("550.54.14", "api=12040\ngpus=80");
    put_toolkit("12.4");
    link_as(APP, "-Wl,--undefined=cubridge_open");
    assert_errors(APP, "");
    assert_prints("\"verdict\": \"cannot-tell\"");
    assert_prints("app has cubridge's loader in it");
}

MACHINE_TEST(run_and_trace_leave_the_choice_to_it)
{
    put_machine("550.54.14", "api=12040\ngpus=80");
    assert_exits(1, "$ROOT" APP);
    const char *alone = output;
    assert_exits(1, CUPROBE "run -- $ROOT" APP);
    assert_string_equal(output, alone);
    put_toolkit("12.4");
    assert_exits(0, CUPROBE "run -- $ROOT" APP);
    assert_string_equal(output, "cuFFT 11.2");
    assert_exits(0, CUPROBE "trace -- $ROOT" APP);
    assert_null(strstr(output, "error["));
}

MACHINE_TEST(a_stated_machine_gets_its_own_major)
{
    put_machine("580.65.06", "api=13000\ngpus=90");
    put_toolkit("13.0");
    assert_string_equal(errors_of("--driver 535 --arch 80 $ROOT" APP), "driver-too-old");
    put_toolkit("11.8");
    assert_exits(0, CUPROBE "check --strict --driver 470 --arch 70 $ROOT" APP);
    assert_prints("cuFFT 10.9");
    assert_exits(0, CUPROBE "check --strict --driver 580 --arch 90 $ROOT" APP);
    assert_prints("cuFFT 12.0");
}

static void assert_on(const char *file, int status, const char *words)
{
    assert_exits(status, CUPROBE "check --strict --json --on %s $ROOT" APP, file);
    assert_prints(words);
    assert_null(strstr(output, "/cuprobe-"));
}

MACHINE_TEST(a_profiled_machine_has_its_own_folders_and_cache)
{
    if (!READS_PROFILES)
        skip();
    put_machine("550.54.14", "api=12040\ngpus=80");
    assert_exits(0, CUPROBE "profile --out bare.json");
    put_package("/opt/own/lib", "11.8", NULL);
    put_cache("/opt/own/lib");
    assert_exits(0, CUPROBE "profile --out cached.json && rm -r opt/own etc/ld.so.cache");
    put_toolkit("12.4");
    assert_exits(0, CUPROBE "profile --out toolkit.json && rm -r usr/local");
    put_package("/shared/cuda/lib64", "12.4", NULL);
    put_link("/usr/local/cuda", at("/shared/cuda"));
    assert_exits(0, CUPROBE "profile --out link.json && rm -r usr/local");

    put_toolkit("12.1");
    put_cache("/shared/cuda/lib64");
    assert_on("bare.json", 1, "\"code\": \"library-missing\"");
    assert_on("cached.json", 0, "/opt/own/lib/libcufft.so.10");
    assert_on("toolkit.json", 0, "/libcufft.so.11");
    assert_prints("/usr/local/cuda-12.4/");
    assert_on("link.json", 0, "/shared/cuda/lib64/libcufft.so.11");
    set_path("CUBRIDGE_CUDA_PATH", "/usr/local/cuda-12.4/lib64");
    assert_on("toolkit.json", 0, "/libcufft.so.11");
    assert_on("cached.json", 1, "CUBRIDGE_CUDA_PATH");
    set_path("CUBRIDGE_CUDA_PATH", "/shared/cuda");
    assert_on("bare.json", 0, "/shared/cuda/lib64/libcufft.so.11");
}

MACHINE_TEST(needs_names_the_libraries_and_leaves_the_driver_to_the_runtime)
{
    put_system();
    link_as(APP, "");
    assert_exits(0, CUPROBE "needs shared/bin/app");
    assert_prints("takes      cuBLAS, cuFFT from any of CUDA 11, 12 and 13 that the driver runs\n");
    assert_prints("driver     450.80.02 or newer");
    link_as(APP, with_runtime(RUNTIME_12));
    assert_exits(0, CUPROBE "needs --json shared/bin/app");
    const char *bare = output;
    assert_prints("\"link_libraries\": [\"cublas\", \"cufft\"]");
    assert_prints("\"link_majors\": [11, 12, 13]");
    assert_prints("\"cuda_majors\": [12]");
    assert_prints("\"driver\": \"525.60.13\"");
    assert_prints("\"diagnostics\": []");
    put_package("/shared/cuda/lib64", "13.0", NULL);
    set_path("CUDA_HOME", "/shared/cuda");
    assert_exits(0, CUPROBE "needs --json shared/bin/app");
    assert_string_equal(output, bare);
}

MACHINE_TEST(each_provider_needs_a_module_of_its_own)
{
    put_gpu_system("550.54.14", "api=12040\ngpus=80");
    put_toolkit("12.4");
    link_as("/shared/one/cubridge-cuda12.so", "-shared");
    link_as("/shared/one/cubridge-cuda13.so", "-shared");
    assert_exits(0, CUPROBE "check --strict shared");
    link_as("/shared/two/cubridge-cuda13.so", "-shared");
    assert_errors("/shared", "driver-too-old");
}

MACHINE_TEST(the_module_to_mend_is_one_that_the_driver_runs)
{
    put_gpu_system("520.61.05", "api=11080\ngpus=80");
    for (int major = 11; major <= 13; major++)
        link_as(text("/shared/cubridge-cuda%d.so", major), "-shared");
    assert_errors("/shared", "library-missing");
    assert_prints("nvidia-cublas-cu11");
    assert_prints("it is for CUDA 12, and there is one for CUDA 11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_the_newest_major_that_the_driver_runs),
        cmocka_unit_test(one_major_must_have_all_that_it_calls),
        cmocka_unit_test(each_linker_keeps_the_marks_of_what_is_called),
        cmocka_unit_test(only_what_its_loader_searches_counts),
        cmocka_unit_test(the_prefix_that_counts_is_the_programs_and_not_cuprobes),
        cmocka_unit_test(a_choice_that_depends_on_the_first_call_is_a_doubt),
        cmocka_unit_test(only_a_runtime_needs_the_driver_where_ld_so_looks),
        cmocka_unit_test(its_runtime_and_its_kernels_are_still_judged),
        cmocka_unit_test(a_module_needs_the_major_in_its_name),
        cmocka_unit_test(the_module_to_mend_is_one_that_the_driver_runs),
        cmocka_unit_test(each_provider_needs_a_module_of_its_own),
        cmocka_unit_test(a_program_that_also_opens_providers_stays_in_doubt),
        cmocka_unit_test(run_and_trace_leave_the_choice_to_it),
        cmocka_unit_test(a_stated_machine_gets_its_own_major),
        cmocka_unit_test(a_profiled_machine_has_its_own_folders_and_cache),
        cmocka_unit_test(needs_names_the_libraries_and_leaves_the_driver_to_the_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
