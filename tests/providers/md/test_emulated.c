/* MD on the emulated GPU, which aborts on any misuse of the driver, and can make each call fail. */
#include "tests/providers/md/custom_sample.h"
#include "tests/support/emulator/harness.h"

#include <stdlib.h>

TEST(steps_need_no_round_trip_and_no_more_memory)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    cubridge_md md = resume(&warm_sample()->system, warm_state(), &dynamics);
    assert_ok(cubridge_md_step(&md, 25, report));
    emulator_panel before = emulator;
    assert_ok(cubridge_md_step(&md, 27, report));
    assert_true(facts_of(&md).searches > 3);
    assert_in_range(emulator.counts.waits - before.counts.waits, 1, 3);
    /* Only the three that sort the atoms into PME's tiles are outside the graphs. */
    assert_int_equal(emulator.counts.kernel_launches - before.counts.kernel_launches, 3);
    assert_int_equal(emulator.counts.graph_launches - before.counts.graph_launches, 4);
    assert_int_equal(emulator.objects, before.objects);
    assert_int_equal(emulator.device_bytes, facts_of(&md).memory_bytes);
    cubridge_md_destroy(&md);
}

TEST(a_barostat_needs_no_round_trip_either)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = -5000;
    dynamics.barostat_interval = 3;
    cubridge_md md = resume(&warm_sample()->system, warm_state(), &dynamics);
    assert_ok(cubridge_md_step(&md, 3, report));
    emulator_panel before = emulator;
    assert_ok(cubridge_md_step(&md, 18, report));
    assert_in_range(emulator.counts.waits - before.counts.waits, 1, 5);
    assert_int_equal(emulator.counts.kernel_launches, before.counts.kernel_launches);
    assert_int_equal(emulator.counts.graph_launches - before.counts.graph_launches, 12);
    cubridge_md_destroy(&md);
}

/* Creation, a list that grows, both kinds of step and a barostat. It stops at the first error. */
static cubridge_status do_everything(const sample *subject, cubridge_md *md)
{
    cubridge_md_state state = {sizeof state, .positions = (double *)subject->positions};
    memcpy(state.box, subject->system.box, sizeof state.box);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.barostat_interval = 2;
    cubridge_status status = cubridge_md_create(provider, &subject->system, md, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_set_state(md, &state, report);
    for (; status == CUBRIDGE_OK && dynamics.flags <= CUBRIDGE_MD_NO_GRAPH; dynamics.flags++) {
        status = cubridge_md_set_dynamics(md, &dynamics, report);
        if (status == CUBRIDGE_OK)
            status = cubridge_md_step(md, 1, report);
    }
    return status == CUBRIDGE_OK ? cubridge_md_draw_velocities(md, 300, 1, report) : status;
}

static sample *smallest_with_every_branch(void)
{
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 1.3, 1);
    memcpy(subject->nonbonded.pme_grid, ATOMS(6, 6, 6), sizeof subject->nonbonded.pme_grid);
    add_atom(subject, vec3_of(0, 0, 0), 12, 0.2, 0.3, 1);
    add_atom(subject, vec3_of(0.4, 0, 0), 12, -0.2, 0.3, 1);
    add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, 1), NUMBERS(0.4, 100));
    add_site(subject, CUBRIDGE_MD_AVERAGE_SITE, 2, ATOMS(0, 1), NUMBERS(0.5, 0.5),
             2 * sizeof(double));
    /* Enough neighbours to outgrow the smallest list. */
    subject->system.neighbour_capacity = 1;
    for (int i = 0; i < 40; i++)
        add_atom(subject, random_vector(subject, 0.15), 12, 0, 0, 0);
    add_offset(subject, add_global(subject, "g", 1), CUBRIDGE_MD_ATOMS, 0, NUMBERS(0.1, 0, 0));
    add_custom(subject, (cubridge_md_custom){.energy = "g*r",
                                             .count = 1,
                                             .points = subject->term_atoms[CUBRIDGE_MD_BOND]});
    return subject;
}

static cubridge_status attempt(const void *subject, void *md)
{
    return do_everything(subject, md);
}

static void destroy(void *md)
{
    cubridge_md_destroy(md);
}

TEST(each_driver_call_may_fail)
{
    sample *subject = smallest_with_every_branch();
    cubridge_md md;
    assert_true(fail_each_call(attempt, destroy, subject, &md) > 200);
    free(subject);
}

