/* The fixes of cuprobe check: where they install, and which comes first. */
#include "subjects.h"

#include <stdlib.h>

#define TO_WHEEL(name) "-Wl,--enable-new-dtags,-rpath,'$ORIGIN/../nvidia/" name "/lib'"
#define SPACK_CUDA(hash) "/spack/linux-zen2/cuda-12.4.0-" hash "bcdefghijklmnopqrstuvwxyz234567"

#define assert_fix_is(fix) assert_prints(text("\"fix\": \"%s\"", fix))
#define assert_fix_begins(fix) assert_prints(text("\"fix\": \"%s", fix))
#define assert_never_prints(part) assert_null(strstr(output, part))

static void put_venv(const char *driver, const char *settings)
{
    put_gpu_system(driver, settings);
    put_text("/venv/pyvenv.cfg", "home = /usr/bin\n");
    put_text("/venv/bin/pip", "");
}

static void put_metadata(const char *name, const char *files, const char *requirement)
{
    put_text(text(SITE "/%s-1.0.dist-info/RECORD", name), files);
    put_text(text(SITE "/%s-1.0.dist-info/METADATA", name),
             text("Name: %s\nVersion: 1.0\nRequires-Dist: %s\n", name, requirement));
}

/* A library that the subject is linked to, and that the machine then lacks. */
static const char *absent(const char *soname)
{
    put_library(text("/gone/%s", soname), NULL, "", "", "");
    return text("gone/%s", soname);
}

MACHINE_TEST(a_wheel_goes_where_the_run_path_expects_it)
{
    put_venv("535.54.03", "api=12020");
    put_library(SITE "/engine/a.so", "12.1", "nvrtc", "", TO_WHEEL("cuda_nvrtc"));
    assert_errors(SITE "/engine", "library-missing");
    assert_fix_is(text("%s -m pip install 'nvidia-cuda-nvrtc-cu12<12.3'", at("/venv/bin/python")));

    put_library(SITE "/engine/a.so", "12.1", "nvrtc", "", "");
    assert_errors(SITE "/engine", "library-missing");
    assert_prints("<12.3'\\nthen start your program with:\\ncuprobe run --for");
}

MACHINE_TEST(the_frameworks_pin_is_kept)
{
    put_venv("550.54.14", "api=12040");
    set_path("VIRTUAL_ENV", "/venv");
    put_metadata("framework", "framework/__init__.py,,\n", "nvidia-cufft-cu12==11.2.1.3");
    put_library(SITE "/engine/a.so", "12.4", "cufft", "", TO_WHEEL("cufft"));
    assert_errors(SITE "/engine", "library-missing");
    assert_fix_is("pip install 'nvidia-cufft-cu12==11.2.1.3'");
}

MACHINE_TEST(a_pinned_wheel_that_does_not_serve_stays_and_a_good_one_goes_apart)
{
    put_venv("550.54.14", "api=12040");
    set_path("VIRTUAL_ENV", "/venv");
    put_wheels(SITE, "12.1", "cufft");
    put_metadata("framework", "framework/__init__.py,,\n", "nvidia-cufft-cu12==11.0.2.54");
    put_library(SITE "/engine/a.so", "12.4", "cufft", "", TO_WHEEL("cufft"));
    assert_errors(SITE "/engine", "symbol-missing");
    assert_fix_begins(
        "pip install --target ~/.local/share/cubridge/cu12-cufft nvidia-cufft-cu12\\n");
}

MACHINE_TEST(only_what_would_displace_a_wheel_goes_apart)
{
    put_venv("580.65.06", "");
    set_path("VIRTUAL_ENV", "/venv");
    put_wheels(SITE, "12.4", "cufft");
    put_library(SITE "/new/a.so", "13.0", "cufft", "", TO_WHEEL("cu13"));
    assert_errors(SITE "/new", "wrong-major");
    assert_fix_begins("pip install 'nvidia-cufft==12.*'\\nor install a build");
    put_library(SITE "/old/a.so", "11.8", "cufft", "", TO_WHEEL("cufft"));
    assert_errors(SITE "/old", "wrong-major");
    assert_fix_begins(
        "pip install --target ~/.local/share/cubridge/cu11-cufft nvidia-cufft-cu11\\nthen");
}

MACHINE_TEST(cudnn_must_suit_both_the_gpu_and_the_framework)
{
    put_venv("580.65.06", "gpus=70");
    set_path("VIRTUAL_ENV", "/venv");
    put_library(
        SITE "/engine/a.so", "12.4", "cudart", "",
        text("%s " TO_WHEEL("cudnn") " " TO_WHEEL("cuda_runtime"), absent("libcudnn.so.9")));
    put_wheels(SITE, "12.4", "cudart");
    assert_errors(SITE "/engine", "library-missing");
    assert_fix_is("pip install 'nvidia-cudnn-cu12==9.*,<9.11'");
    put_metadata("framework", "framework/__init__.py,,\n", "nvidia-cudnn-cu12>=9.12");
    assert_errors(SITE "/engine", "library-missing");
    assert_fix_begins("install a build of engine for sm_70");
}

