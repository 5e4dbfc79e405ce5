/* cuprobe check, on what importing a Python package loads, and in which order. */
#include "conditions.h"
#include "python_subjects.h"

#include <stdlib.h>
#include <sys/stat.h>

#define TAG ".cpython-311-x86_64-linux-gnu.so"

MACHINE_TEST(a_name_to_import_stands_for_what_it_imports)
{
    put_venv();
    put_library(SITE "/engine/_cuda.so", "12.4", "cufft", "", "");
    put_text(SITE "/speech/__init__.py", "'''\nimport engine\n'''\nif lazy:\n    import engine\n");
    put_text(SITE "/speech/model.py", "from engine import (a,\n b)\n");
    setenv("PATH", text("%s:/bin:/usr/bin", at("/venv/bin")), 1);
    assert_errors("engine", "library-missing");
    assert_errors("speech", "");
    assert_errors("speech.model", "library-missing");
    put_text(SITE "/speech/__init__.py", "from .model import Model\n");
    assert_errors("speech", "library-missing");
    assert_exits(2, "$BIN/cuprobe check speech.absent");
    assert_exits(2, "$BIN/cuprobe check 'a;b'");
}

MACHINE_TEST(a_module_that_the_package_imports_is_never_optional)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_library("/libGL.so.1", NULL, "", "", "");
    put_library(SITE "/viewer/kernels.so", "12.4", "cufft", "", "");
    put_library(SITE "/viewer/window.abi3.so", NULL, "", "", "libGL.so.1");
    put_text(SITE "/viewer/__init__.py",
             "try:\n    from . import window\nexcept ImportError:\n    pass\n");
    assert_verdict(SITE "/viewer", "loads");
    put_text(SITE "/viewer/__init__.py", "from . import window\n");
    assert_errors(SITE "/viewer", "library-missing");

    /* Without CUDA, only a module that is imported shows that another is an extra. */
    put_library(SITE "/viewer/kernels.so", NULL, "", "", "");
    put_text(SITE "/viewer/__init__.py", "");
    assert_verdict(SITE "/viewer", "cannot-tell");
    put_text(SITE "/viewer/__init__.py", "from . import kernels\n");
    assert_verdict(SITE "/viewer", "loads");
}

MACHINE_TEST(an_absent_framework_is_a_doubt)
{
    put_venv();
    put_text(SITE "/model/__init__.py", "import os\nimport torch\n");
    assert_verdict(SITE "/model", "cannot-tell");
    assert_prints("model imports torch");
}

MACHINE_TEST(a_wheel_of_no_major_is_no_crash)
{
    put_venv();
    put_library("/libcupti.so.12", NULL, "", "", "");
    put_library(SITE "/tool/_C.so", NULL, "", "", "libcupti.so.12");
    put_distribution("tool", "1", "tool/_C.so", "numpy\nnvidia-cuda-cupti-cu0; extra == 'g'");
    assert_errors(SITE "/tool", "library-missing");
}

MACHINE_TEST_IF(asking_python_runs_nothing_from_the_working_folder,
                succeeds("/usr/bin/python3 -c 'import venv'"))
{
    put_system();
    assert_exits(0, "/usr/bin/python3 -m venv --without-pip $ROOT/real");
    put_text("/project/importlib.py", "open('ran', 'w')\n");
    assert_exits(2, "cd $ROOT/project && PATH=$ROOT/real/bin:$PATH $BIN/cuprobe check absent");
    assert_exits(1, "test -e $ROOT/project/ran");
}

MACHINE_TEST(only_the_interpreter_knows_where_a_shim_leads)
{
    put_gpu_system("580.65.06", "");
    put_library("/pyenv/site-packages/engine/_cuda.so", "12.4", "cufft", "", "");
    put_text("/shims/python3", text("#!/bin/sh\n[ $CUPROBE_MODULE = engine ] && printf %s\n",
                                    at("/pyenv/site-packages")));
    chmod(at("/shims/python3"), 0755);
    setenv("PATH", text("%s:/bin:/usr/bin", at("/shims")), 1);
    assert_errors("engine", "library-missing");
}

static void put_nccl(const char *folder, const char *symbols)
{
    put_library(text("%s/libnccl.so.2", folder), NULL, "", "", with_symbols(symbols, ""));
}

static void put_nccl_user(const char *name, const char *symbol, const char *flags,
                          const char *first)
{
    put_library(text(SITE "/%s/_C" TAG, name), NULL, "", "",
                text("%s $ROOT/usr/lib64/libnccl.so.2 %s", with_symbols("", symbol), flags));
    put_text(text(SITE "/%s/__init__.py", name), text("%sfrom . import _C\n", first));
}

