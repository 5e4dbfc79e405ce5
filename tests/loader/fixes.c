/* The loader's fixes suit the installer, the driver, the GPUs, and the cluster or container. */
#include "tests/support/machine.h"

#include "loader/explain/driver_errors.h"
#include "loader/explain/fixes.h"

#include <stdlib.h>
#include <sys/stat.h>

static cbr_arena arena;

#define assert_fix(names, part)                                    \
    do {                                                           \
        assert_int_not_equal(find(NULL, names), CUBRIDGE_OK);      \
        assert_contains(cubridge_report_error(report)->fix, part); \
    } while (0)

#define assert_fix_lacks(part) assert_null(strstr(cubridge_report_error(report)->fix, part))

static void put_command(const char *path)
{
    put_text(path, "#!/bin/sh\n");
    chmod(at(path), 0755);
}

static const char *pip_for(const char *environment, const char *verb)
{
    return cbr_pip_command(&arena, environment ? at(environment) : NULL, verb);
}

MACHINE_TEST(an_environment_without_pip_gets_uv_or_ensurepip)
{
    put_command("/venv/bin/python");
    put_text("/venv/pyvenv.cfg", "home = /usr/bin\n");
    assert_contains(pip_for("/venv", "install"), "/venv/bin/python -m ensurepip && ");
    put_text("/venv/pyvenv.cfg", "home = /usr/bin\nuv = 0.9.5\n");
    assert_string_equal(pip_for("/venv", "uninstall"),
                        text("uv pip uninstall --python %s", at("/venv/bin/python")));
    set_path("VIRTUAL_ENV", "/venv");
    assert_string_equal(pip_for("/venv", "install"), "uv pip install");
    assert_string_equal(pip_for(NULL, "install"), "uv pip install");
    assert_contains(cbr_pip_apart_command(&arena, "x"), "uv pip install --target ~/");

    /* uv venv --seed puts pip there. */
    put_command("/venv/bin/pip");
    assert_string_equal(pip_for("/venv", "uninstall"), "pip uninstall -y");
}

MACHINE_TEST(a_distribution_may_lack_pip_and_guard_its_python)
{
    put_command("/usr/bin/python3");
    put_text("/usr/lib/python3.11/EXTERNALLY-MANAGED", "");
    put_text("/etc/debian_version", "12.5\n");
    set_path("PATH", "/usr/bin");
    assert_contains(cbr_pip_apart_command(&arena, "x"),
                    "sudo apt-get install python3-pip && python3 -m pip install --target");
    put_text("/.dockerenv", "");
    put_text("/var/lib/apt/lists/lock", "");
    assert_contains(pip_for(NULL, "install"), "apt-get update && apt-get install python3-pip &&");
    put_command("/usr/bin/uv");
    assert_string_equal(pip_for(NULL, "install"),
                        "uv pip install --system --break-system-packages");
    put_text("/usr/lib/python3/dist-packages/pip/__init__.py", "");
    assert_string_equal(cbr_pip_apart_command(&arena, "x"),
                        "python3 -m pip install --target ~/.local/share/cubridge/x");
}

MACHINE_TEST(conda_is_whichever_the_shell_has)
{
    put_driver("535.54.03", "");
    put_text("/env/conda-meta/history", "==> 2025 <==\n# cmd: /bin/micromamba create -p /env\n");
    set_path("CONDA_PREFIX", "/env");
    assert_fix("nvrtc", "micromamba install -c conda-forge cuda-version=12 'cuda-nvrtc<12.3'");
    setenv("CONDA_EXE", "/opt/conda/bin/conda", 1);
    assert_fix("cudart", "conda install -c conda-forge cuda-version=12 cuda-cudart");
    setenv("MAMBA_EXE", "/bin/micromamba", 1);
    assert_fix("cudart", "micromamba install");
    assert_string_equal(cbr_conda_command(&arena, "/other", "uninstall"), "conda remove -p /other");
}

