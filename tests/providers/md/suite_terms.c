/* Bonded terms and virtual sites: energies by their formulas, and forces by finite differences. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

#define THETA 1.9
#define PHI (-2.2)
#define PSI 0.7

static void check_gradient(sample *subject)
{
    const double h = 2e-4;
    int32_t atoms = subject->system.atom_count;
    vec3 forces[MAX_ATOMS], slopes[MAX_ATOMS];
    cubridge_md md = start(subject);
    evaluate(&md, NULL, forces);
    for (int32_t i = 0; i < 3 * atoms; i++) {
        double *coordinate = (double *)subject->positions + i;
        *coordinate -= h;
        double before = evaluate(&md, subject->positions, NULL).potential;
        *coordinate += 2 * h;
        ((double *)slopes)[i] =
            (before - evaluate(&md, subject->positions, NULL).potential) / (2 * h);
        *coordinate -= h;
    }
    assert_near(relative_error(forces, slopes, atoms), 0, 1e-3);
    cubridge_md_destroy(&md);
}

/* Two runs of four atoms, with bonds of 0.15 nm, angles of THETA, and the dihedrals PHI and PSI. */
static sample *two_dihedrals(void)
{
    const double bond = 0.15, out = bond * sin(THETA), back = bond * cos(THETA);
    sample *subject = sample_begin(CUBRIDGE_MD_NO_CUTOFF, 2, 1);
    subject->system.nonbonded = NULL;
    for (int i = 0; i < 2; i++) {
        double turn = i ? PSI : PHI;
        const vec3 places[] = {{out, 0, back},
                               {0, 0, 0},
                               {0, 0, bond},
                               {out * cos(turn), out * sin(turn), bond - back}};
        for (int k = 0; k < 4; k++)
            add_atom(subject, vec3_add(places[k], vec3_of(i, 30, -7)), 12, 0, 0, 0);
    }
    return subject;
}

TEST(each_kind_has_its_energy_and_its_gradient)
{
    const double c = cos(PHI - M_PI), ratio = pow(0.14 / 0.15, 6);
    const struct {
        double parameters[6], energy, tolerance;
    } terms[KINDS] = {
        [CUBRIDGE_MD_BOND] = {{0.13, 1e4}, 2},
        [CUBRIDGE_MD_ANGLE] = {{THETA + 0.2, 300}, 6},
        [CUBRIDGE_MD_TORSION] = {{3, 0.5, 4}, 4 * (1 + cos(3 * PHI - 0.5))},
        [CUBRIDGE_MD_RB_TORSION] = {{1, 2, 3, -4, 5, -6},
                                    1 + c * (2 + c * (3 + c * (-4 + c * (5 - 6 * c))))},
        [CUBRIDGE_MD_IMPROPER] = {{3, 10}, 5 * pow(PHI + 2 * M_PI - 3, 2)},
        [CUBRIDGE_MD_CMAP] = {{0}, map_energy(PHI, PSI), 1e-4},
        [CUBRIDGE_MD_RESTRAINT] = {{0.15 * sin(THETA) + 0.1, 30.2, 0.15 * cos(THETA) - 7.3, 200,
                                    100, 20},
                                   3.9},
        [CUBRIDGE_MD_PAIR] = {{0.01, 0.14, 2},
                              0.01 * CUBRIDGE_MD_COULOMB / 0.15 + 8 * ratio * (ratio - 1)},
    };
    for (int i = 0; i < 2 * KINDS; i++) {
        cubridge_md_term_kind kind = (cubridge_md_term_kind)(i % KINDS);
        sample *subject = two_dihedrals();
        add_term(subject, kind, ATOMS(0, 1, 2, 3, 4, 5, 6, 7), terms[kind].parameters);
        if (i >= KINDS) {
            subject->lists[kind].periodic = true;
            subject->positions[0].y += 3 * subject->system.box[1][1];
        }
        double by_list[KINDS] = {0};
        cubridge_md_energies energies = {sizeof energies, .terms = by_list};
        cubridge_md md = start(subject);
        assert_ok(cubridge_md_measure(&md, &energies, NULL, report));
        assert_near(by_list[kind], terms[kind].energy, 2e-5 + terms[kind].tolerance);
        assert_true(energies.potential == by_list[kind]);
        cubridge_md_destroy(&md);
        check_gradient(subject);
        free(subject);
    }
}

