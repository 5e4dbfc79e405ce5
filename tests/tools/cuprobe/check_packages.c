/* cuprobe check, run and env on folders and Python environments. */
#include "python_subjects.h"

#include <stdlib.h>

MACHINE_TEST(one_cause_is_reported_once_and_an_optional_back_end_is_a_note)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_library("/libnvinfer.so.10", NULL, "", "", "");
    put_text("/host.c", "int from_the_host(); void *host = from_the_host;");
    put_library(SITE "/ort/capi/cuda.so", "11.8", "cublasLt cufft", "", "host.c");
    put_library(SITE "/ort/capi/more.so", "11.8", "cufft", "", "");
    put_library(SITE "/ort/capi/tensorrt.so", "11.8", "cudart", "", "libnvinfer.so.10");
    put_link(SITE "/ort/loop", "..");
    assert_errors(SITE "/ort", "wrong-major");
    assert_prints("cuda.so (and 1 more)");
    assert_prints("\"fix\": \"pip install nvidia-cublas-cu11 nvidia-cufft-cu11\\n");
    put_package("/usr/lib64", "11.8", NULL);
    assert_errors("/venv", "");
    assert_prints("tensorrt.so is an optional back end");
    assert_errors(SITE "/ort/capi/tensorrt.so", "library-missing");
}

MACHINE_TEST(what_a_package_cannot_do_without_is_never_set_aside)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_library("/libcusparseLt.so.0", NULL, "", "", "");
    put_library(SITE "/torch/_C.so", "12.4", "cudart", "", "libcusparseLt.so.0");
    put_library(SITE "/torch/lib/libcaffe2_nvrtc.so", "12.4", "nvrtc", "", "");
    assert_errors(SITE "/torch", "library-missing");
    assert_prints("nvidia-cusparselt-cu12");
    put_program("/tools/new", "12.4", "cufft", "", "");
    put_program("/tools/old", "11.8", "cufft", "", "");
    assert_errors("/tools", "wrong-major");
}

MACHINE_TEST(run_repairs_the_driver_for_code_that_shows_no_cuda)
{
    put_system();
    put_kernel_module("550.54.14");
    put_driver_library("/usr/local/nvidia/lib64", "550.54.14", "");
    assert_exits(0, "$BIN/cuprobe run -- sh -c 'ls $LD_LIBRARY_PATH'");
    assert_string_equal(output, "libcuda.so\nlibcuda.so.1\n");
}

MACHINE_TEST(back_ends_for_several_majors)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", NULL);
    put_library("/server/v11/cuda.so", "11.8", "cublas", "", "");
    put_library("/server/v12/cuda.so", "12.4", "cublas", "", gpu_code("sm_90"));
    put_library("/server/v12/old_gpus.so", "12.4", "cublas", "", gpu_code("sm_70"));
    put_text("/server/libc.so", "GROUP ( libc.so.6 )");
    assert_errors("/server", "");
    assert_exits(0, "truncate -s 3000 $ROOT/server/v11/cuda.so");
    assert_errors("/server", "damaged-file");
}

MACHINE_TEST(wheels_that_a_package_preloads)
{
    static const char preloads[] =
        "ctypes.CDLL(os.path.join(site, 'nvidia', name, 'lib', soname))\n";
    put_venv();
    put_wheels(SITE, "12.4", NULL);
    put_library(SITE "/pkg/lib/cuda.so", "12.4", "cusparse", "", "");
    put_library(SITE "/addon/_C.so", NULL, "", "", "$ROOT" SITE "/pkg/lib/cuda.so");
    assert_errors(SITE "/pkg", "not-on-path");
    assert_prints("from inside Python comes too late");
    put_text(SITE "/pkg/__init__.py", preloads);
    assert_errors(SITE "/pkg", "");
    assert_errors(SITE "/pkg/lib/cuda.so", "");
    assert_errors(SITE "/addon", "");
    put_text(SITE "/pkg/__init__.py", text("def preload_dlls():\n    %s", preloads));
    assert_errors(SITE "/pkg", "not-on-path");
    assert_prints("pkg.preload_dlls()");

    put_text(SITE "/pkg/__init__.py", "");
    put_text(SITE "/pkg-1.0.dist-info/RECORD", "pkg/__init__.py,,\n");
    put_text(SITE "/pkg-1.0.dist-info/METADATA", "Requires-Dist: nvidia-cusparse-cu12\n");
    assert_errors(SITE "/pkg", "not-on-path");
    put_text(SITE "/pkg/__init__.py", "helper.load_library()\n");
    assert_errors(SITE "/pkg", "");
}

