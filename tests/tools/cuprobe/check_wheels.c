/* cuprobe check on wheels, with the NVIDIA wheels and the other packages that they require. */
#include "zips.h"

#include "loader/base/files.h"
#include "loader/internal.h"

#include <stdlib.h>

#define LINUX "manylinux_2_17_" CBR_PROCESSOR
#define WHEEL "/dist/app-1.0-cp311-cp311-" LINUX ".whl"
#define RUN_PATH(folder) "-Wl,-rpath,'$ORIGIN/../nvidia/" folder "/lib'"

static void put_packager(const char *release, const char *settings)
{
    put_gpu_system(release, settings);
    put_text("/tmp/.keep", "");
    set_path("TMPDIR", "/tmp");
}

/* No temporary path may show, and no temporary file may stay. */
#define assert_wheel(path, verdict)                   \
    do {                                              \
        assert_verdict(path, verdict);                \
        assert_null(strstr(output, "/tmp/cuprobe-")); \
        assert_int_equal(count_temporary_files(), 0); \
    } while (0)

static size_t count_temporary_files(void)
{
    cbr_arena arena = {0};
    size_t count = cbr_list_folder(&arena, at("/tmp"), "cuprobe*", NULL).count;
    cbr_arena_free(&arena);
    return count;
}

static void put_app(const char *set, const char *libraries, const char *flags,
                    const char *requirements)
{
    put_text("/build/app/__init__.py", "import numpy\nfrom . import _C\n");
    put_library("/build/app/_C.so", set, libraries, "", flags);
    pack_wheel(WHEEL, requirements);
}

MACHINE_TEST(the_nvidia_wheels_that_it_requires_serve_it)
{
    put_packager("580.65.06", "");
    put_app("12.4", "cublas", RUN_PATH("cublas"), "numpy\nnvidia-cublas-cu12==12.4.5.8");
    assert_wheel(WHEEL, "loads");
    assert_prints("needs  nvidia-cublas-cu12==12.4.5.8");
    assert_prints("/nvidia/cublas/lib/libcublasLt.so.12\", \"version\": \"12.4.5\"");
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT" WHEEL);

    put_app("13.0", "cublas cudart", RUN_PATH("cu13"), "cuda-toolkit[cublas,cudart]==13.0.2");
    assert_wheel(WHEEL, "loads");
    assert_prints("nvidia-cuda-runtime==13.0.*");

    /* cuSOLVER's wheel brings cuBLAS's. */
    put_app("12.4", "cusolver cublas", RUN_PATH("cusolver") " " RUN_PATH("cublas"),
            "nvidia-cusolver-cu12");
    assert_wheel(WHEEL, "loads");
    assert_prints("libcublas.so.12\", \"version\": null");
}

MACHINE_TEST(an_add_ons_wheel_lies_where_its_version_has_it)
{
    static const char requirements[] = "nvidia-cusparselt-cu12==%s\nnvidia-cufile-cu12==1.11.1.6\n"
                                       "nvidia-cuda-cupti-cu12==12.4.127\nnvidia-npp-cu12";
    static const char libraries[] = "cusparseLt cufile cupti nppig";
    static const char flags[] = "-Wl,-rpath,'$ORIGIN/../cusparselt/lib' " RUN_PATH(
        "cufile") " " RUN_PATH("cuda_cupti") " " RUN_PATH("npp");
    put_packager("580.65.06", "");
    put_app("add-ons-12", libraries, flags, text(requirements, "0.6.2"));
    assert_wheel(WHEEL, "loads");
    assert_prints("libcufile.so.0\", \"version\": \"1.11.1\"");
    put_app("add-ons-12", libraries, flags, text(requirements, "0.7.1"));
    assert_errors(WHEEL, "not-on-path");
    assert_prints("$ORIGIN/../nvidia/cusparselt/lib");
}

