/* Stubs outside the catalog, and what a library must still find when it is reached by a link. */
#include "conditions.h"
#include "subjects.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char app[] = "/opt/app/bin/app";

static void put_gpu(void)
{
    put_gpu_system("550.54.14", "api=12040");
    set_path("LD_LIBRARY_PATH", "/usr/lib64");
}

/* A library whose function `work` has this body, which gives 0 if all is well. */
static void put_worker(const char *path, const char *work, const char *body, const char *flags)
{
    put_text("/worker.c", text("#include <dlfcn.h>\n#include <stdio.h>\n"
                               "int %s(void) { char name[99]; %s }",
                               work, body));
    put_library(path, NULL, "", "", text("worker.c %s", flags));
}

/* A program that opens the driver, and exits with what the library's `work` gives. */
static void put_user_of(const char *library)
{
    put_text("/user.c", "#include <stdlib.h>\nint work(void);\n"
                        "__attribute__((constructor)) static void go(void) { exit(work()); }");
    put_program(app, NULL, "", "libcuda.so.1", text("user.c %s", at(library)));
}

static bool is_linked(const char *name)
{
    assert_exits(0, "rm -rf $ROOT/links; $BIN/cuprobe env --dir $ROOT/links %s", at(app));
    return shell("test -e $ROOT/links/%s", name) == 0;
}

MACHINE_TEST(a_stub_is_known_wherever_it_lies)
{
    static const char *const stubs[][2] = {
        {"libnvidia-ml.so.1", "libnvidia-ml.so in GDK package is a stub library that is attached"},
        {"libnppist.so.12", "You are running using the stub version of nppist"}};
    put_gpu();
    set_path("LD_LIBRARY_PATH", "/copied:/usr/lib64");
    for (size_t i = 0; i < sizeof stubs / sizeof *stubs; i++) {
        const char *real = text("/usr/lib64/%s", stubs[i][0]);
        put_worker(real, "work", "return 0;", "");
        put_user_of(real);
        assert_errors(app, "");

        put_worker(text("/copied/%s", stubs[i][0]), "work",
                   text("static const char bulk[600000] = {1}; return puts(\"%s\") + bulk[*name];",
                        stubs[i][1]),
                   "");
        assert_errors(app, "stub-library");
        assert_prints(text("good   %s", at(real)));
        assert_repaired(app);

        remove_file(real);
        assert_errors(app, "stub-library");
        assert_prints("install the real");
    }
}

MACHINE_TEST(a_real_library_may_speak_of_stubs)
{
    put_gpu();
    put_worker("/usr/lib64/libnvidia-ml.so.1", "work",
               "void *calls[] = {fopen, fclose, fread, fwrite, fseek, ftell, fflush, fgets, fputs, "
               "fputc, fgetc, feof, ferror, remove, rename, rewind, perror, dlopen, dlsym};"
               "return !calls[0] && puts(\"this is the stub version of the driver\");",
               "");
    put_user_of("/usr/lib64/libnvidia-ml.so.1");
    assert_errors(app, "");
}

#define BESIDE "-Wl,--enable-new-dtags,-rpath,'$ORIGIN:$ORIGIN/../../other/lib'"

MACHINE_TEST(parts_come_along_though_their_names_are_put_together)
{
    const char *folder = "/usr/local/cuda/lib64";
    put_gpu();
    put_worker(text("%s/libnvinfer.so.10", folder), "work",
               "sprintf(name, \"lib%s_builder_resource_sm%d.so.10.3\", \"nvinfer\", 90);"
               "return !dlopen(name, RTLD_NOW);",
               BESIDE);
    put_library(text("%s/libnvinfer_builder_resource_sm90.so.10.3", folder), NULL, "", "", "");
    put_library(text("%s/libnvinfer.so.8", folder), NULL, "", "", "");
    put_library(text("%s/libnvinfer_plugin.so.8", folder), NULL, "", "", "");
    put_library(text("%s/libstranger.so.1", folder), NULL, "", "", "");
    put_user_of(text("%s/libnvinfer.so.10", folder));
    assert_errors(app, "not-on-path");
    assert_repaired(app);
    assert_false(is_linked("libstranger.so.1"));
    assert_false(is_linked("libnvinfer_plugin.so.8"));
}

