/* One system, described in different ways. */
#include "tests/providers/infer/reference.h"
#include "tests/providers/infer/suite.h"
#include "tests/support/scatter.h"

static generated *made;
static cubridge_potential potential;

/* Rotation needs statistics that treat the three axes alike. */
static int start(void **state)
{
    (void)state;
    made = generate(usual_recipe());
    for (size_t i = 0; i < (size_t)TYPES * 60 * 4; i++) {
        ((double *)made->model.davg)[i] *= i % 4 == 0;
        ((double *)made->model.dstd)[i] = 0.1;
    }
    potential = create(made, CUBRIDGE_F64, CUBRIDGE_INFER_GRAPHS);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    cubridge_potential_destroy(&potential);
    free(made);
    return 0;
}

/* A turn about z, and a mirror in it. */
static void turn(double v[3])
{
    double x = v[0];
    v[0] = 0.6 * x - 0.8 * v[1];
    v[1] = 0.8 * x + 0.6 * v[1];
    v[2] = -v[2];
}

TEST(turning_moving_and_renumbering_change_nothing_else)
{
    frame atoms = random_frame(50, 9, true, 1), other = atoms;
    outputs before = infer(&potential, &atoms), expected = before;
    for (int32_t atom = 0; atom < atoms.nall; atom++) {
        int32_t place = atom * 7 % atoms.nall;
        other.types[place] = atoms.types[atom];
        for (int axis = 0; axis < 3; axis++)
            other.x[place][axis] =
                atoms.x[atom][axis] + 3.3 + (atom % 9 - 4) * atoms.cell[atom % 3][axis];
        turn(other.x[place]);
        turn(memcpy(expected.force[place], before.force[atom], sizeof before.force[atom]));
    }
    for (int vector = 0; vector < 3; vector++)
        turn(other.cell[vector]);
    outputs after = infer(&potential, &other);
    assert_near(after.energy, before.energy, 1e-9);
    assert_close(after.force, expected.force, 1e-11);
    assert_near(after.virial[0][1], after.virial[1][0], 1e-11);
}

TEST(copies_of_a_cell_have_its_forces)
{
    frame cell = random_frame(5, 3.5, true, 2), many = cell;
    many.nloc = many.nall = 5 * 60;
    for (int32_t atom = 0; atom < many.nall; atom++) {
        int a = atom / 5 % 3, b = atom / 15 % 4, c = atom / 60;
        many.types[atom] = cell.types[atom % 5];
        for (int k = 0; k < 3; k++)
            many.x[atom][k] = cell.x[atom % 5][k] + a * cell.cell[0][k] + b * cell.cell[1][k] +
                              c * cell.cell[2][k];
    }
    for (int vector = 0; vector < 3; vector++)
        for (int axis = 0; axis < 3; axis++)
            many.cell[vector][axis] = cell.cell[vector][axis] * (3 + vector);
    outputs one = infer(&potential, &cell), all = infer(&potential, &many);
    assert_near(all.energy / 60, one.energy, 1e-10);
    for (int32_t atom = 0; atom < many.nall; atom++)
        assert_close(all.force[atom], one.force[atom % 5], 1e-10);
}

/* A GPU sorts so many atoms in several launches, and gives each of them a warp in place of a block.
 */