MACHINE_TEST(tensorrt_is_required_through_wheels_that_hold_nothing)
{
    const char *flags = "libnvinfer.so.10 -Wl,-rpath,'$ORIGIN/../tensorrt_libs'";
    put_packager("580.65.06", "");
    put_library("/libnvinfer.so.10", NULL, "", "", "");
    put_app(NULL, "", flags, "tensorrt-cu12~=10.3");
    assert_wheel(WHEEL, "loads");
    assert_prints("tensorrt-cu12-libs~=10.3");
    put_app(NULL, "", flags, "tensorrt>=10");
    assert_wheel(WHEEL, "cannot-tell");
    assert_prints("requires tensorrt>=10, which is neither among the wheels");
}

MACHINE_TEST(a_run_path_that_does_not_reach_them)
{
    put_packager("580.65.06", "");
    put_text("/build/app/own.py", "ctypes.CDLL(os.path.join(here, '_C.so'))\n");
    put_app("12.4", "cublas", RUN_PATH("cu12"), "nvidia-cublas-cu12");
    assert_errors(WHEEL, "not-on-path");
    assert_prints("patchelf --add-rpath '$ORIGIN/../nvidia/cublas/lib' app/_C.so");
    assert_prints("cuprobe run --for app -- python");

    put_text("/build/app/_load.py", "ctypes.CDLL(os.path.join(site, 'nvidia', name, 'lib', so))\n");
    put_app("12.4", "cublas", "", "nvidia-cublas-cu12");
    assert_wheel(WHEEL, "loads");
}

MACHINE_TEST(a_requirement_that_is_missing_or_of_another_major)
{
    put_packager("580.65.06", "");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "");
    assert_errors(WHEEL, "library-missing");
    assert_prints("have the wheel require \\\"nvidia-cufft-cu12\\\"\\nor, once it is installed:\\n"
                  "pip install nvidia-cufft-cu12");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "nvidia-cufft-cu11");
    assert_errors(WHEEL, "wrong-major");
    assert_prints("app requires nvidia-cufft-cu11, which does not have it");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "nvidia-cufft-cu12; sys_platform == 'win32'");
    assert_errors(WHEEL, "library-missing");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "nvidia-cufft-cu12; python_version == '3.11'");
    assert_wheel(WHEEL, "loads");
    put_app("12.4", "", gpu_code("sm_90"), "nvidia-cufft-cu12==12.*");
    assert_wheel(WHEEL, "cannot-tell");
    assert_prints("no such release is known");

    put_package("/usr/lib64", "12.4", NULL);
    put_app("12.4", "cufft", "", "");
    assert_wheel(WHEEL, "loads");
    assert_prints("takes libraries from the machine");
}

MACHINE_TEST(the_cudnn_that_pip_takes_must_suit_the_gpu)
{
    put_packager("550.54.14", "api=12040\ngpus=70");
    put_app("cudnn9-cu12", "cudnn", RUN_PATH("cudnn"), "nvidia-cudnn-cu12==9.29.0.40");
    assert_errors(WHEEL, "gpu-unsupported");
    assert_prints("cuDNN 9.29.0");
    assert_prints("have the wheel require \\\"nvidia-cudnn-cu12<9.11\\\"");
    put_app("cudnn9-cu12", "cudnn", RUN_PATH("cudnn"), "nvidia-cudnn-cu12>=9.1,<10");
    assert_errors(WHEEL, "gpu-unsupported");
    assert_prints("pip takes this release or a later one");
    assert_prints("libcudnn.so.9\", \"version\": null");
    put_app("cudnn9-cu12", "cudnn", RUN_PATH("cudnn"), "nvidia-cudnn-cu12>=9.1,<9.11");
    assert_wheel(WHEEL, "loads");
}

MACHINE_TEST(the_nvrtc_that_pip_takes_must_suit_the_driver)
{
    put_packager("535.104.05", "api=12020");
    put_app("12.1", "nvrtc", RUN_PATH("cuda_nvrtc"), "nvidia-cuda-nvrtc-cu12");
    assert_errors(WHEEL, "ptx-too-new");
    assert_prints("have the wheel require \\\"nvidia-cuda-nvrtc-cu12<12.3\\\"");
    put_app("12.1", "nvrtc", RUN_PATH("cuda_nvrtc"), "nvidia-cuda-nvrtc-cu12<12.3");
    assert_wheel(WHEEL, "loads");
    put_app("12.1", "nvrtc", RUN_PATH("cuda_nvrtc"), "cuda-toolkit[nvrtc]==12.1.1");
    assert_wheel(WHEEL, "loads");
    put_app("13.0", "cudart", RUN_PATH("cu13"), "nvidia-cuda-runtime~=13.0");
    assert_errors(WHEEL, "driver-too-old");
}

