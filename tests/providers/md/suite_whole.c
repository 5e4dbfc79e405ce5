/* Molecules that are split across the box: the warning, and making them whole. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

static const double EDGE = 3;

static bool warned_of_a_split(void)
{
    bool warned = strstr(cubridge_report_text(report, CUBRIDGE_WARNING), "warning[split-molecule]");
    cubridge_report_clear(report);
    return warned;
}

static bool warns_at_the_start(const sample *subject)
{
    cubridge_md md = start(subject);
    cubridge_md_destroy(&md);
    return warned_of_a_split();
}

static cubridge_status make_whole(sample *subject, int32_t *moved)
{
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    cubridge_status status = cubridge_md_make_whole(&md, subject->system.box[0],
                                                    (double *)subject->positions, moved, report);
    cubridge_md_destroy(&md);
    return status;
}

static int32_t atoms_moved(sample *subject)
{
    int32_t moved = -1;
    assert_ok(make_whole(subject, &moved));
    return moved;
}

static int32_t add_atom_at(sample *subject, double x)
{
    return add_atom(subject, vec3_of(x, 1, 1), 12, 0, 0.3, 0);
}

/* Atom 0 is at x = 0.05, and atom 1 has been wrapped from -0.1. */
static sample *split_pair(cubridge_md_method method)
{
    sample *subject = sample_begin(method, EDGE, 1);
    add_atom_at(subject, 0.05);
    add_atom_at(subject, EDGE - 0.1);
    add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, 1), NUMBERS(0.15, 1000));
    exclude(subject, 0, 1);
    return subject;
}

static void assert_x(const sample *subject, int32_t atom, double x)
{
    assert_true(fabs(subject->positions[atom].x - x) < 1e-12);
}

TEST(atoms_in_any_image_get_a_warning_and_then_their_energy_back)
{
    sample *subject = sample_of_everything();
    cubridge_md md = start(subject);
    double whole = evaluate(&md, subject->positions, NULL).potential;
    assert_int_equal(atoms_moved(subject), 0);
    assert_false(warned_of_a_split());

    for (int trial = 0; trial < 3; trial++) {
        for (int32_t atom = 0; atom < subject->system.atom_count; atom++) {
            const double *row = subject->system.box[(int)uniform(subject, 0, 3)];
            subject->positions[atom] =
                vec3_add_scaled(subject->positions[atom], vec3_of(row[0], row[1], row[2]),
                                rint(uniform(subject, -2, 2)));
        }
        assert_true(warns_at_the_start(subject));
        for (int call = 0; call < 2; call++) {
            cubridge_md_evaluation request = {sizeof request,
                                              .positions = (double *)subject->positions};
            cubridge_md_evaluate(&md, &request, report);
            assert_true(warned_of_a_split());
        }
        assert_true(atoms_moved(subject) > 0);
        assert_true(fabs(evaluate(&md, subject->positions, NULL).potential - whole) < 0.05);
        assert_false(warned_of_a_split());
    }
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(an_evaluation_takes_a_split_bond_as_it_is_and_names_it)
{
    sample *subject = split_pair(CUBRIDGE_MD_CUTOFF_PERIODIC);
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    assert_true(fabs(evaluate(&md, subject->positions, NULL).potential - 500 * 2.7 * 2.7) < 0.01);
    assert_contains(cubridge_report_text(report, CUBRIDGE_WARNING),
                    "atoms 0 and 1 are 2.85 nm apart, and 0.15 nm as nearest images");
    cubridge_report_clear(report);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(restraints_and_periodic_bonds_may_be_longer_than_half_the_box)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, EDGE, 1);
    add_atom_at(subject, 0);
    add_atom_at(subject, 1.8);
    add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, 1), NUMBERS(1.2, 1000));
    assert_false(warns_at_the_start(subject));
    assert_int_equal(atoms_moved(subject), 0);
    free(subject);

    subject = split_pair(CUBRIDGE_MD_PME);
    subject->lists[CUBRIDGE_MD_BOND].periodic = true;
    assert_int_equal(atoms_moved(subject), 0);
    subject->charges[0] = subject->charges[1] = 0.5;
    subject->nonbonded.periodic_exclusions = true;
    assert_int_equal(atoms_moved(subject), 0);
    subject->nonbonded.periodic_exclusions = false;
    assert_int_equal(atoms_moved(subject), 1);
    free(subject);

    subject = split_pair(CUBRIDGE_MD_CUTOFF_PERIODIC);
    subject->lists[CUBRIDGE_MD_BOND].periodic = true;
    add_term(subject, CUBRIDGE_MD_ANGLE, ATOMS(add_atom_at(subject, 0.2), 0, 1), NUMBERS(2, 300));
    assert_int_equal(atoms_moved(subject), 1);
    free(subject);
}

