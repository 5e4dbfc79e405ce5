/* Every public function answers a handle that cannot be used, and NULL for a pointer that it needs.
 */
#include "tests/providers/interface/smallest.h"

#define assert_refused(call, cause) assert_fails(call, CUBRIDGE_INVALID_ARGUMENT, cause)

/* Such is a handle on the stack before its creation. */
#define SOIL(handle) memset(&(handle), 0xa5, sizeof(handle))

static const char empty[] = "never created, its creation failed, or it has been destroyed";
static const char null[] = "was given NULL for its handle";

static void assert_md_refuses(cubridge_md *md, const char *cause)
{
    cubridge_md_state state = small_state;
    cubridge_md_evaluation evaluation = {sizeof evaluation};
    cubridge_md_minimisation minimisation = {sizeof minimisation};
    cubridge_md_facts facts = {sizeof facts};
    assert_refused(cubridge_md_set_state(md, &state, report), cause);
    assert_refused(cubridge_md_get_state(md, &state, report), cause);
    assert_refused(cubridge_md_set_dynamics(md, &small_dynamics, report), cause);
    assert_refused(cubridge_md_evaluate(md, &evaluation, report), cause);
    assert_refused(cubridge_md_step(md, 1, report), cause);
    assert_refused(cubridge_md_measure(md, NULL, NULL, report), cause);
    assert_refused(cubridge_md_minimise(md, &minimisation, report), cause);
    assert_refused(cubridge_md_draw_velocities(md, 300, 1, report), cause);
    assert_refused(cubridge_md_describe(md, &facts, report), cause);
    assert_refused(cubridge_md_make_whole(md, state.box[0], state.positions, &(int32_t){0}, report),
                   cause);
    cubridge_md_destroy(md);
    assert_refused(cubridge_md_step(md, 1, report), "cubridge_md_step was given");
    assert_int_equal(cubridge_md_step(md, 1, NULL), CUBRIDGE_INVALID_ARGUMENT);
}

TEST(a_simulation_that_cannot_be_used)
{
    cubridge_md md = {0};
    assert_md_refuses(&md, empty);
    assert_md_refuses(NULL, null);
    assert_refused(cubridge_md_create(provider, &small_system, NULL, report), null);

    SOIL(md);
    assert_refused(cubridge_md_create(NULL, &small_system, &md, report), "its opening failed");
    assert_md_refuses(&md, empty);
    SOIL(md);
    assert_refused(cubridge_md_create(provider, NULL, &md, report), "cubridge_md_system is NULL");
    assert_md_refuses(&md, empty);

    assert_ok(cubridge_md_create(provider, &small_system, &md, report));
    cubridge_md_destroy(&md);
    assert_md_refuses(&md, empty);
}

TEST(a_simulation_needs_its_structs)
{
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &small_system, &md, report));
    assert_ok(cubridge_md_set_state(&md, &small_state, report));
    assert_refused(cubridge_md_set_state(&md, NULL, report), "cubridge_md_state is NULL");
    assert_refused(cubridge_md_get_state(&md, NULL, report), "cubridge_md_state is NULL");
    assert_refused(cubridge_md_set_dynamics(&md, NULL, report), "cubridge_md_dynamics is NULL");
    assert_refused(cubridge_md_evaluate(&md, NULL, report), "cubridge_md_evaluation is NULL");
    assert_refused(cubridge_md_minimise(&md, NULL, report), "cubridge_md_minimisation is NULL");
    assert_refused(cubridge_md_describe(&md, NULL, report), "cubridge_md_facts is NULL");
    assert_refused(cubridge_md_make_whole(&md, NULL, NULL, NULL, report), "is NULL");
    assert_ok(cubridge_md_measure(&md, NULL, NULL, report));
    cubridge_md_destroy(&md);
}

TEST(a_function_that_is_newer_than_the_provider_is_refused)
{
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &small_system, &md, report));
    cubridge_md_table released = *md.table;
    released.size = offsetof(cubridge_md_table, make_whole);
    md.table = &released;
    assert_fails(cubridge_md_make_whole(&md, NULL, NULL, NULL, report), CUBRIDGE_CAPABILITY_MISSING,
                 "older than cubridge_md_make_whole");
    assert_fails(cubridge_md_set_parameters(&md, NULL, report), CUBRIDGE_CAPABILITY_MISSING,
                 "older than cubridge_md_set_parameters");

    /* It would take these fields for absent. */
    cubridge_md_dynamics dynamics = small_dynamics;
    dynamics.collision_frequency = 1;
    assert_fails(cubridge_md_set_dynamics(&md, &dynamics, report), CUBRIDGE_CAPABILITY_MISSING,
                 "older than this barostat or thermostat");
    cubridge_md_evaluation evaluation = {sizeof evaluation, .skipped_groups = 1};
    assert_fails(cubridge_md_evaluate(&md, &evaluation, report), CUBRIDGE_CAPABILITY_MISSING,
                 "older than force groups");
    cubridge_md_destroy(&md);
}

static void assert_potential_refuses(cubridge_potential *potential, const char *cause)
{
    cubridge_infer_facts facts = {sizeof facts};
    assert_refused(cubridge_infer(potential, &small_frame, report), cause);
    cubridge_potential_destroy(potential);
    assert_refused(cubridge_potential_describe(potential, &facts, report), cause);
    assert_refused(cubridge_potential_wait(potential, NULL, report), cause);
}

