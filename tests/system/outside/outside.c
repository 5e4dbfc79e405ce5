/* An application's own providers, on a machine with no driver. */
#include "tests/system/outside/distance_client.h"

#include "loader/base/text.h"

#include <cubridge/provider.h>

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

TEST(the_cpu_twin_serves_where_there_is_no_driver)
{
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    assert_int_equal(open_own(NULL, NULL, &context, report), CUBRIDGE_OK);
    assert_contains(cubridge_report_text(report, CUBRIDGE_WARNING), "driver-missing");
    assert_string_equal(cubridge_context_info(context)->module,
                        cbr_path(&arena, own_folder(), "cubridge-cpu.so"));
    assert_int_equal(measure(context, report), CUBRIDGE_OK);
    cubridge_close(context);
    cubridge_report_destroy(report);
}

TEST(its_errors_reach_the_application)
{
    cubridge_report *report = cubridge_report_create();
    cubridge_context *context = NULL;
    cubridge_binding binding;
    assert_int_equal(open_own("cpu", NULL, &context, report), CUBRIDGE_OK);
    assert_int_equal(cubridge_bind(context, EXAMPLE_DISTANCE, 1, &binding, report), CUBRIDGE_OK);
    const distance_table *table = binding.table;
    assert_int_equal(table->between(binding.session, NULL, NULL, 0, NULL, report),
                     CUBRIDGE_INVALID_ARGUMENT);
    assert_string_equal(cubridge_report_error(report)->fix, "pass a count of 1 or more");
    cubridge_close(context);
    cubridge_report_destroy(report);
}

TEST(it_offers_only_what_it_has)
{
    cubridge_context *context = NULL;
    cubridge_binding binding;
    assert_int_equal(open_own("cpu", NULL, &context, NULL), CUBRIDGE_OK);
    assert_int_equal(cubridge_bind(context, CUBRIDGE_ASSEMBLE, 1, &binding, NULL),
                     CUBRIDGE_CAPABILITY_MISSING);
    assert_int_equal(cubridge_bind(context, EXAMPLE_DISTANCE, 2, &binding, NULL),
                     CUBRIDGE_CAPABILITY_MISSING);
    cubridge_close(context);
}

static int is_cuda_library(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *name = cbr_base_name(info->dlpi_name);
    return cbr_starts_with(name, "libcu") || cbr_starts_with(name, "libnv");
}

/* A DT_NEEDED entry for a CUDA library would either fail the load or map that library. */
TEST(the_cuda_module_loads_with_no_cuda_library)
{
    cbr_list modules = cbr_list_folder(&arena, own_folder(), "cubridge-cuda*.so", NULL);
    if (!modules.count)
        skip();
    CBR_FOR_EACH (const char, file, modules) {
        void *module = dlopen(cbr_path(&arena, own_folder(), file), RTLD_NOW | RTLD_LOCAL);
        assert_non_null(module);
        assert_false(dl_iterate_phdr(is_cuda_library, NULL));

        const cubridge_provider *(*entry)(uint32_t, uint32_t) =
            dlsym(module, "cubridge_provider_entry");
        assert_null(entry(CUBRIDGE_PROVIDER_ABI + 1, CUBRIDGE_PROVIDER_ABI + 1));
        const cubridge_provider *provider = entry(1, CUBRIDGE_PROVIDER_ABI);
        assert_string_equal(cbr_format(&arena, "cubridge-%s.so", provider->name), file);
        assert_string_equal(provider->capabilities[0]->libraries[0].library, "cublas");
    }
}

int main(void)
{
    clearenv();
    setenv("CUBRIDGE_SYSROOT", own_folder(), 1);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_cpu_twin_serves_where_there_is_no_driver),
        IN_FOLDER(its_errors_reach_the_application),
        IN_FOLDER(it_offers_only_what_it_has),
        IN_FOLDER(the_cuda_module_loads_with_no_cuda_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
