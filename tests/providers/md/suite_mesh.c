/* The fast mode, the choice of PME's parameters, and the atoms' way to and from its grid. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

typedef struct outcome {
    vec3 forces[MAX_ATOMS];
    double energy;
    cubridge_md_facts facts;
} outcome;

static void compute(sample *subject, uint64_t flags, double tolerance, outcome *result)
{
    subject->nonbonded.flags = flags;
    subject->nonbonded.ewald_tolerance = tolerance;
    cubridge_md md = start(subject);
    result->energy = evaluate(&md, NULL, result->forces).potential;
    result->facts = facts_of(&md);
    cubridge_md_destroy(&md);
}

static void converge(sample *subject, outcome *result)
{
    int32_t *grid = subject->nonbonded.pme_grid;
    for (int axis = 0; axis < 3; axis++)
        grid[axis] =
            8 * (int32_t)ceil(2.2 * subject->system.box[axis][axis] / subject->nonbonded.cutoff);
    compute(subject, 0, 1e-7, result);
    grid[0] = grid[1] = grid[2] = 0;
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

/* These tolerances take each length of series, and each window. The last comes near the rounding
 * error of single precision. */
TEST(the_fast_mode_is_more_accurate_than_the_usual_choice)
{
    static const double tolerances[] = {5e-3, 5e-4, 1e-4, 2e-5, 1e-5};
    static outcome converged, usual, fast;
    sample *water = disordered_water();
    water->nonbonded.cutoff = 0.9;
    converge(water, &converged);
    int32_t atoms = water->system.atom_count;
    for (size_t i = 0; i < COUNT_OF(tolerances); i++) {
        compute(water, 0, tolerances[i], &usual);
        compute(water, CUBRIDGE_MD_FAST_PME, tolerances[i], &fast);
        assert_near(relative_error(fast.forces, converged.forces, atoms), 0,
                    0.5 * relative_error(usual.forces, converged.forces, atoms) + 1.5e-6);
        assert_true(fast.facts.pme_grid[0] < 0.7 * usual.facts.pme_grid[0]);
    }
    free(water);
}

/* Some excluded pairs are beyond the cutoff, and the charges do not sum to zero. */
static sample *ions_in_box(vec3 edges, bool slanted)
{
    sample *ions = sample_begin(CUBRIDGE_MD_PME, edges.x, 5);
    double(*box)[3] = ions->system.box;
    box[1][1] = edges.y;
    box[2][2] = edges.z;
    box[1][0] = box[2][0] = slanted ? edges.x / 2 : 0;
    box[2][1] = slanted ? -edges.y / 2 : 0;
    for (int i = 0; i < 60; i++) {
        vec3 place = random_vector(ions, 0.05);
        place = vec3_add(place, vec3_of(0.3 * (i % 4), 0.3 * (i / 4 % 4), 0.3 * (int)(i / 16)));
        add_atom(ions, place, 20, uniform(ions, -0.8, 1), 0, 0);
    }
    for (int i = 0; i < 20; i++)
        exclude(ions, i, 3 * i + 1);
    return ions;
}

/* A GPU has transforms of its own for the smaller of these grids. */
TEST(the_fast_mode_converges_in_a_charged_box_of_any_shape)
{
    static const vec3 edges[] = {
        {1.25, 1.25, 1.25}, {1.3, 2.4, 1.5}, {2.2, 1.25, 3.1}, {1.25, 1.3, 7.4}, {7.4, 1.25, 1.3}};
    static outcome converged, fast;
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        sample *ions = ions_in_box(edges[i], i % 2 == 1);
        converge(ions, &converged);
        compute(ions, CUBRIDGE_MD_FAST_PME, 1e-4, &fast);
        assert_near(relative_error(fast.forces, converged.forces, ions->system.atom_count), 0,
                    2e-4);
        assert_near(fast.energy, converged.energy, 0.15);
        free(ions);
    }
}

/* The atom crosses the faces of several cells of the grid, where a window with a step would add
 * energy that no force accounts for. */
