/* Which failures trace blames, and whether its fixes work. */
#include "subjects.h"

#include <stdlib.h>

/* It opens each of its arguments, so no name stands in its file. "-" closes the last one again, and
 * a number is its exit status. It fails at once on a name that follows "!". */
static const char opener[] = "#include <dlfcn.h>\n#include <stdlib.h>\n"
                             "int main(int n, char **words) { void *last = 0;\n"
                             "for (char **w = words + 1; *w; w++)\n"
                             "  if (**w == '-') dlclose(last);\n"
                             "  else if (**w >= '0' && **w <= '9') return atoi(*w);\n"
                             "  else if (**w != '!') last = dlopen(*w, RTLD_NOW);\n"
                             "  else if (!dlopen(*w + 1, RTLD_NOW)) return 1;\n"
                             "return 0; }\n";

/* An audit module of the user's own, which hides any CUDA that the real machine has. */
static const char blinkers[] =
    "#define _GNU_SOURCE\n#include <link.h>\n"
    "unsigned la_version(unsigned version) { return version; }\n"
    "char *la_objsearch(const char *path, uintptr_t *cookie, unsigned rule) {\n"
    "  const char *name = path;\n"
    "  for (const char *p = path; *p; p++) if (*p == '/') name = p + 1;\n"
    "  int cuda = name[3] == 'n' || (name[3] == 'c' && name[4] == 'u');\n"
    "  return cuda && rule & (LA_SER_CONFIG | LA_SER_DEFAULT) ? 0 : (char *)path; }\n";

static void compile(const char *source, const char *flags)
{
    put_text("/source.c", source);
    assert_exits(0, "cd $ROOT && cc -w -fPIC source.c %s -ldl", flags);
}

/* The real ld.so does not know the machine's folders, so the driver's is on the library path. */
static void put_opener(const char *settings)
{
    put_gpu_system("550.54.14", settings);
    compile(opener, "-o app");
    compile(blinkers, "-shared -nostdlib -o blinkers.so");
    set_path("LD_LIBRARY_PATH", "/usr/lib64");
    set_path("LD_AUDIT", "/blinkers.so");
}

static void assert_traced(int status, const char *verdict, const char *command)
{
    assert_exits(status, "cd $ROOT && $BIN/cuprobe trace --json --output report -- %s", command);
    assert_exits(0, "cat $ROOT/report");
    assert_prints(text("\"verdict\": \"%s\"", verdict));
}

static void assert_blames(const char *code, const char *part)
{
    assert_prints(text("\"diagnostics\": [\n  {\"code\": \"%s\", \"severity\": \"error\"", code));
    assert_prints(part);
}

/* Runs the first line of the last report's first fix. */
static void assert_fix_works(void)
{
    assert_prints("\"fix\": \"cuprobe run ");
    const char *fix = strstr(output, "\"fix\": \"") + strlen("\"fix\": \"");
    assert_exits(0, "cd $ROOT && $BIN/%.*s", (int)strcspn(fix, "\\\""), fix);
    assert_string_equal(output, "");
}

MACHINE_TEST(a_name_built_at_run_time_is_explained_and_repaired)
{
    put_opener("api=12040");
    assert_traced(1, "will-not-load", "./app '!libcublas.so.12'");
    assert_blames("library-missing", "needs  libcublas.so.12");
    put_toolkit("12.4");
    assert_traced(1, "will-not-load", "sh -c \"./app '!libcublas.so.12' || exit 1\"");
    assert_blames("not-on-path", "--opens libcublas.so.12 -- sh -c ");
    assert_traced(1, "will-not-load", "./app '!libcublas.so.12'");
    assert_fix_works();
    assert_traced(1, "will-not-load",
                  "env LD_LIBRARY_PATH=$ROOT/usr/lib64/ ./app '!libcublas.so.12'");
    assert_prints(" --library-path ");
    assert_fix_works();
    assert_exits(0, "cd $ROOT && eval \"$($BIN/cuprobe env --opens libcufft.so.11 ./app)\" && "
                    "./app '!libcufft.so.11'");
}

MACHINE_TEST(a_program_that_cannot_start_is_explained_and_repaired)
{
    put_opener("api=12040");
    put_toolkit("12.4");
    put_program("/linked", "12.4", "cublas cufft", "", "");
    assert_traced(127, "will-not-load", "./linked");
    assert_blames("not-on-path", "needs  libcublas.so.12, libcufft.so.11");
    assert_fix_works();
    assert_traced(0, "will-not-load", "sh -c './linked; true'");
    assert_traced(0, "loads", "sh -c 'ldd ./app'");
}

MACHINE_TEST(falling_back_on_the_cpu_is_not_health)
{
    put_opener("api=12040");
    assert_traced(0, "will-not-load", "./app libcudart.so.13 libcudart.so.12 libcudart.so");
    assert_blames("library-missing", "needs  libcudart.so.12");
    put_sonames("/usr/lib64", "12.4", "cudart");
    assert_traced(0, "loads", "./app libcudart.so.13 libcudart.so.12 libcudart.so");
    assert_traced(0, "will-not-load", "./app libcudart.so.12 libcufft.so.11");
    put_library("/libbackend.so", "12.4", "cufft", "", "");
    assert_traced(0, "will-not-load", "./app ./libbackend.so");
    assert_blames("library-missing", "libbackend.so needs");
}

