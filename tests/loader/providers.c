/* Which provider opens, on which GPU, and what is said when it is not the best one. */
#include "tests/support/machine.h"

#include "loader/base/arena.h"
#include "tests/support/fake_provider.h"

#include <stdlib.h>

static cubridge_context *context;

static cubridge_status open_for(const char *provider, const char *capability)
{
    cubridge_options options = {sizeof options, .provider = provider};
    cubridge_needs needs = {sizeof needs, capability};
    setenv("CUBRIDGE_PROVIDER_PATH", built("tests/fixtures/providers"), 0);
    cubridge_close(context);
    cubridge_report_clear(report);
    return cubridge_open(&options, &needs, &context, report);
}

#define assert_opens(call, name)                                               \
    do {                                                                       \
        assert_ok(call);                                                       \
        assert_string_equal(cubridge_context_info(context)->provider, (name)); \
    } while (0)

MACHINE_TEST(the_driver_and_the_gpu_choose_the_major)
{
    put_driver("580.65.06", "gpus=90,70,37");
    assert_opens(open_for(NULL, NULL), "cuda13");
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_NOTE), "");
    setenv("CUBRIDGE_DEVICE", "1", 1);
    assert_opens(open_for("auto", NULL), "cuda12");
    assert_int_equal(cubridge_context_info(context)->architecture, 70);
    assert_fails(open_for("cuda13", NULL), CUBRIDGE_GPU_UNSUPPORTED);
    setenv("CUBRIDGE_DEVICE", "2", 1);
    assert_opens(open_for("cuda", NULL), "cuda11");
}

MACHINE_TEST(devices_by_uuid)
{
    put_driver("580.65.06", "gpus=90,80\nmig=1");
    setenv("CUBRIDGE_DEVICE", "MIG-B1B1", 1);
    assert_opens(open_for(NULL, NULL), "cuda13");
    assert_string_equal(cubridge_context_info(context)->device_uuid,
                        "MIG-b1b1b1b1-b1b1-b1b1-b1b1-b1b1b1b1b1b1");
    setenv("CUBRIDGE_DEVICE", "GPU-a1", 1);
    assert_ok(open_for(NULL, NULL));
    assert_int_equal(cubridge_context_info(context)->device, 1);

    static const char *const absent[] = {"2", "GPU-a", "MIG-c0"};
    for (size_t i = 0; i < CBR_COUNT(absent); i++) {
        setenv("CUBRIDGE_DEVICE", absent[i], 1);
        assert_fails(open_for(NULL, NULL), CUBRIDGE_NO_DEVICE);
        assert_null(context);
    }
    assert_says("export CUDA_VISIBLE_DEVICES=MIG-c0");
    setenv("CUBRIDGE_DEVICE", "first", 1);
    assert_fails(open_for(NULL, NULL), CUBRIDGE_INVALID_SETTING);
}

MACHINE_TEST(falling_back_is_reported_and_only_by_auto)
{
    assert_opens(open_for(NULL, "plain"), "cpu");
    assert_says("warning[driver-missing]");
    assert_says("falling back to the CPU");
    assert_fails(open_for("cuda", NULL), CUBRIDGE_DRIVER_MISSING);
    setenv("CUBRIDGE_CUDA", "12", 1);
    assert_fails(open_for(NULL, NULL), CUBRIDGE_DRIVER_MISSING);
    assert_opens(open_for("cpu", NULL), "cpu");
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_NOTE), "");
    assert_fails(open_for("../cpu", NULL), CUBRIDGE_PROVIDER_MISSING);
}

MACHINE_TEST(the_cpu_provider_leaves_the_driver_alone)
{
    put_driver("580.65.06", "");
    setenv("CUBRIDGE_PROVIDER", "cpu", 1);
    setenv("OMP_NUM_THREADS", "3,1", 1);
    assert_opens(open_for(NULL, NULL), "cpu");
    assert_int_equal(cubridge_context_info(context)->threads, 3);
    assert_false(is_loaded("libcuda"));
}

MACHINE_TEST(driver_failures_get_their_codes)
{
    static const struct {
        const char *settings;
        cubridge_status code;
        const char *says;
    } cases[] = {{"init=802", CUBRIDGE_DRIVER_NOT_READY, "nvidia-fabricmanager"},
                 {"init=803", CUBRIDGE_DRIVER_MISMATCH, "compat"},
                 {"init=804", CUBRIDGE_DRIVER_MISMATCH, "reboot"},
                 {"init=999", CUBRIDGE_DRIVER_NOT_READY, "rmmod nvidia_uvm"},
                 {"init=100", CUBRIDGE_NO_DEVICE, "nvidia-smi"},
                 {"init=46", CUBRIDGE_DEVICE_BUSY, "compute mode"},
                 {"init=700", CUBRIDGE_CUDA_ERROR, "cuInit returned 700"},
                 {"api=10020", CUBRIDGE_DRIVER_TOO_OLD, "450.80.02"}};
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        put_driver("580.65.06", cases[i].settings);
        assert_fails(open_for("cuda", NULL), cases[i].code);
        assert_says(cases[i].says);
    }
    put_driver("580.65.06", "init=999");
    remove_file("/dev/nvidia-uvm");
    assert_fails(open_for("cuda", NULL), CUBRIDGE_DRIVER_NOT_READY);
    assert_says("/dev/nvidia-uvm does not exist");
    put_driver("580.65.06", "init=100");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    assert_fails(open_for("cuda", NULL), CUBRIDGE_NO_DEVICE);
    assert_says("CUDA_VISIBLE_DEVICES=''");
}

