/* Good data gives accurate results, whose bits depend on the frame alone. */
#include "suite.h"

#include "providers/assemble/common/bounds.h"

#include <math.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static void solve_and_check(problem *subject)
{
    assert_same_outcome(solve(subject), (outcome){CUBRIDGE_OK});
    assert_accurate(subject);
}

static void check_recipe(cubridge_precision precision, recipe how)
{
    problem subject = problem_make(precision, how);
    solve_and_check(&subject);
    problem_free(&subject);
}

TEST(one_pair_follows_the_definition)
{
    problem pair = problem_make(PRECISION, (recipe){.nloc = 1, .ghosts = 1, .nnei = 1});
    set_slot(&pair, 0, 1, 2, 3);
    assert_int_equal(solve(&pair).status, CUBRIDGE_OK);
    for (size_t i = 0; i < 6; i++)
        assert_true(get(&pair, FORCE, i) == 2 * (i == 3) - 2 * (i == 0));
    for (size_t i = 0; i < 18; i++)
        assert_true(get(&pair, ATOM_VIRIAL, i) == 6 * (i == 10));
    for (size_t i = 0; i < 9; i++)
        assert_true(get(&pair, VIRIAL, i) == 6 * (i == 1));
    problem_free(&pair);
}

TEST(every_shape_variant_and_choice_of_outputs_is_accurate)
{
    const recipe shapes[] = {
        {.nloc = 50, .nnei = 138},                             /* water */
        {.nloc = 12, .ghosts = 230, .nnei = 64, .nframes = 2}, /* a domain */
        {.nloc = 190, .nnei = 7, .nframes = 3},                /* truncated rows */
        {.nloc = 3, .nnei = 1000},                             /* duplicates and self pairs */
        {.nloc = 9, .ghosts = 40, .nnei = 33, .dirty_padding = true},
        {.nloc = 21, .nnei = 31, .nframes = 2, .skew = 1},
    };
    for (size_t i = 0; i < COUNT(shapes); i++) {
        for (recipe how = shapes[i]; how.wanted <= WANT_FORCE_ALONE; how.wanted++) {
            how.variant = CUBRIDGE_VARIANT_A;
            check_recipe(PRECISION, how);
            how.variant = CUBRIDGE_VARIANT_R;
            check_recipe(PRECISION, how);
        }
    }
}

TEST(a_frame_large_enough_for_many_workers_is_accurate)
{
    check_recipe(PRECISION, (recipe){.nloc = 5000, .ghosts = 30000, .nnei = 40});
    check_recipe(PRECISION, (recipe){.nloc = 5000, .nnei = 40, .wanted = WANT_TOTAL_VIRIAL});
}

TEST(more_frames_than_a_batch_are_accurate)
{
    check_recipe(PRECISION, (recipe){.nloc = 5, .ghosts = 2, .nnei = 40, .nframes = 300});
}

TEST(frames_without_slots_give_zeros)
{
    check_recipe(PRECISION, (recipe){.nframes = 2});
    check_recipe(PRECISION, (recipe){.nframes = 2, .ghosts = 5, .nnei = 4});
    check_recipe(PRECISION, (recipe){.nframes = 2, .nloc = 5});
}

TEST(all_zero_input_gives_zeros)
{
    problem subject = problem_make(PRECISION, (recipe){.nloc = 20, .nnei = 40, .nframes = 2});
    scale_frame(&subject, NET_DERIV, 0, 0);
    scale_frame(&subject, RIJ, 1, 0);
    solve_and_check(&subject);
    problem_free(&subject);
}

/* The worst case for the integers: every term is as large as its level allows, and none cancels. */
TEST(one_atom_can_be_listed_by_every_slot)
{
    problem star = problem_make(PRECISION, (recipe){.nloc = 1023, .ghosts = 1, .nnei = 64});
    for (size_t slot = 0; slot < star.counts[NLIST]; slot++)
        set_slot(&star, slot, 1023, 2 - 0x1p-23, -1);
    solve_and_check(&star);
    problem_free(&star);
}

TEST(scaled_inputs_keep_their_accuracy)
{
    const double factors[] = {1e-12, 1, 1e12};
    problem subject = problem_make(PRECISION, (recipe){.nloc = 30, .nnei = 20, .nframes = 27});
    for (int frame = 0; frame < 27; frame++) {
        scale_frame(&subject, NET_DERIV, frame, factors[frame % 3]);
        scale_frame(&subject, IN_DERIV, frame, factors[frame / 3 % 3]);
        scale_frame(&subject, RIJ, frame, factors[frame / 9]);
    }
    solve_and_check(&subject);
    problem_free(&subject);
}

TEST(the_ends_of_the_range_work)
{
    int limit = PRECISION == CUBRIDGE_F32 ? 127 : 1023;
    problem subject = problem_make(PRECISION, (recipe){.nloc = 30, .nnei = 20, .nframes = 3});
    scale_frame(&subject, NET_DERIV, 0, ldexp(1, limit - 4));
    scale_frame(&subject, NET_DERIV, 1, ldexp(1, 12 - limit));
    scale_frame(&subject, NET_DERIV, 2, 0);
    double smallest = PRECISION == CUBRIDGE_F32 ? 0x1p-149 : 0x1p-1074;
    set_slot(&subject, slot_at(&subject, 2, 0, 0), 1, 3 * smallest, 2);
    solve_and_check(&subject);
    problem_free(&subject);
}

/* A row is one chunk here. The sample either misses the outlier and predicts too little, or takes
 * it for typical and predicts too much. Both ways, the other atoms must keep their digits. */
