/* Which driver a caller's process gets, where names and behaviour differ. */
#include "tests/support/machine.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOST "535.183.01"
#define COMPAT "580.65.06"

static cubridge_status open_cuda(const char **provider)
{
    cubridge_options options = {.size = sizeof options,
                                .provider = "cuda",
                                .provider_path = built("tests/fixtures/providers")};
    cubridge_context *context = NULL;
    cubridge_report_clear(report);
    cubridge_status status = cubridge_open(&options, NULL, &context, report);
    *provider = context ? text("%s", cubridge_context_info(context)->provider) : "";
    cubridge_close(context);
    return status;
}

static void assert_opens(const char *expected)
{
    const char *provider = NULL;
    assert_ok(open_cuda(&provider));
    assert_string_equal(provider, expected);
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
}

/* The second takes the link libcuda.so.1, as a container's ldconfig leaves it. */
static void put_compat_over_host(const char *host, const char *compat)
{
    put_driver(HOST, text("api=12020\n%s", host));
    put_driver_library("/usr/lib64", COMPAT, compat);
}

static const char *log_of_load(void)
{
    set_path("CUBRIDGE_LOG", "/log");
    assert_ok(load(NULL, "cuda"));
    assert_exits(0, "cat $ROOT/log");
    return output;
}

MACHINE_TEST(wsls_driver_in_a_system_folder)
{
    put_text("/dev/dxg", "");
    put_fixture("/usr/lib64/libcuda.so.1", "cuda/libcuda.so.1");
    assert_ok(find(NULL, "cuda"));
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_NOTE), "");
    assert_opens("cuda13");
}

MACHINE_TEST(a_driver_that_starts_against_all_signs)
{
    put_driver(HOST, "api=12020");
    put_kernel_module(COMPAT);
    assert_ok(find(NULL, "cuda"));
    assert_says("warning[driver-mismatch]");
    assert_opens("cuda12");
}

MACHINE_TEST(a_compat_driver_in_a_system_folder)
{
    put_compat_over_host("", "");
    assert_opens("cuda13");
}

MACHINE_TEST(a_refused_compat_driver_gives_way_to_the_host_beside_it)
{
    put_compat_over_host("", "init=804");
    put_fixture("/usr/lib64/libnvidia-ptxjitcompiler.so." HOST, "cuda/12.4/libcurand.so.10.3.5");
    put_fixture("/usr/lib64/libnvidia-nvvm.so." COMPAT, "cuda/12.4/libnccl.so.2.12.5");
    put_link("/usr/lib64/libnvidia-nvvm.so.4", "libnvidia-nvvm.so." COMPAT);
    assert_ok(load(NULL, "cuda"));
    assert_false(is_loaded("libnvidia-nvvm"));
    assert_selected("cuda", "libcuda.so." HOST);
    assert_says("note[driver-mismatch]");
    assert_false(is_loaded(COMPAT));
    assert_true(is_loaded("libnvidia-ptxjitcompiler.so." HOST));
    assert_false(driver_started());
    assert_opens("cuda12");
}

static const char *mark;

static void leave_a_mark(int number)
{
    (void)number;
    (void)mkdir(mark, 0700);
    _exit(1);
}

MACHINE_TEST(a_crash_stays_in_the_child)
{
    put_compat_over_host("", "init=-1");
    mark = at("/mark");
    assert_true(signal(SIGSEGV, leave_a_mark) != SIG_ERR && signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    assert_opens("cuda12");
    assert_contains(candidate_in("cuda", "libcuda.so.1")->reason, "crashed");
    assert_int_not_equal(access(mark, F_OK), 0);
}

MACHINE_TEST(the_machines_fault_is_the_root_cause)
{
    const char *provider = NULL;
    put_compat_over_host("init=802", "init=804");
    assert_fails(open_cuda(&provider), CUBRIDGE_DRIVER_NOT_READY);
    assert_contains(cubridge_report_error(report)->message, "Fabric Manager");
}

MACHINE_TEST(a_mismatch_names_both_releases_and_the_drivers_code)
{
    put_compat_over_host("", "init=804");
    remove_file("/usr/lib64/libcuda.so." HOST);
    assert_fails(load(NULL, "cuda"), CUBRIDGE_DRIVER_MISMATCH);
    assert_says("is driver " COMPAT ", but the kernel module is " HOST);
    assert_says("cuInit returned 804");
    assert_false(is_loaded("libcuda"));
}

MACHINE_TEST(the_usual_machine_is_spared_a_rehearsal)
{
    put_driver("550.54.14", "api=12040");
    put_driver_library("/usr/local/cuda-13.0/compat", COMPAT, "");
    put_driver_library("/stale", HOST, "init=803");
    set_path("LD_LIBRARY_PATH", "/stale");
    assert_null(strstr(log_of_load(), "try "));
    assert_selected("cuda", "/usr/lib64/");
}

MACHINE_TEST(finding_starts_nothing_and_a_pin_is_obeyed)
{
    put_compat_over_host("", "init=-2");
    assert_ok(find(NULL, "cuda"));
    set_path("CUBRIDGE_DRIVER", "/usr/lib64/libcuda.so.1");
    assert_null(strstr(log_of_load(), "try "));
}

MACHINE_TEST(a_compat_driver_off_the_path_is_the_last_resort)
{
    put_kernel_module(HOST);
    put_driver_library("/opt/sdk/compat/lib.real", COMPAT, "");
    set_path("CUDA_HOME", "/opt/sdk");
    assert_fails(find(NULL, "cuda"), CUBRIDGE_DRIVER_MISSING);
    assert_opens("cuda13");
}

MACHINE_TEST(a_driver_that_the_caller_has_loaded_is_final)
{
    const char *provider = NULL;
    put_compat_over_host("", "init=804");
    assert_non_null(dlopen(at("/usr/lib64/libcuda.so.1"), RTLD_NOW));
    assert_fails(open_cuda(&provider), CUBRIDGE_DRIVER_MISMATCH);
    assert_false(is_loaded(HOST));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wsls_driver_in_a_system_folder),
        cmocka_unit_test(a_driver_that_starts_against_all_signs),
        cmocka_unit_test(a_compat_driver_in_a_system_folder),
        cmocka_unit_test(a_refused_compat_driver_gives_way_to_the_host_beside_it),
        cmocka_unit_test(a_crash_stays_in_the_child),
        cmocka_unit_test(the_machines_fault_is_the_root_cause),
        cmocka_unit_test(a_mismatch_names_both_releases_and_the_drivers_code),
        cmocka_unit_test(the_usual_machine_is_spared_a_rehearsal),
        cmocka_unit_test(finding_starts_nothing_and_a_pin_is_obeyed),
        cmocka_unit_test(a_compat_driver_off_the_path_is_the_last_resort),
        cmocka_unit_test(a_driver_that_the_caller_has_loaded_is_final),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