static cubridge_status work_from(const cubridge_md *md, const snapshot *from, double *potential)
{
    cubridge_md_energies energies = {sizeof energies};
    cubridge_status status = cubridge_md_set_state(md, &from->state, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_step(md, 1, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_measure(md, &energies, NULL, report);
    *potential = energies.potential;
    return status;
}

/* A failure between two kernels leaves the sums that the second would have taken and cleared. */
TEST(a_new_state_mends_a_simulation_after_any_call_has_failed)
{
    sample *subject = smallest_with_every_branch();
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.flags = CUBRIDGE_MD_NO_GRAPH;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    snapshot *first = take_snapshot(&md);
    snapshot *other = take_snapshot(&md);
    other->positions[0].z = 0.9; /* the clusters then have other first atoms */
    double expected = 0;
    int64_t calls = -emulator.counts.calls;
    assert_ok(work_from(&md, first, &expected));
    calls += emulator.counts.calls;
    assert_true(facts_of(&md).list_growths > 0);

    emulator.keeps_failing = false;
    for (int64_t call = 1; call <= calls; call++) {
        double potential = 0;
        emulator.failing_call = emulator.counts.calls + call;
        if (work_from(&md, other, &potential) == CUBRIDGE_OK)
            assert_true(is_teardown(emulator.failed_function));
        emulator.failing_call = 0;
        emulator.failed_function = NULL;
        cubridge_report_clear(report);
        assert_ok(work_from(&md, first, &potential));
        assert_near(potential, expected, 0);
    }
    cubridge_md_destroy(&md);
    free(first);
    free(other);
    free(subject);
}

TEST(a_new_state_mends_a_simulation_after_a_change_has_failed)
{
    sample *subject = smallest_with_every_branch();
    cubridge_md md = start(subject);
    snapshot *first = take_snapshot(&md);
    first->state.parameters = NULL;
    double expected = evaluate(&md, NULL, NULL).potential;
    cubridge_md_system bare = subject->system;
    bare.term_list_count = bare.custom_count = bare.site_count = 0;

    emulator.keeps_failing = false;
    emulator.failed_function = "";
    for (int64_t call = 1; emulator.failed_function; call++) {
        assert_ok(cubridge_md_update(&md, &bare, CUBRIDGE_MD_WHOLE_SYSTEM, 0, report));
        assert_ok(cubridge_md_set_parameters(&md, NUMBERS(3), report));
        emulator.failed_function = NULL;
        emulator.failing_call = emulator.counts.calls + call;
        (void)cubridge_md_set_parameters(&md, NUMBERS(1), report);
        bool is_updated = cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_WHOLE_SYSTEM, 0,
                                             report) == CUBRIDGE_OK;
        emulator.failing_call = 0;
        cubridge_report_clear(report);
        assert_ok(cubridge_md_set_state(&md, &first->state, report));
        /* It has the old system or the new, whole. */
        if (is_updated || evaluate(&md, NULL, NULL).potential == expected)
            assert_near(evaluate(&md, NULL, NULL).potential, expected, 0);
        else
            assert_int_equal(facts_of(&md).molecules, subject->system.atom_count);
    }
    cubridge_md_destroy(&md);
    free(first);
    free(subject);
}

TEST(a_list_that_could_not_grow_is_not_read)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF, 1, 1);
    subject->system.neighbour_capacity = 1;
    for (int i = 0; i < 64; i++)
        add_atom(subject, vec3_of(i, 0, 0), 10, 0, 0, 0);
    snapshot *apart = finish(start(subject), 0);
    snapshot *crowded = finish(start(subject), 0);
    for (int i = 0; i < 64; i++)
        crowded->anchors[i].x = crowded->positions[i].x = 0.005 * i;

    emulator.keeps_failing = false;
    emulator.failed_function = "";
    for (int64_t call = 1; !strstr(emulator.failed_function, "Alloc"); call++) {
        cubridge_md md = start(subject);
        emulator.failing_call = emulator.counts.calls + call;
        if (cubridge_md_set_state(&md, &crowded->state, report) == CUBRIDGE_OK)
            assert_true(is_teardown(emulator.failed_function));
        cubridge_report_clear(report);
        assert_ok(cubridge_md_set_state(&md, &apart->state, report));
        free(finish(md, 1));
    }
    free(apart);
    free(crowded);
    free(subject);
}

TEST(a_table_that_could_not_grow_grows_for_a_new_state)
{
    sample *subject = sample_of_scatter(&droplet_in_vapour, 400);
    cubridge_md md = start(subject);
    assert_int_equal(facts_of(&md).list_growths, 1);
    double expected = evaluate(&md, NULL, NULL).potential;
    snapshot *first = finish(md, 0);

    emulator.keeps_failing = false;
    for (int64_t call = 1, failed_arrays = 0; failed_arrays < 3; call++) {
        assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
        emulator.failing_call = emulator.counts.calls + call;
        if (cubridge_md_set_state(&md, &first->state, report) == CUBRIDGE_OK)
            assert_true(is_teardown(emulator.failed_function));
        cubridge_report_clear(report);
        failed_arrays += strstr(emulator.failed_function, "Alloc") != NULL;
        assert_ok(cubridge_md_set_state(&md, &first->state, report));
        assert_near(evaluate(&md, NULL, NULL).potential, expected, 0);
        cubridge_md_destroy(&md);
    }
    free(first);
    free(subject);
}

static int run_all(void)
{
    const struct CMUnitTest emulated[] = {
        cmocka_unit_test(steps_need_no_round_trip_and_no_more_memory),
        cmocka_unit_test(a_barostat_needs_no_round_trip_either),
        cmocka_unit_test(each_driver_call_may_fail),
        cmocka_unit_test(a_new_state_mends_a_simulation_after_any_call_has_failed),
        cmocka_unit_test(a_new_state_mends_a_simulation_after_a_change_has_failed),
        cmocka_unit_test(a_list_that_could_not_grow_is_not_read),
        cmocka_unit_test(a_table_that_could_not_grow_grows_for_a_new_state),
    };
    repeat_steps = 30;
    int failed = run_quick_tests();
    failed += run_device_tests() + cmocka_run_group_tests(emulated, NULL, NULL);
    return failed;
}

int main(int argc, char **argv)
{
    return run_on_emulator(PROVIDER, run_all, argc, argv);
}
