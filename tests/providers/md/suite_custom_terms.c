/* Each kind of custom term, against the standard term that it spells out. */
#include "tests/providers/md/custom_sample.h"

enum { ATOMS_OF_CLOUD = 45, TERMS = 40 };

static sample *cloud(void)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, 2, 4);
    subject->system.nonbonded = NULL;
    subject->system.box[1][0] = 0.5;
    subject->system.box[2][1] = -0.7;
    for (int i = 0; i < ATOMS_OF_CLOUD; i++)
        add_atom(subject, random_vector(subject, 2), 1 + i, 0, 0, 0);
    return subject;
}

typedef struct spelling {
    cubridge_md_term_kind standard;
    cubridge_md_custom_kind kind;
    int32_t width, parameter_count;
    const char *energy;
} spelling;

static void compare_spelling(const spelling *how, bool periodic)
{
    sample *subject = cloud();
    for (int32_t i = 0; i < TERMS; i++)
        add_term(subject, how->standard, ATOMS(i, i + 2, i + 1, i + 5),
                 NUMBERS(1 + i % 3, uniform(subject, 0.2, 1), uniform(subject, 1, 2), 7, 7, 7));
    cubridge_md_term_list *list = &subject->lists[how->standard];
    list->periodic = periodic;
    const outcome *expected = outcome_of_sample(subject);
    list->count = 0;
    add_custom(subject, (cubridge_md_custom){.energy = how->energy,
                                             .kind = how->kind,
                                             .periodic = periodic,
                                             .count = TERMS,
                                             .width = how->width,
                                             .points = list->atoms,
                                             .parameter_count = how->parameter_count,
                                             .parameter_names = NAMES("a", "b", "c", "k", "l", "m"),
                                             .parameters = list->parameters});
    assert_same_outcome(outcome_of_sample(subject), expected, ATOMS_OF_CLOUD, 3e-6);
    cubridge_report_clear(report);
    free(subject);
}

TEST(each_kind_agrees_with_the_standard_term)
{
    static const spelling spellings[] = {
        {CUBRIDGE_MD_BOND, CUBRIDGE_MD_CUSTOM_BOND, 2, 2, "b/2*(r - a)^2"},
        {CUBRIDGE_MD_ANGLE, CUBRIDGE_MD_CUSTOM_ANGLE, 3, 2, "b/2*(theta - a)^2"},
        {CUBRIDGE_MD_TORSION, CUBRIDGE_MD_CUSTOM_TORSION, 4, 3, "c*(1 + cos(a*theta - b))"},
        {CUBRIDGE_MD_BOND, CUBRIDGE_MD_CUSTOM_COMPOUND, 2, 2, "b/2*(distance(p2, p1) - a)^2"},
        {CUBRIDGE_MD_ANGLE, CUBRIDGE_MD_CUSTOM_COMPOUND, 3, 2,
         "b/2*(pointangle(x1, y1, z1, x2, y2, z2, x3, y3, z3) - a)^2"},
        {CUBRIDGE_MD_TORSION, CUBRIDGE_MD_CUSTOM_COMPOUND, 4, 3,
         "c*(1 + cos(a*dihedral(p1, p2, p3, p4) - b))"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(spellings); i++)
        compare_spelling(&spellings[i / 2], i % 2);
    spelling restraint = {CUBRIDGE_MD_RESTRAINT, CUBRIDGE_MD_CUSTOM_EXTERNAL, 1, 6,
                          "k/2*periodicdistance(x, y, z, a, b, c)^2"};
    compare_spelling(&restraint, true);
    restraint.energy = "(k*(x - a)^2 + l*(y - b)^2 + m*(z - c)^2)/2";
    compare_spelling(&restraint, false);
}

TEST(a_centroid_is_weighted_by_its_masses_unless_it_has_weights)
{
    static int32_t many[700];
    sample *subject = cloud();
    vec3 sum = {0};
    double mass = 0;
    for (int32_t i = 0; i < (int32_t)COUNT_OF(many); i++) {
        many[i] = i % ATOMS_OF_CLOUD;
        sum = vec3_add_scaled(sum, subject->positions[many[i]], subject->masses[many[i]]);
        mass += subject->masses[many[i]];
    }
    const cubridge_md_atom_set sets[] = {{2, ATOMS(0, 1), NUMBERS(3, 1)}, {COUNT_OF(many), many}};
    add_custom(subject, (cubridge_md_custom){.energy = "50*distance(g1, g2) + x1",
                                             .kind = CUBRIDGE_MD_CUSTOM_CENTROID,
                                             .count = 1,
                                             .width = 2,
                                             .points = ATOMS(1, 0),
                                             .set_count = 2,
                                             .sets = sets});
    vec3 centre = vec3_scale(sum, 1 / mass);
    vec3 apart = vec3_add_scaled(vec3_add_scaled(centre, subject->positions[0], -0.75),
                                 subject->positions[1], -0.25);
    assert_near(outcome_of_sample(subject)->potential, 50 * sqrt(vec3_dot(apart, apart)) + centre.x,
                1e-11);
    assert_forces_are_slopes(subject, 3);

    subject->customs->points = ATOMS(1, 2);
    assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT, "custom force 0: term 0 names set 2");
    free(subject);
}