MACHINE_TEST(extras_are_named_as_pip_takes_them)
{
    put_packager("580.65.06", "");
    put_app("12.4", "cufft", RUN_PATH("cufft"),
            "nvidia-cufft-cu12; extra == 'With_CUDA'\napp[with-cuda]; extra == 'all'");
    assert_errors(WHEEL, "library-missing");
    assert_prints(text("pip install '%s[with-cuda]'", at(WHEEL)));
    assert_wheel(WHEEL "[with_cuda]", "loads");
    assert_wheel(WHEEL "[all]", "loads");
    assert_exits(0, "$BIN/cuprobe check $ROOT/dist $ROOT'" WHEEL "[all]'");
    assert_errors(WHEEL "[cuda]", "invalid-argument");
    assert_prints("name one of these: with-cuda, all");
}

MACHINE_TEST(a_pure_wheel_leaves_its_cuda_to_another)
{
    static const char front[] = "/dist/front-1.0-py3-none-any.whl";
    put_packager("580.65.06", "");
    put_text("/build/front/__init__.py", "");
    pack_wheel(front, "app-cuda12[libs]; extra == 'gpu'");
    assert_wheel(front, "loads");
    assert_prints("brings CUDA with an extra");
    assert_exits(1, "$BIN/cuprobe check --strict $ROOT%s", front);
    assert_wheel(text("%s[gpu]", front), "cannot-tell");
    assert_prints("requires app-cuda12, which is neither among the wheels");

    put_library("/build/plugin/_C.so", "12.4", "cufft", "", RUN_PATH("cufft"));
    pack_wheel("/dist/app_cuda12-1.0-py3-none-" LINUX ".whl", "nvidia-cufft-cu12; extra == 'libs'");
    assert_exits(0, "cd $ROOT/dist && $BIN/cuprobe check --strict app* '%s[gpu]'", at(front));
    assert_prints("nvidia-cufft-cu12");
}

static void put_torch(const char *folder)
{
    put_text(text("%s/torch/__init__.py", folder), "");
    put_library(text("%s/torch/lib/libtorch.so", folder), NULL, "", "",
                with_symbols("torch_call", ""));
}

MACHINE_TEST(a_framework_comes_from_another_wheel_or_from_the_shell)
{
    put_packager("580.65.06", "");
    put_torch("/build");
    assert_exits(0, "cp $ROOT/build/torch/lib/libtorch.so $ROOT");
    pack_wheel("/more/torch-2.6.0-cp311-cp311-" LINUX ".whl", "");
    put_text("/build/app/ops.py", "import torch\n");
    put_app(NULL, "", text("libtorch.so %s %s", with_symbols("", "torch_call"), gpu_code("sm_90")),
            "torch>=2.6");
    assert_wheel(WHEEL, "cannot-tell");
    assert_prints("pip download --no-deps");
    assert_prints("'torch>=2.6'");
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT" WHEEL " $ROOT/more");

    put_venv();
    put_link("/venv/bin/python3", "python");
    setenv("PATH", text("%s:/usr/bin:/bin", at("/venv/bin")), 1);
    put_torch(SITE);
    put_distribution("torch", "2.5.0", "torch/lib/libtorch.so", "");
    assert_wheel(WHEEL, "cannot-tell");
    assert_exits(0, "cd $ROOT" SITE " && mv torch-2.5.0.dist-info torch-2.6.0.dist-info");
    assert_wheel(WHEEL, "loads");
    assert_prints("the torch 2.6.0 of python3's environment");

    put_text("/shims/python3", text("#!/bin/sh\nprintf %s\n", at("/venv/lib/python3.11")));
    put_text("/venv/lib/python3.11/json/__init__.py", "");
    assert_exits(0, "chmod +x $ROOT/shims/python3");
    unsetenv("VIRTUAL_ENV");
    setenv("PATH", text("%s:/usr/bin:/bin", at("/shims")), 1);
    assert_wheel(WHEEL, "loads");
}