MACHINE_TEST(what_the_run_path_reached_comes_along_unless_the_system_has_it)
{
    put_gpu();
    set_path("VIRTUAL_ENV", "/venv");
    put_library(SITE "/nvidia/other/lib/libhelper.so.1", NULL, "", "libdeeper.so.2", BESIDE);
    put_library(SITE "/nvidia/other/lib/libdeeper.so.2", NULL, "", "", "");
    put_library(SITE "/nvidia/other/lib/libcommon.so.1", NULL, "", "", "");
    put_library("/usr/lib64/libcommon.so.1", NULL, "", "", "");
    put_wheels(SITE, "12.4", "nvrtc nvrtc-builtins");
    put_worker(
        SITE "/cusparselt/lib/libcusparseLt.so.0", "work",
        "return !dlopen(\"libhelper.so.1\", RTLD_NOW) + !dlopen(\"libnvrtc.so.12\", RTLD_NOW)"
        " + !dlopen(\"libcommon.so.1\", RTLD_NOW);",
        "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/../../nvidia/other/lib'");
    put_user_of(SITE "/cusparselt/lib/libcusparseLt.so.0");
    assert_errors(app, "not-on-path");
    assert_repaired(app);
    assert_true(is_linked("libdeeper.so.2"));
    assert_true(is_linked("libnvrtc-builtins.so.12.4"));
    assert_false(is_linked("libcommon.so.1"));

    /* A running process loads by the real path, and so needs none of them. */
    assert_exits(0, "$BIN/cuprobe env --json %s", at(app));
    assert_null(strstr(strstr(output, "\"load\""), "libhelper"));
}

MACHINE_TEST(a_linked_library_keeps_its_newer_runtime)
{
    put_gpu();
    put_text("/old.map", "RT_1 { global: *; };");
    put_text("/new.map", "RT_1 { global: main; }; RT_2 { global: *; };");
    put_library("/usr/lib64/libruntime.so.6", NULL, "", "", "-Wl,--version-script,old.map");
    put_worker("/conda/lib/libruntime.so.6", "fresh", "return 0;", "-Wl,--version-script,new.map");
    put_worker("/conda/lib/libcutensor.so.2", "work", "int fresh(void); return fresh();",
               "conda/lib/libruntime.so.6 -Wl,--disable-new-dtags,-rpath,'$ORIGIN'");
    set_path("CONDA_PREFIX", "/conda");
    put_user_of("/conda/lib/libcutensor.so.2");
    assert_errors(app, "not-on-path");
    assert_repaired(app);
}

static void put_cudnn_with_a_new_part(const char *folder)
{
    put_sonames(folder, "cudnn9-cu12", NULL);
    put_library(text("%s/libcudnn_ext.so.9", folder), NULL, "", "", "");
    put_text("/version.c",
             "int cudnnGetProperty(int i, int *v) { *v = i ? i == 1 ? 29 : 0 : 9; return 0; }"
             "long cudnnGetCudartVersion(void) { return 12040; }");
    put_worker(text("%s/libcudnn.so.9", folder), "work",
               "return !dlopen(\"libcudnn_ext.so.9\", RTLD_NOW);", "version.c " BESIDE);
}

MACHINE_TEST(a_new_part_of_cudnn_is_linked_and_judged)
{
    put_gpu();
    put_cudnn_with_a_new_part("/usr/local/cuda/lib64");
    put_user_of("/usr/local/cuda/lib64/libcudnn.so.9");
    assert_errors(app, "not-on-path");
    assert_repaired(app);

    set_path("LD_LIBRARY_PATH", "/other:/usr/local/cuda/lib64:/usr/lib64");
    assert_errors(app, "");
    put_text("/other/libcudnn_ext.so.9", "");
    assert_errors(app, "damaged-file");
    assert_repaired(app);
}

static int work_of(const char *soname)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_NOLOAD);
    int (*work)(void) = NULL;
    *(void **)&work = library ? dlsym(library, "work") : NULL;
    return work ? work() : -1;
}