MACHINE_TEST(what_works_together_in_a_real_environment)
{
    put_venv();
    put_wheels(SITE, "12.4", NULL);
    put_library(SITE "/torch/lib/libtorch_global_deps.so", "12.4", "cudart", "",
                "-Wl,-rpath,'$ORIGIN/../../nvidia/cuda_runtime/lib'");
    put_library(SITE "/torchvision/_C.so", "12.4", "cudart", "", "");
    put_text(SITE "/torchvision/__init__.py", "import os\nimport torch\n");

    /* Its wheels are loaded before ld.so can take the system's older copy. */
    put_package("/usr/lib64", "12.1", "nvJitLink");
    put_library(SITE "/cupy_backends/cusparse.so", "12.4", "cusparse", "", "");
    put_text(SITE "/cupy/_environment.py", "from cuda import pathfinder\n");

    /* Named alike, but they share no file. */
    put_text(SITE "/jax/__init__.py", "");
    put_text(SITE "/jax-0.6.dist-info/RECORD", "jax/__init__.py,,\n");
    put_text(SITE "/jax_cuda12_plugin-0.6.dist-info/RECORD", "jax_cuda12_plugin/_a.so,,\n");
    put_text(SITE "/jax_cuda12_pjrt-0.6.dist-info/RECORD", "jax_plugins/b.so,,\n");
    assert_errors("/venv", "");

    put_library(SITE "/jax_cuda12_plugin/_a.so", "11.8", "cufft", "", "");
    assert_errors(SITE "/jax", "wrong-major");
}

MACHINE_TEST(a_package_that_does_not_know_the_layout_of_13)
{
    put_venv();
    put_wheels(SITE, "13.0", NULL);
    put_library(SITE "/pkg/cuda.so", NULL, "", "", "$ROOT" SITE "/nvidia/cu13/lib/libcufft.so.12");
    put_text(SITE "/pkg/__init__.py", "CDLL('nvidia/cufft/lib/libcufft.so.12')\n");
    assert_errors(SITE "/pkg", "not-on-path");
    assert_prints("/nvidia/cu13/lib");
}

MACHINE_TEST(two_packages_may_use_two_majors_and_a_fix_spares_the_other)
{
    put_venv();
    put_wheels(SITE, "12.4", NULL);
    put_library(
        SITE "/new/cuda.so", "12.4", "cufft curand", "",
        "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/../nvidia/cufft/lib:$ORIGIN/../nvidia/curand/lib'");
    put_library(SITE "/old/cuda.so", "11.8", "cufft", "", "");
    assert_errors("/venv", "wrong-major");
    assert_prints("pip install --target ~/.local/share/cubridge/cu11-cufft ");
    put_package("/usr/lib64", "11.8", "cufft");
    assert_errors("/venv", "");

    /* Both majors call cuRAND libcurand.so.10, so one folder of links cannot serve both. */
    put_library(SITE "/old/cuda.so", "11.8", "cublas curand", "", "");
    put_toolkit("11.8");
    assert_exits(1, "$BIN/cuprobe run -- $ROOT/venv/bin/python true");
    assert_prints("cuprobe run --for");
    assert_exits(0, "$BIN/cuprobe run --for $ROOT" SITE "/old -- $ROOT/venv/bin/python true");
}

