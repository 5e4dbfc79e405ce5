/* --shim, with fake stand-ins beside a copy of cuprobe. The real ld.so runs what it repairs. */
#include "subjects.h"

#include <stdlib.h>

#define APP "/app"
#define SHIM "/own/lib/cubridge/shim"
#define CUPROBE "$ROOT/own/bin/cuprobe"
#define OFFER "cuprobe run --shim"

#define assert_omits(part)                               \
    do {                                                 \
        if (strstr(output, part))                        \
            fail_msg("\"%s\" is in:\n%s", part, output); \
    } while (0)

static void put_stand_ins(const char *folder)
{
    static const char *const sets[] = {"11-on-12", "11-on-13", "12-on-13", "cudnn-8-on-9"};
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        put_sonames(text("%s/%s", folder, sets[i]), sets[i], NULL);
}

static void put_machine(const char *driver, const char *settings)
{
    put_gpu_system(driver, settings);
    put_stand_ins(SHIM);
    assert_exits(0, "mkdir $ROOT/own/bin && cp $BIN/cuprobe " CUPROBE);
}

static void put_cuda_13_machine(void)
{
    put_machine("580.65.06", "api=13000");
    put_toolkit("13.0");
}

static void check_app(void)
{
    assert_exits(1, CUPROBE " check --json $ROOT/app");
}

/* The program then runs without a word. Leaves in `output` where each of its links leads. */
static void assert_shimmed(void)
{
    assert_exits(0, CUPROBE " run --shim -- $ROOT/app");
    assert_string_equal(output, "");
    assert_exits(0, CUPROBE
                 " run --shim --for $ROOT/app -- sh -c 'readlink ${LD_LIBRARY_PATH%%%%:*}/*'");
}

static const char *importing(const char *function)
{
    put_text("/imports.c", text("int %s(); void *kept = %s;", function, function));
    return "imports.c";
}

MACHINE_TEST(it_is_offered_and_opt_in)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cublas cublasLt cufft nvrtc cudart", "", "");
    check_app();
    assert_prints("\"diagnostics\": [\n  {\"code\": \"wrong-major\", \"severity\": \"error\"");
    assert_prints("which NVIDIA does not support:\\n" OFFER " -- ");
    assert_prints("serve every function that app imports");
    assert_prints("\"works\": true, \"refused\": [], \"undefined\": [], \"missing_libraries\": []");
    assert_exits(127, CUPROBE " run -- $ROOT/app");
    assert_omits("shim");
    assert_exits(1, CUPROBE " env $ROOT/app");
    assert_omits("export");

    assert_shimmed();
    assert_prints("/11-on-13/libcudart.so.11.0");
    assert_prints("/libcublasLt.so.13");
    assert_prints("/libnvrtc-builtins.so.13.0");
    assert_prints("/libnvJitLink.so.13");
    assert_exits(0, "eval \"$(" CUPROBE " env --shim $ROOT/app)\" && $ROOT/app");
    assert_exits(0, CUPROBE " run --help && " CUPROBE " env --help");
    assert_prints("--shim");
}

MACHINE_TEST(a_real_library_wins)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cublas cufft cudart", "", "");
    put_package("/usr/lib64", "11.8", "cudart");
    put_package("/usr/local/cuda-11.8/targets/x86_64-linux/lib", "11.8", "cufft");
    assert_shimmed();
    assert_prints("/11-on-13/libcublas.so.11");
    assert_prints("/cuda-11.8/targets/x86_64-linux/lib/libcufft.so.10");
    assert_omits("/11-on-13/libcudart");

    put_toolkit("11.8");
    assert_shimmed();
    assert_omits("/shim/");
    check_app();
    assert_omits(OFFER);
    assert_prints("\"shim\": []");
}

MACHINE_TEST(cublas_and_cublaslt_go_together)
{
    put_cuda_13_machine();
    put_package("/half", "11.8", "cublasLt");
    put_program(APP, "11.8", "cublasLt cublas", "", "-Wl,--disable-new-dtags,-rpath,$ROOT/half");
    assert_shimmed();
    assert_prints("/11-on-13/libcublasLt.so.11");
    assert_exits(0, CUPROBE " env --shim $ROOT/app");
    assert_prints("export LD_PRELOAD=");

    set_path("LD_LIBRARY_PATH", SHIM "/11-on-13:/usr/local/cuda-13.0/lib64");
    assert_errors(APP, "mixed-installs");
    assert_prints("must both be real or both be stand-ins");
}

MACHINE_TEST(the_pair_holds_across_subjects)
{
    put_cuda_13_machine();
    put_package("/usr/local/cuda-11.8/lib64", "11.8", "cublasLt");
    put_program("/first", "11.8", "cublasLt", "", "");
    put_program(APP, "11.8", "cublasLt cublas", "", "");
    assert_exits(0, CUPROBE " env --shim --json $ROOT/first $ROOT/app");
    assert_prints("\"load_sonames\": [\n  \"libcublasLt.so.13\",\n  \"libcublas.so.13\",\n  "
                  "\"libcublasLt.so.11\",\n  \"libcublas.so.11\"]");
    assert_omits("cuda-11.8");
}

