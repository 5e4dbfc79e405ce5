/* Systems that are refused, calls that are out of turn, and runs that blow up. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

static void assert_refused(sample *subject, cubridge_status status, const char *message)
{
    cubridge_md md;
    assert_fails(cubridge_md_create(provider, &subject->system, &md, report), status, message);
    cubridge_md_destroy(&md);
    free(subject);
}

#define REFUSED(change, message)                               \
    do {                                                       \
        sample *s = sample_of_everything();                    \
        (change);                                              \
        assert_refused(s, CUBRIDGE_INVALID_ARGUMENT, message); \
    } while (0)

TEST(a_wrong_entry_of_a_system_is_named)
{
    REFUSED(s->system.size = 8, "size is not set");
    REFUSED(s->system.atom_count = 0, "there are 0 atoms");
    REFUSED(s->system.masses = NULL, "the mass array is NULL");
    REFUSED(s->masses[4] = -1, "mass 4 has the value -1");
    REFUSED(s->charges[9] = NAN, "charge 9 has the value nan");
    REFUSED(s->epsilons[2] = -1, "epsilon 2");
    REFUSED(s->system.box[1][1] = 1.1, "1.1 nm along y, less than twice the cutoff");
    REFUSED(s->system.box[2][0] = 1, "not in reduced form");
    REFUSED(s->nonbonded.method = (cubridge_md_method)3, "method is 3");
    REFUSED(s->nonbonded.cutoff = NAN, "the cutoff is nan");
    REFUSED(s->nonbonded.switch_distance = 0.6, "the switch starts at 0.6");
    REFUSED(s->nonbonded.ewald_tolerance = 0, "tolerance is 0");
    REFUSED(s->nonbonded.pme_grid[2] = 4, "4 points along z");
    REFUSED(s->nonbonded.ewald_alpha = 50, "alpha is 50");
    REFUSED(s->nonbonded.exclusion_count = -1, "exclusion count is -1");
    REFUSED(s->exclusions[3][1] = 9999, "exclusion 3 names atom 9999");
    REFUSED((s->nonbonded.mixing = CUBRIDGE_MD_TYPE_TABLE, s->types[5] = 3), "atom 5 has type 3");
    REFUSED((s->nonbonded.mixing = CUBRIDGE_MD_TYPE_TABLE, s->c6[0][1] = 1), "not symmetric");
    REFUSED(s->term_atoms[CUBRIDGE_MD_ANGLE][4] = -1, "term list 1's angle 1 names atom -1");
    REFUSED(s->parameters[CUBRIDGE_MD_CMAP][0] = 1, "names map 1");
    REFUSED(s->lists[2].kind = (cubridge_md_term_kind)KINDS, "term list 2 is of kind");
    REFUSED(s->map.points = 1, "map 0 has 1 points");
    REFUSED(s->masses[s->sites[0].atom] = 1, "is a virtual site and has mass");
    REFUSED(s->parents[0][1] = s->sites[0].atom, "a loop of sites");
    REFUSED(s->masses[s->constraints[0][0]] = 0, "one has no mass");
    REFUSED(s->lengths[s->system.constraint_count - 2] = 0.2, "are no triangle");

    sample *ring = sample_of_everything();
    constrain(ring, 1, 2);
    assert_refused(ring, CUBRIDGE_UNSUPPORTED, "neither a triangle nor a star");
}

TEST(a_refused_call_changes_nothing)
{
    const cubridge_status invalid = CUBRIDGE_INVALID_ARGUMENT;
    cubridge_md_dynamics dynamics = usual_dynamics();
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &warm_sample()->system, &md, report));
    assert_fails(cubridge_md_step(&md, 1, report), invalid, "no dynamics");
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    assert_fails(cubridge_md_step(&md, 1, report), invalid, "no state");
    assert_ok(cubridge_md_set_state(&md, &warm_state()->state, report));

    snapshot *spoilt = take_snapshot(&md);
    spoilt->velocities[6].z = INFINITY;
    assert_fails(cubridge_md_set_state(&md, &spoilt->state, report), invalid, "velocity of atom 6");
    spoilt->state.velocities = NULL;
    spoilt->state.box[0][0] = 1;
    assert_fails(cubridge_md_set_state(&md, &spoilt->state, report), invalid, "1 nm along x");
    cubridge_md_evaluation request = {sizeof request, .positions = (double *)spoilt->velocities};
    assert_fails(cubridge_md_evaluate(&md, &request, report), invalid, "position of atom 6");
    assert_fails(cubridge_md_step(&md, -1, report), invalid, "-1 steps");
    assert_fails(cubridge_md_draw_velocities(&md, -5, 1, report), invalid, "temperature is -5");
    dynamics.time_step = 0;
    assert_fails(cubridge_md_set_dynamics(&md, &dynamics, report), invalid, "time_step is 0");
    free(spoilt);

    snapshot *kept = finish(md, 0);
    assert_same_state(kept, warm_state());
    free(kept);
}

TEST(an_evaluation_that_is_out_of_range_gives_nan_and_may_be_tried_again)
{
    const sample *subject = warm_sample();
    cubridge_md_dynamics dynamics = usual_dynamics();
    cubridge_md md = resume(&subject->system, warm_state(), &dynamics);
    snapshot *clash = take_snapshot(&md);
    vec3 before[MAX_ATOMS], after[MAX_ATOMS];
    evaluate(&md, NULL, before);

    clash->positions[subject->system.atom_count - 3] = clash->positions[5];
    cubridge_md_evaluation request = {sizeof request, .positions = (double *)clash->positions,
                                      .forces = (double *)after};
    assert_fails(cubridge_md_evaluate(&md, &request, report), CUBRIDGE_BLOWN_UP,
                 "atom 5 feels a force");
    assert_true(isnan(after[0].x));
    evaluate(&md, warm_state()->positions, after);
    assert_near(relative_error(after, before, subject->system.atom_count), 0, 1e-6);
    free(clash);
    free(finish(md, 2));
}

/* Atom 1 starts 0.5 nm from atom 2, and they have no force until they are 0.02 nm apart. */
static void assert_blows_up(double speed, double tether, const char *message)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF, 1, 1);
    subject->nonbonded.cutoff = 0.02;
    for (int i = 0; i < 3; i++)
        add_atom(subject, vec3_of(0.5 * i, 0, 0), 10, 0, 0.3, 1);
    if (tether > 0)
        constrain(subject, 1, add_atom(subject, vec3_of(0.5, tether, 0), 10, 0, 0, 0));
    snapshot *first = finish(start(subject), 0);
    first->velocities[1].x = speed;
    first->state.step = 100;
    for (uint32_t flags = 0; flags <= CUBRIDGE_MD_NO_GRAPH; flags++) {
        cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, flags, 0.001};
        cubridge_md md = resume(&subject->system, first, &dynamics);
        assert_fails(cubridge_md_step(&md, 40, report), CUBRIDGE_BLOWN_UP, message);
        assert_fails(cubridge_md_step(&md, 1, report), CUBRIDGE_INVALID_ARGUMENT, "has lost it");
        cubridge_md_state calm = first->state;
        calm.velocities = NULL;
        assert_ok(cubridge_md_set_state(&md, &calm, report));
        snapshot *last = finish(md, 3);
        assert_memory_equal(last->positions, first->positions, 3 * sizeof(vec3));
        free(last);
    }
    free(first);
    free(subject);
}

