/* Energies against their definition, and forces and virials against the energy's differences. */
#include "tests/providers/infer/reference.h"
#include "tests/providers/infer/suite.h"

#define STEP 1e-5

/* The biases would swamp the differences, so they are taken out atom by atom. */
static double net_energy(const generated *made, const cubridge_potential *potential,
                         const frame *atoms)
{
    double energies[MAX_ATOMS] = {0}, sum = 0;
    cubridge_infer_args args = args_for(atoms, &(outputs){0});
    args.force = args.virial = args.atom_virial = NULL;
    args.atom_energy = energies;
    assert_ok(cubridge_infer(potential, &args, report));
    for (int32_t atom = 0; atom < atoms->nloc; atom++)
        sum += atoms->types[atom] < 0
                   ? 0
                   : energies[atom] - made->model.energy_biases[atoms->types[atom]];
    return sum;
}

/* Moves everything along `a`, in proportion to its coordinate `b`. */
static frame strained(frame atoms, int a, int b, double strain)
{
    for (int32_t atom = 0; atom < atoms.nall; atom++)
        atoms.x[atom][a] += strain * atoms.x[atom][b];
    for (int vector = 0; vector < 3; vector++)
        atoms.cell[vector][a] += strain * atoms.cell[vector][b];
    return atoms;
}

static void check_derivatives(const generated *made, const cubridge_potential *potential,
                              const frame *atoms, const outputs *results)
{
    double force[2][3], virial[3][3], summed[3][3] = {{0}};
    for (int i = 0; i < 6; i++) {
        frame moved = *atoms;
        moved.x[i / 3][i % 3] -= STEP;
        force[i / 3][i % 3] = net_energy(made, potential, &moved) / (2 * STEP);
        moved.x[i / 3][i % 3] += 2 * STEP;
        force[i / 3][i % 3] -= net_energy(made, potential, &moved) / (2 * STEP);
    }
    for (int i = 0; i < 9; i++) {
        frame less = strained(*atoms, i / 3, i % 3, -STEP),
              more = strained(*atoms, i / 3, i % 3, STEP);
        virial[i / 3][i % 3] =
            (net_energy(made, potential, &less) - net_energy(made, potential, &more)) / (2 * STEP);
        for (int32_t atom = 0; atom < atoms->nall; atom++)
            summed[i / 3][i % 3] += results->atom_virial[atom][i / 3][i % 3];
    }
    assert_close(results->force, force, 1e-5);
    assert_close(results->virial, virial, 1e-5);
    assert_close(results->virial, summed, 1e-12);
}

/* Frees the model. */
static void check(generated *made, const frame *atoms)
{
    cubridge_potential wide = create(made, CUBRIDGE_F64, 0), narrow = create(made, CUBRIDGE_F32, 0);
    outputs results = infer(&wide, atoms), rough = infer(&narrow, atoms);
    double total = 0;
    for (int32_t atom = 0; atom < atoms->nloc; atom++) {
        double expected = reference_energy(&made->model, atoms, atom);
        assert_near(results.atom_energy[atom], expected, 1e-10 * fabs(expected));
        assert_near(rough.atom_energy[atom], expected, 1e-6 * fabs(expected));
        total += expected;
    }
    assert_near(results.energy, total, 1e-11 * fabs(total));
    assert_close(rough.force, results.force, 2e-5);
    assert_close(rough.atom_virial, results.atom_virial, 2e-5);
    check_derivatives(made, &wide, atoms, &results);
    cubridge_potential_destroy(&wide);
    cubridge_potential_destroy(&narrow);
    cubridge_report_clear(report);
    free(made);
}

TEST(periodic_thin_and_open_frames)
{
    const frame frames[] = {random_frame(40, 9, true, 1), random_frame(3, 2.6, true, 2),
                            random_frame(20, 6, false, 3)};
    for (int i = 0; i < 3; i++)
        check(generate(usual_recipe()), &frames[i]);
}

TEST(every_activation)
{
    frame atoms = random_frame(7, 4, false, 4);
    recipe wanted = usual_recipe();
    for (int kind = CUBRIDGE_LINEAR; kind <= CUBRIDGE_SILU; kind++) {
        wanted.activation = (cubridge_activation)kind;
        check(generate(wanted), &atoms);
    }
}

TEST(every_option_at_once)
{
    frame atoms = random_frame(16, 5, true, 5);
    atoms.types[7] = -1;
    recipe wanted = {{9, 0, 70}, {2, 7}, {14, 28, 5}, 2, CUBRIDGE_GELU, true, true, 0.3};
    wanted.pairings[0][2] = CUBRIDGE_DP_MUTED;
    wanted.pairings[1][0] = CUBRIDGE_DP_UNSEEN;
    generated *made = generate(wanted);
    made->nets[TYPES * TYPES + 2].layer_count = 0;
    check(made, &atoms);
}