MACHINE_TEST(a_cpu_package_overwrites_the_gpu_one)
{
    put_venv();
    put_package("/usr/lib64", "12.4", NULL);
    put_library(SITE "/onnxruntime/capi/cuda.so", "12.4", "cufft", "", "");
    put_text(SITE "/onnxruntime/capi/state.so", "cpu");
    put_text(SITE "/onnxruntime-1.20.0.dist-info/RECORD",
             "onnxruntime/capi/state.so,sha256=a,3\r\n");
    put_text(SITE "/onnxruntime_gpu-1.19.2.dist-info/RECORD",
             "onnxruntime/capi/state.so,sha256=b,7\r\n");
    assert_errors(SITE "/onnxruntime", "package-conflict");
    assert_prints(
        "pip uninstall -y onnxruntime onnxruntime-gpu\\npip install 'onnxruntime-gpu==1.19.2'");
    put_text(SITE "/onnxruntime/capi/state.so", "the gpu");
    assert_errors("/venv", "");
}

MACHINE_TEST(a_cpu_only_build)
{
    put_venv();
    put_wheels(SITE, "12.4", NULL);
    put_library(SITE "/torch/lib/libtorch_cpu.so", NULL, "", "", "");
    assert_errors(SITE "/torch", "cpu-only-build");
    assert_errors("/venv/bin/python", "cpu-only-build");
    put_program("/plain", NULL, "", "", "");
    assert_errors("/plain", "");
    assert_prints("\"cpu-only-build\", \"severity\": \"note\"");

    put_text("/env/conda-meta/pytorch-2.3.1-cpu_mkl_h1_0.json", "{}");
    put_text("/env/lib/python3.12/site-packages/torch/__init__.py", "");
    assert_errors("/env", "cpu-only-build");
    assert_prints("-c conda-forge pytorch-gpu");
}

MACHINE_TEST(a_package_that_has_lost_a_file)
{
    put_venv();
    put_library(SITE "/pkg/cuda.so", "12.4", "nccl", "", "");
    put_text(SITE "/nvidia_nccl_cu12-2.21.5.dist-info/RECORD",
             "nvidia/nccl/lib/libnccl.so.2,sha256=a,9\n");
    assert_errors(SITE "/pkg", "library-missing");
    assert_prints("pip install --force-reinstall --no-deps 'nvidia-nccl-cu12==2.21.5'");

    put_program("/env/bin/app", "12.4", "cufft", "", "");
    put_text("/env/conda-meta/libcufft-11.2.1.3-h0_2.json",
             "{\"files\": [\"lib/libcufft.so.11\"]}");
    assert_errors("/env/bin/app", "library-missing");
    assert_prints("'libcufft=11.2.1.3=h0_2'");
}

MACHINE_TEST(run_finds_the_plugin_and_exposes_only_cuda)
{
    put_venv();
    put_package("/conda/lib", "12.4", NULL);
    put_text("/conda/lib/libstdc++.so.6", "");
    set_path("CONDA_PREFIX", "/conda");
    put_library(SITE "/pkg/cuda.so", "12.4", "cusparse", "", "");
    put_program("/import", NULL, "", at(SITE "/pkg/cuda.so"), "");
    assert_exits(1, "$ROOT/venv/bin/python $ROOT/import");
    assert_exits(0, "$BIN/cuprobe run -- env A=1 $ROOT/venv/bin/python $ROOT/import");
    assert_exits(0, "$BIN/cuprobe run -- $ROOT/venv/bin/python sh -c 'ls $LD_LIBRARY_PATH'");
    assert_string_equal(output, "libcusparse.so.12\nlibnvJitLink.so.12\n");
    assert_exits(0, "$BIN/cuprobe env --json $ROOT" SITE "/pkg");
    assert_prints(text("\"load\": [\n  \"%s\",", at("/conda/lib/libnvJitLink.so.12")));
}

