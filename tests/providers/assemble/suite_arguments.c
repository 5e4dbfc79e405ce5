/* Bad arguments are refused in words, before anything is written. */
#include "suite.h"

static cubridge_context *context;
static cubridge_assembler assembler;
static problem subject, untouched;

static int set_up(void **state)
{
    (void)state;
    subject = problem_make(CUBRIDGE_F64, (recipe){.nloc = 64, .ghosts = 2, .nnei = 4});
    untouched = problem_copy(&subject);
    context = open_provider((cubridge_options){.provider = provider_under_test});
    assembler = assembler_for(context, &subject, 0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    cubridge_assembler_destroy(&assembler);
    cubridge_close(context);
    problem_free(&subject);
    problem_free(&untouched);
    return 0;
}

static void assert_refused(const cubridge_assemble_args *args, const char *words)
{
    cubridge_report *report = cubridge_report_create();
    outcome result = outcome_of(cubridge_assemble(&assembler, args, report), report);
    assert_contains(result.message, words);
    assert_int_equal(result.status, CUBRIDGE_INVALID_ARGUMENT);
    assert_same_bits(&subject, &untouched);
}

#define assert_field_refused(field, value, words)    \
    do {                                             \
        cubridge_assemble_args args_ = subject.args; \
        args_.field = (value);                       \
        assert_refused(&args_, words);               \
    } while (0)

TEST(unknown_choices_are_refused)
{
    assert_refused(NULL, "NULL");
    assert_field_refused(size, 0, "size is not set");
    assert_field_refused(variant, (cubridge_variant)2, "variant is 2");
    assert_field_refused(flags, 2, "flags is 0x2");
    assert_field_refused(memory, (cubridge_memory)5, "memory is 5");
}

TEST(impossible_sizes_are_refused)
{
    assert_field_refused(nframes, -1, "nframes is -1");
    assert_field_refused(nloc, -1, "nloc is -1");
    assert_field_refused(nnei, -1, "nnei is -1");
    assert_field_refused(nall, 63, "less than nloc");
    assert_field_refused(nall, 67, "max_nall is 66");
    assert_field_refused(nnei, INT32_MAX, "2^35");

    cubridge_assemble_args args = subject.args;
    args.nframes = INT32_MAX;
    args.nnei = 1 << 29;
    assert_refused(&args, "address space");
}

TEST(missing_misaligned_and_overlapping_arrays_are_refused)
{
    assert_field_refused(net_deriv, NULL, "net_deriv is NULL");
    assert_field_refused(in_deriv, NULL, "in_deriv is NULL");
    assert_field_refused(rij, NULL, "rij is NULL");
    assert_field_refused(nlist, NULL, "nlist is NULL");
    assert_field_refused(force, NULL, "force is NULL");
    assert_field_refused(in_deriv, subject.arrays[IN_DERIV] + 4, "in_deriv is not aligned");
    assert_field_refused(virial, subject.arrays[FORCE] + 8, "virial overlaps force");
    assert_field_refused(force, subject.arrays[RIJ], "force overlaps rij");
}

TEST(arrays_that_are_not_used_may_be_null)
{
    cubridge_assemble_args none = {sizeof none, CUBRIDGE_VARIANT_A, .nloc = 1, .nall = 1,
                                   .nnei = 1};
    assert_int_equal(cubridge_assemble(&assembler, &none, NULL), CUBRIDGE_OK);
    none.nframes = 1;
    none.nloc = none.nall = 0;
    assert_int_equal(cubridge_assemble(&assembler, &none, NULL), CUBRIDGE_OK);

    problem forces =
        problem_make(CUBRIDGE_F64, (recipe){.nloc = 9, .nnei = 4, .wanted = WANT_FORCE_ALONE});
    forces.args.rij = NULL;
    assert_int_equal(cubridge_assemble(&assembler, &forces.args, NULL), CUBRIDGE_OK);
    assert_accurate(&forces);
    problem_free(&forces);
}

static void assert_config_refused(const cubridge_assembler_config *config, const char *words)
{
    cubridge_report *report = cubridge_report_create();
    cubridge_assembler made;
    outcome result = outcome_of(cubridge_assembler_create(context, config, &made, report), report);
    assert_contains(result.message, words);
    assert_int_equal(result.status, CUBRIDGE_INVALID_ARGUMENT);
    assert_null(made.state);
}

TEST(bad_configs_are_refused)
{
    typedef cubridge_assembler_config config;
    assert_config_refused(NULL, "NULL");
    assert_config_refused(&(config){0, CUBRIDGE_F32, 1, 1}, "size is not set");
    assert_config_refused(&(config){sizeof(config), (cubridge_precision)16}, "precision is 16");
    assert_config_refused(&(config){sizeof(config), CUBRIDGE_F32, -1, 1}, "max_nall is -1");
    assert_config_refused(&(config){sizeof(config), CUBRIDGE_F32, 1, -1}, "max_frames is -1");
}

int run_argument_tests(void)
{
    const struct CMUnitTest arguments[] = {
        cmocka_unit_test(unknown_choices_are_refused),
        cmocka_unit_test(impossible_sizes_are_refused),
        cmocka_unit_test(missing_misaligned_and_overlapping_arrays_are_refused),
        cmocka_unit_test(arrays_that_are_not_used_may_be_null),
        cmocka_unit_test(bad_configs_are_refused),
    };
    return cmocka_run_group_tests(arguments, set_up, tear_down);
}
