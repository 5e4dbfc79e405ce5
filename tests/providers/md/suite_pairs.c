/* The nonbonded forces, against sums over all pairs and against known constants. */
#include "tests/providers/md/reference.h"
#include "tests/providers/md/suite.h"

#include <stdlib.h>

/* Atoms near the points of a lattice that fills a block, so that none overlap. */
static void fill_block(sample *subject, vec3 corner, vec3 size)
{
    const double spacing = 0.25;
    int across = (int)fmax(1, size.x / spacing), deep = (int)fmax(1, size.y / spacing),
        high = (int)fmax(1, size.z / spacing);
    for (int i = 0; i < across * deep * high; i++) {
        int x = i % across, y = i / across % deep, z = i / across / deep;
        vec3 place = vec3_of((x + 0.5) * size.x / across, (y + 0.5) * size.y / deep,
                             (z + 0.5) * size.z / high);
        place = vec3_add(vec3_add(place, corner), random_vector(subject, 0.03));
        double charge = uniform(subject, -0.8, 0.9);
        double sigma = uniform(subject, 0.1, 0.24);
        int32_t atom =
            add_atom(subject, place, 10, charge, sigma, i % 5 ? uniform(subject, 0.1, 1) : 0);
        if (atom > 0 && i % 3 == 0)
            exclude(subject, atom, atom - 1);
        if (atom > 0 && i % 7 == 0)
            exclude(subject, (int32_t)uniform(subject, 0, atom), atom);
    }
}

static void fill_box(sample *subject, vec3 size, vec3 shears)
{
    const double box[3][3] = {{size.x, 0, 0},
                              {shears.x * size.x, size.y, 0},
                              {shears.y * size.x, shears.z * size.y, size.z}};
    memcpy(subject->system.box, box, sizeof box);
    fill_block(subject, vec3_of(0, 0, 0), size);
}

TEST(every_method_with_every_mixing_rule)
{
    static const cubridge_md_method methods[] = {CUBRIDGE_MD_NO_CUTOFF, CUBRIDGE_MD_CUTOFF,
                                                 CUBRIDGE_MD_CUTOFF_PERIODIC, CUBRIDGE_MD_PME};
    for (unsigned i = 0; i < 24; i++) {
        sample *subject = sample_begin(methods[i % 4], 1, i);
        subject->nonbonded.mixing = (cubridge_md_mixing)(i / 4 % 3);
        subject->nonbonded.switch_distance = i < 12 ? 0 : 0.4;
        subject->nonbonded.dispersion_correction = true;
        subject->nonbonded.periodic_exclusions = i % 8 == 3;
        subject->nonbonded.ewald_alpha = 3;
        /* Odd sizes, a large prime factor and a power of two. */
        memcpy(subject->nonbonded.pme_grid, ATOMS(33, 32, 35), sizeof subject->nonbonded.pme_grid);
        fill_box(subject, vec3_of(1.3, 1.25, 1.5), random_vector(subject, 0.5));
        check_and_free(subject, methods[i % 4] == CUBRIDGE_MD_PME ? 2e-5 : 2e-6);
    }
}

TEST(a_steep_screening_keeps_its_accuracy)
{
    for (int mixing = 0; mixing <= CUBRIDGE_MD_TYPE_TABLE; mixing += 2) {
        sample *subject = sample_begin(CUBRIDGE_MD_PME, 1, 3);
        subject->nonbonded.mixing = (cubridge_md_mixing)mixing;
        subject->nonbonded.ewald_tolerance = 1e-6;
        memcpy(subject->nonbonded.pme_grid, ATOMS(64, 64, 64), sizeof subject->nonbonded.pme_grid);
        fill_box(subject, vec3_of(1.2, 1.2, 1.2), vec3_of(0, 0, 0));
        check_and_free(subject, 3e-5);
    }
}

/* Two charges, whose pair force is what excluding them and changing nothing else takes away. */
static double pair_force_error(double screening, double distance)
{
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 1.2, 1);
    double alpha = subject->nonbonded.ewald_alpha = screening / subject->nonbonded.cutoff;
    memcpy(subject->nonbonded.pme_grid, ATOMS(5, 5, 5), sizeof subject->nonbonded.pme_grid);
    add_atom(subject, vec3_of(0, 0, 0), 10, 1, 0, 0);
    add_atom(subject, vec3_of(distance, 0, 0), 10, 1, 0, 0);
    vec3 forces[2][2];
    for (int excluded = 0; excluded < 2; excluded++) {
        cubridge_md md = start(subject);
        double energy = evaluate(&md, NULL, forces[excluded]).coulomb / CUBRIDGE_MD_COULOMB;
        assert_near(energy * distance, erfc(alpha * distance) - excluded, 3e-6);
        cubridge_md_destroy(&md);
        exclude(subject, 0, 1);
    }
    free(subject);
    return (forces[0][1].x - forces[1][1].x) * distance * distance / CUBRIDGE_MD_COULOMB - 1;
}