/* A sanitizer calls dlopen() in the library's place, so that its run path does not count. */
MACHINE_TEST_IF(the_loader_keeps_a_linked_library_in_its_place,
                !dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
{
    put_gpu();
    put_cudnn_with_a_new_part("/wheel/lib");
    put_link("/farm/libcudnn.so.9", at("/wheel/lib/libcudnn.so.9"));
    put_library("/wheel/lib/libhelper.so.1", NULL, "", "", "");
    put_text("/version.c",
             "int curandGetProperty(int i, int *v) { *v = i ? i == 1 ? 3 : 5 : 10; return 0; }");
    put_worker("/wheel/lib/libcurand.so.10", "work",
               "return !dlopen(\"libhelper.so.1\", RTLD_NOW);", "version.c " BESIDE);
    put_link("/farm/libcurand.so.10", at("/wheel/lib/libcurand.so.10"));
    set_path("CUBRIDGE_CUDA_PATH", "/farm");
    assert_ok(load(NULL, "cudnn curand"));
    assert_true(is_loaded("libcudnn_ext.so.9"));
    assert_int_equal(work_of("libcurand.so.10"), 0);
}

MACHINE_TEST(a_spare_may_lie_in_a_sibling_site)
{
    static const char *const sites[] = {"/usr/local/lib", "/home/.local/lib"};
    const char *worker = "/usr/local/lib64/python3.9/site-packages/engine/worker";
    put_gpu();
    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        const char *spare =
            text("%s/python3.9/site-packages/cusparselt/lib/libcusparseLt.so.0", sites[i]);
        put_library(spare, NULL, "", "", "");
        put_program(worker, NULL, "", "", at(spare));
        assert_errors(worker, "not-on-path");
        assert_repaired(worker);
        remove_file(spare);
        assert_errors(worker, "library-missing");
    }
}

MACHINE_TEST(a_dangling_link_of_ours_is_mended_as_advised)
{
    const char *advice = text("cuprobe env --dir %s %s", at("/links"), at(app));
    put_gpu();
    put_toolkit("12.1");
    put_program(app, "12.1", "cublas cudart", "", "");
    assert_exits(0, "$BIN/%s && rm -r $ROOT/usr/local/cuda-12.1", advice);
    set_path("LD_LIBRARY_PATH", "/links:/usr/lib64");
    assert_contains(errors_of(app), "damaged-file");
    assert_prints("since no copy is left");

    put_toolkit("12.4");
    assert_contains(errors_of(app), "damaged-file");
    assert_prints(advice);
    assert_null(strstr(output, "reinstall the package"));
    assert_exits(0, "$BIN/%s && %s", advice, at(app));
    assert_errors(app, "");

    /* Anyone else's link is theirs to mend. */
    put_link("/links/libcufft.so.11", "gone");
    assert_exits(0, "$BIN/%s && test -L $ROOT/links/libcufft.so.11", advice);
    put_link("/theirs/libcudart.so.12", "gone");
    remove_file("/links/libcudart.so.12");
    set_path("LD_LIBRARY_PATH", "/theirs:/links:/usr/lib64");
    assert_errors(app, "damaged-file");
    assert_null(strstr(output, "env --dir"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stub_is_known_wherever_it_lies),
        cmocka_unit_test(a_real_library_may_speak_of_stubs),
        cmocka_unit_test(parts_come_along_though_their_names_are_put_together),
        cmocka_unit_test(what_the_run_path_reached_comes_along_unless_the_system_has_it),
        cmocka_unit_test(a_linked_library_keeps_its_newer_runtime),
        cmocka_unit_test(a_new_part_of_cudnn_is_linked_and_judged),
        cmocka_unit_test(the_loader_keeps_a_linked_library_in_its_place),
        cmocka_unit_test(a_spare_may_lie_in_a_sibling_site),
        cmocka_unit_test(a_dangling_link_of_ours_is_mended_as_advised),
    };
    return status_after(cmocka_run_group_tests(tests, NULL, NULL));
}
