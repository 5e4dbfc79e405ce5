/* The three verdicts, and what check learns from names built at run time and from metadata. */
#include "python_subjects.h"

#define WHEELS                                                                                     \
    "-Wl,--disable-new-dtags,-rpath,'$ORIGIN/../nvidia/cuda_runtime/lib:$ORIGIN/../nvidia/cublas/" \
    "lib:$ORIGIN/../nvidia/cufft/lib'"

/* Returns a compiler flag for code that calls dlopen() and holds these strings, given as C. */
static const char *holding(const char *strings)
{
    put_text("/strings.c", text("#include <dlfcn.h>\nconst char *texts[] = {\"\", %s};\n"
                                "void *open_one(int i) { return dlopen(texts[i], 2); }",
                                strings));
    return "strings.c";
}

MACHINE_TEST(strict_fails_on_a_doubt_and_on_no_cuda)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", NULL);
    put_program("/good", "12.4", "cufft", "", "");
    put_program("/plain", NULL, "", "", "");
    put_program("/builder", NULL, "", "", holding("\"libcublas.so.%d\""));
    assert_verdict("/good", "loads");
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT/good");
    assert_verdict("/plain", "loads");
    assert_exits(1, "$BIN/cuprobe check --strict $ROOT/good $ROOT/plain");
    assert_prints("plain has no CUDA support");
    assert_verdict("/builder", "cannot-tell");
    assert_exits(1, "$BIN/cuprobe check --strict $ROOT/builder");
    assert_exits(0, "$BIN/cuprobe check $ROOT/builder");
    assert_prints(text("would settle it:\n  cuprobe trace -- %s\n", at("/builder")));
    assert_null(strstr(output, "\nok "));
}

MACHINE_TEST(names_that_are_put_together)
{
    put_gpu_system("580.65.06", "");
    put_program("/app", NULL, "", "", holding("\"lib%s.so.%s\", \"cudart\", \"cublas\""));
    assert_verdict("/app", "cannot-tell");
    assert_prints("cuBLAS, cudart");
    put_program("/app", NULL, "", "",
                holding("\"lib%s.so\", \"png\", \"cannot open libcublas.so.%d\""));
    assert_verdict("/app", "loads");
    put_program("/app", NULL, "", "", holding("\"libcutensor.so.2\""));
    assert_verdict("/app", "cannot-tell");
    put_library("/usr/lib64/libcutensor.so.2", NULL, "", "", "");
    assert_verdict("/app", "loads");

    put_text("/code.s", ".section .note.GNU-stack,\"\"\n.text\n.ascii \"libcusol\"\n");
    put_program("/app", NULL, "", "libz.so.1", "code.s");
    assert_verdict("/app", "cannot-tell");
    assert_prints("cuSOLVER");
}

MACHINE_TEST(what_stops_the_import_comes_before_what_is_opened_later)
{
    put_venv();
    put_library(SITE "/engine/_ext.abi3.so", NULL, "", "libcublas.so.12",
                with_symbols("", "_ZN5flash3runEv"));
    assert_errors(SITE "/engine", "symbol-missing library-missing");
}

MACHINE_TEST(whole_names_of_plugins_paths_and_the_drivers_parts)
{
    put_gpu_system("580.65.06", "");
    put_library("/app/lib/libbackend.so", "12.4", "cufft", "", "");
    put_program("/app/run", NULL, "", "libbackend.so", "-Wl,-rpath,$ROOT/app/lib");
    assert_errors("/app/run", "library-missing");
    put_package("/usr/lib64", "12.4", NULL);
    assert_verdict("/app/run", "loads");
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT/app/run");

    put_program("/app/run", NULL, "", "/gone/libcufft.so.11", "");
    assert_verdict("/app/run", "cannot-tell");
    put_program("/app/run", NULL, "", "/gone/libcufft.so.11 libcufft.so.11", "");
    assert_verdict("/app/run", "loads");
    put_program("/app/run", NULL, "", "libnvidia-ml.so.1", "");
    assert_verdict("/app/run", "cannot-tell");
}

MACHINE_TEST(a_limit_that_was_hit_is_a_doubt)
{
    put_gpu_system("580.65.06", "");
    const char *path = "/deep";
    for (int i = 0; i < 70; i++)
        path = text("%s/d", path);
    put_text(text("%s/lib.so", path), "");
    assert_verdict("/deep", "cannot-tell");

    put_program("/app", NULL, "", "libcublas.so.12", "");
    assert_exits(0, "printf '\\0\\0\\0\\0' | dd of=$ROOT/app bs=1 seek=60 conv=notrunc");
    assert_verdict("/app", "cannot-tell");
    assert_prints("not all of its strings");
}

