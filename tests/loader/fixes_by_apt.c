/* The real apt follows the loader's fixes, in a simulation on a repository in the test's folder. */
#include "tests/support/machine.h"

#include <stdlib.h>
#include <unistd.h>

/* Names and versions are spelled as in NVIDIA's repositories. */
static const char *const packages[][2] = {
    {"libcublas-12-5", "12.5.3.2-1"},      {"libcublas-12-9", "12.9.1.4-1"},
    {"cuda-nvrtc-12-5", "12.5.82-1"},      {"cuda-nvrtc-12-9", "12.9.86-1"},
    {"libcudnn8", "8.9.7.29-1+cuda12.2"},  {"libcudnn8", "8.9.7.29-1+cuda11.8"},
    {"libcudnn8", "8.6.0.163-1+cuda11.8"}, {"libnccl2", "2.28.3-1+cuda13.0"},
    {"libnccl2", "2.27.7-1+cuda12.9"},     {"libnccl2", "2.16.5-1+cuda11.8"},
    {"libcudnn9-cuda-12", "9.12.0.46-1"},  {"libcudnn9-cuda-12", "9.10.2.21-1"},
    {"libcudnn9-cuda-12", "9.1.0.70-1"},
};

static void put_repository(void)
{
    const char *list = "";
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
        list =
            text("%sPackage: %s\nVersion: %s\nArchitecture: all\nFilename: ./%zu.deb\nSize: 1\n\n",
                 list, packages[i][0], packages[i][1], i);
    put_text("/cuda/Packages", list);
    put_text("/etc/apt/sources.list.d/cuda.list",
             text("deb [trusted=yes] file:%s ./\n", at("/cuda")));
    put_text("/var/lib/apt/lists/partial/.keep", "");
    put_text("/var/cache/apt/archives/partial/.keep", "");
    put_text("/var/lib/dpkg/status", "");
    put_text("/apt.conf", text("Dir \"%s\";\nDir::State::status \"%s\";\n", at("/"),
                               at("/var/lib/dpkg/status")));
    set_path("APT_CONFIG", "/apt.conf");
    setenv("PATH", "/usr/bin:/bin", 1);
    assert_exits(0, "apt-get update");
}

static const char *fix_for(const char *names)
{
    assert_int_not_equal(find(NULL, names), CUBRIDGE_OK);
    return cubridge_report_error(report)->fix;
}

static void assert_installs(const char *names, const char *package)
{
    assert_exits(0, "sudo() { \"$@\" --simulate; }; %s", fix_for(names));
    assert_prints(text("Inst %s ", package));
}

MACHINE_TEST(apt_finds_the_version_that_suits)
{
    put_repository();
    put_driver("560.28.03", "");
    assert_installs("cublas", "libcublas-12-5 (12.5.3.2-1");
    assert_installs("nvrtc", "cuda-nvrtc-12-5 (12.5.82-1");
    assert_installs("nccl", "libnccl2 (2.27.7-1+cuda12.9");
    assert_installs("cudnn", "libcudnn9-cuda-12 (9.12.0.46-1");
    setenv("CUBRIDGE_ARCH", "70", 1);
    assert_installs("cudnn", "libcudnn9-cuda-12 (9.10.2.21-1");
    setenv("CUBRIDGE_CUDA", "11", 1);
    assert_installs("cudnn:8:8", "libcudnn8 (8.9.7.29-1+cuda11.8");
    assert_installs("nccl", "libnccl2 (2.16.5-1+cuda11.8");
}

MACHINE_TEST(what_the_lists_lack_comes_as_wheels)
{
    put_repository();
    put_driver("535.54.03", "");
    assert_installs("cublas", "libcublas-12-5 (12.5.3.2-1");
    assert_contains(fix_for("nvrtc"), "'nvidia-cuda-nvrtc-cu12<12.3'");
    assert_contains(fix_for("cufft"), "nvidia-cufft-cu12");
    assert_contains(fix_for("cublas:11:11"), "nvidia-cublas-cu11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(apt_finds_the_version_that_suits),
        cmocka_unit_test(what_the_lists_lack_comes_as_wheels),
    };
    if (access("/usr/bin/apt-get", X_OK) != 0)
        return SKIPPED;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
