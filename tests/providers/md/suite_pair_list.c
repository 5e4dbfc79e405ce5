/* The shortcuts that a GPU takes in making and walking the rows of its pair list. */
#include "tests/providers/md/reference.h"
#include "tests/providers/md/suite.h"

#include <stdlib.h>

/* More than a warp's worth. A walk takes whole warps, so a sparse row hides where it was cut. */
enum { CLUMP = 40 };

static void exclude_last_clump(sample *subject)
{
    int32_t end = subject->system.atom_count;
    for (int32_t atom = end - CLUMP; atom < end; atom++)
        for (int32_t other = end - CLUMP; other < atom; other++)
            exclude(subject, atom, other);
}

static void add_clump(sample *subject, double x)
{
    for (int i = 0; i < CLUMP; i++)
        add_atom(subject, vec3_add(vec3_of(x, 0, 0), random_vector(subject, 0.001)), 1e6, 0.01, 0,
                 0);
    exclude_last_clump(subject);
}

/* The other clump has come to 0.59 nm from the first, with no search on the way. */
static void assert_clumps_meet(cubridge_md *md, int64_t searches, const vec3 *positions)
{
    vec3 forces[MAX_ATOMS];
    evaluate(md, positions, forces);
    assert_int_equal(facts_of(md).searches, searches);
    double push = CUBRIDGE_MD_COULOMB * 1e-4 * CLUMP / (0.59 * 0.59);
    for (int32_t atom = 0; atom < CLUMP; atom++)
        assert_near(-forces[atom].x, push, 0.01 * push);
    cubridge_md_destroy(md);
}

static void close_in_by_steps(double first_way, double second_way)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, 1);
    add_clump(subject, 0);
    add_clump(subject, 0.59 + first_way + second_way);
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, .time_step = 0.001};
    snapshot *first = finish(start(subject), 0);
    for (int32_t atom = 0; atom < 2 * CLUMP; atom++)
        first->velocities[atom].x = (atom < CLUMP ? first_way : -second_way) / 0.002;
    cubridge_md md = resume(&subject->system, first, &dynamics);
    int64_t searches = facts_of(&md).searches;
    assert_ok(cubridge_md_step(&md, 2, report));
    assert_clumps_meet(&md, searches, NULL);
    free(first);
    free(subject);
}

TEST(no_pair_is_missed_whichever_side_closes_in)
{
    close_in_by_steps(0.07, 0);
    close_in_by_steps(0, 0.07);
    close_in_by_steps(0.07, 0.07);
}

TEST(no_pair_is_missed_as_sites_outrun_their_parents)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, 1);
    add_clump(subject, 0);
    int32_t pivot = add_atom(subject, vec3_of(0.66, 2, 0), 10, 0, 0, 0);
    int32_t lever = add_atom(subject, vec3_of(0.66, 1.8, 0), 10, 0, 0, 0);
    for (int i = 0; i < CLUMP; i++) {
        double weight = 10 + 0.001 * i;
        int32_t site = add_site(subject, CUBRIDGE_MD_AVERAGE_SITE, 2, ATOMS(pivot, lever),
                                NUMBERS(1 - weight, weight), 2 * sizeof(double));
        subject->charges[site] = 0.01;
    }
    exclude_last_clump(subject);
    cubridge_md md = start(subject);
    subject->positions[lever].x -= 0.007;
    assert_clumps_meet(&md, facts_of(&md).searches, subject->positions);
    free(subject);
}

/* More atoms lie just beyond the cutoff of the centre than a search has room to sort. */
TEST(no_pair_is_missed_as_a_crowded_shell_closes_in)
{
    enum { SHELL = 700 };
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, 1);
    add_atom(subject, vec3_of(0, 0, 0), 10, 5, 0, 0);
    for (int i = 0; i < SHELL; i++) {
        double x = 0.3 + 0.7 * (i + 0.5) / SHELL, across = sqrt(1 - x * x), turn = 2.39996 * i;
        add_atom(subject, vec3_scale(vec3_of(x, across * cos(turn), across * sin(turn)), 0.66), 10,
                 0.01, 0, 0);
    }
    cubridge_md md = start(subject);
    int64_t searches = facts_of(&md).searches;
    for (int32_t atom = 1; atom <= SHELL; atom++)
        subject->positions[atom] = vec3_scale(subject->positions[atom], 0.59 / 0.66);
    vec3 forces[MAX_ATOMS];
    evaluate(&md, subject->positions, forces);
    assert_int_equal(facts_of(&md).searches, searches);
    double push = CUBRIDGE_MD_COULOMB * 5 * 0.01 / (0.59 * 0.59) * SHELL * 0.65;
    assert_near(forces[0].x, -push, 2e-6 * push);
    cubridge_md_destroy(&md);
    free(subject);
}

/* The first 64 indices from an atom's lowest partner are looked up in one way, and the rest in
 * another. */
TEST(exclusions_hold_at_any_distance_in_index)
{
    enum { COUNT = 70 };
    for (int32_t gap = 62; gap <= 66; gap++) {
        sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, 1);
        for (int i = 0; i < COUNT; i++)
            add_atom(subject, random_vector(subject, 0.15), 10, 0.1, 0, 0);
        exclude(subject, 0, 1);
        exclude(subject, 0, 1 + gap);
        exclude(subject, COUNT - 1, COUNT - 2);
        exclude(subject, COUNT - 1, COUNT - 2 - gap);
        cubridge_md md = start(subject);
        vec3 forces[COUNT];
        evaluate(&md, NULL, forces);
        reference *expected = reference_for(subject, 0);
        assert_near(relative_error(forces, expected->forces, COUNT), 0, 1e-5);
        cubridge_md_destroy(&md);
        free(expected);
        free(subject);
    }
}

int run_pair_list_tests(void)
{
    const struct CMUnitTest pair_list[] = {
        cmocka_unit_test(no_pair_is_missed_whichever_side_closes_in),
        cmocka_unit_test(no_pair_is_missed_as_sites_outrun_their_parents),
        cmocka_unit_test(no_pair_is_missed_as_a_crowded_shell_closes_in),
        cmocka_unit_test(exclusions_hold_at_any_distance_in_index),
    };
    return cmocka_run_group_tests(pair_list, NULL, NULL);
}
