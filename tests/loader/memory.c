/* A look-up that lacks memory says so, and blames no file or setting. */
#include "tests/support/machine.h"
#include "tests/support/scarce_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static cubridge_status (*attempt)(void);
static shortage plan;
static bool *has_struck;

static void attempt_in_shortage(void)
{
    begin_shortage(plan);
    cubridge_status status = attempt();
    *has_struck = end_shortage();
    if (status == CUBRIDGE_OK)
        return;
    if (status != CUBRIDGE_OUT_OF_MEMORY || !*has_struck)
        fail_msg("allocation %ld gave %s:\n%s", plan.first, cubridge_status_name(status),
                 cubridge_report_text(report, CUBRIDGE_NOTE));
    assert_int_equal(cubridge_report_error(report)->code, CUBRIDGE_OUT_OF_MEMORY);
}

/* Loading cannot be undone, so each attempt has a process of its own. */
static void fail_each_allocation(cubridge_status (*call)(void))
{
    attempt = call;
    has_struck = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (plan.first = 0; plan.first == 0 || *has_struck; plan.first++)
        in_child(attempt_in_shortage);
    assert_true(plan.first > 10);
}

static cubridge_status load_the_newer(void)
{
    int (*version)(int *) = NULL;
    cubridge_symbol symbol = {"cudaRuntimeGetVersion", &version};
    cubridge_request request = {sizeof request, "cudart", .symbols = &symbol, .symbol_count = 1};
    cubridge_status status = cubridge_load(NULL, &request, 1, report);
    int found = 0;
    if (status == CUBRIDGE_OK && (version(&found) || found != 12040))
        fail_msg("allocation %ld changed the choice to %d", plan.first, found);
    return status;
}

MACHINE_TEST(a_scan_loads_the_same_library_or_lacks_memory)
{
    put_toolkit("12.1");
    put_toolkit("12.4");
    put_driver("550.54.14", "api=12040");
    fail_each_allocation(load_the_newer);
}

MACHINE_TEST(a_saved_selection_is_not_blamed)
{
    put_toolkit("12.4");
    put_driver("550.54.14", "api=12040");
    assert_ok(save(NULL, "cudart", "/saved"));
    cubridge_report_clear(report);
    set_path("CUBRIDGE_SELECTION", "/saved");
    fail_each_allocation(load_the_newer);
}

static cubridge_status open_cuda(void)
{
    cubridge_options options = {sizeof options, .provider = "cuda12"};
    cubridge_context *context = NULL;
    cubridge_status status = cubridge_open(&options, NULL, &context, report);
    cubridge_close(context);
    return status;
}

MACHINE_TEST(a_provider_is_not_blamed)
{
    put_driver("550.54.14", "api=12040");
    setenv("CUBRIDGE_PROVIDER_PATH", built("tests/fixtures/providers"), 1);
    fail_each_allocation(open_cuda);
}

MACHINE_TEST(a_library_that_does_not_fit_is_not_damaged)
{
    put_package("/usr/local/cuda/lib64", "vast", NULL);
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, sizes));
    fclose(sizes);
    rlim_t most = strtoul(pages, NULL, 10) * (size_t)getpagesize() + (256 << 20);
    assert_false(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}));
    assert_fails(load(NULL, "cufft"), CUBRIDGE_OUT_OF_MEMORY);
    assert_says("libcufft.so.11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_loads_the_same_library_or_lacks_memory),
        cmocka_unit_test(a_saved_selection_is_not_blamed),
        cmocka_unit_test(a_provider_is_not_blamed),
        cmocka_unit_test(a_library_that_does_not_fit_is_not_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