MACHINE_TEST(versions_suit_the_driver_and_the_gpus)
{
    put_driver("580.65.06", "");
    assert_fix("nvrtc", " 'nvidia-cuda-nvrtc==13.*,<13.1'");
    assert_fix("cudnn", " 'nvidia-cudnn-cu13==9.*'");
    setenv("CUBRIDGE_ARCH", "70", 1);
    assert_fix("cudnn", " 'nvidia-cudnn-cu12==9.*,<9.11'");
    assert_fix("cudnn:8:8", " 'nvidia-cudnn-cu12==8.*'");
    assert_fix("nvrtc", " nvidia-cuda-nvrtc-cu12");
    set_path("CONDA_PREFIX", "/env");
    assert_fix("cudnn", " 'cudnn=9.*,<9.11'");
    setenv("CUBRIDGE_ARCH", "120", 1);
    setenv("CUBRIDGE_CUDA", "12", 1);
    assert_fix("cufft", " 'libcufft>=11.3.3'");
}

MACHINE_TEST(no_wheel_is_as_old_as_some_drivers)
{
    put_driver("470.256.02", "");
    assert_fix("nvrtc", "no wheel of NVRTC is as old as this driver");
    assert_fix_lacks("<11.5");
    assert_fix("cublas", "nvidia-cublas-cu11");
    assert_fix_lacks("driver");
    set_path("CONDA_PREFIX", "/env");
    assert_fix("nvrtc", "'cudatoolkit<11.5'");
}

MACHINE_TEST(a_warning_about_nvrtc_names_the_version_to_install)
{
    put_driver("535.54.03", "");
    put_toolkit("12.4");
    assert_ok(find(NULL, "nvrtc"));
    assert_says("'nvidia-cuda-nvrtc-cu12<12.3'");
}

static const char *pin_with(const char *requirement, int sm, bool *misfits)
{
    cbr_order order = {.gpus = {sm, sm}, .requirements[CBR_CUDNN] = requirement};
    const cbr_edition *cudnn = cbr_edition_of(CBR_CUDNN, 12);
    cbr_list_add(&arena, &order.editions, cudnn);
    *misfits = cbr_order_misfit(&order) != NULL;
    return cbr_pip_pin(&arena, &order, cudnn);
}

TEST(a_requirement_is_narrowed_and_never_contradicted)
{
    static const struct {
        const char *stated, *pin;
        int sm;
        bool misfits;
    } cases[] = {
        {"c==9.1.0.70", "c==9.1.0.70", 70, false}, {"c>=9.3,<10", "c>=9.3,<10,<9.11", 70, false},
        {"c>=9.3", "c>=9.3,==9.*", 90, false},     {"c", "c==9.*,<9.11", 70, false},
        {"c>=9.12,<10", "c>=9.12,<10", 70, true},  {"c==9.12.0.46", "c==9.12.0.46", 70, true},
        {"c==9.1.0.70", "c==9.1.0.70", 120, true}, {"c<9.7", "c<9.7", 120, true},
        {"c~=9.0", "c~=9.0", 120, false},          {"c==9.*", "c==9.*,<9.11", 70, false},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        bool misfits = false;
        assert_string_equal(pin_with(cases[i].stated, cases[i].sm, &misfits), cases[i].pin);
        assert_int_equal(misfits, cases[i].misfits);
    }
}

MACHINE_TEST(a_repository_has_only_the_releases_of_its_day)
{
    put_driver("535.54.03", "");
    put_text("/etc/apt/sources.list.d/cuda-ubuntu2204-x86_64.list", "");
    assert_fix("cusparse", "sudo apt-get install libcusparse-12-2 libnvjitlink-12-2");
    put_package("/usr/local/cuda-12.1/lib64", "12.1", "cudart");
    assert_fix("cudart cufft", "install libcufft-12-1");
    remove_file("/etc/apt/sources.list.d/cuda-ubuntu2204-x86_64.list");
    put_text("/etc/apt/sources.list.d/cuda.list", "deb file:/mirror/ubuntu2404/x86_64 /\n");
    assert_fix("cublas", "install libcublas-12-5");
    assert_fix("nvrtc", "pip install --target");
    assert_fix("cublas:11:11", "nvidia-cublas-cu11");
}

