/* Bad data gives an error that says where, and a frame of NaN. Other frames are computed. */
#include "suite.h"

#include <float.h>
#include <math.h>

/* The damage goes into slot 35 of atom 17, in the middle frame. */
typedef struct victim {
    problem whole;
    size_t slot;
    double largest;
} victim;

static victim make_victim(cubridge_precision precision, wanted_outputs wanted)
{
    recipe how = {.nframes = 3, .nloc = 40, .ghosts = 10, .nnei = 45, .wanted = wanted};
    victim made = {.whole = problem_make(precision, how)};
    made.slot = slot_at(&made.whole, 1, 17, 35);
    made.largest = precision == CUBRIDGE_F32 ? FLT_MAX : DBL_MAX;
    set_slot(&made.whole, made.slot, 3, 1, 1);
    return made;
}

static void expect_fault(victim *subject, cubridge_status status, const char *words)
{
    outcome result = solve(&subject->whole);
    assert_contains(result.message, words);
    assert_int_equal(result.status, status);
    assert_frame_accurate(&subject->whole, 0);
    assert_frame_is_nan(&subject->whole, 1);
    assert_frame_accurate(&subject->whole, 2);
    problem_free(&subject->whole);
}

static void expect_no_fault(victim *subject)
{
    assert_int_equal(solve(&subject->whole).status, CUBRIDGE_OK);
    assert_accurate(&subject->whole);
    problem_free(&subject->whole);
}

TEST(an_index_of_nall_or_more_is_named)
{
    for (wanted_outputs wanted = WANT_ALL; wanted <= WANT_FORCE_ALONE; wanted++) {
        victim subject = make_victim(PRECISION, wanted);
        set(&subject.whole, NLIST, subject.slot, 50);
        expect_fault(&subject, CUBRIDGE_INDEX_OUT_OF_RANGE,
                     "frame 1, atom 17, slot 35: nlist holds 50,");

        subject = make_victim(PRECISION, wanted);
        set_slot(&subject.whole, subject.slot, INT32_MAX, 0, 0);
        expect_fault(&subject, CUBRIDGE_INDEX_OUT_OF_RANGE, "nlist holds 2147483647,");
    }
}

/* Each goes where its factor is zero, so that only 0 * x can reveal it. */
TEST(nan_and_infinity_are_named_in_each_array)
{
    const double values[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++) {
        victim subject = make_victim(PRECISION, WANT_FORCE_ALONE);
        set(&subject.whole, NET_DERIV, 4 * subject.slot + 3, values[i]);
        expect_fault(&subject, CUBRIDGE_NOT_FINITE, "frame 1, atom 17, slot 35: net_deriv");

        subject = make_victim(PRECISION, WANT_ALL);
        set(&subject.whole, IN_DERIV, 12 * subject.slot + 11, values[i]);
        expect_fault(&subject, CUBRIDGE_NOT_FINITE, "frame 1, atom 17, slot 35: in_deriv");

        subject = make_victim(PRECISION, WANT_TOTAL_VIRIAL);
        set_slot(&subject.whole, subject.slot, 3, 0, values[i]);
        expect_fault(&subject, CUBRIDGE_NOT_FINITE, "frame 1, atom 17, slot 35: rij");
    }
}

TEST(an_empty_slot_counts_unless_it_is_skipped)
{
    victim subject = make_victim(PRECISION, WANT_ALL);
    set_slot(&subject.whole, subject.slot, -1, NAN, 0);
    expect_fault(&subject, CUBRIDGE_NOT_FINITE, "slot 35: net_deriv");
}

TEST(rij_is_not_read_for_forces_alone)
{
    victim subject = make_victim(PRECISION, WANT_FORCE_ALONE);
    set_slot(&subject.whole, subject.slot, 3, 1, NAN);
    expect_no_fault(&subject);
}

