/* A program that has the loader and no runtime, and plugins that have both. */
#include "tests/support/machine.h"

#include <dlfcn.h>

static const char *error_in_plugin(const char *suffix)
{
    void *plugin = dlopen(built(text("tests/fixtures/libruntime_plugin%s.so", suffix)), RTLD_NOW);
    assert_non_null(plugin);
    const char *(*ask)(void) = NULL;
    *(void **)&ask = dlsym(plugin, "plugin_error");
    return ask();
}

MACHINE_TEST(each_plugin_answers_for_its_own_runtime)
{
    put_driver("535.183.01", "api=12020");
    put_toolkit("12.1");
    assert_contains(error_in_plugin("13"), "linked into libruntime_plugin13.so is too new");
    assert_null(error_in_plugin("12"));
}

MACHINE_TEST(a_shared_runtime_is_known_by_its_soname)
{
    put_driver("535.183.01", "api=12020");
    put_toolkit("12.1");
    assert_contains(error_in_plugin("_shared"), "too new for the driver");
    assert_contains(error_in_plugin("_shared"), "needs  libcudart.so.13");
}

MACHINE_TEST(the_fix_names_the_newest_toolkit_that_runs)
{
    put_driver("470.256.02", "api=11040");
    put_toolkit("11.8");
    assert_contains(error_in_plugin("13"), "with an older toolkit, such as CUDA 11");
    assert_contains(error_in_plugin("12"), "upgrade NVIDIA's driver to 525.60.13");
}

MACHINE_TEST(the_loader_s_own_strings_are_no_runtime)
{
    put_driver("470.256.02", "api=11040");
    assert_ok(load(NULL, "cuda"));
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_plugin_answers_for_its_own_runtime),
        cmocka_unit_test(a_shared_runtime_is_known_by_its_soname),
        cmocka_unit_test(the_fix_names_the_newest_toolkit_that_runs),
        cmocka_unit_test(the_loader_s_own_strings_are_no_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
