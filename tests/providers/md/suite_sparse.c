/* Systems that leave most of their search box empty. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

sample *sample_of_scatter(const scatter *how, int32_t count)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, 1);
    for (int32_t atom = 0; atom < count; atom++) {
        add_atom(subject, vec3_of(0, 0, 0), 10, uniform(subject, -0.4, 0.4), 0.2, atom % 3 ? 0 : 1);
        if (atom % 5 == 2)
            exclude(subject, atom, atom - 2);
    }
    if (scatter_atoms(how, count, 0.25, (double(*)[3])subject->positions, subject->system.box))
        subject->nonbonded.method = CUBRIDGE_MD_CUTOFF_PERIODIC;
    return subject;
}

TEST(no_pair_is_missed_in_mostly_empty_space)
{
    for (const scatter *how = scatters; how->name; how++)
        check_and_free(sample_of_scatter(how, 512), 2e-6);
}

TEST(the_list_grows_for_a_droplet_in_vapour)
{
    sample *subject = sample_of_scatter(&droplet_in_vapour, 800);
    cubridge_md md = start(subject);
    assert_true(facts_of(&md).list_growths > 0);
    check_against_reference(&md, subject, 2e-6);
    cubridge_md_destroy(&md);
    free(subject);
}

/* The atoms that leave are too many for the table, which grows between two steps. A restart has
 * another history, and yet the same bits. */
TEST(a_run_repeats_as_atoms_evaporate)
{
    sample *subject = sample_of_scatter(&scatters[0], 1000);
    memset(subject->epsilons, 0, sizeof subject->epsilons);
    snapshot *first = finish(start(subject), 0);
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++) {
        subject->masses[atom] = 1e7;
        first->velocities[atom] = random_vector(subject, atom % 3 ? 0 : 450);
    }
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, .time_step = 0.002};
    snapshot *middle = finish(resume(&subject->system, first, &dynamics), 20);
    cubridge_md whole = resume(&subject->system, first, &dynamics);
    cubridge_md restarted = resume(&subject->system, middle, &dynamics);
    assert_int_equal(facts_of(&whole).list_growths, 0);
    assert_ok(cubridge_md_step(&whole, 24, report));
    assert_ok(cubridge_md_step(&restarted, 4, report));
    assert_true(facts_of(&whole).list_growths > 0);
    assert_near(evaluate(&restarted, NULL, NULL).potential, evaluate(&whole, NULL, NULL).potential,
                0);

    snapshot *last = take_snapshot(&whole), *again = finish(restarted, 0);
    assert_same_state(again, last);
    memcpy(subject->positions, last->positions, sizeof subject->positions);
    check_against_reference(&whole, subject, 2e-6);
    cubridge_md_destroy(&whole);
    free(first);
    free(middle);
    free(last);
    free(again);
    free(subject);
}

/* On a GPU, a step in a large box has one more kernel, which an earlier graph lacks. */
TEST(a_box_may_become_mostly_empty_and_full_again)
{
    static const scatter droplet = {.edge = 8};
    sample *subject = sample_of_scatter(&droplet, 512);
    cubridge_md md = start(subject);
    for (int round = 0; round < 3; round++) {
        for (int axis = 0; axis < 3; axis++)
            subject->system.box[axis][axis] = round == 1 ? 700 : 2;
        cubridge_md_evaluation request = {sizeof request, .box = (double *)subject->system.box};
        assert_ok(cubridge_md_evaluate(&md, &request, report));
        snapshot *first = take_snapshot(&md);
        first->velocities[0].x = 60;
        assert_ok(cubridge_md_set_state(&md, &first->state, report));
        assert_ok(cubridge_md_step(&md, 2, report));

        cubridge_md_dynamics dynamics = usual_dynamics();
        snapshot *last = take_snapshot(&md);
        snapshot *again = finish(resume(&subject->system, first, &dynamics), 2);
        assert_same_state(again, last);
        check_against_reference(&md, subject, 2e-6);
        free(first);
        free(last);
        free(again);
    }
    cubridge_md_destroy(&md);
    free(subject);
}

int run_sparse_tests(void)
{
    const struct CMUnitTest sparse[] = {
        cmocka_unit_test(no_pair_is_missed_in_mostly_empty_space),
        cmocka_unit_test(the_list_grows_for_a_droplet_in_vapour),
        cmocka_unit_test(a_run_repeats_as_atoms_evaporate),
        cmocka_unit_test(a_box_may_become_mostly_empty_and_full_again),
    };
    return cmocka_run_group_tests(sparse, NULL, NULL);
}