TEST(a_bond_that_this_box_cannot_mend_is_refused)
{
    static const struct {
        cubridge_md_method method;
        double x;
    } cases[] = {{CUBRIDGE_MD_CUTOFF_PERIODIC, 1.4},
                 {CUBRIDGE_MD_CUTOFF_PERIODIC, 2.4},
                 {CUBRIDGE_MD_NO_CUTOFF, 2.4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int32_t moved = -1;
        sample *subject = split_pair(cases[i].method);
        subject->parameters[CUBRIDGE_MD_BOND][1] = 2e5;
        subject->positions[1].x = cases[i].x;
        assert_fails(make_whole(subject, &moved), CUBRIDGE_SPLIT_MOLECULE,
                     "another box, or broken");
        assert_true(warns_at_the_start(subject));
        free(subject);
    }
}

TEST(an_atom_that_was_wrapped_away_from_its_restraint_gets_a_warning)
{
    for (int kind = 0; kind < 2; kind++) {
        sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, EDGE, 1);
        add_atom_at(subject, 0.4);
        add_atom_at(subject, -0.1);
        if (kind)
            add_term(subject, CUBRIDGE_MD_BOND, ATOMS(0, 1), NUMBERS(0.5, 1000));
        else
            add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(1), NUMBERS(0, 1, 1, 9, 9, 9));
        assert_false(warns_at_the_start(subject));
        subject->positions[1].x += EDGE;
        assert_true(warns_at_the_start(subject));
        assert_int_equal(atoms_moved(subject), 0);
        free(subject);
    }
}

TEST(a_box_that_no_force_uses_is_believed_only_if_it_fits)
{
    sample *subject = split_pair(CUBRIDGE_MD_NO_CUTOFF);
    assert_int_equal(atoms_moved(subject), 1);
    subject->positions[1].x = 2.2;
    assert_int_equal(atoms_moved(subject), 0);
    free(subject);
}

TEST(restraints_decide_where_the_pieces_go)
{
    sample *subject = split_pair(CUBRIDGE_MD_CUTOFF_PERIODIC);
    add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(1), NUMBERS(EDGE - 0.1, 1, 1, 9, 9, 9));
    add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(0), NUMBERS(0, 0, 1, 0, 0, 9));
    add_atom_at(subject, 0.55);
    add_term(subject, CUBRIDGE_MD_BOND, ATOMS(2, 0), NUMBERS(0.5, 1000));
    assert_int_equal(atoms_moved(subject), 2);
    assert_x(subject, 0, EDGE + 0.05);
    assert_x(subject, 1, EDGE - 0.1);
    assert_x(subject, 2, EDGE + 0.55);
    free(subject);
}

TEST(what_cannot_be_made_whole_is_named_and_left_alone)
{
    int32_t moved = -1;
    sample *subject = split_pair(CUBRIDGE_MD_CUTOFF_PERIODIC);
    add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(0), NUMBERS(0.05, 1, 1, 9, 9, 9));
    add_term(subject, CUBRIDGE_MD_RESTRAINT, ATOMS(1), NUMBERS(EDGE - 0.1, 1, 1, 9, 9, 9));
    assert_fails(make_whole(subject, &moved), CUBRIDGE_SPLIT_MOLECULE, "atom 1 from its point");
    assert_x(subject, 1, EDGE - 0.1);
    free(subject);

    enum { LINKS = 20 };
    subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, EDGE, 1);
    for (int32_t atom = 0; atom < LINKS; atom++) {
        add_atom_at(subject, atom * EDGE / LINKS);
        add_term(subject, CUBRIDGE_MD_BOND, ATOMS(atom, (atom + 1) % LINKS), NUMBERS(0.15, 2e5));
    }
    assert_fails(make_whole(subject, &moved), CUBRIDGE_SPLIT_MOLECULE, "between atoms 19 and 0");
    assert_int_equal(moved, 0);
    free(subject);
}

int run_whole_tests(void)
{
    const struct CMUnitTest whole[] = {
        cmocka_unit_test(atoms_in_any_image_get_a_warning_and_then_their_energy_back),
        cmocka_unit_test(an_evaluation_takes_a_split_bond_as_it_is_and_names_it),
        cmocka_unit_test(restraints_and_periodic_bonds_may_be_longer_than_half_the_box),
        cmocka_unit_test(a_bond_that_this_box_cannot_mend_is_refused),
        cmocka_unit_test(an_atom_that_was_wrapped_away_from_its_restraint_gets_a_warning),
        cmocka_unit_test(a_box_that_no_force_uses_is_believed_only_if_it_fits),
        cmocka_unit_test(restraints_decide_where_the_pieces_go),
        cmocka_unit_test(what_cannot_be_made_whole_is_named_and_left_alone),
    };
    return cmocka_run_group_tests(whole, NULL, NULL);
}
