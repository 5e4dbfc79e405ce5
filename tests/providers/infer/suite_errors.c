/* Models and frames that are refused, and the one warning. */
#include "tests/providers/infer/reference.h"
#include "tests/providers/infer/suite.h"

static void assert_model_refused(generated *made, const char *message)
{
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F32};
    cubridge_potential potential;
    assert_fails(cubridge_potential_create(provider, &made->model, &config, &potential, report),
                 CUBRIDGE_INVALID_ARGUMENT, message);
    cubridge_potential_destroy(&potential);
    free(made);
}

#define REFUSED(change, message)                    \
    do {                                            \
        generated *made = generate(usual_recipe()); \
        (change);                                   \
        assert_model_refused(made, message);        \
    } while (0)

TEST(a_wrong_entry_of_a_model_is_named)
{
    REFUSED(made->model.size = 8, "size is not set");
    REFUSED(made->model.type_count = 0, "there are 0 types");
    REFUSED(made->model.davg = NULL, "is NULL");
    REFUSED(made->model.rcut_smth = CUTOFF, "rcut_smth is 4");
    REFUSED(made->model.axis_neuron = 11, "axis_neuron is 11");
    REFUSED(made->made_from.sel[1] = -1, "sel[1] is -1");
    REFUSED(made->made_from.pairings[1][2] = 3, "types 1 and 2 is 3");
    REFUSED(((double *)made->model.dstd)[(size_t)4 * 61] = 0, "slot 1 of type 1");
    REFUSED(made->layers[1][1].inputs++, "layer 1 of embedding net 1 does not take");
    REFUSED(made->nets[2].layer_count = 1, "embedding net 2 gives 5 numbers, not 10");
    REFUSED(*(double *)made->layers[TYPES][0].biases = NAN, "layer 0 of fitting net 0");
    REFUSED(made->nets[TYPES + 1].layer_count--, "fitting net 1 gives 24 numbers, not 1");
    REFUSED((compress(made, 0), made->tables[1].outputs++), "table 1 has no outputs, too many, or");
    REFUSED((compress(made, 0), made->tables[2].fine_step = NAN), "table 2 has bounds or steps");
    REFUSED((compress(made, 0), made->tables[0].fine_step = 0.01), "table 0 has too few rows");
    REFUSED(compress(made, 4), "table 0 has too few rows");
}

#define FRAME_REFUSED(change, status, message)                                    \
    do {                                                                          \
        frame atoms = good;                                                       \
        cubridge_infer_args args = args_for(&atoms, &results);                    \
        (change);                                                                 \
        assert_fails(cubridge_infer(&potential, &args, report), status, message); \
    } while (0)

TEST(a_bad_frame_is_named_and_the_next_is_right)
{
    const cubridge_status invalid = CUBRIDGE_INVALID_ARGUMENT;
    const frame good = random_frame(6, 5, true, 1);
    const int64_t starts[] = {0, 1, 1, 1, 1, 1, 1};
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    outputs before = infer(&potential, &good), results;
    FRAME_REFUSED(args.nloc = 7, invalid, "nloc is 7 and nall is 6");
    FRAME_REFUSED(args.nloc = 5, invalid, "a periodic frame has ghosts");
    FRAME_REFUSED(atoms.types[4] = TYPES, invalid, "atom 4 has type 3");
    FRAME_REFUSED(memset(atoms.cell[1], 0, sizeof atoms.cell[1]), invalid, "the cell of frame 0");
    FRAME_REFUSED(atoms.cell[0][0] = NAN, invalid, "the cell of frame 0");
    FRAME_REFUSED(atoms.x[2][1] = INFINITY, CUBRIDGE_NOT_FINITE, "atom 2 of frame 0");
    FRAME_REFUSED((args.cells = NULL, args.neighbour_starts = starts, args.neighbours = &good.nall),
                  CUBRIDGE_INDEX_OUT_OF_RANGE, "atom 0 has the neighbour 6");
    assert_true(results.energy == 0);

    FRAME_REFUSED(memcpy(atoms.x[5], atoms.x[1], sizeof atoms.x[1]), CUBRIDGE_NOT_FINITE,
                  "atoms 1 and 5 of frame 0 are in the same place");
    assert_true(isnan(results.energy) && isnan(results.force[0][0]));
    FRAME_REFUSED((memset(atoms.x, 0, sizeof atoms.x[0] * 2), atoms.x[1][0] = 1e-25),
                  CUBRIDGE_NOT_FINITE, "");
    results = infer(&potential, &good);
    assert_same_bits(results, before);
    cubridge_potential_destroy(&potential);
    free(made);
}

