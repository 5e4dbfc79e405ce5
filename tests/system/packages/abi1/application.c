/* An application as it would have been built against the first release, run on today's shared
 * library and CPU provider. */
#include "harness.h"
#include "page_end.h"
#include "scale.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char fixtures[PATH_MAX];

TEST(an_old_provider_is_loaded_and_served)
{
    abi1_options options = {sizeof options, .provider = "first", .provider_path = fixtures,
                            .threads = 3};
    abi1_binding binding;
    abi1_context *context = open_and_bind(&options, SCALE, &binding);
    assert_contains(cubridge_context_info(context)->module, "abi1/cubridge-first.so");

    const scale_table *table = binding.table;
    int value = 14;
    assert_int_equal(table->by_threads(binding.session, &value, report), ABI1_OK);
    assert_int_equal(value, 42);

    value = -1;
    assert_int_equal(table->by_threads(binding.session, &value, report), ABI1_INVALID_ARGUMENT);
    const abi1_diagnostic *error = cubridge_report_error(report);
    assert_int_equal(error->code, ABI1_INVALID_ARGUMENT);
    assert_string_equal(error->message, "the value is negative");
    assert_string_equal(error->fix, "pass its magnitude");
    cubridge_close(context);
}

static void *allocate(void *blocks, size_t bytes, int memory)
{
    void *block = NULL;
    assert_int_equal(memory, ABI1_HOST);
    ++*(int *)blocks;
    return posix_memalign(&block, 256, bytes) ? NULL : block;
}

static void release(void *blocks, void *block, int memory)
{
    (void)memory;
    --*(int *)blocks;
    free(block);
}

/* Atom 0 has one neighbour, the ghost atom 1. */
static void assemble_a_pair(const abi1_assemble_table *table, void *assembler)
{
    const double net_deriv = 2, in_deriv[3] = {1, 2, 3}, rij[3] = {0, 0, 10};
    const double expected_force[6] = {-2, -4, -6, 2, 4, 6};
    const double expected_virial[9] = {0, 0, 20, 0, 0, 40, 0, 0, 60};
    int32_t neighbour = 1;
    double force[6], virial[9];
    abi1_assemble_args args = {
        .size = sizeof args,
        .variant = ABI1_VARIANT_R,
        .nframes = 1,
        .nloc = 1,
        .nall = 2,
        .nnei = 1,
        .net_deriv = &net_deriv,
        .in_deriv = in_deriv,
        .rij = rij,
        .nlist = &neighbour,
        .force = force,
        .virial = virial,
    };
    assert_int_equal(table->run(assembler, &args, report), ABI1_OK);
    assert_int_equal(table->wait(assembler, NULL, report), ABI1_OK);
    assert_memory_equal(force, expected_force, sizeof force);
    assert_memory_equal(virial, expected_virial, sizeof virial);

    neighbour = 2;
    assert_int_equal(table->run(assembler, &args, report), ABI1_INDEX_OUT_OF_RANGE);
}

static int assemble_nothing(const abi1_binding *binding)
{
    const abi1_assemble_table *table = binding->table;
    void *assembler = NULL;
    TRY(table->create(binding->session, SIZED(abi1_assembler_config, ABI1_F64), &assembler,
                      report));
    int status = table->run(assembler, SIZED(abi1_assemble_args, ABI1_VARIANT_R), report);
    table->destroy(assembler);

    /* The old inline functions pass on the NULL that destroying leaves. */
    assert_int_equal(table->run(NULL, NULL, NULL), ABI1_INVALID_ARGUMENT);
    assert_int_equal(table->wait(NULL, NULL, NULL), ABI1_INVALID_ARGUMENT);
    return status;
}

TEST(an_assembler_keeps_to_the_given_sizes)
{
    try_every_size("assemble", assemble_nothing);
}

TEST(an_old_application_assembles_forces)
{
    int blocks = 0;
    abi1_allocator allocator = {sizeof allocator, allocate, release, &blocks};
    abi1_options options = {sizeof options, .provider = "cpu", .allocator = &allocator};
    abi1_binding binding;
    abi1_context *context = open_and_bind(&options, "assemble", &binding);

    const abi1_assemble_table *table = binding.table;
    abi1_assembler_config config = {sizeof config, ABI1_F64, .max_nall = 2};
    void *assembler = NULL;
    assert_int_equal(table->create(binding.session, &config, &assembler, report), ABI1_OK);
    assemble_a_pair(table, assembler);
    assert_true(blocks > 0);
    table->destroy(assembler);
    assert_int_equal(blocks, 0);
    cubridge_close(context);
}