TEST(a_run_that_blows_up_names_the_step_and_the_atom)
{
    assert_blows_up(29, 0, "at step 117, atom 1 feels a force");
    assert_blows_up(2000, 0, "at step 100, atom 1 would move more than 1 nm");
    assert_blows_up(300, 0.1, "at step 100, atom 1 has constraints that cannot be satisfied");
}

/* On a GPU, atoms 30 to 32 are one constraint group in two warps. */
TEST(a_move_that_is_too_long_names_the_first_atom_of_its_unit)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF, 1, 1);
    for (int i = 0; i < 20; i++) {
        int32_t centre = add_atom(subject, vec3_of(i, 0, 0), 16, 0, 0, 0);
        constrain(subject, centre, add_atom(subject, vec3_of(i, 0.1, 0), 1, 0, 0, 0));
        constrain(subject, centre, add_atom(subject, vec3_of(i, 0, 0.1), 1, 0, 0, 0));
    }
    snapshot *first = finish(start(subject), 0);
    first->velocities[32].x = 2000;
    cubridge_md_dynamics dynamics = {sizeof dynamics, CUBRIDGE_MD_VERLET, .time_step = 0.001};
    for (int attempt = 0; attempt < 8; attempt++) {
        cubridge_md md = resume(&subject->system, first, &dynamics);
        assert_fails(cubridge_md_step(&md, 3, report), CUBRIDGE_BLOWN_UP, "atom 30 would move");
        cubridge_md_destroy(&md);
    }
    free(first);
    free(subject);
}

/* Atom 0 has two bonds, which are each stretched by 1 nm. */
static cubridge_status pull_by_two_bonds(double stiffness, double second_x)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF, 1, 1);
    add_atom(subject, vec3_of(0, 0, 0), 10, 0, 0, 0);
    for (int32_t atom = 1; atom <= 2; atom++) {
        add_atom(subject, vec3_of(atom == 1 ? 1.1 : second_x, 0, 0), 10, 0, 0, 0);
        add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, atom), NUMBERS(0.1, stiffness));
    }
    subject->system.nonbonded = NULL;
    cubridge_md md = start(subject);
    vec3 forces[3];
    cubridge_md_evaluation request = {sizeof request, .forces = (double *)forces};
    cubridge_status status = cubridge_md_evaluate(&md, &request, report);
    cubridge_md_destroy(&md);
    free(subject);
    return status;
}

TEST(the_range_of_forces_is_each_terms_own)
{
    assert_ok(pull_by_two_bonds(5e9, 1.1));
    assert_fails(pull_by_two_bonds(1e10, -1.1), CUBRIDGE_BLOWN_UP, "atom 0 feels");
}

TEST(a_barostat_stops_short_of_a_box_that_is_too_small)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, 1.21, 1);
    add_atom(subject, vec3_of(0, 0, 0), 10, 0, 0, 0);
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = 1e5;
    dynamics.barostat_interval = 1;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    assert_fails(cubridge_md_step(&md, 100, report), CUBRIDGE_UNSUPPORTED, "would shrink the box");
    snapshot *kept = finish(md, 0);
    assert_true(kept->state.box[0][0] >= 1.2 && kept->state.step > 0);
    free(kept);
    free(subject);
}

int run_error_tests(void)
{
    const struct CMUnitTest errors[] = {
        cmocka_unit_test(a_wrong_entry_of_a_system_is_named),
        cmocka_unit_test(a_refused_call_changes_nothing),
        cmocka_unit_test(an_evaluation_that_is_out_of_range_gives_nan_and_may_be_tried_again),
        cmocka_unit_test(a_run_that_blows_up_names_the_step_and_the_atom),
        cmocka_unit_test(a_move_that_is_too_long_names_the_first_atom_of_its_unit),
        cmocka_unit_test(the_range_of_forces_is_each_terms_own),
        cmocka_unit_test(a_barostat_stops_short_of_a_box_that_is_too_small),
    };
    return cmocka_run_group_tests(errors, NULL, NULL);
}
