/* A set of simulations that one call steps. Each has the bits and the outcome that it has alone. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

static cubridge_md start_replica(uint64_t seed)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.seed = seed;
    dynamics.pressure = -5000; /* a box this small must not shrink */
    dynamics.barostat_interval = 4;
    return resume(&warm_sample()->system, warm_state(), &dynamics);
}

static void assert_same_end(cubridge_md together, cubridge_md alone, int64_t steps)
{
    snapshot *found = finish(together, 0), *expected = finish(alone, steps);
    assert_same_state(found, expected);
    free(found);
    free(expected);
}

/* Two atoms and no force, so that many are cheap even on the emulator. */
static cubridge_md start_pair(cubridge_context *context, uint64_t seed)
{
    cubridge_md_system system = {sizeof system, .atom_count = 2, .masses = NUMBERS(12, 16)};
    cubridge_md_state state = {sizeof state, .positions = (double[]){0, 0, 0, 1, 0, 0}};
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.seed = seed;
    cubridge_md md;
    assert_ok(cubridge_md_create(context, &system, &md, report));
    assert_ok(cubridge_md_set_state(&md, &state, report));
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    return md;
}

static void assert_failed_with(const cubridge_md_member *member, cubridge_status code,
                               const char *words)
{
    assert_int_equal(member->status, code);
    assert_contains(cubridge_report_text(member->report, CUBRIDGE_ERROR), words);
}

TEST(together_each_has_the_bits_that_it_has_alone)
{
    cubridge_md set[] = {start_replica(0), start_replica(1), start_replica(2)};
    cubridge_md_member members[] = {{&set[0], repeat_steps / 5}, {&set[1], 9}, {&set[2], 0}};
    assert_ok(cubridge_md_step_together(members, 3));
    assert_ok(cubridge_md_step_together(members, 3));
    for (uint64_t i = 0; i < 3; i++)
        assert_same_end(set[i], start_replica(i), 2 * members[i].steps);
}

TEST(together_one_that_blows_up_stops_only_itself)
{
    cubridge_md set[] = {start_replica(0), start_replica(1)};
    snapshot *wild = take_snapshot(&set[0]);
    wild->velocities[0].x = 1e5;
    assert_ok(cubridge_md_set_state(&set[0], &wild->state, report));
    cubridge_md_member members[] = {{&set[0], 6, cubridge_report_create()}, {&set[1], 6, report}};
    assert_int_equal(cubridge_md_step_together(members, 2), CUBRIDGE_BLOWN_UP);
    assert_failed_with(&members[0], CUBRIDGE_BLOWN_UP, "atom");
    assert_ok(members[1].status);
    assert_null(cubridge_report_error(report));
    assert_same_end(set[1], start_replica(1), 6);
    cubridge_report_destroy(members[0].report);
    cubridge_md_destroy(&set[0]);
    free(wild);
}

TEST(together_more_than_the_threads_and_of_two_providers)
{
    enum { COUNT = 70 };
    cubridge_context *contexts[] = {provider, provider, NULL};
    cubridge_options on_cpu = {sizeof on_cpu, .provider = "cpu", .threads = 3};
    assert_ok(cubridge_open(&on_cpu, NULL, &contexts[2], report));
    cubridge_md set[COUNT];
    cubridge_md_member members[COUNT];
    for (uint64_t i = 0; i < COUNT; i++) {
        set[i] = start_pair(contexts[i % 3], i);
        members[i] = (cubridge_md_member){&set[i], 2};
    }
    assert_ok(cubridge_md_step_together(members, COUNT));
    assert_ok(cubridge_md_step_together(members + 2, COUNT - 2));
    for (uint64_t i = 0; i < COUNT; i++)
        assert_same_end(set[i], start_pair(contexts[i % 3], i), i < 2 ? 2 : 4);
    cubridge_close(contexts[2]);
}

TEST(together_a_bad_member_is_refused_and_the_rest_step)
{
    assert_ok(cubridge_md_step_together(NULL, 0));
    assert_int_equal(cubridge_md_step_together(NULL, 1), CUBRIDGE_INVALID_ARGUMENT);

    cubridge_md good = start_pair(provider, 0), other = start_pair(provider, 1);
    cubridge_md copy = good, empty = {0};
    cubridge_md_table released = *other.table;
    released.size = offsetof(cubridge_md_table, make_whole);
    cubridge_md old = {&released, other.simulation};
    cubridge_md_member members[] = {{NULL, 3},  {&empty, 3}, {&old, 3},   {&good, 3},
                                    {&copy, 3}, {&other, 3}, {&other, -1}};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        members[i].report = i == 5 ? members[3].report : cubridge_report_create();
    assert_int_equal(cubridge_md_step_together(members, COUNT_OF(members)),
                     CUBRIDGE_INVALID_ARGUMENT);
    assert_failed_with(&members[0], CUBRIDGE_INVALID_ARGUMENT, "NULL for its handle");
    assert_failed_with(&members[1], CUBRIDGE_INVALID_ARGUMENT, "an empty handle");
    assert_failed_with(&members[2], CUBRIDGE_CAPABILITY_MISSING, "older than cubridge_md_step_tog");
    assert_ok(members[3].status);
    assert_failed_with(&members[4], CUBRIDGE_INVALID_ARGUMENT, "3 and 4 of the set are the same");
    assert_failed_with(&members[5], CUBRIDGE_INVALID_ARGUMENT, "have the same report");
    assert_failed_with(&members[6], CUBRIDGE_INVALID_ARGUMENT, "-1 steps");
    assert_same_end(good, start_pair(provider, 0), 3);
    assert_same_end(other, start_pair(provider, 1), 0);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (i != 5)
            cubridge_report_destroy(members[i].report);
}

int run_together_tests(void)
{
    const struct CMUnitTest together[] = {
        cmocka_unit_test(together_each_has_the_bits_that_it_has_alone),
        cmocka_unit_test(together_one_that_blows_up_stops_only_itself),
        cmocka_unit_test(together_more_than_the_threads_and_of_two_providers),
        cmocka_unit_test(together_a_bad_member_is_refused_and_the_rest_step),
    };
    return cmocka_run_group_tests(together, NULL, NULL);
}