TEST(the_screening_may_be_at_either_limit)
{
    for (int i = 1; i <= 6; i++) {
        assert_near(pair_force_error(0.1001, 0.0999 * i), 0, 2e-6);
        assert_near(pair_force_error(5.499, 0.0999 * i), 0, 2e-5);
    }
}

TEST(no_pair_is_missed_in_boxes_of_any_shape)
{
    for (unsigned seed = 0; seed < 24; seed++) {
        sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF_PERIODIC, seed);
        vec3 size = vec3_add(vec3_of(1.8, 1.8, 1.8), random_vector(subject, 0.6));
        vec3 shears = random_vector(subject, 0.5);
        /* The narrowest box, with each of the greatest shears. */
        if (seed < 8) {
            size = vec3_of(1.2, 1.2, 1.2);
            shears = vec3_of(seed & 1 ? 0.5 : -0.5, seed & 2 ? 0.5 : -0.5, seed & 4 ? 0.5 : -0.5);
        }
        fill_box(subject, size, shears);
        check_and_free(subject, 2e-6);
    }
}

TEST(no_pair_is_missed_as_atoms_wander)
{
    for (int periodic = 0; periodic < 2; periodic++) {
        sample *subject =
            begin_unscreened(periodic ? CUBRIDGE_MD_CUTOFF_PERIODIC : CUBRIDGE_MD_CUTOFF, 5);
        fill_box(subject, vec3_of(1.5, 1.6, 1.4), vec3_of(0.3, -0.2, 0.1));
        memset(subject->epsilons, 0, sizeof subject->epsilons);
        vec3 ways[MAX_ATOMS];
        for (int32_t atom = 0; atom < MAX_ATOMS; atom++)
            ways[atom] = random_vector(subject, 0.007);
        cubridge_md md = start(subject);
        for (int step = 0; step < 20; step++) {
            for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
                subject->positions[atom] = vec3_add(subject->positions[atom], ways[atom]);
            check_against_reference(&md, subject, 4e-6);
        }
        assert_in_range(facts_of(&md).searches, 3, 5);
        cubridge_md_destroy(&md);
        free(subject);
    }
}

TEST(any_share_of_the_atoms_may_lack_lennard_jones)
{
    for (unsigned i = 0; i < 4; i++) {
        sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF_PERIODIC, i);
        subject->nonbonded.switch_distance = i % 2 ? 0.4 : 0;
        fill_box(subject, vec3_of(1.3, 1.5, 1.8), vec3_of(0.1, 0.2, -0.3));
        for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
            subject->epsilons[atom] *= uniform(subject, 0, 1) < (i < 2 ? 0.3 : 0.6);
        check_and_free(subject, 2e-6);
    }
}

TEST(far_flung_atoms_keep_their_accuracy)
{
    for (int periodic = 0; periodic < 2; periodic++) {
        sample *subject =
            begin_unscreened(periodic ? CUBRIDGE_MD_CUTOFF_PERIODIC : CUBRIDGE_MD_CUTOFF, 9);
        memcpy(subject->system.box, NUMBERS(300, 0, 0, 0, 200, 0, 0, 0, 640),
               sizeof subject->system.box);
        /* The pair loop's integers wrap every 64 nm. */
        fill_block(subject, vec3_of(-0.5, -0.5, -0.5), vec3_of(1, 1, 1));
        fill_block(subject, vec3_of(-0.5, -0.5, 63.5), vec3_of(1, 1, 1));
        fill_block(subject, vec3_of(9000.3, -50, 7), vec3_of(1, 1.5, 0.5));
        check_and_free(subject, 2e-6);
    }
}

/* The narrowest box for the cutoff, stretched along the axes in `long_axes`. The atoms lie round
 * the origin, so their pairs cross every face. */
static sample *stretched_box(double cutoff, unsigned long_axes, double length)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF_PERIODIC, long_axes);
    double(*box)[3] = subject->system.box;
    for (int row = 0; row < 3; row++) {
        box[row][row] = long_axes >> row & 1 ? length : 2 * cutoff;
        for (int axis = 0; axis < row; axis++)
            box[row][axis] = ((long_axes + (unsigned)row) % 2 ? 0.5 : -0.5) * box[axis][axis];
    }
    subject->nonbonded.cutoff = cutoff;
    fill_block(subject, vec3_of(-0.5, -0.5, -0.5), vec3_of(1, 1, 1));
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++) {
        subject->positions[atom] = vec3_scale(subject->positions[atom], cutoff / 0.6);
        subject->sigmas[atom] *= cutoff / 0.6;
    }
    return subject;
}