MACHINE_TEST(a_file_that_is_not_elf_is_called_what_it_is)
{
    put_venv();
    put_text("/a.zip", "PK\3\4 and so on");
    assert_verdict("/a.zip", "cannot-tell");
    assert_prints("is a zip archive");
    put_text("/a.tar.gz", "\x1f\x8b\x08");
    assert_verdict("/a.tar.gz", "cannot-tell");
    put_text("/start", "#!/bin/sh\n");
    assert_verdict("/start", "cannot-tell");
    put_text("/a.exe", "MZ");
    assert_errors("/a.exe", "wrong-architecture");
    put_text("/notes.txt", "notes");
    assert_errors("/notes.txt", "invalid-argument");
    put_text("/liba.so.1", "PK\3\4");
    assert_errors("/liba.so.1", "damaged-file");
}

MACHINE_TEST(a_run_path_and_an_extra_name_the_libraries)
{
    put_venv();
    put_library(SITE "/engine/libengine.so", NULL, "", "", text("%s " WHEELS, holding("\".so\"")));
    put_distribution("engine", "2.16", "engine/libengine.so",
                     "nvidia-cublas-cu12; extra == 'and-cuda'\n"
                     "nvidia-cufft-cu12; extra == 'and-cuda'\n"
                     "nvidia-cuda-runtime-cu12; extra == 'and-cuda'");
    assert_errors(SITE "/engine", "library-missing");
    assert_prints("\"fix\": \"pip install 'engine[and-cuda]==2.16'");
    put_wheels(SITE, "12.4", "cublas cublasLt cudart");
    assert_verdict(SITE "/engine", "cannot-tell");
    put_wheels(SITE, "12.4", "cufft");
    assert_verdict(SITE "/engine", "loads");

    /* From this depth the same run path leads nowhere, so this file is not what opens them. */
    put_library(SITE "/engine/a/libdeep.so", NULL, "", "", text("%s " WHEELS, holding("\".so\"")));
    assert_verdict(SITE "/engine", "loads");
}

MACHINE_TEST(a_package_that_searches_from_python)
{
    put_venv();
    put_library(SITE "/jit/_dispatcher.so", NULL, "", "", "");
    put_distribution("jit", "0.30", "jit/_dispatcher.so",
                     "cuda-pathfinder\ncuda-toolkit[cccl,cudart,nvrtc]==12.*; extra == 'cu12'\n"
                     "cuda-toolkit[cccl,cudart,nvrtc]==13.*; extra == 'cu13'");
    assert_verdict(SITE "/jit", "cannot-tell");
    assert_prints("pip install 'jit[cu13]==0.30'");
    assert_exits(0, "rm $ROOT/usr/lib64/libcuda.so*");
    put_driver("550.54.14", "api=12040");
    remove_file("/proc/driver/nvidia/version");
    assert_verdict(SITE "/jit", "cannot-tell");
    assert_prints("pip install 'jit[cu12]==0.30'");
    put_wheels(SITE, "12.4", NULL);
    assert_verdict(SITE "/jit", "loads");

    put_text(SITE "/pure/__init__.py", "from . import driver\n");
    put_text(SITE "/pure/driver.py", "ctypes.CDLL('libcudart.so.12')\n");
    assert_verdict(SITE "/pure", "cannot-tell");
    assert_prints("python3 -c 'import pure'");
}

MACHINE_TEST(a_build_for_each_release)
{
    put_venv();
    put_package("/usr/lib64", "12.4", "cudart");
    for (int minor = 1; minor < 4; minor++)
        put_library(text(SITE "/bits/libbits_cuda12%d.so", minor), "12.4", "cudart", "", "");
    assert_verdict(SITE "/bits", "cannot-tell");
    assert_prints("none for the CUDA 12.4");
    put_library(SITE "/bits/libbits_cuda124.so", "12.4", "cudart", "", "");
    assert_verdict(SITE "/bits", "loads");
}

MACHINE_TEST(a_compiler_needs_only_the_driver)
{
    put_venv();
    put_library(SITE "/compiler/_C/libcompiler.so", NULL, "", "libcublas.so", "");
    assert_errors(SITE "/compiler", "library-missing");
    put_library(SITE "/compiler/_C/libprofiler.so", NULL, "", "libcuda.so.1", "");
    assert_verdict(SITE "/compiler", "loads");
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT" SITE "/compiler");
    assert_exits(0, "rm $ROOT/usr/lib64/libcuda.so*");
    assert_verdict(SITE "/compiler", "cannot-tell");
}

static void put_engine_that_requires(const char *requirement)
{
    put_library(SITE "/engine/libengine.so", "12.1", "cudart cufft", "libcudnn.so.9",
                holding("\"cudnnGetVersion\""));
    put_distribution("engine", "1.0", "engine/libengine.so", requirement);
}