MACHINE_TEST(the_first_import_decides_which_copy_all_get)
{
    static const char wheel[] = "-Wl,-rpath,'$ORIGIN/../nvidia/nccl/lib'";
    put_venv();
    put_nccl("/usr/lib64", "ncclAllReduce");
    put_nccl(SITE "/nvidia/nccl/lib", "ncclAllReduce ncclMemFree");
    put_nccl_user("first", "ncclAllReduce", wheel, "");
    put_nccl_user("second", "ncclMemFree", "", "import first\n");
    assert_verdict(SITE "/second", "loads");
    assert_verdict("/venv", "loads");

    put_nccl_user("first", "ncclAllReduce", "", "");
    put_nccl_user("second", "ncclMemFree", wheel, "import first\n");
    assert_errors(SITE "/second", "symbol-missing");
    assert_prints("through an earlier import");
    put_text(SITE "/second/__init__.py", "from . import _C\nimport first\n");
    assert_verdict(SITE "/second", "loads");
}

MACHINE_TEST(an_extension_beside_its_folder_and_a_package_that_is_required)
{
    put_venv();
    put_text(SITE "/attention/__init__.py", "if cuda:\n    import attention_cuda\n");
    put_library(SITE "/attention_cuda" TAG, "12.4", "cufft", "", "");
    put_distribution("attention", "2.7", "attention/__init__.py attention_cuda" TAG, "");
    assert_errors(SITE "/attention", "library-missing");

    put_text(SITE "/front/__init__.py", "importlib.import_module('attention')\n");
    put_distribution("front", "1", "front/__init__.py", "attention");
    assert_verdict(SITE "/front", "cannot-tell");
    put_package("/usr/lib64", "12.4", "cufft");
    assert_verdict(SITE "/front", "loads");
}

MACHINE_TEST(a_sister_is_there_only_if_its_package_is_imported)
{
    put_venv();
    put_library(SITE "/torch/lib/libc10.so", NULL, "", "", "");
    put_library(SITE "/op/_C" TAG, NULL, "", "", "$ROOT" SITE "/torch/lib/libc10.so");
    put_text(SITE "/op/__init__.py", "from . import _C\n");
    assert_exits(0, "$BIN/cuprobe check $ROOT" SITE "/op");
    assert_prints("import torch first");
    put_text(SITE "/op/__init__.py",
             "try:\n    import torch\nfinally:\n    pass\nfrom . import _C\n");
    assert_verdict(SITE "/op", "loads");

    put_library("/libc10_cuda.so", NULL, "", "", "");
    put_library(SITE "/op/_C" TAG, NULL, "", "", "libc10_cuda.so");
    put_distribution("torch", "2.5.1+cpu", "torch/lib/libc10.so", "");
    put_distribution("op", "1", "op/__init__.py", "torch");
    assert_errors(SITE "/op", "library-missing");
    assert_prints("pip install --force-reinstall 'torch==2.5.1'");
}

MACHINE_TEST(a_module_for_another_python)
{
    put_venv();
    put_package("/usr/lib64", "12.4", "cufft");
    put_text(SITE "/op/__init__.py", "from ._C import *\n");
    put_library(SITE "/op/_C.cpython-38-x86_64-linux-gnu.so", "12.4", "cufft", "", "");
    assert_errors(SITE "/op", "package-conflict");
    put_library(SITE "/op/_C.cpython-38-x86_64-linux-gnu.so", "11.8", "cufft", "", "");
    put_library(SITE "/op/_C" TAG, "12.4", "cufft", "", with_symbols("", "PyLong_AsInt"));
    assert_verdict(SITE "/op", "loads");

    put_program("/venv/bin/python3", NULL, "", "",
                text("-rdynamic %s", with_symbols("PyModule_Create2", "")));
    assert_errors(SITE "/op", "symbol-missing");
    put_program("/venv/bin/python3", NULL, "", "",
                text("-rdynamic %s", with_symbols("PyModule_Create2 PyLong_AsInt", "")));
    assert_verdict(SITE "/op", "loads");
}

MACHINE_TEST(a_command_does_not_hide_a_package_of_its_name)
{
    put_venv();
    put_library(SITE "/engine/_cuda.so", "12.4", "cufft", "", "");
    put_program("/venv/bin/engine", NULL, "", "", "");
    setenv("PATH", text("%s:/bin:/usr/bin", at("/venv/bin")), 1);
    assert_errors("engine", "library-missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_to_import_stands_for_what_it_imports),
        cmocka_unit_test(a_module_that_the_package_imports_is_never_optional),
        cmocka_unit_test(an_absent_framework_is_a_doubt),
        cmocka_unit_test(a_wheel_of_no_major_is_no_crash),
        cmocka_unit_test(asking_python_runs_nothing_from_the_working_folder),
        cmocka_unit_test(only_the_interpreter_knows_where_a_shim_leads),
        cmocka_unit_test(the_first_import_decides_which_copy_all_get),
        cmocka_unit_test(an_extension_beside_its_folder_and_a_package_that_is_required),
        cmocka_unit_test(a_sister_is_there_only_if_its_package_is_imported),
        cmocka_unit_test(a_module_for_another_python),
        cmocka_unit_test(a_command_does_not_hide_a_package_of_its_name),
    };
    return status_after(cmocka_run_group_tests(tests, NULL, NULL));
}