MACHINE_TEST(dnf_takes_a_pattern_for_a_bound)
{
    put_driver("550.54.14", "");
    put_text("/etc/yum.repos.d/cuda-rhel9.repo", "");
    setenv("CUBRIDGE_ARCH", "70", 1);
    assert_fix("cudnn", "sudo dnf install 'libcudnn9-cuda-12-9.10.*'");
}

MACHINE_TEST(a_module_comes_before_wheels)
{
    put_driver("535.54.03", "");
    put_package("/sw/11.8/lib64", "11.8", NULL);
    put_package("/sw/12.1/lib64", "12.1", NULL);
    put_package("/sw/12.4/lib64", "12.4", NULL);
    set_path("MODULEPATH", "/modules");
    put_text("/modules/CUDA/11.8.lua",
             text("prepend_path{\"LD_LIBRARY_PATH\",\"%s\",delim=\":\"}\n", at("/sw/11.8/lib64")));
    const char *lua =
        text("local base = '%s' -- a, b\nlocal root = base .. \"/\" .. myModuleVersion()\n"
             "prepend_path(\"LD_LIBRARY_PATH\", pathJoin(root, \"lib64\"))\n",
             at("/sw"));
    put_text("/modules/CUDA/12.1.lua", lua);
    put_text("/modules/CUDA/12.4.lua", lua);
    put_text("/modules/CUDA/12.9.lua", lua);
    assert_fix("cublas", "module load CUDA/12.4\nor install them yourself:\npython3 -m pip");
    assert_fix("nvrtc", "module load CUDA/12.1\n");
    assert_fix("cufft:10:10 curand", "module load CUDA/11.8\n");
    setenv("LOADEDMODULES", "GCC/13:CUDA/11.8", 1);
    assert_fix("cublas", "module swap CUDA/11.8 CUDA/12.4\n");
    assert_fix("cudnn", "pip install");
    assert_fix_lacks("module");
}

MACHINE_TEST(tcl_modules_lie_in_categories_and_cudnn_has_its_own)
{
    static const char tcl[] =
        "#%%Module1.0\nset top %s\nsetenv HOME_OF_IT ${top}\n"
        "prepend-path --delim \":\" LD_LIBRARY_PATH \"$env(HOME_OF_IT)/lib\"\n";
    put_driver("550.54.14", "");
    put_package("/sw/cuda/lib", "12.4", NULL);
    put_package("/sw/dnn12/lib", "cudnn9-cu12", NULL);
    put_package("/sw/dnn13/lib", "cudnn9-cu13", NULL);
    set_path("MODULEPATH", "/modules");
    put_text("/modules/devel/cuda/12.4", text(tcl, at("/sw/cuda")));
    put_text("/modules/lib/cudnn/9.8-cuda-12", text(tcl, at("/sw/dnn12")));
    put_text("/modules/lib/cudnn/9.13-cuda-13", text(tcl, at("/sw/dnn13")));
    put_text("/modules/devel/cuda/README", text(tcl, at("/sw/cuda")) + 2);
    put_text("/modules/devel/cuda/broken.lua", "x = \"\nprepend_path(\nsetenv(,\n=\n'");
    put_text("/modules/devel/cuda/broken", "#%Module\nset a $\nset a ${\nset b $env(\n");
    put_link("/modules/devel/cuda/loop", "..");
    assert_fix("cudnn cufft", "module load devel/cuda/12.4\nmodule load lib/cudnn/9.8-cuda-12\n");
}

static const char *fix_for_no_device(void)
{
    enum { NO_DEVICE = 100 };
    cbr_machine machine = cbr_machine_read(&arena);
    cubridge_report_clear(report);
    cbr_explain_driver_error(&machine, NULL, "cuInit", NO_DEVICE, report);
    return cubridge_report_error(report)->fix;
}

