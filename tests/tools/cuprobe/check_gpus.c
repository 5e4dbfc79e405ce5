/* cuprobe check, on CUDA releases and GPU code: the subject's own, and that of NVIDIA's libraries.
 */
#include "subjects.h"
#include "tests/support/runtime_marks.h"

#include <stdlib.h>

#define APP "/app"

#define assert_loads(path)                                     \
    do {                                                       \
        assert_errors(path, "");                               \
        if (strstr(output, "\"severity\": \"warning\""))       \
            fail_msg("expected no warning, got:\n%s", output); \
    } while (0)

#define assert_doubts(path, part)                   \
    do {                                            \
        assert_errors(path, "");                    \
        assert_prints("\"severity\": \"warning\""); \
        assert_prints(part);                        \
    } while (0)

static void put_gpus(const char *gpus)
{
    put_driver("580.65.06", text("gpus=%s", gpus));
}

/* Returns the compiler flag for a source that holds these strings and can open libraries. */
static const char *holding(const char *strings)
{
    put_text("/strings.c", text("#include <dlfcn.h>\nconst char held[] = \"%s\";\n"
                                "void *open_held(void) { return dlopen(held, RTLD_NOW); }\n",
                                strings));
    return "strings.c";
}

/* Puts a library with no version call in /usr/lib64, and returns the flag that links it. */
static const char *put_versioned(const char *soname, const char *file, const char *flags)
{
    put_program(text("/usr/lib64/%s", file), NULL, "", "",
                text("-shared -Wl,-soname,%s %s", soname, flags));
    if (strcmp(soname, file) != 0)
        put_link(text("/usr/lib64/%s", soname), file);
    return text("usr/lib64/%s", soname);
}

static const char *put_named(const char *soname, const char *flags)
{
    return put_versioned(soname, soname, flags);
}

MACHINE_TEST(a_static_runtime_needs_its_major_of_the_driver)
{
    put_gpu_system("550.54.14", "api=12040");
    put_program(APP, NULL, "", "", text("-s %s", holding(RUNTIME_13)));
    assert_errors(APP, "driver-too-old");
    assert_prints(text("the runtime of CUDA 13, inside %s", at(APP)));
    assert_prints("the CUDA runtime that is linked into app is too new for the driver");
    assert_prints("install a CUDA 12 build");
    assert_prints("build app with an older toolkit, such as CUDA 12");
    put_gpus("90");
    assert_loads(APP);
    put_gpus("70");
    assert_errors(APP, "gpu-unsupported");
    assert_prints("is too new for the GPU");
}

MACHINE_TEST(what_only_looks_like_a_newer_runtime)
{
    put_gpu_system("550.54.14", "api=12040");
    put_program(APP, NULL, "", "", holding(RUNTIME_12 " cuCtxSynchronize_v2"));
    assert_loads(APP);
    put_program(APP, NULL, "", "", holding("cuCtxSynchronize_v2 Duplicate entry kernels named"));
    assert_loads(APP);
    put_gpus("90");
    put_package("/usr/lib64", "13.0", NULL);
    put_program(APP, "13.0", "cublas", "", holding(RUNTIME_12));
    assert_loads(APP);
}

MACHINE_TEST(each_object_has_its_own_runtime)
{
    put_gpu_system("550.54.14", "api=12040");
    put_package("/usr/lib64", "12.4", "cublas cublasLt");
    put_program(APP, "12.4", "cublas", "", put_named("libnccl.so.2", holding(RUNTIME_13)));
    assert_errors(APP, "driver-too-old");
    assert_prints("install a CUDA 12 build of libnccl.so.2");
    put_named("libnccl.so.2", holding(RUNTIME_12));
    assert_loads(APP);
}

MACHINE_TEST(ptx_dates_a_runtime_that_its_strings_cannot)
{
    put_gpu_system("418.74", "api=10010\ngpus=70");
    put_program(APP, NULL, "", "",
                text("%s %s", holding(RUNTIME_10), gpu_code("sm_70 ptx_70_6.5")));
    assert_errors(APP, "driver-too-old");
    assert_prints("CUDA 10.2 needs a newer driver");
    put_driver("440.33.01", "api=10020\ngpus=70");
    assert_loads(APP);
    put_gpus("80");
    assert_loads(APP);
}