TEST(a_batch_keeps_the_frames_before_a_bad_one)
{
    enum { FRAMES = 20, ATOMS = 4, BAD = 11 };
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    double x[FRAMES][ATOMS][3], energies[FRAMES], expected[FRAMES];
    frame atoms = random_frame(ATOMS, 3, false, 3);
    for (int i = 0; i < FRAMES; i++) {
        atoms.x[0][0] -= 0.01;
        memcpy(x[i], atoms.x, sizeof x[i]);
        expected[i] = infer(&potential, &atoms).energy;
    }
    memcpy(x[BAD][3], x[BAD][0], sizeof x[0][0]);
    memcpy(x[BAD + 1][2], x[BAD + 1][0], sizeof x[0][0]);
    cubridge_infer_args args = {sizeof args,       FRAMES, ATOMS, ATOMS, (double *)x, atoms.types,
                                .energy = energies};
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_NOT_FINITE,
                 "atoms 0 and 3 of frame 11");
    for (int i = 0; i < FRAMES; i++)
        assert_true(i < BAD ? energies[i] == expected[i] : isnan(energies[i]));
    cubridge_potential_destroy(&potential);
    free(made);
}

/* Every distance is shared by several images, and an atom has far more neighbours than slots. */
TEST(a_dense_crystal_keeps_the_neighbours_that_the_cpu_keeps)
{
    frame atoms = {.nloc = 3,
                   .nall = 3,
                   .periodic = true,
                   .cell = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                   .x = {{0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}},
                   .types = {0, 1, 1}};
    recipe wanted = usual_recipe();
    memcpy(wanted.sel, (int32_t[]){9, 14, 1}, sizeof wanted.sel);
    generated *made = generate(wanted);
    cubridge_context *usual = provider;
    outputs results[2];
    for (int i = 0; i < 2; i++) {
        provider = i ? usual : open_cpu(1, "baseline", NULL);
        cubridge_potential potential = create(made, CUBRIDGE_F64, 0);
        results[i] = infer(&potential, &atoms);
        cubridge_potential_destroy(&potential);
        if (provider != usual)
            cubridge_close(provider);
    }
    assert_close(results[1].force, results[0].force, 1e-10);
    assert_close(results[1].atom_virial, results[0].atom_virial, 1e-10);

    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    atoms.cell[0][0] = atoms.cell[1][1] = atoms.cell[2][2] = 0.22;
    cubridge_report_clear(report);
    cubridge_infer_args args = args_for(&atoms, results);
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_UNSUPPORTED,
                 "neighbours within the cutoff; the limit is 65536");
    cubridge_potential_destroy(&potential);
    free(made);
}

TEST(truncation_keeps_the_nearest_and_warns_once)
{
    frame atoms = random_frame(24, 4.5, true, 2);
    recipe wanted = usual_recipe();
    memcpy(wanted.sel, (int32_t[]){2, 60, 1}, sizeof wanted.sel);
    generated *made = generate(wanted);
    cubridge_potential potential = create(made, CUBRIDGE_F64, 0);
    outputs results = infer(&potential, &atoms);
    assert_contains(cubridge_report_text(report, CUBRIDGE_WARNING),
                    "but the model's sel keeps the nearest");
    for (int32_t atom = 0; atom < 6; atom++)
        assert_near(results.atom_energy[atom], reference_energy(&made->model, &atoms, atom), 1e-9);
    cubridge_report_clear(report);
    infer(&potential, &atoms);
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
    cubridge_potential_destroy(&potential);
    free(made);
}

int run_error_tests(void)
{
    const struct CMUnitTest errors[] = {
        cmocka_unit_test(a_wrong_entry_of_a_model_is_named),
        cmocka_unit_test(a_bad_frame_is_named_and_the_next_is_right),
        cmocka_unit_test(a_batch_keeps_the_frames_before_a_bad_one),
        cmocka_unit_test(a_dense_crystal_keeps_the_neighbours_that_the_cpu_keeps),
        cmocka_unit_test(truncation_keeps_the_nearest_and_warns_once),
    };
    return cmocka_run_group_tests(errors, NULL, NULL);
}
