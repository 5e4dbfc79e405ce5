/* cuprobe doctor, find and selftest, as a user runs them. */
#include "tests/support/machine.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void use_fake_providers(void)
{
    setenv("CUBRIDGE_PROVIDER_PATH", built("tests/fixtures/providers"), 1);
}

MACHINE_TEST(a_healthy_machine)
{
    use_fake_providers();
    put_driver("580.65.06", "gpus=70,90");
    put_toolkit("13.0");
    put_sonames("/usr/lib64", "12.4", NULL);
    assert_exits(0, "$BIN/cuprobe");
    assert_prints("for CUDA up to 13.0, on kernel module 580.65.06");
    assert_prints("GPU 1      Fake GPU 1, sm_90");
    assert_prints("cuFFT 11.2.1"); /* which only its version call knows */
    assert_prints("cuda13  cannot run: CUDA 13 does not support this sm_70 GPU");
    assert_prints("cuda12  ready, on GPU 0");
    assert_exits(0, "$BIN/cuprobe doctor --device 1 --json");
    assert_prints("{\"name\": \"cuda13\", \"usable\": true");
    assert_prints("\"version\": \"12.0.0\", \"cuda_major\": 13, \"found_by\": \"toolkit folder\", "
                  "\"selected\": true, \"verified\": true");
    assert_exits(1, "$BIN/cuprobe doctor --device 2");
}

MACHINE_TEST(add_ons_are_listed_and_are_no_fault_of_the_machine)
{
    use_fake_providers();
    put_driver("550.54.14", "api=12020");
    put_package("/usr/lib64", "nvml-550", NULL);
    put_toolkit("12.1");
    put_package("/usr/local/cuda-12.1/nvvm/lib64", "add-ons-12", "nvvm");
    put_sonames("/usr/lib64", "add-ons-12", "nvinfer");
    put_text("/usr/lib64/libcutensor.so.2", "");
    assert_exits(0, "$BIN/cuprobe");
    assert_prints("libnvidia-ml.so.1 550.54.14");
    assert_prints("TensorRT 10.3.0"); /* which only its version call knows */
    assert_prints("libcutensor.so.2 is empty");
    assert_prints("note[ptx-too-new]");
    assert_null(strstr(output, "warning["));
}

MACHINE_TEST(no_driver_is_said_once_with_its_fix)
{
    put_toolkit("12.4");
    assert_exits(1, "$BIN/cuprobe");
    assert_prints("error[driver-missing]");
    assert_prints("  fix    on a cluster");
    assert_null(strstr(output, "warning["));
    assert_exits(0, "$BIN/cuprobe doctor --no-gpu");
}

MACHINE_TEST(a_driver_that_crashes_or_hangs)
{
    put_driver("580.65.06", "init=-1");
    assert_exits(1, "$BIN/cuprobe");
    assert_prints("error[driver-not-ready]");
    assert_prints("crashed");
    put_driver("580.65.06", "init=-2");
    assert_exits(1, "$BIN/cuprobe doctor --timeout 1 --json");
    assert_prints("did not finish in 1 s");
}

MACHINE_TEST(find_prints_paths_alone)
{
    put_driver("580.65.06", "gpus=61");
    put_toolkit("11.8");
    put_toolkit("13.0");
    const char *folder = at(put_toolkit("12.4"));
    assert_exits(0, "$BIN/cuprobe find cublasLt libcufft.so");
    assert_string_equal(output, text("%s/libcublasLt.so.12\n%s/libcufft.so.11\n", folder, folder));
    assert_exits(0, "$BIN/cuprobe find cublasLt --no-gpu");
    assert_prints("libcublasLt.so.13");
    assert_exits(0, "$BIN/cuprobe find libcufft.so.10");
    assert_prints("cuda-11.8");
    assert_exits(1, "$BIN/cuprobe find cudart --cuda 13");
    assert_prints("error[gpu-unsupported]");
    assert_exits(2, "$BIN/cuprobe find cudart --cuda 14");
    assert_exits(2, "$BIN/cuprobe find cutlass");
    assert_exits(2, "$BIN/cuprobe find");

    assert_exits(0, "$BIN/cuprobe find cublas --cuda 11 --save $ROOT/saved");
    assert_exits(0, "CUBRIDGE_SELECTION=$ROOT/saved $BIN/cuprobe find cublasLt");
    assert_prints("cuda-11.8");
}

MACHINE_TEST(odd_paths_stay_text)
{
    put_text("/a\"\\\x1b\xff/libcufft.so.11", "");
    set_path("LD_LIBRARY_PATH", "/a\"\\\x1b\xff");
    assert_exits(1, "$BIN/cuprobe find cufft --json");
    assert_prints("/a\\\"\\\\\\u001b\\ufffd/libcufft.so.11");
    assert_exits(1, "$BIN/cuprobe");
    assert_null(strpbrk(output, "\x1b\xff"));
}

/* A terminal passes its text on in pieces. Once its writers are gone and the last piece has been
 * read, read() fails. */
static const char *on_a_terminal(const char *command)
{
    static char screen[4096];
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    assert_exits(1, "%s >%s", command, ptsname(terminal));
    size_t length = 0;
    for (ssize_t piece; (piece = read(terminal, screen + length, sizeof screen - 1 - length)) > 0;)
        length += (size_t)piece;
    assert_in_range(length, 1, sizeof screen - 2);
    screen[length] = '\0';
    close(terminal);
    return screen;
}

MACHINE_TEST(colour_only_on_a_terminal_that_wants_it)
{
    assert_contains(on_a_terminal("$BIN/cuprobe"), "\x1b[1;31merror[driver-missing]");
    assert_null(strchr(on_a_terminal("NO_COLOR=1 $BIN/cuprobe"), '\x1b'));
}

MACHINE_TEST(help_fits_80_columns)
{
    assert_exits(0, "for command in '' doctor check run env find selftest; do $BIN/cuprobe "
                    "$command --help || exit; done");
    assert_prints("usage: cuprobe run [OPTION]... -- COMMAND...");
    for (const char *line = output; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 0, 80);
}

MACHINE_TEST(selftest_runs_what_it_can)
{
    assert_exits(0, "CUBRIDGE_THREADS=1 $BIN/cuprobe selftest");
    assert_prints("cpu        assemble ");
    const char *first = output;
    assert_exits(0, "CUBRIDGE_THREADS=5 $BIN/cuprobe selftest");
    assert_string_equal(output, first);
    assert_exits(1, "CUBRIDGE_PROVIDER_PATH=$ROOT $BIN/cuprobe selftest --json");
    assert_prints("provider-missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_machine),
        cmocka_unit_test(add_ons_are_listed_and_are_no_fault_of_the_machine),
        cmocka_unit_test(no_driver_is_said_once_with_its_fix),
        cmocka_unit_test(a_driver_that_crashes_or_hangs),
        cmocka_unit_test(find_prints_paths_alone),
        cmocka_unit_test(odd_paths_stay_text),
        cmocka_unit_test(colour_only_on_a_terminal_that_wants_it),
        cmocka_unit_test(help_fits_80_columns),
        cmocka_unit_test(selftest_runs_what_it_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
