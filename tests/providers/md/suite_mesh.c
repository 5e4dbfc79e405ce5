/* The choice of PME's parameters, and the atoms' way to and from its grid. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

static cubridge_md_facts forces_of(const sample *subject, vec3 *forces)
{
    cubridge_md md = start(subject);
    evaluate(&md, NULL, forces);
    cubridge_md_facts facts = facts_of(&md);
    cubridge_md_destroy(&md);
    return facts;
}

/* The sample's lattice is a crystal, whose sharp peaks a coarse grid aliases. */
static sample *disordered_water(void)
{
    sample *water = sample_of_water(7, 1);
    for (int32_t first = 0; first < water->system.atom_count; first += 3) {
        vec3 way = random_vector(water, 0.155);
        for (int32_t atom = first; atom < first + 3; atom++) {
            water->positions[atom] = vec3_add(water->positions[atom], way);
            water->epsilons[atom] = 0;
        }
    }
    return water;
}

/* The cutoff is chosen so that 16 points are as coarse a grid as the fast mode allows. */
static void compare_modes(double tolerance, double spacing_times_alpha)
{
    sample *water = disordered_water();
    cubridge_md_nonbonded *nonbonded = &water->nonbonded;
    memset(nonbonded->pme_grid, 0, sizeof nonbonded->pme_grid);
    nonbonded->ewald_alpha = 0;
    nonbonded->ewald_tolerance = tolerance;
    double alpha = 16 * spacing_times_alpha / water->system.box[0][0];
    nonbonded->cutoff = sqrt(-log(0.64 * tolerance)) / alpha;

    vec3 usual[MAX_ATOMS], fast[MAX_ATOMS], converged[MAX_ATOMS];
    forces_of(water, usual);
    nonbonded->flags = CUBRIDGE_MD_FAST_PME;
    assert_int_equal(forces_of(water, fast).pme_grid[0], 16);
    nonbonded->flags = 0;
    nonbonded->ewald_tolerance = 1e-7;
    memcpy(nonbonded->pme_grid, ATOMS(64, 64, 64), sizeof nonbonded->pme_grid);
    forces_of(water, converged);
    int32_t atoms = water->system.atom_count;
    assert_near(relative_error(fast, converged, atoms), 0,
                0.75 * relative_error(usual, converged, atoms));
    free(water);
}

TEST(the_fast_mode_is_more_accurate_than_the_usual_choice)
{
    compare_modes(2e-3, 0.510);
    compare_modes(5e-4, 0.428);
}

TEST(pinned_parameters_yield_only_to_the_fast_mode)
{
    sample *water = sample_of_water(4, 1);
    cubridge_md_nonbonded *nonbonded = &water->nonbonded;
    nonbonded->ewald_alpha = 4;
    nonbonded->ewald_tolerance = 5e-4;
    memcpy(nonbonded->pme_grid, ATOMS(11, 12, 13), sizeof nonbonded->pme_grid);
    nonbonded->flags = CUBRIDGE_MD_FAST_PME;
    cubridge_md_facts facts = forces_of(water, NULL);
    assert_near(facts.ewald_alpha * nonbonded->cutoff, 2.8368, 1e-4);
    assert_int_equal(facts.pme_grid[2], 16);

    /* The struct of a program that was built before there were flags ends here. */
    nonbonded->size = offsetof(cubridge_md_nonbonded, flags);
    nonbonded->flags = ~0U;
    facts = forces_of(water, NULL);
    assert_near(facts.ewald_alpha, 4, 0);
    assert_int_equal(facts.pme_grid[2], 13);

    cubridge_md md;
    nonbonded->size = sizeof *nonbonded;
    assert_fails(cubridge_md_create(provider, &water->system, &md, report),
                 CUBRIDGE_INVALID_ARGUMENT, "flags 0xfffffffe are unknown");
    nonbonded->flags = CUBRIDGE_MD_FAST_PME;
    nonbonded->ewald_tolerance = 0;
    assert_fails(cubridge_md_create(provider, &water->system, &md, report),
                 CUBRIDGE_INVALID_ARGUMENT, "Ewald tolerance is 0");
    free(water);
}

/* A GPU sorts atoms by where they are on the grid, at a restart and otherwise seldom. These cross
 * several points a step. */
TEST(atoms_that_race_across_the_grid_keep_their_bits)
{
    enum { STEPS = 6 };
    sample *gas = sample_begin(CUBRIDGE_MD_PME, 2, 3);
    memcpy(gas->nonbonded.pme_grid, ATOMS(32, 27, 24), sizeof gas->nonbonded.pme_grid);
    gas->system.box[2][0] = 0.7;
    for (int i = 0; i < 200; i++)
        add_atom(gas, random_vector(gas, 1), 100, uniform(gas, -0.1, 0.1), 0, 0);
    cubridge_md md = start(gas);
    snapshot *now = take_snapshot(&md);
    cubridge_md_destroy(&md);
    for (int32_t atom = 0; atom < gas->system.atom_count; atom++)
        now->velocities[atom] = random_vector(gas, 60);

    cubridge_md_dynamics dynamics = usual_dynamics();
    snapshot *at_once = finish(resume(&gas->system, now, &dynamics), STEPS);
    for (int step = 0; step < STEPS; step++) {
        snapshot *next = finish(resume(&gas->system, now, &dynamics), 1);
        free(now);
        now = next;
    }
    assert_same_state(now, at_once);
    free(at_once);
    free(now);
    free(gas);
}

int run_mesh_tests(void)
{
    const struct CMUnitTest mesh[] = {
        cmocka_unit_test(the_fast_mode_is_more_accurate_than_the_usual_choice),
        cmocka_unit_test(pinned_parameters_yield_only_to_the_fast_mode),
        cmocka_unit_test(atoms_that_race_across_the_grid_keep_their_bits),
    };
    return cmocka_run_group_tests(mesh, NULL, NULL);
}