MACHINE_TEST(the_driver_and_the_gpu_choose_the_major)
{
    put_cuda_13_machine();
    put_toolkit("12.4");
    put_program(APP, "11.8", "cufft", "", "");
    assert_shimmed();
    assert_prints("/11-on-13/");
    setenv("CUBRIDGE_CUDA", "12", 1);
    assert_shimmed();
    assert_prints("/11-on-12/");
    unsetenv("CUBRIDGE_CUDA");
    put_driver("580.65.06", "api=13000 gpus=70");
    assert_shimmed();
    assert_prints("/11-on-12/");
    put_driver("550.54.14", "api=12040");
    assert_shimmed();
    assert_prints("/11-on-12/");
    put_driver("520.61.05", "api=11080");
    check_app();
    assert_omits(OFFER);
}

MACHINE_TEST(cudnn_8_on_a_cudnn_9_that_runs_here)
{
    put_cuda_13_machine();
    put_package("/usr/local/cuda-13.0/lib64", "cudnn9-cu13", NULL);
    put_program(APP, "11.8", "cudart", "libcudnn.so.8", "");
    assert_shimmed();
    assert_prints("/cudnn-8-on-9/libcudnn.so.8");
    assert_prints("/lib/libcudnn_ops.so.9");
    assert_prints("/libcublasLt.so.13");

    put_driver("550.54.14", "api=12040");
    put_toolkit("12.4");
    check_app();
    assert_prints("\"missing_libraries\": [\"libcudnn.so.8\"]");
    put_package("/usr/lib64", "cudnn9-cu12", NULL);
    assert_shimmed();
    assert_prints("/usr/lib64/libcudnn.so.9");

    put_wheels("/home/.local/share/cubridge/cu11", "cudnn8-cu11", NULL);
    assert_shimmed();
    assert_omits("cudnn-8-on-9");
}

MACHINE_TEST(libraries_that_kept_their_soname)
{
    put_cuda_13_machine();
    put_wheels("/home/.local/share/cubridge/cu13", "cudnn9-cu13", NULL);
    put_program(APP, "12.4", "cublas", "libcudnn.so.9 libcurand.so.10", "");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/12-on-13/libcublas.so.12");
    assert_prints("/nvidia/cudnn/lib/libcudnn.so.9");
    assert_prints("/libcurand.so.10");
    assert_exits(0, CUPROBE " run --shim --for $ROOT/app -- " CUPROBE " check $ROOT/app");
    assert_omits("warning");
}

MACHINE_TEST(cusolver_and_cusparse_are_forwarded_only_where_their_sonames_changed)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cusolver cusparse cublas", "", "");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/11-on-13/libcusolver.so.11");
    assert_prints("/11-on-13/libcusparse.so.11");
    assert_prints("/lib/libcublasLt.so.13");
    assert_prints("/lib/libnvJitLink.so.13");

    put_toolkit("12.4");
    put_driver("550.54.14", "api=12040");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/11-on-12/libcusparse.so.11");
    assert_prints("/cuda-12.4/targets/x86_64-linux/lib/libcusolver.so.11");
}

MACHINE_TEST(a_cuda_12_program_takes_cuda_13s_own_cusparse)
{
    put_cuda_13_machine();
    put_program(APP, "12.4", "cusolver", "libcusparse.so.12", "");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/12-on-13/libcusolver.so.11");
    assert_prints("/cuda-13.0/targets/x86_64-linux/lib/libcusparse.so.12");
}

MACHINE_TEST(cusolver_alone_does_not_say_which_major_it_was_built_for)
{
    put_cuda_13_machine();
    put_program(APP, "12.4", "cusolver", "", "");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/12-on-13/libcusolver.so.11");
}

MACHINE_TEST(stand_ins_follow_a_newer_cusolver_that_ldso_finds)
{
    put_cuda_13_machine();
    put_toolkit("12.4");
    put_program(APP, "11.8", "cusolver cusparse cublas", "", "");
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-12.4/lib64");
    check_app();
    assert_prints(OFFER);
    assert_shimmed();
    assert_prints("/11-on-12/libcusparse.so.11");
    assert_omits("cuda-13");
}

MACHINE_TEST(old_sonames_that_are_opened_by_name)
{
    put_cuda_13_machine();
    put_program(APP, NULL, "", "libcublas.so.11 libcudart.so.11", "");
    check_app();
    assert_prints(OFFER);
    assert_prints("\"opened_by_name\": [\"libcublas.so.11\", \"libcudart.so.11\"]");
    assert_shimmed();
}

MACHINE_TEST(refused_functions_are_named)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cufft", "", importing("cufftRetired"));
    check_app();
    assert_prints("\"works\": false, \"refused\": [\"cufftRetired\"]");
    assert_prints("lacks  support for cufftRetired");
    assert_omits(OFFER);
    assert_exits(0, CUPROBE " run --shim -- $ROOT/app");
    assert_prints("warning[unsupported]");
    assert_prints("cufftRetired");
    assert_omits("somethingElse");
}