MACHINE_TEST(a_probe_is_not_blamed)
{
    put_opener("api=12040");
    put_sonames("/usr/lib64", "12.4", "cufft");
    assert_traced(0, "loads", "./app libcufft.so.11 libnvinfer.so.10 libnccl.so.2 libcudnn.so.9");
    assert_prints("did without: libnvinfer.so.10, libnccl.so.2, libcudnn.so.9");
    assert_traced(3, "loads", "./app libnvinfer.so.10 libcufft.so.11 3");
    assert_traced(3, "cannot-tell", "./app libcufft.so.11 libnvinfer.so.10 3");
    assert_prints("app did not find libnvinfer.so.10");
    put_link("/alias.so", at("/usr/lib64/libcufft.so.11"));
    assert_traced(3, "loads", "./app libcufft.so.11 ./alias.so 3");
}

MACHINE_TEST(a_build_that_cannot_start_may_give_way_to_another)
{
    put_opener("api=12040");
    put_sonames("/usr/lib64", "12.4", "cufft");
    put_program("/v11/runner", "11.8", "cufft", "", "");
    put_program("/v12/runner", "12.4", "cufft", "", "");
    assert_traced(0, "loads", "sh -c 'v11/runner || v12/runner'");
    assert_traced(0, "will-not-load", "sh -c 'v11/runner || true'");
}

MACHINE_TEST(a_failure_on_a_symbol_is_told_from_a_dlclose)
{
    static const char *const layouts[] = {"-Wl,-z,relro", "-Wl,-z,norelro"};
    put_opener("api=12040");
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        compile("int good(void) { return 1; }", text("-shared -o good.so %s", layouts[i]));
        compile("int gone(); int f() { return gone(); }", text("-shared -o bad.so %s", layouts[i]));
        assert_traced(3, "loads", "./app ./good.so - 3");
        assert_prints("\"result\": \"unloaded\"");
        assert_traced(1, "will-not-load", "./app '!./bad.so'");
        assert_blames("symbol-missing", "\"result\": \"given-up\"");
        assert_prints("gone");
    }
}

MACHINE_TEST(a_function_that_is_bound_at_its_call_is_named)
{
    put_opener("api=12040");
    compile("int gone(void) { return 0; }", "-shared -o usr/lib64/libold.so");
    compile("int gone(); int main(int n) { return n > 1 && gone(); }",
            "-o lazy -Lusr/lib64 -lold -Wl,-z,lazy");
    compile("int other;", "-shared -o usr/lib64/libold.so");
    assert_traced(0, "loads", "./lazy");
    assert_traced(127, "will-not-load", "./lazy call");
    assert_blames("symbol-missing", "gone");
}

MACHINE_TEST(the_driver_and_the_gpus_are_judged_for_what_was_loaded)
{
    put_opener("api=12040\ngpus=80");
    put_sonames("/usr/lib64", "13.0", "cudart");
    assert_traced(0, "will-not-load", "./app libcudart.so.13");
    assert_blames("driver-too-old", "CUDA 13");
    assert_exits(0, "$BIN/cuprobe trace --no-gpu -- $ROOT/app libcudart.so.13");
    assert_prints("it loads here");
    put_library("/hopper.so", NULL, "", "", gpu_code("sm_90a"));
    put_library("/ampere.so", NULL, "", "", gpu_code("sm_80"));
    assert_traced(0, "will-not-load", "./app ./hopper.so");
    assert_blames("gpu-unsupported", "hopper.so");
    assert_traced(0, "loads", "./app ./hopper.so ./ampere.so");
}

MACHINE_TEST(each_process_is_judged_for_the_gpus_that_it_sees)
{
    put_opener("api=12040");
    compile(
        "#include <stdlib.h>\nint cuInit(unsigned f) { return getenv(\"CUDA_VISIBLE_DEVICES\") ? "
        "100 : 0; }"
        "int cuDriverGetVersion(int *v) { *v = 12040; return 0; }"
        "int cuDeviceGetCount(int *n) { *n = 1; return 0; } int cuDeviceGet(int *d) { return *d = "
        "0; }"
        "int cuDeviceGetName(char *s) { return *s = 0; } int cuDeviceGetUuid(void) { return 0; }"
        "int cuDeviceGetAttribute(int *v, int a) { *v = a == 75 ? 9 : 0; return 0; }",
        "-shared -Wl,-soname,libcuda.so.1 -o usr/lib64/libcuda.so.550.54.14");
    assert_traced(0, "loads", "./app libcuda.so.1");
    assert_traced(1, "will-not-load",
                  "sh -c './app libcuda.so.1; CUDA_VISIBLE_DEVICES=7 ./app libcuda.so.1 1'");
    assert_blames("no-device", "CUDA_VISIBLE_DEVICES");
}

MACHINE_TEST(run_can_leave_the_driver_out)
{
    put_system();
    put_toolkit("12.4");
    put_program("/linked", "12.4", "cufft", "", "");
    assert_exits(0, "$BIN/cuprobe run --no-gpu -- $ROOT/linked");
    assert_string_equal(output, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_built_at_run_time_is_explained_and_repaired),
        cmocka_unit_test(a_program_that_cannot_start_is_explained_and_repaired),
        cmocka_unit_test(falling_back_on_the_cpu_is_not_health),
        cmocka_unit_test(a_probe_is_not_blamed),
        cmocka_unit_test(a_build_that_cannot_start_may_give_way_to_another),
        cmocka_unit_test(a_failure_on_a_symbol_is_told_from_a_dlclose),
        cmocka_unit_test(a_function_that_is_bound_at_its_call_is_named),
        cmocka_unit_test(the_driver_and_the_gpus_are_judged_for_what_was_loaded),
        cmocka_unit_test(each_process_is_judged_for_the_gpus_that_it_sees),
        cmocka_unit_test(run_can_leave_the_driver_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