MACHINE_TEST(the_build_machines_wheels_do_not_make_up_for_a_requirement)
{
    put_packager("580.65.06", "");
    put_venv();
    put_link("/venv/bin/python3", "python");
    setenv("PATH", text("%s:/usr/bin:/bin", at("/venv/bin")), 1);
    put_wheels(SITE, "12.4", NULL);
    put_distribution("numpy", "2.0", "numpy/__init__.py", "");
    put_text("/build/app/_load.py", "ctypes.CDLL(os.path.join(site, 'nvidia', name, 'lib', so))\n");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "numpy");
    assert_wheel(WHEEL, "will-not-load");
    assert_prints("have the wheel require \\\"nvidia-cufft-cu12\\\"");
}

MACHINE_TEST(a_folder_holds_builds_for_several_pythons_and_systems)
{
    put_packager("580.65.06", "");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "nvidia-cufft-cu12");
    pack_wheel("/dist/app-1.0-cp311-cp311-win_amd64.whl", "");
    put_text("/dist/app-1.0.tar.gz", "");
    assert_wheel("/dist", "loads");
    assert_prints("is for Windows (win_amd64), and was passed over");
    assert_errors("/dist/app-1.0-cp311-cp311-win_amd64.whl", "wrong-architecture");

    put_library("/build/app/_C.cpython-313-any.so", "12.4", "cublas", "", RUN_PATH("cublas"));
    pack_wheel("/dist/app-1.0-cp313-cp313-" LINUX ".whl", "nvidia-cufft-cu12");
    assert_errors("/dist", "library-missing");
    assert_prints(text("for    %s", at("/dist/app-1.0-cp313")));
    assert_null(strstr(output, text("for    %s", at("/dist/app-1.0-cp311"))));

    pack_wheel("/other/app-1.0-cp311-cp311-manylinux_2_28_ppc64le.whl", "");
    pack_wheel("/other/app-1.0-cp311-cp311-musllinux_1_2_" CBR_PROCESSOR ".whl", "");
    assert_errors("/other", "wrong-architecture wrong-architecture");
    put_program("/other/tool", NULL, "", "", "");
    assert_wheel("/other", "loads");
    assert_prints("were passed over");
}

MACHINE_TEST(files_go_where_an_installer_puts_them)
{
    put_packager("580.65.06", "");
    put_library("/build/app-1.0.data/platlib/app/_C.so", "12.4", "cufft", "", RUN_PATH("cufft"));
    put_program("/build/app-1.0.data/scripts/tool", "12.4", "cufft", "",
                "-Wl,-rpath,'$ORIGIN/../lib/python3.11/site-packages/nvidia/cufft/lib'");
    pack_wheel(WHEEL, "nvidia-cufft-cu12");
    assert_wheel(WHEEL, "loads");
    put_program("/build/app-1.0.data/scripts/tool", "12.4", "cufft", "", "");
    pack_wheel(WHEEL, "nvidia-cufft-cu12");
    assert_errors(WHEEL, "not-on-path");
    assert_prints("'$ORIGIN/../lib/python3.11/site-packages/nvidia/cufft/lib' bin/tool");
}

MACHINE_TEST(a_wheel_of_nvidias_is_read_in_place_of_its_sketch)
{
    static const char cufft[] = "/more/nvidia_cufft_cu12-11.0.2.54-py3-none-" LINUX ".whl";
    put_packager("580.65.06", "");
    put_sonames("/build/nvidia/cufft/lib", "12.1", "cufft");
    pack_wheel(cufft, "");
    assert_wheel(cufft, "loads");
    assert_prints("libcufft.so.11\", \"version\": \"11.0.2\"");
    put_app("12.4", "cufft", RUN_PATH("cufft"), "nvidia-cufft-cu12");
    assert_exits(1, "$BIN/cuprobe check $ROOT" WHEEL " $ROOT%s", cufft);
    assert_prints("cufftSince12040");
}