TEST(the_fast_modes_forces_do_the_work_that_its_energy_shows)
{
    enum { STEPS = 40 };
    static vec3 forces[MAX_ATOMS];
    sample *pair = sample_begin(CUBRIDGE_MD_PME, 1.5, 1);
    pair->nonbonded.flags = CUBRIDGE_MD_FAST_PME;
    pair->nonbonded.ewald_tolerance = 5e-3;
    add_atom(pair, vec3_of(0.4, 0.15, 0.1), 20, 1, 0, 0);
    add_atom(pair, vec3_of(0, 0, 0), 20, -1, 0, 0);
    cubridge_md md = start(pair);
    const vec3 stride = {0.008, 0.007, 0.005};
    double first = evaluate(&md, NULL, forces).potential, work = 0;
    for (int step = 0; step < STEPS; step++) {
        double before = vec3_dot(forces[0], stride);
        pair->positions[0] = vec3_add_scaled(pair->positions[0], stride, 0.5);
        evaluate(&md, pair->positions, forces);
        double between = vec3_dot(forces[0], stride);
        pair->positions[0] = vec3_add_scaled(pair->positions[0], stride, 0.5);
        double last = evaluate(&md, pair->positions, forces).potential;
        work += (before + 4 * between + vec3_dot(forces[0], stride)) / 6;
        assert_near(first - last, work, 0.01);
    }
    cubridge_md_destroy(&md);
    free(pair);
}

/* A GPU divides the grid in another way for a simulation that has company. */
TEST(the_fast_mode_repeats_however_it_is_run)
{
    sample *subject = sample_of_everything();
    subject->nonbonded.flags = CUBRIDGE_MD_FAST_PME;
    subject->nonbonded.ewald_tolerance = 5e-4;
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = -5000; /* a box this small must not shrink */
    dynamics.barostat_interval = 29;
    snapshot *at_once = finish(resume(&subject->system, warm_state(), &dynamics), repeat_steps);
    assert_true(at_once->state.box[0][0] != warm_state()->state.box[0][0]);

    cubridge_md pair[2] = {resume(&subject->system, warm_state(), &dynamics), start(subject)};
    cubridge_md_member members[2] = {{&pair[0], 7}, {&pair[1], 0}};
    assert_ok(cubridge_md_step_together(members, 2));
    cubridge_md_destroy(&pair[1]);
    int64_t graphs_in_company = facts_of(&pair[0]).graph_builds;
    assert_ok(cubridge_md_step(&pair[0], 4, report));
    assert_int_equal(facts_of(&pair[0]).graph_builds, 2 * graphs_in_company);
    snapshot *early = finish(pair[0], 0);
    dynamics.flags = CUBRIDGE_MD_NO_GRAPH;
    snapshot *in_parts = finish(resume(&subject->system, early, &dynamics), repeat_steps - 11);
    assert_same_state(in_parts, at_once);
    free(in_parts);
    free(early);
    free(at_once);
    free(subject);
}

static cubridge_md_facts facts_for(const sample *subject)
{
    cubridge_md md = start(subject);
    cubridge_md_facts facts = facts_of(&md);
    cubridge_md_destroy(&md);
    return facts;
}

TEST(pinned_parameters_yield_only_to_the_fast_mode)
{
    sample *water = sample_of_water(4, 1);
    cubridge_md_nonbonded *nonbonded = &water->nonbonded;
    nonbonded->ewald_alpha = 4;
    nonbonded->ewald_tolerance = 5e-4;
    memcpy(nonbonded->pme_grid, ATOMS(11, 12, 13), sizeof nonbonded->pme_grid);
    nonbonded->flags = CUBRIDGE_MD_FAST_PME;
    cubridge_md_facts facts = facts_for(water);
    assert_near(facts.ewald_alpha * nonbonded->cutoff, 2.368, 1e-3);
    assert_int_equal(facts.pme_grid[2], 10);

    /* The struct of a program that was built before there were flags ends here. */
    nonbonded->size = offsetof(cubridge_md_nonbonded, flags);
    nonbonded->flags = ~0U;
    facts = facts_for(water);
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
        cmocka_unit_test(the_fast_mode_converges_in_a_charged_box_of_any_shape),
        cmocka_unit_test(the_fast_modes_forces_do_the_work_that_its_energy_shows),
        cmocka_unit_test(the_fast_mode_repeats_however_it_is_run),
        cmocka_unit_test(pinned_parameters_yield_only_to_the_fast_mode),
        cmocka_unit_test(atoms_that_race_across_the_grid_keep_their_bits),
    };
    return cmocka_run_group_tests(mesh, NULL, NULL);
}
