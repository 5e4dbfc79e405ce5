/* Broken files and machines: the code, the message and the fix. */
#include "tests/support/machine.h"

#include "loader/base/files.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FFT "/bad/libcufft.so.11"

/* The bad file is the cause if it is alone, and is passed over for a good one. */
static void check_bad_fft(cubridge_status code, const char *reason)
{
    set_path("LD_LIBRARY_PATH", "/bad");
    assert_fails(load(NULL, "cufft"), code);
    assert_says(reason);
    assert_string_equal(cubridge_report_error(report)->path, at(FFT));
    put_toolkit("12.4");
    assert_ok(load(NULL, "cufft"));
    assert_selected("cufft", "cuda-12.4");
    assert_int_equal(candidate_in("cufft", "/bad/")->code, code);
    assert_says(text("note[%s]", cubridge_status_name(code)));
}

static void put_altered_fft(size_t offset, char value)
{
    cbr_arena arena = {0};
    size_t size = 0;
    put_sonames("/bad", "12.4", "cufft");
    char *bytes = (char *)cbr_read_file(&arena, at(FFT), 1 << 20, &size);
    bytes[offset] = value;
    put_bytes(FFT, bytes, size);
    cbr_arena_free(&arena);
}

MACHINE_TEST(empty_file)
{
    put_text(FFT, "");
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "is empty");
}

MACHINE_TEST(truncated_file)
{
    put_sonames("/bad", "12.4", "cufft");
    assert_int_equal(truncate(at(FFT), 4096), 0);
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "it has 4096 bytes");
}

MACHINE_TEST(text_file)
{
    put_text(FFT, "version https://git-lfs.github.com/spec/v1\n");
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "is not an ELF file");
}

MACHINE_TEST(dangling_link)
{
    put_link(FFT, "libcufft.so.11.2.1");
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "dangling link to libcufft.so.11.2.1");
}

MACHINE_TEST(link_loop)
{
    put_link(FFT, "libcufft.so.11");
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "loop of links");
}

MACHINE_TEST(fifo)
{
    put_text("/bad/other", "");
    assert_int_equal(mkfifo(at(FFT), 0644), 0);
    check_bad_fft(CUBRIDGE_DAMAGED_FILE, "not a regular file");
}

MACHINE_TEST(wrong_class)
{
    put_altered_fft(EI_CLASS, ELFCLASS32);
    check_bad_fft(CUBRIDGE_WRONG_ARCHITECTURE, "32-bit");
}

MACHINE_TEST(wrong_machine)
{
    put_altered_fft(offsetof(Elf64_Ehdr, e_machine), EM_PPC64);
    check_bad_fft(CUBRIDGE_WRONG_ARCHITECTURE, "another processor");
}

MACHINE_TEST(link_to_another_major)
{
    put_package("/elsewhere", "13.0", "cufft");
    put_link(FFT, "../elsewhere/libcufft.so.12");
    check_bad_fft(CUBRIDGE_SONAME_MISMATCH, "is really libcufft.so.12");
}

static void find_as_an_ordinary_user(void)
{
    assert_true(geteuid() != 0 || setuid(65534) == 0);
    assert_fails(find(NULL, "cufft"), CUBRIDGE_PERMISSION_DENIED);
    assert_says("chmod a+r");
    assert_ok(find(NULL, "curand"));
    _exit(0);
}

MACHINE_TEST(unreadable_file_and_unlistable_folder)
{
    put_sonames("/bad", "12.4", "cufft");
    put_sonames("/hidden", "12.4", "curand");
    chmod(at(FFT), 0);
    chmod(at("/hidden"), 0311);
    set_path("LD_LIBRARY_PATH", "/bad:/hidden");
    in_child(find_as_an_ordinary_user);
    chmod(at("/hidden"), 0755);
}

