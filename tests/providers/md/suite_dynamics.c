/* What a few steps must get right, and the minimiser. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

static cubridge_md_dynamics verlet(double time_step)
{
    return (cubridge_md_dynamics){sizeof(cubridge_md_dynamics), CUBRIDGE_MD_VERLET,
                                  .time_step = time_step};
}

static void assert_constraints_hold(const sample *subject, const snapshot *state)
{
    for (int32_t i = 0; i < subject->system.constraint_count; i++) {
        const int32_t *ends = subject->constraints[i];
        vec3 bond = vec3_sub(state->positions[ends[0]], state->positions[ends[1]]);
        assert_near(sqrt(vec3_dot(bond, bond)), subject->lengths[i], 2e-8 * subject->lengths[i]);
    }
}

static double total_energy(const cubridge_md *md)
{
    cubridge_md_energies energies = {sizeof energies};
    double kinetic = 0;
    assert_ok(cubridge_md_measure(md, &energies, &kinetic, report));
    return energies.potential + kinetic;
}

TEST(a_spring_follows_leapfrogs_own_solution)
{
    const double mass = 4, stiffness = 900, time_step = 0.004;
    sample *subject = sample_begin(CUBRIDGE_MD_NO_CUTOFF, 1, 1);
    subject->system.nonbonded = NULL;
    add_atom(subject, vec3_of(0.1, 0, 0), mass, 0, 0, 0);
    add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(0), NUMBERS(0, 0, 0, stiffness, 0, 0));
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = verlet(time_step);
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    snapshot *last = finish(md, 100);

    /* It is at rest half a step before the start. */
    double per_step = 2 * asin(sqrt(stiffness / mass) * time_step / 2);
    assert_near(last->positions[0].x, 0.1 * cos(100.5 * per_step) / cos(per_step / 2), 1e-7);
    free(last);
    free(subject);
}

TEST(verlet_conserves_energy_and_constraints)
{
    const sample *subject = warm_sample();
    cubridge_md_dynamics dynamics = verlet(0.001);
    cubridge_md md = resume(&subject->system, warm_state(), &dynamics);
    double first = total_energy(&md);
    double first_potential = evaluate(&md, NULL, NULL).potential;
    for (int i = 0; i < 5; i++) {
        assert_ok(cubridge_md_step(&md, 20, report));
        assert_near(total_energy(&md), first, 1);
    }
    assert_true(fabs(evaluate(&md, NULL, NULL).potential - first_potential) > 30);
    assert_true(facts_of(&md).searches > 2);

    snapshot *last = finish(md, 0);
    assert_constraints_hold(subject, last);
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
        if (subject->masses[atom] == 0 && subject->epsilons[atom] > 0)
            assert_memory_equal(&last->positions[atom], &subject->positions[atom], sizeof(vec3));
    free(last);
}

/* A constraint between atoms that have no mass holds nothing, and so cancels no force. */
TEST(a_constraint_between_sites_changes_no_step)
{
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 1.3, 1);
    for (int32_t i = 0; i < 2; i++)
        add_atom(subject, vec3_of(0.3 * i, 0.1, 0.2), 10, 0, 0, 0);
    for (int32_t i = 0; i < 2; i++)
        subject->charges[add_site(subject, CUBRIDGE_MD_AVERAGE_SITE, 1, ATOMS(i), NUMBERS(1),
                                  sizeof(double))] = 1;
    exclude(subject, 0, 2);
    exclude(subject, 1, 3);
    exclude(subject, 2, 3);
    snapshot *loose = finish(start(subject), 3);
    subject->positions[3].x = 0.3;
    constrain(subject, 2, 3);
    snapshot *tied = finish(start(subject), 3);
    assert_same_state(tied, loose);
    free(loose);
    free(tied);
    free(subject);
}

static double speed_of_centre(const sample *subject, const snapshot *state)
{
    vec3 momentum = {0};
    double mass = 0;
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++) {
        momentum = vec3_add_scaled(momentum, state->velocities[atom], subject->masses[atom]);
        mass += subject->masses[atom];
    }
    return sqrt(vec3_dot(momentum, momentum)) / mass;
}

