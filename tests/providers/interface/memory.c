/* Whichever allocation fails in the CPU provider, the call says that memory ran out. */
#include "tests/providers/interface/smallest.h"
#include "tests/support/scarce_memory.h"

/* Returns whether the shortage struck. */
static bool call_in_shortage(cubridge_status (*calls)(void), shortage plan)
{
    begin_shortage(plan);
    cubridge_status status = calls();
    bool struck = end_shortage();
    if (status != CUBRIDGE_OK) {
        assert_fails(status, CUBRIDGE_OUT_OF_MEMORY, "could not allocate");
        assert_true(struck);
    }
    return struck;
}

static void fail_each_allocation(cubridge_status (*calls)(void))
{
    shortage plan = {0};
    while (call_in_shortage(calls, plan))
        plan.first++;
    assert_true(plan.first > 5);
}

static cubridge_status simulate(void)
{
    cubridge_md md;
    cubridge_md_minimisation minimisation = {sizeof minimisation, .max_iterations = 1};
    double kinetic = 0;
    cubridge_status status = cubridge_md_create(provider, &small_system, &md, report);
    status = status ? status : cubridge_md_set_state(&md, &small_state, report);
    status = status ? status : cubridge_md_set_dynamics(&md, &small_dynamics, report);
    status = status ? status : cubridge_md_minimise(&md, &minimisation, report);
    status = status ? status : cubridge_md_draw_velocities(&md, 300, 1, report);
    status = status ? status : cubridge_md_step(&md, 2, report);
    status = status ? status : cubridge_md_measure(&md, NULL, &kinetic, report);
    cubridge_md_destroy(&md);
    return status;
}

TEST(in_a_simulation)
{
    fail_each_allocation(simulate);
}

/* A potential makes an assembler too. */
static cubridge_status infer(void)
{
    cubridge_potential potential;
    cubridge_status status =
        cubridge_potential_create(provider, &small_model, &small_infer_config, &potential, report);
    status = status ? status : cubridge_infer(&potential, &small_frame, report);
    cubridge_potential_destroy(&potential);
    return status;
}

TEST(in_a_potential)
{
    fail_each_allocation(infer);
}

static int run_all(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_simulation),
                                       cmocka_unit_test(in_a_potential)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider("cpu", NULL, run_all, argc, argv);
}