MACHINE_TEST(a_job_asks_its_scheduler_for_a_gpu)
{
    assert_fix("cuda", "otherwise install NVIDIA's driver");
    put_command("/bin/sbatch");
    set_path("PATH", "/bin");
    assert_fix("cuda", "login node");
    assert_says("srun --gres=gpu:1");

    put_driver("550.54.14", "");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_contains(fix_for_no_device(), "unset CUDA_VISIBLE_DEVICES");
    setenv("PBS_JOBID", "7.head", 1);
    assert_contains(fix_for_no_device(), "qsub -l select=1:ngpus=1");
    unsetenv("PBS_JOBID");
    setenv("SLURM_JOB_ID", "7", 1);
    assert_contains(fix_for_no_device(), "srun --gres=gpu:1");
    setenv("SLURM_JOB_GPUS", "0", 1);
    assert_null(strstr(fix_for_no_device(), "--gres"));
}

static const char *fix_for_part(const char *soname)
{
    cbr_machine machine = cbr_machine_read(&arena);
    return cbr_fix_driver_part(&arena, &machine, soname);
}

MACHINE_TEST(a_part_of_the_driver_comes_as_the_driver_did)
{
    put_kernel_module("535.54.03");
    assert_contains(fix_for_part("libnvcuvid.so.1"), "libraries of driver 535.54.03");
    put_text("/var/lib/dpkg/info/libcuda1:amd64.list", "");
    assert_contains(fix_for_part("libnvidia-ml.so.1"), " libnvidia-ml1");
    put_text("/var/lib/dpkg/info/libnvidia-compute-535-server:amd64.list", "");
    assert_contains(fix_for_part("libnvcuvid.so.1"), " libnvidia-decode-535-server");

    put_text("/.dockerenv", "");
    assert_contains(fix_for_part("libnvidia-encode.so.1"), "CAPABILITIES=compute,utility,video ");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "compute,video", 1);
    assert_contains(fix_for_part("libnvoptix.so.1"), "=compute,video,utility,graphics ");
    assert_contains(fix_for_part("libnvidia-ml.so.1"), "=compute,video,utility ");
    assert_contains(fix_for_part("libnvcuvid.so.1"), "on the host");
}

MACHINE_TEST(each_kind_of_container_has_its_flag)
{
    put_text("/.dockerenv", "");
    assert_fix("cuda", "docker run --gpus all");
    put_text("/run/.containerenv", "");
    assert_fix("cuda", "podman run --device nvidia.com/gpu=all");
    setenv("KUBERNETES_SERVICE_HOST", "service", 1);
    assert_fix("cuda", "resources.limits");
    put_text("/.singularity.d/env", "");
    assert_fix("cuda", "apptainer run --nv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_environment_without_pip_gets_uv_or_ensurepip),
        cmocka_unit_test(a_distribution_may_lack_pip_and_guard_its_python),
        cmocka_unit_test(conda_is_whichever_the_shell_has),
        cmocka_unit_test(versions_suit_the_driver_and_the_gpus),
        cmocka_unit_test(no_wheel_is_as_old_as_some_drivers),
        cmocka_unit_test(a_warning_about_nvrtc_names_the_version_to_install),
        cmocka_unit_test(a_requirement_is_narrowed_and_never_contradicted),
        cmocka_unit_test(a_repository_has_only_the_releases_of_its_day),
        cmocka_unit_test(dnf_takes_a_pattern_for_a_bound),
        cmocka_unit_test(a_module_comes_before_wheels),
        cmocka_unit_test(tcl_modules_lie_in_categories_and_cudnn_has_its_own),
        cmocka_unit_test(a_job_asks_its_scheduler_for_a_gpu),
        cmocka_unit_test(a_part_of_the_driver_comes_as_the_driver_did),
        cmocka_unit_test(each_kind_of_container_has_its_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