MACHINE_TEST(a_provider_that_fails_gives_way_to_the_next)
{
    static const char *const faults[][2] = {
        {"FAKE_NO_CODE", "warning[gpu-unsupported]"},
        {"FAKE_NO_SHARED_ABI", "warning[provider-incompatible]"},
        {"FAKE_IGNORES_ABI", "warning[provider-incompatible]"},
        {"FAKE_SHORT_TABLE", "describes its capability 0 incompletely"},
        {"FAKE_NEEDS_MINOR_4", "needs a driver for CUDA 13.4"}};
    put_driver("580.65.06", "");
    for (size_t i = 0; i < CBR_COUNT(faults); i++) {
        setenv(faults[i][0], "cuda13", 1);
        assert_opens(open_for("cuda", NULL), "cuda12");
        assert_says(faults[i][1]);
        assert_int_not_equal(open_for("cuda13", NULL), CUBRIDGE_OK);
        unsetenv(faults[i][0]);
    }
}

MACHINE_TEST(files_that_are_not_providers)
{
    put_fixture("/modules/cubridge-other.so", "cuda/12.4/libcufft.so.11.2.1");
    put_fixture("/modules/cubridge-renamed.so", "providers/cubridge-cpu.so");
    put_text("/modules/cubridge-empty.so", "");
    set_path("CUBRIDGE_PROVIDER_PATH", "/modules");
    assert_fails(open_for("other", NULL), CUBRIDGE_PROVIDER_INCOMPATIBLE);
    assert_false(is_loaded("cubridge-other"));
    assert_fails(open_for("renamed", NULL), CUBRIDGE_PROVIDER_INCOMPATIBLE);
    assert_fails(open_for("empty", NULL), CUBRIDGE_DAMAGED_FILE);
    put_driver("580.65.06", "");
    assert_fails(open_for(NULL, NULL), CUBRIDGE_PROVIDER_MISSING);
    assert_false(driver_started());
}

MACHINE_TEST(a_missing_library_costs_only_its_capability)
{
    cubridge_binding binding;
    put_driver("580.65.06", "");
    put_toolkit("12.4");
    assert_opens(open_for(NULL, "plain"), "cuda13");
    assert_ok(cubridge_bind(context, "plain", 1, &binding, report));
    assert_int_equal(binding.version, 2);
    assert_fails(cubridge_bind(context, "fft", 1, &binding, report), CUBRIDGE_WRONG_MAJOR);
    cubridge_report_clear(report);
    assert_fails(cubridge_bind(context, "plain", 3, &binding, report), CUBRIDGE_CAPABILITY_MISSING);
    assert_false(is_loaded("libcufft"));
    assert_fails(open_for("cuda", "unheard-of"), CUBRIDGE_CAPABILITY_MISSING);
}

MACHINE_TEST(the_libraries_of_a_capability_choose_the_major)
{
    cubridge_binding binding;
    put_driver("580.65.06", "");
    put_toolkit("13.0");
    set_path("LD_LIBRARY_PATH", put_toolkit("11.8"));
    assert_opens(open_for(NULL, "fft"), "cuda11");
    assert_true(is_loaded("libcufft.so.10"));
    assert_ok(cubridge_bind(context, "fft", 1, &binding, report));
    assert_ok(((const fake_table *)binding.table)->load(binding.session, "cublasLt", report));
    assert_true(is_loaded("libcublasLt.so.11"));
}

MACHINE_TEST(an_application_names_libraries_of_its_own)
{
    put_driver("580.65.06", "");
    put_toolkit("12.4");
    unsigned long (*built_for)(void) = NULL;
    cubridge_symbol symbol = {"cublasGetCudartVersion", &built_for};
    cubridge_request requests[] = {
        {sizeof *requests, "cublas", .symbols = &symbol, .symbol_count = 1},
        {sizeof *requests, "cudart"}};
    cubridge_needs needs = {sizeof needs, .libraries = requests, .library_count = 2};
    cubridge_options options = {sizeof options, .provider_path = built("tests/fixtures/providers")};
    assert_opens(cubridge_open(&options, &needs, &context, report), "cuda12");
    assert_true(built_for && built_for() == 12040);
    assert_true(cubridge_report_selected(report, "cudart")->verified);
}

static void open_in_child(void)
{
    assert_opens(open_for("cuda", NULL), "cuda13");
}

static void open_in_child_too_late(void)
{
    assert_fails(open_for("cuda", NULL), CUBRIDGE_FORKED);
    assert_opens(open_for(NULL, NULL), "cpu");
    assert_says("warning[forked]");
}

MACHINE_TEST(look_ups_are_safe_before_a_fork)
{
    put_driver("580.65.06", "");
    put_toolkit("13.0");
    assert_ok(load(NULL, "cuda cudart cublas"));
    assert_false(driver_started());
    assert_false(cubridge_report_selected(report, "cudart")->verified);
    in_child(open_in_child);
    assert_ok(open_for("cuda", NULL));
    in_child(open_in_child_too_late);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_and_the_gpu_choose_the_major),
        cmocka_unit_test(devices_by_uuid),
        cmocka_unit_test(falling_back_is_reported_and_only_by_auto),
        cmocka_unit_test(the_cpu_provider_leaves_the_driver_alone),
        cmocka_unit_test(driver_failures_get_their_codes),
        cmocka_unit_test(a_provider_that_fails_gives_way_to_the_next),
        cmocka_unit_test(files_that_are_not_providers),
        cmocka_unit_test(a_missing_library_costs_only_its_capability),
        cmocka_unit_test(the_libraries_of_a_capability_choose_the_major),
        cmocka_unit_test(an_application_names_libraries_of_its_own),
        cmocka_unit_test(look_ups_are_safe_before_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