MACHINE_TEST(stubs_are_never_loaded)
{
    put_sonames("/sw/stubs", "stubs", NULL);
    set_path("LD_LIBRARY_PATH", "/sw/stubs");
    assert_fails(load(NULL, "cuda"), CUBRIDGE_STUB_LIBRARY);
    assert_fails(load(NULL, "cublasLt"), CUBRIDGE_STUB_LIBRARY);
    assert_false(is_loaded("libcu"));
    put_driver("550.54.14", "api=12040");
    put_toolkit("12.4");
    assert_ok(load(NULL, "cuda cublasLt"));
    assert_selected("cuda", "/usr/lib64/");
    assert_false(driver_started());
}

MACHINE_TEST(libraries_without_their_parts)
{
    put_sonames("/usr/lib64", "cudnn9-cu12", "cudnn cudnn_graph");
    put_sonames("/usr/lib64", "12.4", "nvrtc");
    assert_fails(load(NULL, "cudnn"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("has no libcudnn_ops.so.9 beside it");
    assert_fails(load(NULL, "nvrtc"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("libnvrtc-builtins.so.12");
    assert_false(is_loaded("libcudnn"));
}

MACHINE_TEST(cudnn_of_another_cuda_is_caught_by_its_own_answer)
{
    put_package("/usr/lib64", "cudnn9-cu12", NULL);
    put_toolkit("11.8");
    assert_fails(load(NULL, "cudnn cublas"), CUBRIDGE_WRONG_MAJOR);
    assert_says("is built for CUDA 12, not 11");
}

MACHINE_TEST(a_version_that_only_the_call_reveals)
{
    put_sonames("/usr/lib64", "12.1", "cufft");
    put_fixture("/usr/lib64/libcurand.so.10.9.9", "cuda/12.4/libcurand.so.10.3.5");
    assert_ok(find(NULL, "cufft:11.2"));
    assert_fails(load(NULL, "cufft:11.2"), CUBRIDGE_VERSION_OUT_OF_RANGE);
    assert_says("is version 11.0.2");
    setenv("CUBRIDGE_CUDA", "13", 1);
    assert_fails(load(NULL, "curand"), CUBRIDGE_MIXED_INSTALLS);
    assert_says("answers as 10.3.5");
}

MACHINE_TEST(a_system_library_is_missing)
{
    put_package("/usr/lib64", "system", "cufft");
    assert_fails(load(NULL, "cufft"), CUBRIDGE_LIBRARY_MISSING);
    assert_contains(cubridge_report_error(report)->fix, "libabsent.so.1");
}

MACHINE_TEST(a_system_library_is_too_old)
{
    put_package("/usr/lib64", "newer", "cufft");
    assert_fails(load(NULL, "cufft"), CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD);
    assert_contains(cubridge_report_error(report)->fix, "libm.so.6");
}

MACHINE_TEST(no_driver_is_a_warning_unless_it_is_asked_for)
{
    put_toolkit("12.4");
    put_driver_library("/usr/local/cuda-12.4/compat", "550.54.14", "init=100");
    assert_ok(load(NULL, "cufft"));
    assert_says("warning[driver-missing]");
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISSING);
    assert_says("login nodes");
    put_text("/.dockerenv", "");
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISSING);
    assert_says("--gpus all");
    put_kernel_module("550.54.14");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "utility", 1);
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISSING);
    assert_says("NVIDIA_DRIVER_CAPABILITIES=compute");
}

MACHINE_TEST(compat_drivers)
{
    put_driver("575.57.08", "");
    put_toolkit("13.0");
    put_driver_library("/usr/local/cuda-13.0/compat", "580.65.06", "");
    assert_fails(find(NULL, "cublas"), CUBRIDGE_DRIVER_TOO_OLD);
    assert_says(text("export LD_LIBRARY_PATH=%s", at("/usr/local/cuda-13.0/compat")));
    set_path("LD_LIBRARY_PATH", "/usr/local/cuda-13.0/compat");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cuda", "/compat/");

    put_driver("580.105.08", "");
    assert_ok(find(NULL, "cublas"));
    assert_selected("cuda", "/usr/lib64/");
    assert_contains(candidate_in("cuda", "/compat/")->reason, "kernel module is 580.105.08");
}