MACHINE_TEST(run_changes_nothing_on_a_healthy_machine)
{
    put_gpu_system("550.54.14", "api=12040");
    put_package("/usr/lib64", "12.4", NULL);
    put_program("/app", "12.4", "cublas", "", "");
    assert_exits(
        0, "env >$ROOT/a; $BIN/cuprobe run --for $ROOT/app -- env >$ROOT/b; cmp $ROOT/a $ROOT/b");
    assert_exits(0, "$BIN/cuprobe env $ROOT/app; ls -A $HOME");
    assert_string_equal(output, ".profile\n");
    assert_exits(7, "$BIN/cuprobe run -- sh -c 'exit 7'");
    assert_exits(127, "$BIN/cuprobe run -- no-such-command");
    assert_exits(0, "sh -c 'exec $BIN/cuprobe run -- sh -c \"test \\$\\$ = $$\"'");
}

MACHINE_TEST(many_runs_at_once_and_without_a_home)
{
    put_gpu_system("550.54.14", "api=12040");
    put_toolkit("12.4");
    put_program("/app", "12.4", "cusolver", "", "");
    assert_exits(0, "for i in $(seq 16); do ($BIN/cuprobe run -- $ROOT/app || echo failed) & done; "
                    "wait; ls $HOME/.cache/cubridge/links | wc -l");
    assert_string_equal(output, "1\n");
    assert_exits(0, "HOME=/nonexistent TMPDIR=$ROOT/tmp $BIN/cuprobe run -- $ROOT/app && ls "
                    "$ROOT/tmp/cubridge-*");
    assert_exits(0, "rm $HOME/.cache/cubridge/links/*/libcublas.so.12; TMPDIR=$ROOT/tmp "
                    "$BIN/cuprobe run -- $ROOT/app");
}

MACHINE_TEST(env_is_safe_for_sh_and_leaves_the_driver_out)
{
    put_system();
    put_driver_library("/usr/local/nvidia/lib64", "550.54.14", "");
    put_toolkit("12.4");
    put_program("/app", "12.4", "cublas", "", "");
    setenv("DIR", at("/it's `a` \"\n*"), 1);
    assert_exits(
        0, "eval \"$($BIN/cuprobe env --dir \"$DIR\" $ROOT/app)\" && $ROOT/app && ls \"$DIR\"");
    assert_string_equal(output, "libcublas.so.12\nlibcublasLt.so.12\n");
    put_text("/mine/libcublas.so.12", "precious");
    assert_exits(1, "$BIN/cuprobe env --dir $ROOT/mine $ROOT/app");
    assert_exits(0, "grep precious $ROOT/mine/libcublas.so.12");
    assert_exits(1, "$BIN/cuprobe env --dir $ROOT/a:b $ROOT/app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_cause_is_reported_once_and_an_optional_back_end_is_a_note),
        cmocka_unit_test(what_a_package_cannot_do_without_is_never_set_aside),
        cmocka_unit_test(run_repairs_the_driver_for_code_that_shows_no_cuda),
        cmocka_unit_test(back_ends_for_several_majors),
        cmocka_unit_test(wheels_that_a_package_preloads),
        cmocka_unit_test(what_works_together_in_a_real_environment),
        cmocka_unit_test(a_package_that_does_not_know_the_layout_of_13),
        cmocka_unit_test(two_packages_may_use_two_majors_and_a_fix_spares_the_other),
        cmocka_unit_test(a_cpu_package_overwrites_the_gpu_one),
        cmocka_unit_test(a_cpu_only_build),
        cmocka_unit_test(a_package_that_has_lost_a_file),
        cmocka_unit_test(run_finds_the_plugin_and_exposes_only_cuda),
        cmocka_unit_test(run_changes_nothing_on_a_healthy_machine),
        cmocka_unit_test(many_runs_at_once_and_without_a_home),
        cmocka_unit_test(env_is_safe_for_sh_and_leaves_the_driver_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
