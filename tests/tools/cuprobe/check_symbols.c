/* cuprobe check, on symbols that have no version, and so do not say whose they are. */
#include "conditions.h"
#include "python_subjects.h"

#include <stdlib.h>

#define OLD_ABI "_ZN3c105ErrorC2ESs"
#define NEW_ABI "_ZN3c105ErrorC2ENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define MODULE "_cuda.cpython-311-x86_64-linux-gnu.so"

static void put_torch(const char *version)
{
    put_venv();
    put_package("/usr/lib64", "12.4", "cudart");
    put_library(SITE "/torch/lib/libc10.so", "12.4", "cudart", "", with_symbols(NEW_ABI, ""));
    put_text(SITE "/torch/__init__.py", "");
    put_distribution("torch", version, "torch/__init__.py torch/lib/libc10.so", "");
}

static void put_extension(const char *name, const char *imported)
{
    put_library(text(SITE "/%s/" MODULE, name), "12.4", "cudart", "",
                text("%s $ROOT" SITE "/torch/lib/libc10.so", with_symbols("", imported)));
    put_text(text(SITE "/%s/__init__.py", name), "import torch\n");
}

MACHINE_TEST(an_extension_for_another_release_of_its_framework)
{
    put_torch("2.5.1");
    put_distribution("torchvision", "0.21.0", "torchvision/" MODULE, "torch (==2.6.0)");
    put_extension("torchvision", OLD_ABI " PyModule_Create2");
    assert_errors(SITE "/torchvision", "symbol-missing");
    assert_prints("torchvision 0.21.0 was built for another torch than the installed 2.5.1");
    assert_prints("symbol " OLD_ABI);
    assert_prints("requires torch==2.6.0");
    assert_prints("\"fix\": \"pip install 'torchvision==0.20.*' 'torch==2.5.1'\\n");

    put_distribution("xformers", "0.0.29", "xformers/" MODULE, "torch==2.6.0");
    put_extension("xformers", OLD_ABI);
    assert_errors("/venv", "symbol-missing symbol-missing");
    assert_prints("pip install xformers 'torch==2.5.1'");

    /* Every symbol is there, but the pin still says that it is another release's. */
    put_extension("xformers", NEW_ABI);
    assert_verdict(SITE "/xformers", "cannot-tell");
    put_distribution("xformers", "0.0.29", "xformers/" MODULE, "torch==2.5.0");
    assert_verdict(SITE "/xformers", "loads");
}

MACHINE_TEST(an_extension_without_a_pin_is_rebuilt)
{
    put_torch("2.5.1");
    put_distribution("flash-attn", "2.7.4+cu12torch2.6", "attention/" MODULE, "torch");
    put_extension("attention", OLD_ABI);
    assert_errors(SITE "/attention", "symbol-missing");
    assert_prints("--no-build-isolation --no-binary flash-attn 'flash-attn==2.7.4'");
}

MACHINE_TEST_IF(a_symbol_is_demangled, succeeds("/sbin/ldconfig -p | grep libstdc++.so.6"))
{
    put_torch("2.5.1");
    put_extension("attention", OLD_ABI);
    assert_errors(SITE "/attention", "symbol-missing");
    assert_prints("needs  c10::Error::Error(std::");
}

MACHINE_TEST(a_module_that_is_a_link_belongs_where_the_link_is)
{
    put_torch("2.5.1");
    put_extension("attention", OLD_ABI);
    assert_exits(0, "mv $ROOT" SITE "/attention/" MODULE " $ROOT/e.so");
    put_link(SITE "/attention/" MODULE, at("/e.so"));
    assert_errors(SITE "/attention", "symbol-missing");
    assert_prints("--no-binary attention attention");
}

MACHINE_TEST(a_framework_may_lie_in_the_base_environment)
{
    put_torch("2.5.1+cu118");
    put_distribution("torchaudio", "2.6.0", "torchaudio/" MODULE, "torch==2.6.0");
    put_extension("torchaudio", OLD_ABI);
    assert_exits(0, "mkdir $ROOT/base && mv $ROOT" SITE "/torch $ROOT" SITE "/torch-2* $ROOT/base");
    set_path("PYTHONPATH", "/base");
    assert_errors(SITE "/torchaudio", "symbol-missing");
    assert_prints("'torchaudio==2.5.*' 'torch==2.5.1+cu118' --index-url");
}

MACHINE_TEST(an_extension_for_another_cuda_than_its_framework)
{
    put_torch("2.5.1");
    put_distribution("torchaudio", "2.11.1", "torchaudio/" MODULE, "torch>=2.11");
    put_library(SITE "/torchaudio/" MODULE, "13.0", "cudart", "",
                "$ROOT" SITE "/torch/lib/libc10.so");
    assert_errors(SITE "/torchaudio", "package-conflict");
    assert_prints("torchaudio 2.11.1 is built for CUDA 13, and torch 2.5.1 for CUDA 12");
    assert_null(strstr(output, "nvidia-cuda-runtime"));
}

MACHINE_TEST(an_extension_for_a_build_with_other_libraries)
{
    put_torch("1.8.0");
    put_library("/libtorch_cuda_cu.so", NULL, "", "", "");
    put_library(SITE "/torch/lib/libtorch.so", NULL, "", "", "");
    put_library(SITE "/scatter/_C.so", "12.4", "cudart", "",
                "libtorch_cuda_cu.so $ROOT" SITE "/torch/lib/libtorch.so");
    put_distribution("torch-scatter", "2.0.7", "scatter/_C.so", "");
    assert_errors(SITE "/scatter", "library-missing");
    assert_prints("rebuild it for the installed torch");
}