TEST(an_embedding_wider_than_a_warp_takes_at_once)
{
    frame atoms = random_frame(6, 3, false, 6);
    check(generate((recipe){{4, 4, 4}, {6, 133}, {10}, 5, CUBRIDGE_TANH}), &atoms);
}

/* A GPU takes a descriptor's columns in fours, and a net's last layer apart from the others. */
TEST(descriptors_of_any_shape_and_fitting_nets_of_any_depth)
{
    frame atoms = random_frame(5, 3, false, 8);
    check(generate((recipe){{4, 4, 4}, {20}, {0}, 12, CUBRIDGE_TANH}), &atoms);
    generated *narrow = generate((recipe){{4, 4, 4}, {41}, {1}, 37, CUBRIDGE_TANH});
    narrow->layers[TYPES][1].resnet = true;
    check(narrow, &atoms);
    check(generate((recipe){{4, 4, 4}, {40}, {131}, 8, CUBRIDGE_TANH}), &atoms);
    check(generate((recipe){{4, 4, 4}, {3}, {6, 6}, 1, CUBRIDGE_TANH}), &atoms);
}

TEST(a_contact_too_close_for_the_table_stays_right)
{
    frame atoms = random_frame(8, 4, false, 7);
    for (int axis = 0; axis < 3; axis++)
        atoms.x[1][axis] = atoms.x[0][axis] + 0.1;
    check(generate(usual_recipe()), &atoms);
}

TEST(a_compressed_model_follows_its_own_tables_and_their_tangents)
{
    frame atoms = random_frame(24, 5, true, 9);
    recipe wanted = usual_recipe();
    enum { WHOLE, LAST_ROW_MISSING, NO_COARSE_PART, KINDS };
    for (int kind = WHOLE; kind < KINDS; kind++) {
        wanted.two_sides = kind == WHOLE;
        generated *made = generate(wanted);
        compress(made, kind == LAST_ROW_MISSING);
        for (int i = 0; kind == NO_COARSE_PART && i < TYPES * TYPES; i++)
            made->tables[i].end = made->tables[i].upper;
        check(made, &atoms);
    }
}

TEST(the_tables_error_is_within_its_bound)
{
    frame atoms = random_frame(30, 7, true, 8);
    generated *made = generate(usual_recipe());
    cubridge_potential tabled = create(made, CUBRIDGE_F64, 0);
    cubridge_potential exact = create(made, CUBRIDGE_F64, CUBRIDGE_INFER_NO_TABLE);
    cubridge_infer_facts facts = {sizeof facts};
    assert_ok(cubridge_potential_describe(&tabled, &facts, report));
    assert_true(facts.table_intervals > 0 && facts.table_error > 0 && facts.table_error <= 1e-10);
    assert_ok(cubridge_potential_describe(&exact, &facts, report));
    assert_int_equal(facts.table_intervals, 0);

    outputs by_table = infer(&tabled, &atoms), by_net = infer(&exact, &atoms);
    assert_close(by_table.force, by_net.force, 1e-10);
    cubridge_potential_destroy(&tabled);
    cubridge_potential_destroy(&exact);
    free(made);
}

TEST(tf32_is_near_and_repeats)
{
    frame atoms = random_frame(30, 7, true, 8);
    generated *made = generate(usual_recipe());
    cubridge_potential plain = create(made, CUBRIDGE_F32, 0),
                       fast = create(made, CUBRIDGE_F32, CUBRIDGE_INFER_TF32);
    outputs expected = infer(&plain, &atoms), first = infer(&fast, &atoms),
            second = infer(&fast, &atoms);
    assert_close(first.force, expected.force, 1e-2);
    assert_same_bits(first, second);
    cubridge_potential_destroy(&plain);
    cubridge_potential_destroy(&fast);
    free(made);
}

int run_value_tests(void)
{
    const struct CMUnitTest values[] = {
        cmocka_unit_test(periodic_thin_and_open_frames),
        cmocka_unit_test(every_activation),
        cmocka_unit_test(every_option_at_once),
        cmocka_unit_test(an_embedding_wider_than_a_warp_takes_at_once),
        cmocka_unit_test(descriptors_of_any_shape_and_fitting_nets_of_any_depth),
        cmocka_unit_test(a_contact_too_close_for_the_table_stays_right),
        cmocka_unit_test(a_compressed_model_follows_its_own_tables_and_their_tangents),
        cmocka_unit_test(the_tables_error_is_within_its_bound),
        cmocka_unit_test(tf32_is_near_and_repeats),
    };
    return cmocka_run_group_tests(values, NULL, NULL);
}