MACHINE_TEST(a_conda_package_gets_condas_libraries)
{
    put_gpu_system("550.54.14", "api=12040");
    put_text("/env/conda-meta/history", "# cmd: mamba create\n");
    put_text("/env/lib/.keep", "");
    put_program("/env/bin/app", "12.4", "cufft", "", "-Wl,-rpath,'$ORIGIN/../lib'");
    set_path("PATH", "/bin");
    assert_errors("/env/bin/app", "library-missing");
    assert_fix_is(text("mamba install -p %s -c conda-forge cuda-version=12 libcufft", at("/env")));
}

MACHINE_TEST(libraries_that_could_not_run_are_not_the_root_cause)
{
    put_gpu_system("550.54.14", "api=12040");
    put_program("/app", "13.0", "cudart", "", "");
    assert_errors("/app", "driver-too-old library-missing");
    assert_fix_begins("install a CUDA 12 build of app");
    assert_never_prints("\"fix\": \"upgrade");
    assert_never_prints("pip install");
}

MACHINE_TEST(cuda_10_comes_from_conda_or_not_at_all)
{
    put_gpu_system("550.54.14", "api=12040\ngpus=70");
    put_program("/app", NULL, "", "",
                text("%s %s %s %s", absent("libcufft.so.10"), absent("libcublas.so.10"),
                     absent("libcudart.so.10.1"), absent("libcudnn.so.7")));
    assert_errors("/app", "library-missing");
    assert_prints(
        "create -p ~/.local/share/cubridge/cuda-10.1 -c conda-forge cudatoolkit=10.1 cudnn=7");
    assert_never_prints("cu11");
    put_driver("550.54.14", "api=12040\ngpus=90");
    errors_of("/app");
    assert_fix_begins("install a build of app for a current CUDA");
}

MACHINE_TEST(wheels_outside_the_catalog_are_named_by_the_run_path)
{
    put_venv("550.54.14", "api=12040");
    set_path("VIRTUAL_ENV", "/venv");
    put_package("/usr/lib64", "12.4", "cudart");
    put_library(SITE "/engine/a.so", "12.4", "cudart", "",
                text("%s %s " TO_WHEEL("nvnovel") " " TO_WHEEL("nvtx"), absent("libnvnovel.so.3"),
                     absent("libnvToolsExt.so.1")));
    assert_errors(SITE "/engine", "library-missing");
    assert_fix_is("pip install nvidia-nvnovel-cu12 'nvidia-nvtx-cu12<12.9'");
    put_program("/app", "12.4", "cudart", "", absent("libcupti.so.12"));
    assert_errors("/app", "library-missing");
    assert_fix_begins("pip install nvidia-cuda-cupti-cu12\\nthen start");
}

MACHINE_TEST(an_add_on_comes_in_the_programs_major_and_by_its_installer)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", "cudart");
    put_program("/app", "12.4", "cudart", "",
                text("%s %s %s", absent("libcutensorMg.so.1"), absent("libnppig.so.12"),
                     absent("libnvonnxparser.so.10")));
    assert_errors("/app", "library-missing");
    assert_prints("'cutensor-cu12==1.*' nvidia-npp-cu12 'tensorrt-cu12-libs==10.*'\\nthen start");

    put_text("/conda/conda-meta/history", "");
    set_path("CONDA_PREFIX", "/conda");
    put_program("/app", "12.4", "cudart", "", absent("libcudss.so.0"));
    assert_errors("/app", "library-missing");
    assert_prints("cuda-version=12 'libcudss=0'");
}

MACHINE_TEST(a_spare_add_on_is_of_the_programs_major)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", "cudart");
    put_package("/usr/lib64/nvshmem/13", "add-ons-13", "nvshmem_host");
    put_package("/usr/lib64/nvshmem/12", "add-ons-12", "nvshmem_host");
    put_program("/app", "12.4", "cudart", "", absent("libnvshmem_host.so.3"));
    assert_errors("/app", "not-on-path");
    assert_prints(text("found  %s", at("/usr/lib64/nvshmem/12/libnvshmem_host.so.3")));
    set_path("LD_LIBRARY_PATH", "/usr/lib64/nvshmem/12");
    assert_exits(0, "$BIN/cuprobe check $ROOT/app");
    assert_prints("NVSHMEM 3.3.20");
}

MACHINE_TEST(other_libraries_come_from_the_distribution)
{
    put_gpu_system("550.54.14", "api=12040");
    put_program("/app", NULL, "", "", text("%s %s", absent("libGL.so.1"), absent("libown.so.2")));
    assert_errors("/app", "library-missing");
    assert_fix_begins("install what provides libGL.so.1, libown.so.2");
    put_text("/etc/redhat-release", "");
    assert_errors("/app", "library-missing");
    assert_fix_begins("sudo dnf install 'libGL.so.1()(64bit)' ");
    put_text("/etc/debian_version", "");
    put_text("/var/lib/apt/lists/mirror_dists_stable_main_Packages", "Package: libgl1\n");
    assert_errors("/app", "library-missing");
    assert_fix_begins("sudo apt-get install libgl1\\ninstall what provides libown.so.2");
}