MACHINE_TEST(a_library_that_is_older_than_required)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_package("/usr/lib64", "cudnn9-cu12", NULL);
    put_engine_that_requires("nvidia-cudnn-cu12<10,>=9.10.2; extra == 'gpu'");
    assert_errors(SITE "/engine", "version-out-of-range");
    assert_prints("pip install 'nvidia-cudnn-cu12<10,>=9.10.2'");
    put_engine_that_requires("nvidia-cufft-cu12==11.4.1");
    assert_verdict(SITE "/engine", "cannot-tell");

    static const char *const harmless[] = {"nvidia-cudnn-cu12==9.1.0.70",
                                           "nvidia-cudnn-cu12>=9.8.5",
                                           "nvidia-cudnn-cu13>=9.12",
                                           "nvidia-cudnn-cu12>=9.10; sys_platform == 'win32'",
                                           "numpy",
                                           "nvidia-cudnn-cu12>=9.10; extra == 'tests'",
                                           "nvidia-nccl-cu12>=2.30"};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        put_distribution("engine", "1.0", "engine/libengine.so", harmless[i]);
        assert_verdict(SITE "/engine", "loads");
    }
}

/* As in the real one, the front library takes its version from the part that is loaded. */
static void put_cudnn(const char *folder, int minor)
{
    put_sonames(folder, "cudnn9-cu12", NULL);
    put_text("/graph.c", text("int minor_version = %d;", minor));
    put_library(text("%s/libcudnn_graph.so.9", folder), NULL, "", "", "graph.c");
    put_text("/front.c", "extern int minor_version; int cudnnGetProperty(int part, int *value)"
                         "{ *value = part == 0 ? 9 : part == 1 ? minor_version : 0; return 0; }");
    put_library(text("%s/libcudnn.so.9", folder), NULL, "", "",
                text("front.c $ROOT%s/libcudnn_graph.so.9 -Wl,-rpath,'$ORIGIN'", folder));
}

MACHINE_TEST(one_packages_cudnn_does_not_answer_for_anothers)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_cudnn("/usr/lib64", 14);
    put_cudnn(SITE "/nvidia/cudnn/lib", 19);
    put_library(SITE "/another/libcore.so", "12.4", "cudart", "libcudnn.so.9", "");
    put_library(
        SITE "/engine/libengine.so", "12.4", "cudart", "libcudnn.so.9",
        text("%s -Wl,-rpath,'$ORIGIN/../nvidia/cudnn/lib'", holding("\"cudnnGetVersion\"")));
    put_distribution("engine", "1.0", "engine/libengine.so", "nvidia-cudnn-cu12==9.19.0");
    assert_verdict("/venv", "loads");
    assert_prints("\"version\": \"9.19.0\"");
}

MACHINE_TEST(requirements_on_other_packages)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_text(SITE "/jax/__init__.py", "import scipy\n");
    put_library(SITE "/jax_cuda12_plugin/_a.so", "12.4", "cufft", "", "");
    put_distribution("jax-cuda12-plugin", "0.6.1", "jax_cuda12_plugin/_a.so", "");
    put_distribution("jax", "0.6.2", "jax/__init__.py",
                     "jax-cuda12-plugin<=0.6.2,>=0.6.2; extra == 'cuda'");
    assert_verdict(SITE "/jax", "cannot-tell");
    assert_prints("pip install 'jax-cuda12-plugin<=0.6.2,>=0.6.2'");
    put_distribution("jax", "0.6.2", "jax/__init__.py", "scipy>=1.12\npandas");
    assert_verdict(SITE "/jax", "cannot-tell");
    assert_prints("requires and imports scipy");
    put_text(SITE "/scipy/__init__.py", "");
    assert_verdict(SITE "/jax", "loads");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strict_fails_on_a_doubt_and_on_no_cuda),
        cmocka_unit_test(names_that_are_put_together),
        cmocka_unit_test(what_stops_the_import_comes_before_what_is_opened_later),
        cmocka_unit_test(whole_names_of_plugins_paths_and_the_drivers_parts),
        cmocka_unit_test(a_limit_that_was_hit_is_a_doubt),
        cmocka_unit_test(a_file_that_is_not_elf_is_called_what_it_is),
        cmocka_unit_test(a_run_path_and_an_extra_name_the_libraries),
        cmocka_unit_test(a_package_that_searches_from_python),
        cmocka_unit_test(a_build_for_each_release),
        cmocka_unit_test(a_compiler_needs_only_the_driver),
        cmocka_unit_test(a_library_that_is_older_than_required),
        cmocka_unit_test(one_packages_cudnn_does_not_answer_for_anothers),
        cmocka_unit_test(requirements_on_other_packages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