MACHINE_TEST(a_wheel_is_judged_for_another_machine)
{
    put_system();
    put_app("cudnn9-cu12", "cudnn", RUN_PATH("cudnn"), "nvidia-cudnn-cu12==9.29.0.40");
    assert_exits(0, "$BIN/cuprobe check --strict --driver 535 --arch 80 $ROOT" WHEEL);
    assert_exits(1, "$BIN/cuprobe check --strict --driver 535 --arch 70,80 $ROOT" WHEEL);
    assert_prints("error[gpu-unsupported]");
    assert_exits(0, "$BIN/cuprobe needs --json $ROOT" WHEEL);
    assert_prints("\"cuda_major\": 12");
    assert_prints("\"architectures\": [75, 80,");
    assert_prints("\"libcudnn.so.9\", \"nvidia\": true, \"linked\": true, \"brought\": true");

    static const char late[] = "/app-1.0-py3-none-manylinux_2_99_" CBR_PROCESSOR ".whl";
    pack_wheel(late, "");
    assert_errors(late, "system-library-too-old");
    assert_exits(0, "$BIN/cuprobe needs --json $ROOT%s", late);
    assert_prints("\"glibc\": \"2.99\"");
}

MACHINE_TEST(a_wheel_is_not_repaired)
{
    put_packager("580.65.06", "");
    put_app("12.4", "cublas", "", "nvidia-cublas-cu12");
    assert_exits(1, "$BIN/cuprobe env $ROOT" WHEEL);
    assert_prints("before it is installed");
    assert_null(strstr(output, "LD_LIBRARY_PATH"));
}

MACHINE_TEST(a_link_library_takes_from_the_machine_what_no_wheel_brings)
{
    static const char mark[] =
        "__asm__(\".pushsection .note.cubridge, \\\"a\\\"; .balign 4; .long 9, 16, 1;\"\n"
        "\".asciz \\\"cubridge\\\"; .balign 4; .asciz \\\"cubridge::cufft\\\"; .popsection\");\n";
    put_packager("550.54.14", "api=12040");
    put_package("/usr/lib64", "12.4", NULL);
    put_text("/build/app/__init__.py", "from . import _C\n");
    put_text("/mark.c", mark);
    put_library("/build/app/_C.so", "12.4", "", "", at("/mark.c"));
    pack_wheel(WHEEL, "");
    assert_wheel(WHEEL, "loads");
    assert_prints("takes libraries from the machine");
    assert_prints("needs  libcufft.so.11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nvidia_wheels_that_it_requires_serve_it),
        cmocka_unit_test(an_add_ons_wheel_lies_where_its_version_has_it),
        cmocka_unit_test(tensorrt_is_required_through_wheels_that_hold_nothing),
        cmocka_unit_test(a_run_path_that_does_not_reach_them),
        cmocka_unit_test(a_requirement_that_is_missing_or_of_another_major),
        cmocka_unit_test(the_cudnn_that_pip_takes_must_suit_the_gpu),
        cmocka_unit_test(the_nvrtc_that_pip_takes_must_suit_the_driver),
        cmocka_unit_test(extras_are_named_as_pip_takes_them),
        cmocka_unit_test(a_pure_wheel_leaves_its_cuda_to_another),
        cmocka_unit_test(a_framework_comes_from_another_wheel_or_from_the_shell),
        cmocka_unit_test(the_build_machines_wheels_do_not_make_up_for_a_requirement),
        cmocka_unit_test(a_folder_holds_builds_for_several_pythons_and_systems),
        cmocka_unit_test(files_go_where_an_installer_puts_them),
        cmocka_unit_test(a_wheel_of_nvidias_is_read_in_place_of_its_sketch),
        cmocka_unit_test(a_wheel_is_judged_for_another_machine),
        cmocka_unit_test(a_wheel_is_not_repaired),
        cmocka_unit_test(a_link_library_takes_from_the_machine_what_no_wheel_brings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
