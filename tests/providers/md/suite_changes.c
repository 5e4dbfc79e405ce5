/* A simulation that changes: global parameters, updates, force groups and constraints alone. */
#include "tests/providers/md/custom_sample.h"

enum { STEPS = 7 };

static cubridge_md resume_changing(const sample *subject, const snapshot *from, uint32_t flags)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.flags = flags;
    dynamics.pressure = -5000; /* a box this small must not shrink */
    dynamics.barostat_interval = 5;
    return resume(&subject->system, from, &dynamics);
}

/* The simulation has been changed. It must go on as a new one of `subject` does from its state. */
static void assert_goes_on_as_new(const cubridge_md *md, const sample *subject)
{
    snapshot *now = take_snapshot(md);
    snapshot *expected = finish(resume_changing(subject, now, CUBRIDGE_MD_NO_GRAPH), STEPS);
    assert_ok(cubridge_md_step(md, STEPS, report));
    snapshot *found = take_snapshot(md);
    assert_same_state(found, expected);
    free(now);
    free(expected);
    free(found);
}

TEST(a_change_of_parameters_rebuilds_nothing_and_restarts_with_the_same_bits)
{
    static const double values[][CHANGING_GLOBALS] = {{300, 1}, {50, 0}, {50, 0.6}};
    sample *subject = sample_that_changes();
    cubridge_md md = resume_changing(subject, warm_state(), 0);
    assert_ok(cubridge_md_step(&md, 11, report));
    cubridge_md_facts before = facts_of(&md);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_ok(cubridge_md_set_parameters(&md, values[i], report));
        assert_goes_on_as_new(&md, subject);
    }
    assert_int_equal(facts_of(&md).graph_builds, before.graph_builds);
    assert_int_equal(facts_of(&md).memory_bytes, before.memory_bytes);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(offsets_change_all_but_the_dispersion_correction)
{
    const double values[CHANGING_GLOBALS] = {40, 0.9};
    sample *subject = sample_that_changes(), *folded = sample_that_changes();
    subject->customs[3].energy = folded->customs[3].energy = "lambda/(0.02 + r^6)/50";
    folded->system.offset_count = 0;
    for (int32_t i = 0; i < subject->system.offset_count; i++) {
        const cubridge_md_offset *offset = &subject->offsets[i];
        double *atom[] = {folded->charges, folded->sigmas, folded->epsilons};
        for (int column = 0; column < 3; column++)
            *(offset->term_list == CUBRIDGE_MD_ATOMS
                  ? &atom[column][offset->index]
                  : &folded->parameters[CUBRIDGE_MD_PAIR][column]) +=
                values[offset->parameter] * offset->scales[column];
    }
    for (int i = 0; i < CHANGING_GLOBALS; i++)
        folded->globals[i] = (cubridge_md_parameter){folded->globals[i].name, values[i], true};

    cubridge_md md = start(subject), other = start(folded);
    double dispersion = evaluate(&md, NULL, NULL).dispersion;
    assert_ok(cubridge_md_set_parameters(&md, values, report));
    cubridge_md_energies found = evaluate(&md, NULL, NULL), expected = evaluate(&other, NULL, NULL);
    assert_true(found.dispersion == dispersion && fabs(expected.dispersion - dispersion) > 1e-3);
    /* A GPU rounds the charges on its grid by another scale where there are offsets. */
    assert_near(found.potential - found.dispersion, expected.potential - expected.dispersion, 2e-3);
    const outcome *forces = outcome_of(&md, 0);
    assert_near(
        relative_error(forces->forces, outcome_of(&other, 0)->forces, subject->system.atom_count),
        0, 1e-6);
    cubridge_md_destroy(&md);
    cubridge_md_destroy(&other);
    free(subject);
    free(folded);
}