MACHINE_TEST(a_driver_upgraded_without_a_reboot)
{
    put_driver("570.26", "init=804");
    put_kernel_module("550.54.14");
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISMATCH);
    assert_says("reboot");
}

MACHINE_TEST(the_fix_suits_the_machine)
{
    put_driver("550.54.14", "");
    assert_fails(find(NULL, "cublas cufft"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("needs  libcublas.so.12, libcufft.so.11");
    assert_says(
        "pip install --target ~/.local/share/cubridge/cu12-cublas-cufft nvidia-cublas-cu12");
    put_text("/etc/yum.repos.d/cuda-rhel9.repo", "");
    assert_fails(find(NULL, "cublas cufft"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("sudo dnf install libcublas-12-4 libcufft-12-4\n");
    put_text("/etc/apt/sources.list.d/cuda.list", "");
    assert_fails(find(NULL, "nvrtc"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("sudo apt-get install cuda-nvrtc-12-4\n");
    set_path("CONDA_PREFIX", "/env");
    assert_fails(find(NULL, "cublas cublasLt"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("conda install -c conda-forge cuda-version=12 libcublas\n");
    set_path("VIRTUAL_ENV", "/venv");
    assert_fails(find(NULL, "cudnn:8:8"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("fix    pip install 'nvidia-cudnn-cu12==8.*'\n");

    /* In the venv, cuDNN 8 would replace the cuDNN 9 that something else may need. */
    put_wheels("/venv/lib/python3.11/site-packages", "cudnn9-cu12", NULL);
    assert_fails(find(NULL, "cudnn:8:8"), CUBRIDGE_WRONG_MAJOR);
    assert_says("--target ~/.local/share/cubridge/cu12-cudnn8 ");
    put_wheels("/home/.local/share/cubridge/cu11-cudnn8", "cudnn8-cu11", NULL);
    set_path("HOME", "/home");
    assert_ok(find(NULL, "cudnn:8:8"));
}

MACHINE_TEST(paths_stay_text)
{
    put_text("/it's \x1b[2J$(x)/libcufft.so.11", "");
    set_path("CUBRIDGE_CUDA_PATH", "/it's \x1b[2J$(x)");
    assert_fails(find(NULL, "cufft"), CUBRIDGE_DAMAGED_FILE);
    assert_says("/it's \\x1b[2J$(x)/libcufft.so.11 is empty");
    assert_says("/it\\047s\\040\\033\\1332J\\044\\050x\\051/libcufft.so.11')\"");
    assert_null(strchr(cubridge_report_text(report, CUBRIDGE_NOTE), '\x1b'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_file),
        cmocka_unit_test(truncated_file),
        cmocka_unit_test(text_file),
        cmocka_unit_test(dangling_link),
        cmocka_unit_test(link_loop),
        cmocka_unit_test(fifo),
        cmocka_unit_test(wrong_class),
        cmocka_unit_test(wrong_machine),
        cmocka_unit_test(link_to_another_major),
        cmocka_unit_test(unreadable_file_and_unlistable_folder),
        cmocka_unit_test(stubs_are_never_loaded),
        cmocka_unit_test(libraries_without_their_parts),
        cmocka_unit_test(cudnn_of_another_cuda_is_caught_by_its_own_answer),
        cmocka_unit_test(a_version_that_only_the_call_reveals),
        cmocka_unit_test(a_system_library_is_missing),
        cmocka_unit_test(a_system_library_is_too_old),
        cmocka_unit_test(no_driver_is_a_warning_unless_it_is_asked_for),
        cmocka_unit_test(compat_drivers),
        cmocka_unit_test(a_driver_upgraded_without_a_reboot),
        cmocka_unit_test(the_fix_suits_the_machine),
        cmocka_unit_test(paths_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