TEST(a_potential_that_cannot_be_used)
{
    const cubridge_infer_config *config = &small_infer_config;
    cubridge_potential potential = {0};
    assert_potential_refuses(&potential, empty);
    assert_potential_refuses(NULL, null);
    assert_refused(cubridge_potential_create(provider, &small_model, config, NULL, report), null);

    SOIL(potential);
    assert_refused(cubridge_potential_create(NULL, &small_model, config, &potential, report),
                   "its opening failed");
    assert_potential_refuses(&potential, empty);
    SOIL(potential);
    assert_refused(cubridge_potential_create(provider, NULL, config, &potential, report),
                   "cubridge_dp_model is NULL");
    assert_potential_refuses(&potential, empty);
    assert_refused(cubridge_potential_create(provider, &small_model, NULL, &potential, report),
                   "cubridge_infer_config is NULL");

    assert_ok(cubridge_potential_create(provider, &small_model, config, &potential, report));
    assert_refused(cubridge_infer(&potential, NULL, report), "cubridge_infer_args is NULL");
    assert_refused(cubridge_potential_describe(&potential, NULL, report), "facts is NULL");
    cubridge_potential_destroy(&potential);
    assert_potential_refuses(&potential, empty);
}

static void assert_assembler_refuses(cubridge_assembler *assembler, const char *cause)
{
    cubridge_assemble_args args = {sizeof args, CUBRIDGE_VARIANT_A};
    assert_refused(cubridge_assemble(assembler, &args, report), cause);
    cubridge_assembler_destroy(assembler);
    assert_refused(cubridge_assembler_wait(assembler, NULL, report), cause);
}

TEST(an_assembler_that_cannot_be_used)
{
    const cubridge_assembler_config *config = &small_assembler_config;
    cubridge_assembler assembler = {0};
    assert_assembler_refuses(&assembler, empty);
    assert_assembler_refuses(NULL, null);
    assert_refused(cubridge_assembler_create(provider, config, NULL, report), null);

    SOIL(assembler);
    assert_refused(cubridge_assembler_create(NULL, config, &assembler, report), "opening failed");
    assert_assembler_refuses(&assembler, empty);
    SOIL(assembler);
    assert_refused(cubridge_assembler_create(provider, NULL, &assembler, report), "config is NULL");
    assert_assembler_refuses(&assembler, empty);

    assert_ok(cubridge_assembler_create(provider, config, &assembler, report));
    assert_refused(cubridge_assemble(&assembler, NULL, report), "cubridge_assemble_args is NULL");
    cubridge_assembler_destroy(&assembler);
    assert_assembler_refuses(&assembler, empty);
}

TEST(a_context_that_failed_to_open)
{
    cubridge_options options = {sizeof options, .provider = "absent"};
    cubridge_context *context = provider;
    cubridge_binding binding;
    assert_fails(cubridge_open(&options, NULL, &context, report), CUBRIDGE_PROVIDER_MISSING,
                 "absent");
    assert_null(cubridge_context_info(context));
    SOIL(binding);
    assert_refused(cubridge_bind(context, CUBRIDGE_MD, 1, &binding, report), "its opening failed");
    assert_null(binding.table);
    cubridge_close(context);
}

TEST(the_loader_needs_its_pointers)
{
    cubridge_binding binding;
    assert_refused(cubridge_open(NULL, NULL, NULL, report), "NULL for the context");
    assert_refused(cubridge_bind(provider, NULL, 1, &binding, report), "NULL for the capability");
    assert_refused(cubridge_bind(provider, CUBRIDGE_MD, 1, NULL, report), "NULL for the binding");
    assert_refused(cubridge_find(NULL, NULL, 1, report), "request 0 is missing");
    assert_refused(cubridge_load(NULL, NULL, 1, report), "request 0 is missing");
    assert_refused(cubridge_save_selection(NULL, NULL, 0, NULL, report), "no file name");
}

TEST(a_null_report_is_empty)
{
    cubridge_report_clear(NULL);
    cubridge_report_destroy(NULL);
    assert_null(cubridge_report_diagnostic(NULL, 0));
    assert_null(cubridge_report_candidate(NULL, 0));
    assert_null(cubridge_report_error(NULL));
    assert_null(cubridge_report_selected(NULL, "cuda"));
    assert_null(cubridge_report_selected(report, NULL));
    assert_string_equal(cubridge_report_text(NULL, CUBRIDGE_NOTE), "");
}

static int run_all(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_simulation_that_cannot_be_used),
        cmocka_unit_test(a_simulation_needs_its_structs),
        cmocka_unit_test(a_function_that_is_newer_than_the_provider_is_refused),
        cmocka_unit_test(a_potential_that_cannot_be_used),
        cmocka_unit_test(an_assembler_that_cannot_be_used),
        cmocka_unit_test(a_context_that_failed_to_open),
        cmocka_unit_test(the_loader_needs_its_pointers),
        cmocka_unit_test(a_null_report_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider("cpu", NULL, run_all, argc, argv);
}