TEST(an_update_gives_the_bits_of_a_new_simulation)
{
    sample *subject = sample_that_changes();
    cubridge_md md = resume_changing(subject, warm_state(), 0);
    assert_ok(cubridge_md_set_parameters(&md, NUMBERS(70, 0.5), report));
    assert_ok(cubridge_md_step(&md, 11, report));
    int64_t builds = facts_of(&md).graph_builds;

    subject->parameters[CUBRIDGE_MD_ANGLE][1] = 700;
    assert_ok(cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_ONE_TERM_LIST,
                                 CUBRIDGE_MD_ANGLE, report));
    subject->customs[0].parameters = NUMBERS(0.3, 0.2, 0.1);
    assert_ok(cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_ONE_CUSTOM, 0, report));
    assert_goes_on_as_new(&md, subject);

    subject->parameters[CUBRIDGE_MD_PAIR][2] = 0.9; /* it has an offset */
    assert_ok(cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_ONE_TERM_LIST, CUBRIDGE_MD_PAIR,
                                 report));
    subject->charges[30] *= 0.5;
    subject->epsilons[24] = 0.2;
    assert_ok(cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_WHOLE_SYSTEM, 0, report));
    assert_goes_on_as_new(&md, subject);
    assert_int_equal(facts_of(&md).graph_builds, builds);

    subject->system.custom_count = 2;
    subject->masses[3] = 20;
    add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, 22), NUMBERS(0.5, 10));
    assert_ok(cubridge_md_update(&md, &subject->system, CUBRIDGE_MD_WHOLE_SYSTEM, 0, report));
    assert_goes_on_as_new(&md, subject);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(a_refused_change_changes_nothing)
{
    const cubridge_status invalid = CUBRIDGE_INVALID_ARGUMENT;
    sample *subject = sample_that_changes(), *wrong = sample_that_changes();
    subject->globals[STIFFNESS].fixed = true;
    cubridge_md md = resume_changing(subject, warm_state(), 0);
    assert_fails(cubridge_md_set_parameters(&md, NUMBERS(100, NAN), report), invalid,
                 "lambda is nan");
    assert_fails(cubridge_md_set_parameters(&md, NUMBERS(99, 1), report), invalid,
                 "k is fixed at 100");
    assert_fails(cubridge_md_set_parameters(&md, NUMBERS(100, 4), report), invalid,
                 "the epsilon of atom 2 would be -0.1");
    assert_fails(cubridge_md_set_parameters(&md, NULL, report), invalid, "NULL");
    assert_fails(cubridge_md_constrain(&md, 4, report), invalid, "unknown");

    const cubridge_md_system *system = &wrong->system;
    wrong->parameters[CUBRIDGE_MD_BOND][1] = INFINITY;
    assert_fails(cubridge_md_update(&md, system, CUBRIDGE_MD_ONE_TERM_LIST, 0, report), invalid,
                 "inf");
    assert_fails(cubridge_md_update(&md, system, CUBRIDGE_MD_ONE_CUSTOM, 9, report), invalid,
                 "no custom force 9");
    wrong->parameters[CUBRIDGE_MD_BOND][1] = 1;
    wrong->nonbonded.cutoff = 0.65;
    assert_fails(cubridge_md_update(&md, system, CUBRIDGE_MD_WHOLE_SYSTEM, 0, report), invalid,
                 "cannot change the nonbonded method or the cutoff");
    wrong->nonbonded.cutoff = subject->nonbonded.cutoff;
    wrong->globals[0].name = subject->globals[1].name;
    wrong->globals[1].name = subject->globals[0].name;
    assert_fails(cubridge_md_update(&md, system, CUBRIDGE_MD_WHOLE_SYSTEM, 0, report), invalid,
                 "the order of the global parameters");
    assert_goes_on_as_new(&md, subject);
    cubridge_md_destroy(&md);
    free(subject);
    free(wrong);
}