MACHINE_TEST(family_specific_ptx_keeps_to_its_family)
{
    static const char *const cases[][2] = {
        {"100", ""}, {"103", ""}, {"90", "gpu-unsupported"}, {"120", "gpu-unsupported"}};
    put_gpu_system("580.65.06", "");
    put_program(APP, NULL, "", "", gpu_code("ptx_100f9.0"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_gpus(cases[i][0]);
        assert_errors(APP, cases[i][1]);
    }
    assert_prints("PTX for sm_100f (CUDA 13.0)");
    put_program(APP, NULL, "", "", gpu_code("ptx_100_9.0"));
    assert_loads(APP);
}

MACHINE_TEST(a_gpu_between_the_oldest_and_the_newest)
{
    put_gpu_system("580.65.06", "gpus=75,90");
    put_program(APP, NULL, "", "", gpu_code("sm_75 sm_90"));
    assert_loads(APP);
    put_gpus("90,86,75");
    assert_errors(APP, "gpu-unsupported");
    assert_prints("this sm_86 GPU");
}

MACHINE_TEST(gpu_code_that_cannot_be_read_is_a_doubt)
{
    static const char *const cases[][2] = {{"s/0xba55ed50/0xba55ed51/", "is damaged"},
                                           {"s/.quad 8, 0/.quad 800, 0/", "is damaged"},
                                           {"s/.short 1, 16/.short 2, 16/", "in a format"}};
    put_gpu_system("580.65.06", "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *source = gpu_code("sm_70");
        assert_exits(0, "sed -i '%s' $ROOT/%s", cases[i][0], source);
        put_program(APP, NULL, "", "", source);
        assert_doubts(APP, cases[i][1]);
    }
}

MACHINE_TEST(the_code_in_nvidias_libraries)
{
    put_gpu_system("580.65.06", "gpus=70");
    put_program(APP, NULL, "", "", put_named("libnccl.so.2", gpu_code("sm_75 sm_90")));
    assert_errors(APP, "gpu-unsupported");
    assert_prints("NCCL 2 has no code for this sm_70 GPU");
    put_gpus("75");
    assert_loads(APP);
}

MACHINE_TEST(a_library_that_a_framework_links_for_a_few_features)
{
    put_gpu_system("580.65.06", "gpus=75");
    put_package("/usr/lib64", "12.4", "cublas cublasLt");
    const char *sparse = put_named("libcusparseLt.so.0", gpu_code("sm_80"));
    put_library("/libframework.so", "12.4", "cublas", "", sparse);
    assert_loads("/libframework.so");
    assert_prints("libcusparseLt.so.0 has no code for this sm_75 GPU");
    put_program(APP, NULL, "", "", sparse);
    assert_errors(APP, "gpu-unsupported");
}

MACHINE_TEST(most_of_cudnns_parts_decide)
{
    put_gpu_system("580.65.06", "gpus=75");
    put_named("libcudnn_graph.so.9", gpu_code("sm_75 sm_80"));
    put_named("libcudnn_ops.so.9", gpu_code("sm_80"));
    put_named("libcudnn_cnn.so.9", gpu_code("sm_80"));
    const char *parts = "usr/lib64/libcudnn_*";
    put_program(APP, NULL, "", "", put_named("libcudnn.so.9", parts));
    assert_errors(APP, "gpu-unsupported");
    put_named("libcudnn_ops.so.9", gpu_code("sm_75 sm_80"));
    assert_errors(APP, "");
}

MACHINE_TEST(cudnn_9_11_drops_volta)
{
    put_gpu_system("580.65.06", "gpus=70");
    put_package("/usr/lib64", "cudnn9-cu12", NULL);
    put_program(APP, "cudnn9-cu12", "cudnn", "", "");
    assert_errors(APP, "");
    remove_file("/usr/lib64/libcudnn.so.9");
    assert_exits(0, "cd $ROOT/usr/lib64 && mv libcudnn.so.9.8.0 libcudnn.so.9.29.0");
    put_link("/usr/lib64/libcudnn.so.9", "libcudnn.so.9.29.0");
    assert_errors(APP, "gpu-unsupported");
    assert_prints("cuDNN 9.29.0 no longer supports this sm_70 GPU");
    put_gpus("75");
    assert_errors(APP, "");
}

MACHINE_TEST(cufft_of_11_7_fails_on_ada_whatever_its_code)
{
    put_gpu_system("580.65.06", "gpus=86");
    put_program(APP, NULL, "", "",
                put_versioned("libcufft.so.10", "libcufft.so.10.7.2.124", gpu_code("sm_80")));
    assert_loads(APP);
    put_gpus("89");
    assert_errors(APP, "gpu-unsupported");
    assert_prints("nvidia-cufft-cu11");
    put_toolkit("11.8");
    assert_errors(APP, "gpu-unsupported");
    assert_prints("\"fix\": \"cuprobe run -- ");
    assert_exits(0, "$BIN/cuprobe run --for $ROOT/app -- sh -c 'readlink "
                    "${LD_LIBRARY_PATH%%%%:*}/libcufft.so.10'");
    assert_prints("cuda-11.8");
}

MACHINE_TEST(a_library_that_is_older_than_the_gpu)
{
    put_gpu_system("580.65.06", "gpus=120");
    const char *curand =
        put_versioned("libcurand.so.10", "libcurand.so.10.3.5", gpu_code("sm_90 ptx_90_8.4"));
    put_program(APP, NULL, "", "", curand);
    assert_loads(APP);
    put_program("/usr/lib64/libcurand.so.10.3.5", NULL, "", "",
                "-shared -Wl,-soname,libcurand.so.10");
    assert_doubts(APP, "is older than this sm_120 GPU");
}

static const char *put_nvrtc(const char *file, const char *architectures)
{
    put_text(
        "/nvrtc.c",
        text("#include <string.h>\nstatic const int known[] = {%s};\n"
             "int nvrtcVersion(int *major, int *minor) { *major = 12; *minor = 8; return 0; }\n"
             "int nvrtcGetCUBIN(void) { return 0; }\n"
             "int nvrtcGetNumSupportedArchs(int *n) { *n = sizeof known / 4; return 0; }\n"
             "int nvrtcGetSupportedArchs(int *to) { return !memcpy(to, known, sizeof known); }",
             architectures));
    put_named("libnvrtc-builtins.so.12.8", "");
    return put_versioned("libnvrtc.so.12", file, "nvrtc.c");
}

MACHINE_TEST(nvrtcs_own_list_has_the_last_word)
{
    put_gpu_system("580.65.06", "gpus=103");
    const char *nvrtc = put_nvrtc("libnvrtc.so.12.8.93", "90, 100, 101, 120, 125");
    put_program(APP, NULL, "", "", nvrtc);
    assert_errors(APP, "gpu-unsupported");
    assert_prints("cannot compile for this sm_103 GPU");
    put_gpus("125");
    assert_loads(APP);

    put_program(APP, NULL, "", "", text("-u nvrtcGetSupportedArchs %s", nvrtc));
    put_gpus("130");
    assert_loads(APP);
    put_gpus("103");
    assert_doubts(APP, "picks an older architecture");
}

MACHINE_TEST(cubins_from_a_newer_nvrtc_are_harmless)
{
    put_gpu_system("550.54.14", "api=12040");
    const char *nvrtc = put_nvrtc("libnvrtc.so.12.8.93", "90");
    put_program(APP, NULL, "", "", text("-u nvrtcGetCUBIN %s", nvrtc));
    assert_loads(APP);
    put_program(APP, NULL, "", "libnvrtc.so.12", holding("nvrtcGetCUBIN"));
    assert_loads(APP);
    put_program(APP, NULL, "", "libnvrtc.so.12", "");
    assert_doubts(APP, "ptx-too-new");
    put_library(SITE "/frame/libcore.so", NULL, "", "libnvrtc.so.12", "");
    assert_loads(SITE "/frame");
    put_library(SITE "/frame/libcore.so", NULL, "", "libnvrtc.so.12", holding("nvrtcGetPTX"));
    assert_doubts(SITE "/frame", "ptx-too-new");
}

MACHINE_TEST(ptx_from_a_side_module_of_a_package)
{
    put_gpu_system("550.54.14", "api=12040");
    put_library(SITE "/arrays/cuda/jit.cpython-311.so", NULL, "", "",
                put_nvrtc("libnvrtc.so.12.8.93", "90"));
    assert_errors(SITE "/arrays", "ptx-too-new");
    put_library(SITE "/arrays/cuda/sort.cpython-311.so", NULL, "", "", gpu_code("sm_90"));
    assert_loads(SITE "/arrays");
}

static void put_cuda_10_program(void)
{
    const char *cufft =
        put_versioned("libcufft.so.10", "libcufft.so.10.1.2.89", gpu_code("sm_70 ptx_70_6.5"));
    put_program(APP, NULL, "", "", text("%s %s", cufft, put_named("libcudart.so.10.2", "")));
}

MACHINE_TEST(an_installed_cuda_10)
{
    put_gpu_system("440.33.01", "api=10020\ngpus=70");
    put_cuda_10_program();
    assert_loads(APP);
    put_driver("418.74", "api=10010\ngpus=70");
    assert_errors(APP, "driver-too-old");
    put_gpus("80");
    assert_doubts(APP, "is older than this sm_80 GPU");
}

MACHINE_TEST(cuda_11_is_no_spare_for_cuda_10)
{
    put_gpu_system("580.65.06", "gpus=70");
    put_cuda_10_program();
    put_toolkit("11.8");
    assert_exits(0, "cd $ROOT && mkdir old && mv usr/lib64/libcu*.so.10* old");
    assert_errors(APP, "wrong-major");
    assert_null(strstr(output, "cu11"));
    assert_exits(0, "cd $ROOT && mkdir usr/local/cuda-10.2 && mv old usr/local/cuda-10.2/lib64");
    assert_errors(APP, "not-on-path");
    assert_null(strstr(output, "cuda-11.8"));
    assert_repaired(APP);
}

MACHINE_TEST(a_major_from_after_the_tables)
{
    put_gpu_system("580.65.06", "");
    const char *curand = put_versioned("libcurand.so.10", "libcurand.so.10.5.0", "");
    put_program(APP, NULL, "", "", text("%s %s", curand, put_named("libcudart.so.14", "")));
    assert_errors(APP, "driver-too-old");
    assert_prints("CUDA 14.0 needs a newer driver");
    put_driver("700.10.01", "api=14000\ngpus=130");
    assert_loads(APP);
    assert_exits(0, "LD_LIBRARY_PATH=$ROOT/usr/lib64 $BIN/cuprobe run -- $ROOT/app");
    assert_string_equal(output, "");
    assert_exits(0, "rm $ROOT/usr/lib64/libcudart.so.14");
    assert_errors(APP, "library-missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_runtime_needs_its_major_of_the_driver),
        cmocka_unit_test(what_only_looks_like_a_newer_runtime),
        cmocka_unit_test(each_object_has_its_own_runtime),
        cmocka_unit_test(ptx_dates_a_runtime_that_its_strings_cannot),
        cmocka_unit_test(family_specific_ptx_keeps_to_its_family),
        cmocka_unit_test(a_gpu_between_the_oldest_and_the_newest),
        cmocka_unit_test(gpu_code_that_cannot_be_read_is_a_doubt),
        cmocka_unit_test(the_code_in_nvidias_libraries),
        cmocka_unit_test(a_library_that_a_framework_links_for_a_few_features),
        cmocka_unit_test(most_of_cudnns_parts_decide),
        cmocka_unit_test(cudnn_9_11_drops_volta),
        cmocka_unit_test(cufft_of_11_7_fails_on_ada_whatever_its_code),
        cmocka_unit_test(a_library_that_is_older_than_the_gpu),
        cmocka_unit_test(nvrtcs_own_list_has_the_last_word),
        cmocka_unit_test(cubins_from_a_newer_nvrtc_are_harmless),
        cmocka_unit_test(ptx_from_a_side_module_of_a_package),
        cmocka_unit_test(an_installed_cuda_10),
        cmocka_unit_test(cuda_11_is_no_spare_for_cuda_10),
        cmocka_unit_test(a_major_from_after_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