MACHINE_TEST(it_is_not_offered_where_it_cannot_work)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cufft cusparse", "", "");
    assert_exits(0, "rm $ROOT/usr/local/cuda-13.0/lib64/libcusparse*");
    check_app();
    assert_prints("\"missing_libraries\": [\"libcusparse.so.11\"]");
    assert_omits(OFFER);

    put_program(APP, "11.8", "cufft", "", importing("cufftInternal"));
    check_app();
    assert_prints("\"undefined\": [\"cufftInternal\"]");
    assert_omits(OFFER);
    assert_exits(1, CUPROBE " env --shim $ROOT/app");
    assert_prints("the stand-in for libcufft.so.10 cannot serve app");

    put_driver("580.65.06", "api=13000 gpus=90");
    put_program(APP, "11.8", "cufft", "", gpu_code("sm_80"));
    check_app();
    assert_prints("\"obstacles\": [\"app has no code for this sm_90 GPU\"]");
    assert_omits(OFFER);
    put_program(APP, "11.8", "cufft", "", gpu_code("sm_80 ptx_80_7.8"));
    check_app();
    assert_prints(OFFER);
}

MACHINE_TEST(a_lasting_folder_outlives_cubridge)
{
    put_cuda_13_machine();
    put_program(APP, "11.8", "cublas cufft", "", "");
    for (int time = 0; time < 2; time++)
        assert_exits(0, CUPROBE " env --shim --dir $ROOT/lasting $ROOT/app");
    assert_exits(0, "mv $ROOT/own $ROOT/gone && mv $ROOT/lasting $ROOT/image");
    assert_exits(0, "LD_LIBRARY_PATH=$ROOT/image $ROOT/app");

    put_toolkit("11.8");
    assert_exits(0, "$BIN/cuprobe env --dir $ROOT/image $ROOT/app && readlink $ROOT/image/*");
    assert_prints("/cuda-11.8/targets/x86_64-linux/lib/libcufft.so.10");
}

MACHINE_TEST(check_and_doctor_under_the_shim)
{
    put_cuda_13_machine();
    put_driver("580.65.06", "api=13000 gpus=120");
    put_package("/usr/local/cuda-13.0/lib64", "cudnn9-cu13", NULL);
    put_program(APP, "11.8", "cublas cufft nvrtc cudart", "libcudnn.so.8", "");
    assert_exits(0, CUPROBE " env --shim $ROOT/app >$ROOT/exports");
    assert_exits(0, ". $ROOT/exports && " CUPROBE " check $ROOT/app");
    assert_prints("libcublas.so.11 (stand-in)");
    assert_prints("cuBLAS 13.1.0");
    assert_omits("[");
    assert_exits(0, ". $ROOT/exports && " CUPROBE " doctor");
    assert_prints("Stand-ins");
    assert_omits("CUDA 11");
    assert_omits("wrong-major");
    assert_omits("warning");

    put_driver("550.54.14", "api=12040");
    assert_exits(1, ". $ROOT/exports && " CUPROBE " check $ROOT/app");
    assert_prints("error[driver-too-old]");
}

MACHINE_TEST(the_wheels_stand_ins_are_no_packages_libraries)
{
    put_cuda_13_machine();
    put_stand_ins(SITE "/cubridge/_native/cubridge/shim");
    put_text(SITE "/engine/__init__.py", "import cubridge\ncubridge.preload('engine')\n");
    put_library(SITE "/engine/libengine.so", "11.8", "cufft", "", "");
    assert_errors(SITE, "wrong-major");
    put_wheels(SITE, "11.8", "cufft");
    assert_errors(SITE, "");
    assert_prints("/nvidia/cufft/lib/libcufft.so.10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_offered_and_opt_in),
        cmocka_unit_test(a_real_library_wins),
        cmocka_unit_test(cublas_and_cublaslt_go_together),
        cmocka_unit_test(the_pair_holds_across_subjects),
        cmocka_unit_test(the_driver_and_the_gpu_choose_the_major),
        cmocka_unit_test(cudnn_8_on_a_cudnn_9_that_runs_here),
        cmocka_unit_test(libraries_that_kept_their_soname),
        cmocka_unit_test(cusolver_and_cusparse_are_forwarded_only_where_their_sonames_changed),
        cmocka_unit_test(a_cuda_12_program_takes_cuda_13s_own_cusparse),
        cmocka_unit_test(cusolver_alone_does_not_say_which_major_it_was_built_for),
        cmocka_unit_test(stand_ins_follow_a_newer_cusolver_that_ldso_finds),
        cmocka_unit_test(old_sonames_that_are_opened_by_name),
        cmocka_unit_test(refused_functions_are_named),
        cmocka_unit_test(it_is_not_offered_where_it_cannot_work),
        cmocka_unit_test(a_lasting_folder_outlives_cubridge),
        cmocka_unit_test(check_and_doctor_under_the_shim),
        cmocka_unit_test(the_wheels_stand_ins_are_no_packages_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