static void check_outlier(cubridge_precision precision, bool sampled)
{
    enum { ROWS = 16384 };
    problem subject = problem_make(precision, (recipe){.nloc = ROWS, .nnei = 2});
    int row = (int)sampled_chunk(40, ROWS) + !sampled;
    set_slot(&subject, slot_at(&subject, 0, row, 0), row + 1, 0x1p28, 1);
    solve_and_check(&subject);

    long double *expected = reference(&subject, 0, FORCE);
    double limit = precision == CUBRIDGE_F32 ? 3e-7 : 6e-16;
    for (size_t i = 0; i < subject.counts[FORCE]; i++)
        if ((int)(i / 3) != row && (int)(i / 3) != row + 1)
            assert_true(fabsl(get(&subject, FORCE, i) - expected[i]) < limit);
    free(expected);
    problem_free(&subject);
}

TEST(an_outlier_that_the_sample_misses_spoils_nothing)
{
    check_outlier(PRECISION, false);
}

TEST(an_outlier_that_the_sample_hits_spoils_nothing)
{
    check_outlier(PRECISION, true);
}

TEST(bits_do_not_depend_on_what_else_is_asked_for)
{
    problem results[WANT_FORCE_ALONE + 1];
    for (wanted_outputs wanted = WANT_ALL; wanted <= WANT_FORCE_ALONE; wanted++) {
        problem *subject = &results[wanted];
        *subject = problem_make(PRECISION, (recipe){.nloc = 4096, .nnei = 4, .wanted = wanted});
        /* Only the virial's prediction is wrong. */
        set_slot(subject, slot_at(subject, 0, (int)sampled_chunk(9, 4096) + 1, 0), 0, 1, 1e9);
        solve_and_check(subject);
        assert_same_bits(subject, &results[WANT_ALL]);
    }
    for (size_t i = 0; i < COUNT(results); i++)
        problem_free(&results[i]);
}

TEST(bits_do_not_depend_on_the_other_frames)
{
    problem batch = problem_make(PRECISION, (recipe){.nloc = 40, .nnei = 50, .nframes = 2});
    scale_frame(&batch, NET_DERIV, 1, 1e9);
    problem alone = problem_copy(&batch);
    alone.args.nframes = 1;
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        alone.counts[array] /= 2;
    solve_and_check(&batch);
    solve_and_check(&alone);
    assert_same_bits(&alone, &batch);
    problem_free(&batch);
    problem_free(&alone);
}

TEST(skipping_clean_empty_slots_changes_no_bit)
{
    problem reading = problem_make(PRECISION, (recipe){.nloc = 60, .ghosts = 9, .nnei = 138});
    problem skipping = problem_copy(&reading);
    skipping.args.flags = CUBRIDGE_SKIP_EMPTY;
    for (size_t slot = 0; slot < skipping.counts[NLIST]; slot++) {
        if (skipping.args.nlist[slot] < 0) {
            set(&reading, RIJ, 3 * slot, NAN);
            set_slot(&skipping, slot, -1, NAN, NAN);
        }
    }
    solve_and_check(&reading);
    solve_and_check(&skipping);
    assert_same_bits(&reading, &skipping);
    problem_free(&reading);
    problem_free(&skipping);
}

/* Users compare runs across machines and releases. Changing these numbers breaks that. */
TEST(bits_are_those_of_every_other_machine)
{
    problem subject = problem_make(PRECISION, (recipe){.nloc = 300, .ghosts = 50, .nnei = 138});
    solve_and_check(&subject);
    uint64_t hash = 0xcbf29ce484222325;
    for (array_name output = FORCE; output < ARRAYS; output++)
        for (size_t i = 0; i < array_bytes(&subject, output); i++)
            hash = (hash ^ (unsigned char)subject.arrays[output][i]) * 0x100000001b3;
    problem_free(&subject);
    assert_int_equal(hash, PRECISION == CUBRIDGE_F32 ? 0x0eca512ecfb27dee : 0x802b4c89dd10d229);
}

int run_result_tests(void)
{
    const struct CMUnitTest results[] = {
        IN_BOTH_PRECISIONS(one_pair_follows_the_definition),
        IN_BOTH_PRECISIONS(every_shape_variant_and_choice_of_outputs_is_accurate),
        IN_BOTH_PRECISIONS(a_frame_large_enough_for_many_workers_is_accurate),
        IN_BOTH_PRECISIONS(more_frames_than_a_batch_are_accurate),
        IN_BOTH_PRECISIONS(frames_without_slots_give_zeros),
        IN_BOTH_PRECISIONS(all_zero_input_gives_zeros),
        IN_BOTH_PRECISIONS(one_atom_can_be_listed_by_every_slot),
        IN_BOTH_PRECISIONS(scaled_inputs_keep_their_accuracy),
        IN_BOTH_PRECISIONS(the_ends_of_the_range_work),
        IN_BOTH_PRECISIONS(an_outlier_that_the_sample_misses_spoils_nothing),
        IN_BOTH_PRECISIONS(an_outlier_that_the_sample_hits_spoils_nothing),
        IN_BOTH_PRECISIONS(bits_do_not_depend_on_what_else_is_asked_for),
        IN_BOTH_PRECISIONS(bits_do_not_depend_on_the_other_frames),
        IN_BOTH_PRECISIONS(skipping_clean_empty_slots_changes_no_bit),
        IN_BOTH_PRECISIONS(bits_are_those_of_every_other_machine),
    };
    return cmocka_run_group_tests(results, NULL, NULL);
}