TEST(a_large_frame_of_distant_copies_has_the_results_of_one)
{
    enum { ATOMS = 7, COPIES = 300, ALL = ATOMS * COPIES };
    static double x[ALL][3], force[ALL][3], atom_energy[ALL];
    static int32_t types[ALL];
    const frame one = random_frame(ATOMS, 3, false, 7);
    const outputs expected = infer(&potential, &one);
    for (int atom = 0; atom < ALL; atom++) {
        const int copy = atom / ATOMS, place[3] = {copy % 7, copy / 7 % 7, copy / 49};
        types[atom] = one.types[atom % ATOMS];
        for (int axis = 0; axis < 3; axis++)
            x[atom][axis] = one.x[atom % ATOMS][axis] + 16 * place[axis];
    }
    cubridge_infer_args args = {sizeof args,
                                1,
                                ALL,
                                ALL,
                                (double *)x,
                                types,
                                .atom_energy = atom_energy,
                                .force = (double *)force};
    assert_ok(cubridge_infer(&potential, &args, report));
    for (int atom = 0; atom < ALL; atom++) {
        assert_near(atom_energy[atom], expected.atom_energy[atom % ATOMS], 1e-11);
        assert_close(force[atom], expected.force[atom % ATOMS], 1e-10);
    }
}

static frame with_ghosts(frame atoms)
{
    for (int image = 0; image < 27; image++) {
        int a = image % 3 - 1, b = image / 3 % 3 - 1, c = image / 9 - 1;
        for (int32_t atom = 0; (a || b || c) && atom < atoms.nloc; atom++, atoms.nall++) {
            atoms.types[atoms.nall] = atoms.types[atom];
            for (int k = 0; k < 3; k++)
                atoms.x[atoms.nall][k] = atoms.x[atom][k] + a * atoms.cell[0][k] +
                                         b * atoms.cell[1][k] + c * atoms.cell[2][k];
        }
    }
    atoms.periodic = false;
    return atoms;
}

TEST(ghosts_and_the_callers_list_give_the_periodic_result)
{
    enum { ATOMS = 20, ALL = 27 * ATOMS };
    frame atoms = random_frame(ATOMS, 6.5, true, 3), open = with_ghosts(atoms);
    outputs expected = infer(&potential, &atoms), searched = infer(&potential, &open), listed;

    /* Every atom, backwards, the centre itself among them. */
    int64_t starts[ATOMS + 1];
    int32_t neighbours[ATOMS * ALL];
    for (int32_t i = 0; i < ATOMS * ALL; i++)
        neighbours[i] = ALL - 1 - i % ALL;
    for (int64_t i = 0; i <= ATOMS; i++)
        starts[i] = i * ALL;
    cubridge_infer_args args = args_for(&open, &listed);
    args.neighbour_starts = starts;
    args.neighbours = neighbours;
    assert_ok(cubridge_infer(&potential, &args, report));
    assert_close(listed.force, searched.force, 1e-13);

    for (int32_t i = 3 * ATOMS; i < 3 * ALL; i++) {
        searched.force[i / 3 % ATOMS][i % 3] += searched.force[i / 3][i % 3];
        searched.force[i / 3][i % 3] = 0;
    }
    assert_near(searched.energy, expected.energy, 1e-10);
    assert_close(searched.force, expected.force, 1e-12);
    assert_close(searched.virial, expected.virial, 1e-12);

    /* With empty rows, nobody has a neighbour. */
    memset(starts, 0, sizeof starts);
    assert_ok(cubridge_infer(&potential, &args, report));
    assert_true(listed.force[0][0] == 0 && listed.atom_energy[0] == listed.atom_energy[TYPES]);
}

TEST(a_frame_has_the_same_bits_alone_in_a_batch_and_after_others)
{
    enum { ATOMS = 30 };
    const frame frames[2] = {random_frame(ATOMS, 5.5, true, 4), random_frame(ATOMS, 12, true, 5)};
    cubridge_potential fresh = create(made, CUBRIDGE_F64, 0);
    outputs alone = infer(&fresh, &frames[1]), batch;
    double x[2][ATOMS][3], cells[2][3][3], energies[2];
    for (int i = 0; i < 2; i++) {
        memcpy(x[i], frames[i].x, sizeof x[i]);
        memcpy(cells[i], frames[i].cell, sizeof cells[i]);
    }
    cubridge_infer_args args = args_for(&frames[0], &batch);
    args.nframes = 2;
    args.coordinates = (double *)x;
    args.cells = (double *)cells;
    args.energy = energies;
    args.virial = NULL;
    assert_ok(cubridge_infer(&potential, &args, report));
    assert_same_bits(energies[1], alone.energy);
    assert_memory_equal(batch.force[ATOMS], alone.force, sizeof x[0]);
    assert_memory_equal(batch.atom_virial[ATOMS], alone.atom_virial, 3 * sizeof x[0]);
    cubridge_potential_destroy(&fresh);
    cubridge_report_clear(report);
}