static void check_groups(sample *subject, const int *groups, size_t count)
{
    static outcome sum;
    int32_t atoms = subject->system.atom_count;
    cubridge_md md = start(subject);
    memset(&sum, 0, sizeof sum);
    for (size_t i = 0; i < count; i++) {
        const outcome *part = outcome_of(&md, ~(1U << groups[i]));
        assert_true(part->potential != 0);
        for (int32_t k = 0; k < subject->system.custom_count; k++)
            assert_int_equal(part->customs[k] != 0, subject->customs[k].group == groups[i]);
        sum.potential += part->potential;
        for (int32_t atom = 0; atom < atoms; atom++)
            sum.forces[atom] = vec3_add(sum.forces[atom], part->forces[atom]);
    }
    assert_same_outcome(&sum, outcome_of(&md, 0), atoms, 1e-6);
    assert_true(outcome_of(&md, ~0U)->potential == 0);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(the_force_groups_add_up_to_the_whole)
{
    check_groups(sample_that_changes(), (const int[]){0, 1, 2, 3, 4, 5, 6, 31}, 8);

    /* One kernel computes these two. */
    sample *subject = sample_of_water(4, 1);
    memset(subject->epsilons, 0, sizeof subject->epsilons);
    add_custom_pairs(subject, "step(-q1)*step(-q2)*(2.4e-6/r^12 - 2.5e-3/r^6)")->group = 7;
    check_groups(subject, (const int[]){0, 7}, 2);
}

static vec3 momentum_of(const sample *subject, const vec3 *vectors)
{
    vec3 sum = {0};
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
        sum = vec3_add_scaled(sum, vectors[atom], subject->masses[atom]);
    return sum;
}

TEST(constraints_are_applied_without_a_step)
{
    sample *subject = sample_of_everything();
    snapshot *loose = finish(start(subject), 0);
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++) {
        loose->positions[atom] = vec3_add(loose->positions[atom], random_vector(subject, 0.01));
        loose->velocities[atom] = random_vector(subject, 1);
    }
    cubridge_md md = resume_changing(subject, loose, 0);
    assert_ok(cubridge_md_constrain(&md, CUBRIDGE_MD_POSITIONS, report));
    snapshot *placed = take_snapshot(&md);
    assert_memory_equal(placed->velocities, loose->velocities, sizeof loose->velocities);
    assert_ok(cubridge_md_constrain(&md, CUBRIDGE_MD_VELOCITIES, report));
    snapshot *held = finish(md, 0);
    assert_memory_equal(held->positions, placed->positions, sizeof held->positions);
    for (int32_t i = 0; i < subject->system.constraint_count; i++) {
        const int32_t *pair = subject->constraints[i];
        vec3 apart = vec3_sub(held->positions[pair[0]], held->positions[pair[1]]);
        assert_near(sqrt(vec3_dot(apart, apart)), subject->lengths[i], 1e-10);
        assert_near(vec3_dot(apart, vec3_sub(held->velocities[pair[0]], held->velocities[pair[1]])),
                    0, 1e-12);
    }
    assert_near(momentum_of(subject, held->positions).x, momentum_of(subject, loose->positions).x,
                1e-9);
    assert_near(momentum_of(subject, held->velocities).y, momentum_of(subject, loose->velocities).y,
                1e-9);
    free(subject);
    free(loose);
    free(placed);
    free(held);
}

int run_change_tests(void)
{
    const struct CMUnitTest changes[] = {
        cmocka_unit_test(a_change_of_parameters_rebuilds_nothing_and_restarts_with_the_same_bits),
        cmocka_unit_test(offsets_change_all_but_the_dispersion_correction),
        cmocka_unit_test(an_update_gives_the_bits_of_a_new_simulation),
        cmocka_unit_test(a_refused_change_changes_nothing),
        cmocka_unit_test(the_force_groups_add_up_to_the_whole),
        cmocka_unit_test(constraints_are_applied_without_a_step),
    };
    return cmocka_run_group_tests(changes, NULL, NULL);
}