MACHINE_TEST(a_module_is_enough_only_if_it_sets_the_library_path)
{
    put_gpu_system("550.54.14", "api=12040");
    put_package("/sw/cuda/lib64", "12.4", NULL);
    put_library("/sw/mpi/lib/libmpi.so.40", NULL, "", "", "");
    put_program("/app", "12.4", "cufft", "", "sw/mpi/lib/libmpi.so.40");
    set_path("MODULEPATH", "/modules");
    put_text("/modules/OpenMPI/4.1",
             text("#%%Module\nprepend-path LD_LIBRARY_PATH %s\n", at("/sw/mpi/lib")));
    put_text("/modules/cuda/12.4", text("#%%Module\nsetenv CUDA_HOME {%s}\n", at("/sw/cuda")));
    assert_errors("/app", "library-missing library-missing");
    assert_fix_begins("module load cuda/12.4\\nthen start your program with:\\ncuprobe run");
    assert_fix_begins("module load OpenMPI/4.1\\nor ");
    set_path("CUDA_HOME", "/sw/cuda");
    set_path("LD_LIBRARY_PATH", "/sw/mpi/lib");
    assert_exits(0, "$BIN/cuprobe run -- $ROOT/app");
}

MACHINE_TEST(an_rpath_into_spack_may_be_stale)
{
    put_gpu_system("550.54.14", "api=12040");
    put_program("/app", "12.4", "cufft", "", "-Wl,-rpath,$ROOT" SPACK_CUDA("a") "/lib64");
    assert_errors("/app", "library-missing");
    assert_prints("its RPATH names Spack's");
    assert_fix_begins("spack install cuda@12.4.0\\n");
    put_package(SPACK_CUDA("z") "/lib64", "12.4", NULL);
    assert_errors("/app", "library-missing");
    assert_fix_begins(
        text("spack load /zbcdefg\\nexport LD_LIBRARY_PATH=%s/lib64$", at(SPACK_CUDA("z"))));
    put_package(SPACK_CUDA("a") "/lib64", "12.4", NULL);
    assert_errors("/app", "");
    assert_never_prints("Spack");
}

MACHINE_TEST(another_majors_add_on_in_the_environment_is_no_spare)
{
    put_gpu_system("550.54.14", "api=12040");
    put_package("/usr/lib64", "12.4", "cudart");
    put_sonames("/venv/lib/python3.11/site-packages/nvidia/cu13/lib", "add-ons-13", "nvvm");
    set_path("VIRTUAL_ENV", "/venv");
    put_program("/app", "12.4", "cudart", "", absent("libnvvm.so.4"));
    put_program("/plain", "12.4", "", "", absent("libnvvm.so.4"));
    assert_errors("/app", "library-missing");
    assert_errors("/plain", "library-missing");

    /* The wheel of CUDA 12 has the file under its development name alone. */
    put_fixture("/venv/lib/python3.11/site-packages/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so",
                "cuda/add-ons-12/libnvvm.so.4.0.0");
    assert_errors("/app", "not-on-path");
    assert_prints("/cuda_nvcc/nvvm/lib64/libnvvm.so");
    assert_errors("/plain", "not-on-path");
    assert_prints("/cuda_nvcc/nvvm/lib64/libnvvm.so");
}

MACHINE_TEST(an_add_ons_soname_of_another_major_is_still_served)
{
    put_gpu_system("580.65.06", "");
    put_package("/usr/lib64", "12.4", "cudart");
    put_package("/usr/local/cuda-13.0/lib64", "add-ons-13", "nvjpeg");
    put_program("/app", "12.4", "cudart", "", absent("libnvjpeg.so.13"));
    assert_errors("/app", "not-on-path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wheel_goes_where_the_run_path_expects_it),
        cmocka_unit_test(the_frameworks_pin_is_kept),
        cmocka_unit_test(a_pinned_wheel_that_does_not_serve_stays_and_a_good_one_goes_apart),
        cmocka_unit_test(only_what_would_displace_a_wheel_goes_apart),
        cmocka_unit_test(cudnn_must_suit_both_the_gpu_and_the_framework),
        cmocka_unit_test(a_conda_package_gets_condas_libraries),
        cmocka_unit_test(libraries_that_could_not_run_are_not_the_root_cause),
        cmocka_unit_test(cuda_10_comes_from_conda_or_not_at_all),
        cmocka_unit_test(wheels_outside_the_catalog_are_named_by_the_run_path),
        cmocka_unit_test(an_add_on_comes_in_the_programs_major_and_by_its_installer),
        cmocka_unit_test(a_spare_add_on_is_of_the_programs_major),
        cmocka_unit_test(other_libraries_come_from_the_distribution),
        cmocka_unit_test(a_module_is_enough_only_if_it_sets_the_library_path),
        cmocka_unit_test(an_rpath_into_spack_may_be_stale),
        cmocka_unit_test(another_majors_add_on_in_the_environment_is_no_spare),
        cmocka_unit_test(an_add_ons_soname_of_another_major_is_still_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