/* A GPU replays a graph once a shape has come a few times. */
TEST(a_used_potential_has_the_bits_of_a_fresh_one_whatever_has_changed)
{
    cubridge_potential used =
        create(made, CUBRIDGE_F64, CUBRIDGE_INFER_NO_TABLE | CUBRIDGE_INFER_GRAPHS);
    for (uint64_t call = 0; call < 16; call++) {
        frame atoms = random_frame(call < 14 ? 9 : 10, 5 + 0.2 * (double)call, call % 3, call);
        for (int32_t atom = 0; atom < atoms.nall; atom++)
            atoms.types[atom] = (atom + (call > 5)) % TYPES;
        atoms.types[0] -= 2 * (call == 8);
        cubridge_potential fresh = create(made, CUBRIDGE_F64, CUBRIDGE_INFER_NO_TABLE);
        outputs expected = infer(&fresh, &atoms), found = infer(&used, &atoms);
        assert_same_bits(found, expected);
        cubridge_potential_destroy(&fresh);
    }
    cubridge_potential_destroy(&used);
    cubridge_report_clear(report);
}

TEST(frames_with_nothing_in_them)
{
    frame atoms = random_frame(4, 5, false, 6);
    atoms.x[3][0] = 1e8;
    assert_true(infer(&potential, &atoms).force[3][0] == 0);
    memset(atoms.types, 0xFF, sizeof atoms.types);
    atoms.x[0][0] = NAN;
    outputs none = {0}, results = infer(&potential, &atoms);
    assert_same_bits(results, none);
    for (atoms.nloc = 0; atoms.nall >= 0; atoms.nall -= 4) {
        cubridge_infer_args args = args_for(&atoms, &results);
        results.energy = results.virial[2][2] = 1;
        assert_ok(cubridge_infer(&potential, &args, report));
        assert_same_bits(results, none);
    }
}

TEST(no_neighbour_is_missed_in_mostly_empty_space)
{
    frame atoms = {.nloc = 100, .nall = 100};
    for (int32_t atom = 0; atom < atoms.nall; atom++)
        atoms.types[atom] = atom % TYPES;
    for (const scatter *how = scatters; how->name; how++) {
        atoms.periodic = scatter_atoms(how, atoms.nall, 2.6, atoms.x, atoms.cell);
        outputs results = infer(&potential, &atoms);
        for (int32_t atom = 0; atom < atoms.nall; atom++)
            assert_near(results.atom_energy[atom], reference_energy(&made->model, &atoms, atom),
                        1e-8);
    }
}

int run_frame_tests(void)
{
    const struct CMUnitTest frames[] = {
        cmocka_unit_test(turning_moving_and_renumbering_change_nothing_else),
        cmocka_unit_test(copies_of_a_cell_have_its_forces),
        cmocka_unit_test(a_large_frame_of_distant_copies_has_the_results_of_one),
        cmocka_unit_test(ghosts_and_the_callers_list_give_the_periodic_result),
        cmocka_unit_test(a_frame_has_the_same_bits_alone_in_a_batch_and_after_others),
        cmocka_unit_test(a_used_potential_has_the_bits_of_a_fresh_one_whatever_has_changed),
        cmocka_unit_test(frames_with_nothing_in_them),
        cmocka_unit_test(no_neighbour_is_missed_in_mostly_empty_space),
    };
    return cmocka_run_group_tests(frames, start, stop);
}