TEST(the_centre_of_mass_is_stopped_on_schedule)
{
    sample *subject = sample_of_water(2, 4);
    subject->nonbonded.method = CUBRIDGE_MD_NO_CUTOFF;
    snapshot *moving = finish(start(subject), 0);
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
        moving->velocities[atom].y = 0.5;
    moving->state.step = 8;
    cubridge_md_dynamics dynamics = verlet(0.001);
    dynamics.centre_of_mass_interval = 5;
    for (int steps = 2; steps <= 3; steps++) {
        cubridge_md md = resume(&subject->system, moving, &dynamics);
        assert_int_equal(facts_of(&md).degrees_of_freedom, 8 * 6 - 3);
        snapshot *last = finish(md, steps);
        assert_near(speed_of_centre(subject, last), steps == 2 ? 0.5 : 0, 1e-6);
        free(last);
    }
    free(moving);
    free(subject);
}

TEST(drawn_velocities_are_thermal_and_keep_the_constraints)
{
    sample *subject = sample_of_water(7, 1);
    cubridge_md md = start(subject);
    double kinetic = 0;
    assert_ok(cubridge_md_draw_velocities(&md, 250, 3, report));
    assert_ok(cubridge_md_measure(&md, NULL, &kinetic, report));
    assert_near(2 * kinetic / (double)facts_of(&md).degrees_of_freedom / CUBRIDGE_MD_BOLTZMANN, 250,
                25);
    assert_int_equal(facts_of(&md).molecules, 343);
    snapshot *drawn = finish(md, 0);
    assert_near(vec3_dot(vec3_sub(drawn->velocities[0], drawn->velocities[1]),
                         vec3_sub(drawn->positions[0], drawn->positions[1])),
                0, 1e-12);
    free(drawn);
    free(subject);
}

TEST(the_minimiser_finds_a_known_minimum)
{
    sample *subject = sample_begin(CUBRIDGE_MD_NO_CUTOFF, 1, 1);
    for (int i = 0; i < 4; i++)
        add_atom(subject, random_vector(subject, 0.25), 40, 0, 0.34, 1.5);
    cubridge_md md = start(subject);
    cubridge_md_minimisation job = {sizeof job, .tolerance = 0.05};
    assert_ok(cubridge_md_minimise(&md, &job, report));
    assert_near(job.final_energy, -6 * 1.5, 1e-3); /* a tetrahedron */
    assert_true(job.final_force <= 0.05 && job.initial_energy > 0);
    assert_true(evaluate(&md, NULL, NULL).potential == job.final_energy);
    cubridge_md_destroy(&md);
    free(subject);
}

static bool count_to_three(void *calls, const cubridge_md_minimisation *so_far)
{
    assert_int_equal(so_far->iterations, ++*(int *)calls);
    assert_true(isfinite(so_far->positions[0]) && isfinite(so_far->forces[0]));
    return so_far->iterations < 3;
}

TEST(the_minimiser_parts_atoms_that_coincide_and_mends_constraints)
{
    sample *subject = sample_of_water(3, 2);
    subject->nonbonded.method = CUBRIDGE_MD_CUTOFF;
    memcpy(&subject->positions[3], &subject->positions[0], 3 * sizeof(vec3));
    subject->positions[9] = vec3_add(subject->positions[6], vec3_of(0.01, 0, 0));
    cubridge_md md = start(subject);
    int calls = 0;
    cubridge_md_minimisation job = {sizeof job, .proceed = count_to_three, .user = &calls};
    assert_ok(cubridge_md_minimise(&md, &job, report));
    assert_int_equal(calls, 3);
    assert_null(job.positions);

    minimise(&md, 100);
    assert_true(evaluate(&md, NULL, NULL).potential < -15 * 27);
    snapshot *last = finish(md, 10);
    assert_constraints_hold(subject, last);
    free(last);
    free(subject);
}

int run_dynamics_tests(void)
{
    const struct CMUnitTest dynamics[] = {
        cmocka_unit_test(a_spring_follows_leapfrogs_own_solution),
        cmocka_unit_test(verlet_conserves_energy_and_constraints),
        cmocka_unit_test(a_constraint_between_sites_changes_no_step),
        cmocka_unit_test(the_centre_of_mass_is_stopped_on_schedule),
        cmocka_unit_test(drawn_velocities_are_thermal_and_keep_the_constraints),
        cmocka_unit_test(the_minimiser_finds_a_known_minimum),
        cmocka_unit_test(the_minimiser_parts_atoms_that_coincide_and_mends_constraints),
    };
    return cmocka_run_group_tests(dynamics, NULL, NULL);
}