MACHINE_TEST(what_the_interpreter_or_a_sister_library_supplies)
{
    put_torch("2.5.1");
    put_library(SITE "/torch/lib/libmore.so", NULL, "", "", with_symbols("_ZN3c104moreEv", ""));
    put_library(SITE "/mpi/libglobal.so", NULL, "", "", with_symbols("MPI_Init", ""));
    put_extension("fine", NEW_ABI " _ZN3c104moreEv MPI_Init PyLong_FromLong _Py_Dealloc");
    assert_verdict(SITE "/fine", "loads");
    put_extension("fine", "_ZN5flash3runEv");
    assert_errors(SITE "/fine", "symbol-missing");
    put_extension("fine", "embedded_by_the_host");
    assert_verdict(SITE "/fine", "cannot-tell");
}

MACHINE_TEST(a_plugin_is_judged_with_its_host)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", "cudart");
    put_library("/app/plugin.so", "12.4", "cudart", "", with_symbols("", "lua_pushnil"));
    assert_verdict("/app/plugin.so", "loads");
    put_library("/app/plugin.so", "12.4", "cudart", "", with_symbols("", "engine_log"));
    assert_verdict("/app/plugin.so", "cannot-tell");
    assert_prints("plugin.so PROGRAM");
    put_program("/app/host", NULL, "", "", text("-rdynamic %s", with_symbols("engine_log", "")));
    assert_verdict("$ROOT/app/plugin.so $ROOT/app/host", "loads");
    assert_verdict("/app", "loads");
}

static void put_engine_on_nccl(void)
{
    put_venv();
    put_wheels(SITE, "12.4", "cudart");
    put_library(SITE "/nvidia/nccl/lib/libnccl.so.2", NULL, "", "",
                with_symbols("ncclAllReduce ncclMemFree", ""));
    put_library(SITE "/engine/libengine.so", "12.4", "cudart", "",
                text("%s $ROOT" SITE "/nvidia/nccl/lib/libnccl.so.2 -Wl,--enable-new-dtags,-rpath,"
                     "'$ORIGIN/../nvidia/nccl/lib:$ORIGIN/../nvidia/cuda_runtime/lib'",
                     with_symbols("", "ncclMemFree")));
    put_distribution("engine", "1.0", "engine/libengine.so",
                     "nvidia-nccl-cu12==2.21.5; platform_system == 'Linux'");
    assert_verdict(SITE "/engine", "loads");
}

MACHINE_TEST(an_older_nccl_in_place_of_the_required_one)
{
    put_engine_on_nccl();
    put_library(SITE "/nvidia/nccl/lib/libnccl.so.2", NULL, "", "",
                with_symbols("ncclAllReduce", ""));
    put_distribution("nvidia-nccl-cu12", "2.18.1", "nvidia/nccl/lib/libnccl.so.2", "");
    assert_errors(SITE "/engine", "symbol-missing");
    assert_prints("ncclMemFree");
    assert_prints("\"fix\": \"pip install 'nvidia-nccl-cu12==2.21.5'\"");
}

MACHINE_TEST(another_majors_wheel_has_overwritten_nccl)
{
    put_engine_on_nccl();
    put_distribution("nvidia-nccl-cu12", "2.21.5", "nvidia/nccl/lib/libnccl.so.2", "");
    put_distribution("nvidia-nccl-cu13", "2.14.3", "nvidia/nccl/lib/libnccl.so.2", "");
    assert_verdict(SITE "/engine", "cannot-tell");
    put_library(SITE "/nvidia/nccl/lib/libnccl.so.2", NULL, "", "",
                with_symbols("ncclAllReduce", ""));
    assert_errors(SITE "/engine", "package-conflict symbol-missing");
    assert_prints("\\npip install 'nvidia-nccl-cu12==2.21.5'");
}

MACHINE_TEST(an_older_nccl_on_the_library_path)
{
    put_engine_on_nccl();
    put_library("/old/libnccl.so.2", NULL, "", "", with_symbols("ncclAllReduce", ""));
    put_library("/usr/local/cuda-12.4/lib64/libnccl.so.2", NULL, "", "",
                with_symbols("ncclAllReduce", ""));
    put_program("/import", NULL, "", at(SITE "/engine/libengine.so"), "");
    set_path("LD_LIBRARY_PATH", "/old");
    assert_errors(SITE "/engine", "symbol-missing");
    assert_exits(1, "$ROOT/import");
    assert_exits(0, "$BIN/cuprobe run --for $ROOT" SITE "/engine -- $ROOT/import");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extension_for_another_release_of_its_framework),
        cmocka_unit_test(an_extension_without_a_pin_is_rebuilt),
        cmocka_unit_test(a_symbol_is_demangled),
        cmocka_unit_test(a_module_that_is_a_link_belongs_where_the_link_is),
        cmocka_unit_test(a_framework_may_lie_in_the_base_environment),
        cmocka_unit_test(an_extension_for_another_cuda_than_its_framework),
        cmocka_unit_test(an_extension_for_a_build_with_other_libraries),
        cmocka_unit_test(what_the_interpreter_or_a_sister_library_supplies),
        cmocka_unit_test(a_plugin_is_judged_with_its_host),
        cmocka_unit_test(an_older_nccl_in_place_of_the_required_one),
        cmocka_unit_test(another_majors_wheel_has_overwritten_nccl),
        cmocka_unit_test(an_older_nccl_on_the_library_path),
    };
    return status_after(cmocka_run_group_tests(tests, NULL, NULL));
}