TEST(straight_angles_give_finite_forces)
{
    sample *subject = two_dihedrals();
    for (int atom = 0; atom < 4; atom++)
        subject->positions[atom] = vec3_of(0.1 * atom, 0, 0);
    add_term(subject, CUBRIDGE_MD_ANGLE, ATOMS(0, 1, 2), NUMBERS(M_PI, 500));
    add_term(subject, CUBRIDGE_MD_TORSION, ATOMS(0, 1, 2, 3), NUMBERS(2, 1, 5));
    vec3 forces[MAX_ATOMS];
    cubridge_md md = start(subject);
    evaluate(&md, NULL, forces);
    assert_near(vec3_dot(forces[0], forces[0]), 0, 1e-6);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(each_kind_of_site_is_placed_and_hands_on_its_force)
{
    static const struct {
        int parents;
        double weights[12];
        vec3 position;
    } sites[] = {
        [CUBRIDGE_MD_AVERAGE_SITE] = {3, {0.5, 0.25, 0.25}, {1.05, 0.1, 0}},
        [CUBRIDGE_MD_OUT_OF_PLANE_SITE] = {3, {0.5, 0.25, 2}, {1.1, 0.1, 0.16}},
        [CUBRIDGE_MD_LOCAL_SITE] = {3,
                                    {1, 0, 0, -1, 0, 1, -1, 1, 0, 0.1, 0.2, 0.3},
                                    {1.2, 0.1, -0.3}},
        [CUBRIDGE_MD_SYMMETRY_SITE] = {1, {0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0.5}, {0, 1, 0.5}},
        [CUBRIDGE_MD_BOX_SYMMETRY_SITE] = {1,
                                           {0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0.5},
                                           {0.25, 1.5, 1}},
    };
    for (int kind = 0; kind <= CUBRIDGE_MD_BOX_SYMMETRY_SITE; kind++) {
        sample *subject = sample_begin(CUBRIDGE_MD_NO_CUTOFF, 2, 1);
        subject->system.box[1][0] = 0.5;
        subject->system.box[1][1] = 3;
        add_atom(subject, vec3_of(1, 0, 0), 12, 0, 0, 0);
        add_atom(subject, vec3_of(1.2, 0, 0), 12, 0, 0, 0);
        add_atom(subject, vec3_of(1, 0.4, 0), 12, 0, 0, 0);
        add_atom(subject, vec3_of(0.7, 0.6, 0.5), 12, 0.3, 0, 0);
        /* A site whose parent is a site that comes later. */
        int32_t child = add_site(subject, CUBRIDGE_MD_AVERAGE_SITE, 2, ATOMS(5, 1),
                                 NUMBERS(0.7, 0.3), 2 * sizeof(double));
        int32_t site = add_site(subject, (cubridge_md_site_kind)kind, sites[kind].parents,
                                ATOMS(0, 1, 2), sites[kind].weights, sizeof sites[kind].weights);
        subject->charges[site] = -0.2;
        add_term(subject, CUBRIDGE_MD_BOND, ATOMS(child, 3), NUMBERS(0.3, 50));

        snapshot *placed = finish(start(subject), 0);
        assert_near(relative_error(&placed->positions[site], &sites[kind].position, 1), 0, 1e-7);
        check_gradient(subject);
        free(placed);
        free(subject);
    }
}

int run_term_tests(void)
{
    const struct CMUnitTest terms[] = {
        cmocka_unit_test(each_kind_has_its_energy_and_its_gradient),
        cmocka_unit_test(straight_angles_give_finite_forces),
        cmocka_unit_test(each_kind_of_site_is_placed_and_hands_on_its_force),
    };
    return cmocka_run_group_tests(terms, NULL, NULL);
}