TEST(a_term_that_overflows_is_named)
{
    victim subject = make_victim(PRECISION, WANT_FORCE_ALONE);
    set_slot(&subject.whole, subject.slot, 3, subject.largest, 0);
    set(&subject.whole, IN_DERIV, 12 * subject.slot, 2);
    expect_fault(&subject, CUBRIDGE_OVERFLOW, "atom 17, slot 35: the product");

    subject = make_victim(PRECISION, WANT_ALL);
    set_slot(&subject.whole, subject.slot, 3, subject.largest, 2);
    expect_fault(&subject, CUBRIDGE_OVERFLOW, "atom 17, slot 35: the product");
}

/* Two terms, in different rows, that are each in range. */
static victim with_two_terms(cubridge_precision precision, wanted_outputs wanted, double p,
                             double r, int32_t second_neighbour)
{
    victim made = make_victim(precision, wanted);
    set_slot(&made.whole, made.slot, 3, p * made.largest, r);
    set_slot(&made.whole, made.slot + 45, second_neighbour, p * made.largest, r);
    return made;
}

TEST(a_sum_that_overflows_is_named)
{
    victim subject = with_two_terms(PRECISION, WANT_ALL, 0.75, 0, 3);
    expect_fault(&subject, CUBRIDGE_OVERFLOW, "frame 1, atom 3: force overflows");

    subject = with_two_terms(PRECISION, WANT_ALL, 0.001, 750, 3);
    expect_fault(&subject, CUBRIDGE_OVERFLOW, "frame 1, atom 3: atom_virial overflows");

    subject = with_two_terms(PRECISION, WANT_ALL, 0.001, 750, 4);
    expect_fault(&subject, CUBRIDGE_OVERFLOW, "frame 1: virial overflows");

    subject = with_two_terms(PRECISION, WANT_ATOM_VIRIAL, 0.001, 750, 4);
    expect_no_fault(&subject);
}

TEST(the_first_of_many_faults_is_named)
{
    problem subject = problem_make(PRECISION, (recipe){.nframes = 4, .nloc = 2100, .nnei = 3});
    for (int frame = 1; frame < 4; frame++)
        for (int atom = 1000 / frame; atom < 2100; atom += 7)
            set_slot(&subject, slot_at(&subject, frame, atom, 2), atom % 2 ? 2100 : 0, NAN, 1);
    assert_contains(solve(&subject).message, "frame 1, atom 1000, slot 2: net_deriv");
    assert_frame_accurate(&subject, 0);
    for (int frame = 1; frame < 4; frame++)
        assert_frame_is_nan(&subject, frame);
    problem_free(&subject);
}

TEST(an_assembler_recovers_from_a_fault)
{
    victim subject = make_victim(PRECISION, WANT_ALL);
    cubridge_context *context = open_provider((cubridge_options){.provider = provider_under_test});
    cubridge_assembler assembler = assembler_for(context, &subject.whole, 3);
    set(&subject.whole, RIJ, 3 * subject.slot, NAN);
    assert_int_equal(cubridge_assemble(&assembler, &subject.whole.args, NULL), CUBRIDGE_NOT_FINITE);
    set(&subject.whole, RIJ, 3 * subject.slot, 1);
    assert_int_equal(cubridge_assemble(&assembler, &subject.whole.args, NULL), CUBRIDGE_OK);
    assert_accurate(&subject.whole);
    cubridge_assembler_destroy(&assembler);
    cubridge_close(context);
    problem_free(&subject.whole);
}

int run_fault_tests(void)
{
    const struct CMUnitTest faults[] = {
        IN_BOTH_PRECISIONS(an_index_of_nall_or_more_is_named),
        IN_BOTH_PRECISIONS(nan_and_infinity_are_named_in_each_array),
        IN_BOTH_PRECISIONS(an_empty_slot_counts_unless_it_is_skipped),
        IN_BOTH_PRECISIONS(rij_is_not_read_for_forces_alone),
        IN_BOTH_PRECISIONS(a_term_that_overflows_is_named),
        IN_BOTH_PRECISIONS(a_sum_that_overflows_is_named),
        IN_BOTH_PRECISIONS(the_first_of_many_faults_is_named),
        IN_BOTH_PRECISIONS(an_assembler_recovers_from_a_fault),
    };
    return cmocka_run_group_tests(faults, NULL, NULL);
}