TEST(no_pair_is_missed_in_needles_and_slabs)
{
    for (unsigned long_axes = 0; long_axes < 8; long_axes++) {
        check_and_free(stretched_box(0.6, long_axes, 30), 2e-6);
        check_and_free(stretched_box(0.6, long_axes, 1.2e5), 2e-6);
        check_and_free(stretched_box(0.125, long_axes, 2.5e4), 1e-5);
        check_and_free(stretched_box(40, long_axes, 1e6), 2e-6);
    }
}

TEST(a_box_too_slender_to_search_is_refused)
{
    sample *subject = stretched_box(0.125, 4, 1e6);
    cubridge_md md;
    assert_fails(cubridge_md_create(provider, &subject->system, &md, report), CUBRIDGE_UNSUPPORTED,
                 "from 0.25 to 1e+06 nm");
    free(subject);
}

/* The state with the lost site must not leave the list of the box before it in use. */
TEST(a_site_that_is_out_of_range_leaves_no_stale_list)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF_PERIODIC, 4);
    fill_box(subject, vec3_of(1.3, 1.3, 1.3), vec3_of(0, 0, 0));
    int32_t site = add_site(subject, CUBRIDGE_MD_AVERAGE_SITE, 2, ATOMS(0, 1), NUMBERS(1.5, -0.5),
                            2 * sizeof(double));
    cubridge_md md = start(subject);
    snapshot *spoilt = take_snapshot(&md);
    subject->positions[site] = spoilt->positions[site];
    spoilt->positions[0].x = 9e5;
    spoilt->state.anchors = NULL;
    spoilt->state.box[0][0] = subject->system.box[0][0] = 1.5;
    assert_ok(cubridge_md_set_state(&md, &spoilt->state, report));
    check_against_reference(&md, subject, 2e-6);
    cubridge_md_destroy(&md);
    free(spoilt);
    free(subject);
}

TEST(rock_salt_has_its_madelung_constant)
{
    const double spacing = 0.3;
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 4 * spacing, 1);
    subject->nonbonded.ewald_tolerance = 1e-6;
    subject->nonbonded.cutoff = 0.59;
    for (int i = 0; i < 64; i++) {
        int x = i % 4, y = i / 4 % 4, z = i / 16;
        add_atom(subject, vec3_scale(vec3_of(x + 0.1, y + 0.3, z), spacing), 20,
                 (x + y + z) % 2 ? 1 : -1, 0, 0);
    }
    cubridge_md md = start(subject);
    double per_pair = evaluate(&md, NULL, NULL).potential / 32;
    assert_near(-per_pair * spacing / CUBRIDGE_MD_COULOMB, 1.747564594633, 1e-5);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(a_lone_charge_has_the_energy_of_wigners_lattice)
{
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 1.25, 1);
    subject->nonbonded.ewald_tolerance = 1e-5;
    add_atom(subject, vec3_of(0.3, 0.5, 0.7), 20, 2, 0.3, 1);
    cubridge_md md = start(subject);
    double energy = evaluate(&md, NULL, NULL).potential;
    assert_near(-2 * energy * 1.25 / (4 * CUBRIDGE_MD_COULOMB), 2.837297479, 1e-4);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(an_evaluation_may_bring_the_first_state_and_another_box)
{
    sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF_PERIODIC, 2);
    fill_box(subject, vec3_of(1.3, 1.3, 1.3), vec3_of(0, 0, 0));
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    check_against_reference(&md, subject, 2e-6);

    subject->system.box[2][2] = 1.5;
    subject->system.box[1][0] = 0.4;
    cubridge_md_evaluation request = {sizeof request, .box = (double *)subject->system.box};
    assert_ok(cubridge_md_evaluate(&md, &request, report));
    check_against_reference(&md, subject, 2e-6);
    cubridge_md_destroy(&md);
    free(subject);
}

int run_pair_tests(void)
{
    const struct CMUnitTest pairs[] = {
        cmocka_unit_test(every_method_with_every_mixing_rule),
        cmocka_unit_test(a_steep_screening_keeps_its_accuracy),
        cmocka_unit_test(the_screening_may_be_at_either_limit),
        cmocka_unit_test(no_pair_is_missed_in_boxes_of_any_shape),
        cmocka_unit_test(no_pair_is_missed_as_atoms_wander),
        cmocka_unit_test(any_share_of_the_atoms_may_lack_lennard_jones),
        cmocka_unit_test(far_flung_atoms_keep_their_accuracy),
        cmocka_unit_test(no_pair_is_missed_in_needles_and_slabs),
        cmocka_unit_test(a_box_too_slender_to_search_is_refused),
        cmocka_unit_test(a_site_that_is_out_of_range_leaves_no_stale_list),
        cmocka_unit_test(rock_salt_has_its_madelung_constant),
        cmocka_unit_test(a_lone_charge_has_the_energy_of_wigners_lattice),
        cmocka_unit_test(an_evaluation_may_bring_the_first_state_and_another_box),
    };
    return cmocka_run_group_tests(pairs, NULL, NULL);
}