TEST(points_that_coincide_or_line_up_feel_no_force)
{
    sample *subject = cloud();
    for (int i = 0; i < 5; i++)
        subject->positions[i] = vec3_of(0.25 * (i % 4), 0, 0);
    cubridge_md_custom *custom = add_custom(
        subject, (cubridge_md_custom){
                     .energy = "distance(p1, p5) + angle(p1, p2, p3) + dihedral(p1, p2, p3, p4)",
                     .kind = CUBRIDGE_MD_CUSTOM_COMPOUND,
                     .count = 1,
                     .width = 5,
                     .points = ATOMS(0, 1, 2, 3, 4)});
    const outcome *found = outcome_of_sample(subject);
    assert_near(found->potential, M_PI, 1e-15);
    for (int i = 0; i < 5; i++)
        assert_true(vec3_dot(found->forces[i], found->forces[i]) == 0);

    /* A flat trans angle is pi, and an expression takes it literally. */
    subject->positions[0].y = -1;
    subject->positions[3].y = 1;
    custom->energy = "(dihedral(p1, p2, p3, p4) + 3)^2";
    assert_near(outcome_of_sample(subject)->potential, pow(M_PI + 3, 2), 1e-13);
    free(subject);
}

static int64_t tuned_customs(const sample *subject)
{
    cubridge_md md = start(subject);
    int64_t tuned = facts_of(&md).tuned_customs;
    cubridge_md_destroy(&md);
    return tuned;
}

TEST(bonds_that_are_lennard_jones_are_tuned_in_any_spelling)
{
    static const char *const spellings[] = {"4*e*((s/r)^12 - (s/r)^6)",
                                            "4*e*x*(x - 1); x = (s*s/square(r))^3",
                                            "-C/r^6 + C*s^6*r^-12; C = 4*e*s^6"};
    sample *subject = cloud();
    for (int32_t i = 0; i < TERMS; i++)
        add_term(subject, CUBRIDGE_MD_PAIR, ATOMS(i, i + 1),
                 NUMBERS(0, uniform(subject, 0.3, 0.9), i % 5));
    const outcome *expected = outcome_of_sample(subject);
    cubridge_md_term_list *list = &subject->lists[CUBRIDGE_MD_PAIR];
    list->count = 0;
    cubridge_md_custom *custom =
        add_custom(subject, (cubridge_md_custom){.count = TERMS,
                                                 .points = list->atoms,
                                                 .parameter_count = 3,
                                                 .parameter_names = NAMES("q", "s", "e"),
                                                 .parameters = list->parameters});
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        custom->energy = spellings[i];
        assert_int_equal(tuned_customs(subject), 1);
        const outcome *found = outcome_of_sample(subject);
        assert_same_outcome(found, expected, ATOMS_OF_CLOUD, 1e-6);
        assert_true(found->customs[0] == found->potential);
    }
    custom->energy = "4*e*((s/r)^12 - (s/r)^6)*step(40 - r)";
    assert_int_equal(tuned_customs(subject), 0);
    free(subject);
}

static int32_t atoms_moved_by(const cubridge_md_custom *force)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, 3, 1);
    add_atom(subject, vec3_of(0.05, 1, 1), 12, 0, 0, 0);
    add_atom(subject, vec3_of(2.9, 1, 1), 12, 0, 0, 0);
    add_custom(subject, (cubridge_md_custom){
                            .energy = "7e6*(r^2 - 0.15^2)^2", .count = 1, .points = ATOMS(0, 1)});
    if (force)
        add_custom(subject, *force);
    cubridge_md md;
    int32_t moved = 0;
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    assert_ok(cubridge_md_make_whole(&md, subject->system.box[0], (double *)subject->positions,
                                     &moved, report));
    assert_near(subject->positions[0].x - subject->positions[1].x, 0.15, 1e-12);
    moved = subject->positions[0].x > 3 ? -moved : moved;
    cubridge_md_destroy(&md);
    free(subject);
    return moved;
}

TEST(a_molecule_is_made_whole_by_expressions_too)
{
    cubridge_md_custom force = {
        .kind = CUBRIDGE_MD_CUSTOM_EXTERNAL, .count = 1, .points = ATOMS(1)};
    assert_int_equal(atoms_moved_by(NULL), 1);
    force.energy = "max(0, abs(x - 2.8) - 0.2)^2";
    assert_int_equal(atoms_moved_by(&force), -1);
    static const char *const fields[] = {"max(0, x - 2.8)^2 + y", "5*sin(2*z + 2)", "cos(x)",
                                         "sin(3*x + 1) + sin(y + 4)"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        force.energy = fields[i];
        assert_int_equal(atoms_moved_by(&force), 1);
    }
}

int run_custom_term_tests(void)
{
    const struct CMUnitTest custom_terms[] = {
        cmocka_unit_test(each_kind_agrees_with_the_standard_term),
        cmocka_unit_test(a_centroid_is_weighted_by_its_masses_unless_it_has_weights),
        cmocka_unit_test(points_that_coincide_or_line_up_feel_no_force),
        cmocka_unit_test(bonds_that_are_lennard_jones_are_tuned_in_any_spelling),
        cmocka_unit_test(a_molecule_is_made_whole_by_expressions_too),
    };
    return cmocka_run_group_tests(custom_terms, NULL, NULL);
}