/* Two requests, because the stride of the array is the old size of one. */
TEST(an_old_application_loads_libraries)
{
    unsigned long (*toolkit_version)(void) = NULL;
    abi1_symbol symbols[] = {{"noSuchFunction", NULL, true},
                             {"cublasLtGetCudartVersion", &toolkit_version}};
    abi1_request requests[] = {{sizeof *requests, "cufft"},
                               {sizeof *requests, "cublasLt", "12.1", "12", symbols, 2}};
    abi1_options options = {sizeof options, .cuda_major = 12, .cuda_path = fixtures};
    assert_int_equal(cubridge_load(&options, AT_PAGE_END(requests), 2, report), ABI1_OK);
    assert_int_equal(toolkit_version ? toolkit_version() : 0, 12040);

    const abi1_candidate *chosen = cubridge_report_selected(report, "cublasLt");
    assert_string_equal(chosen->version, "12.4.5");
    assert_int_equal(chosen->cuda_major, 12);
    assert_true(chosen->selected && chosen->verified);
}

/* Each struct of a newer program has one more field, which the loader would have to ignore. */
static int open_with_sizes(int which, long growth, char newer_field)
{
    abi1_allocator allocator = {sizeof allocator, allocate, release};
    abi1_request request = {sizeof request, "cufft"};
    abi1_options options = {sizeof options, .provider = "cpu", .allocator = &allocator};
    abi1_needs needs = {sizeof needs, .libraries = &request, .library_count = 1};
    const void *given_options = &options, *given_needs = &needs;
    const void **const places[] = {&given_options, &given_needs, (const void **)&options.allocator,
                                   (const void **)&needs.libraries};

    size_t released = *(const size_t *)*places[which], size = released + (size_t)growth;
    char *resized = memcpy(at_page_end(size), *places[which], growth < 0 ? size : released);
    memcpy(resized, &size, sizeof size);
    if (growth > 0)
        resized[size - 1] = newer_field;
    *places[which] = resized;

    abi1_context *context = NULL;
    int status = cubridge_open(given_options, given_needs, &context, NULL);
    cubridge_close(context);
    assert_memory_equal(resized, &size, sizeof size);
    return status;
}

TEST(the_loader_takes_a_newer_struct_unless_it_sets_a_newer_field)
{
    for (int which = 0; which < 4; which++) {
        assert_int_equal(open_with_sizes(which, 0, 0), ABI1_OK);
        assert_int_equal(open_with_sizes(which, 256, 0), ABI1_OK);
        assert_int_equal(open_with_sizes(which, 256, 1), ABI1_INVALID_ARGUMENT);
        assert_int_equal(open_with_sizes(which, -8, 0), ABI1_INVALID_ARGUMENT);
    }
}

TEST(an_old_host_is_served_by_the_cpu_provider)
{
    abi1_options options = {sizeof options, .provider = "cpu"};
    abi1_binding binding;
    abi1_context *context = open_and_bind(&options, "assemble", &binding);
    void *symbol =
        dlsym(dlopen(cubridge_context_info(context)->module, RTLD_NOW), "cubridge_provider_entry");
    __typeof__(cubridge_provider_entry) *entry = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    const abi1_provider *provider = entry(1, 1);

    int blocks = 0;
    abi1_allocator allocator = {sizeof allocator, allocate, release, &blocks};
    abi1_info info = {sizeof info, "cpu", .threads = 2};
    abi1_host host = {sizeof host, AT_PAGE_END(info), AT_PAGE_END(allocator)};
    abi1_assembler_config config = {sizeof config, ABI1_F64, .max_nall = 2};
    const abi1_assemble_table *table = binding.table;
    void *session = NULL, *assembler = NULL;
    assert_int_equal(provider->open(AT_PAGE_END(host), &session, NULL), ABI1_OK);
    assert_int_equal(table->create(session, &config, &assembler, NULL), ABI1_OK);
    assert_true(blocks > 0);
    table->destroy(assembler);
    provider->close(session);
    cubridge_close(context);
}

int main(void)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return EXIT_FAILURE;
    (void)snprintf(fixtures, sizeof fixtures, "%.4000s/fixtures/abi1", dirname(program));
    if (clearenv() || setenv("CUBRIDGE_SYSROOT", fixtures, 1))
        return EXIT_FAILURE;

    const struct CMUnitTest tests[] = {
        WITH_REPORT(an_old_provider_is_loaded_and_served),
        WITH_REPORT(an_old_application_assembles_forces),
        WITH_REPORT(an_assembler_keeps_to_the_given_sizes),
        WITH_REPORT(an_old_application_loads_libraries),
        WITH_REPORT(the_loader_takes_a_newer_struct_unless_it_sets_a_newer_field),
        WITH_REPORT(an_old_host_is_served_by_the_cpu_provider),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_md_tests() + run_infer_tests();
}
