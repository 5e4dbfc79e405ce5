/* The same bits, however a run is divided, launched or interrupted. */
#include "tests/providers/md/suite.h"

#include <pthread.h>
#include <stdlib.h>

int repeat_steps = 1000;

/* The intervals share no factor with each other, or with the length of the long graph, which fits
 * between two trials of the barostat. */
static cubridge_md_dynamics busy_dynamics(void)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = -5000; /* a box this small must not shrink */
    dynamics.barostat_interval = 29;
    dynamics.centre_of_mass_interval = 7;
    return dynamics;
}

static cubridge_md start_busy(const snapshot *from)
{
    cubridge_md_dynamics dynamics = busy_dynamics();
    return resume(&warm_sample()->system, from, &dynamics);
}

static void assert_usual_end(snapshot *last)
{
    static snapshot *usual;
    if (!usual)
        usual = finish(start_busy(warm_state()), repeat_steps);
    assert_true(usual->state.box[0][0] != warm_state()->state.box[0][0]);
    assert_same_state(last, usual);
    free(last);
}

TEST(two_runs)
{
    assert_usual_end(finish(start_busy(warm_state()), repeat_steps));
}

TEST(with_and_without_graphs)
{
    cubridge_md_dynamics dynamics = busy_dynamics();
    dynamics.flags = CUBRIDGE_MD_NO_GRAPH;
    cubridge_md md = resume(&warm_sample()->system, warm_state(), &dynamics);
    assert_ok(cubridge_md_step(&md, repeat_steps, report));
    assert_int_equal(facts_of(&md).graph_builds, 0);
    assert_usual_end(finish(md, 0));
}

TEST(in_ten_parts_with_readings_between)
{
    cubridge_md md = start_busy(warm_state());
    vec3 forces[MAX_ATOMS];
    for (int part = 0; part < 10; part++) {
        assert_ok(cubridge_md_step(&md, repeat_steps / 10, report));
        evaluate(&md, NULL, forces);
    }
    assert_usual_end(finish(md, 0));
}

TEST(restarted_at_odd_steps)
{
    snapshot *early = finish(start_busy(warm_state()), 3);
    snapshot *later = finish(start_busy(early), 18);
    assert_memory_not_equal(later->anchors, later->positions, sizeof(vec3));
    assert_usual_end(finish(start_busy(later), repeat_steps - 21));
    free(early);
    free(later);
}

TEST(a_change_after_capture_is_heeded)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    cubridge_md used = resume(&warm_sample()->system, warm_state(), &dynamics);
    assert_ok(cubridge_md_step(&used, 25, report));
    int64_t builds = facts_of(&used).graph_builds;

    snapshot *changed = take_snapshot(&used);
    changed->state.box[2][2] *= 1.1;
    dynamics = (cubridge_md_dynamics){sizeof dynamics, CUBRIDGE_MD_VERLET, .time_step = 0.001,
                                      .centre_of_mass_interval = 2};
    assert_ok(cubridge_md_set_state(&used, &changed->state, report));
    assert_ok(cubridge_md_set_dynamics(&used, &dynamics, report));
    assert_ok(cubridge_md_step(&used, 25, report));
    assert_int_equal(facts_of(&used).graph_builds, builds);

    snapshot *reused = finish(used, 0);
    snapshot *fresh = finish(resume(&warm_sample()->system, changed, &dynamics), 25);
    assert_same_state(reused, fresh);
    free(changed);
    free(reused);
    free(fresh);
}

/* A cloud that falls in on itself, so that its rows outgrow the list during the steps. */
static snapshot *collapse(int32_t capacity, uint32_t flags, int64_t *growths)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF, 1, 3);
    subject->system.neighbour_capacity = capacity;
    for (int i = 0; i < 150; i++)
        add_atom(subject, random_vector(subject, 3), 100, i % 2 ? 0.01 : -0.01, 0, 0);
    snapshot *first = finish(start(subject), 0);
    for (int i = 0; i < 150; i++)
        first->velocities[i] = vec3_scale(first->positions[i], -15);
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, flags, 0.002,
                                     .centre_of_mass_interval = 1};
    cubridge_md md = resume(&subject->system, first, &dynamics);
    *growths = -facts_of(&md).list_growths;
    assert_ok(cubridge_md_step(&md, 30, report));
    *growths += facts_of(&md).list_growths;
    free(first);
    free(subject);
    return finish(md, 0);
}

TEST(a_list_that_overflows_grows_and_changes_nothing)
{
    int64_t growths = 0;
    snapshot *roomy = collapse(1000, 0, &growths);
    assert_int_equal(growths, 0);
    for (uint32_t flags = 0; flags <= CUBRIDGE_MD_NO_GRAPH; flags++) {
        snapshot *cramped = collapse(1, flags, &growths);
        assert_true(growths >= 2);
        assert_same_state(cramped, roomy);
        free(cramped);
    }
    free(roomy);

    cubridge_md_system system = warm_sample()->system;
    cubridge_md_dynamics dynamics = busy_dynamics();
    system.neighbour_capacity = 1;
    assert_usual_end(finish(resume(&system, warm_state(), &dynamics), repeat_steps));
}

/* CMocka's assertions are for the main thread alone. */
static void *run_alone(void *slot)
{
    cubridge_md *md = slot;
    cubridge_md_dynamics dynamics = busy_dynamics();
    bool well = cubridge_md_create(provider, &warm_sample()->system, md, NULL) == CUBRIDGE_OK &&
                cubridge_md_set_state(md, &warm_state()->state, NULL) == CUBRIDGE_OK &&
                cubridge_md_set_dynamics(md, &dynamics, NULL) == CUBRIDGE_OK &&
                cubridge_md_step(md, repeat_steps, NULL) == CUBRIDGE_OK;
    return well ? md : NULL;
}

TEST(two_simulations_in_two_threads)
{
    cubridge_md simulations[2];
    pthread_t threads[2];
    void *results[2];
    warm_state();
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_alone, &simulations[i]), 0);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_join(threads[i], &results[i]), 0);
    for (int i = 0; i < 2; i++) {
        assert_non_null(results[i]);
        assert_usual_end(finish(simulations[i], 0));
    }
}

int run_repeat_tests(void)
{
    const struct CMUnitTest repeats[] = {
        cmocka_unit_test(two_runs),
        cmocka_unit_test(with_and_without_graphs),
        cmocka_unit_test(in_ten_parts_with_readings_between),
        cmocka_unit_test(restarted_at_odd_steps),
        cmocka_unit_test(a_change_after_capture_is_heeded),
        cmocka_unit_test(a_list_that_overflows_grows_and_changes_nothing),
        cmocka_unit_test(two_simulations_in_two_threads),
    };
    return cmocka_run_group_tests(repeats, NULL, NULL);
}
