/* Several models in one potential, and their deviation. */
#include "tests/providers/infer/suite.h"

#include <cubridge/deviation.h>

enum { MODELS = 5, FRAMES = 2, ATOMS = 30 };

typedef struct each_model {
    double energy[FRAMES][MODELS], force[FRAMES][MODELS][ATOMS][3], virial[FRAMES][MODELS][3][3];
} each_model;

/* The second shares the first's rows though its nets are larger, and the last two share theirs. */
static void generate_all(generated *made[MODELS], const cubridge_dp_model *models[MODELS])
{
    for (int i = 0; i < MODELS; i++) {
        recipe wanted = usual_recipe();
        wanted.fitting[2] = i == 1 ? 90 : wanted.fitting[2];
        wanted.sel[1] = i == 2 ? 3 : wanted.sel[1];
        made[i] = generate(wanted);
        models[i] = &made[i]->model;
    }
    made[3]->model.rcut = made[4]->model.rcut = 3;
    compress(made[4], 0);
}

static void free_all(generated *made[MODELS])
{
    for (int i = 0; i < MODELS; i++)
        free(made[i]);
}

static void infer_together(const cubridge_potential *ensemble, const frame frames[FRAMES],
                           each_model *each)
{
    double x[FRAMES][ATOMS][3], cells[FRAMES][3][3], energy[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        memcpy(x[i], frames[i].x, sizeof x[i]);
        memcpy(cells[i], frames[i].cell, sizeof cells[i]);
    }
    cubridge_infer_args args = {.size = sizeof args,
                                .nframes = FRAMES,
                                .nloc = ATOMS,
                                .nall = ATOMS,
                                .coordinates = (double *)x,
                                .types = frames->types,
                                .cells = (double *)cells,
                                .energy = energy,
                                .model_energy = (double *)each->energy,
                                .model_force = (double *)each->force,
                                .model_virial = (double *)each->virial};
    assert_ok(cubridge_infer(ensemble, &args, report));
    for (int i = 0; i < FRAMES; i++)
        assert_same_bits(energy[i], each->energy[i][0]);
}

TEST(each_model_of_an_ensemble_has_the_bits_that_it_has_alone)
{
    const frame frames[FRAMES] = {random_frame(ATOMS, 7, true, 1), random_frame(ATOMS, 9, true, 2)};
    generated *made[MODELS];
    const cubridge_dp_model *models[MODELS];
    generate_all(made, models);
    for (cubridge_precision precision = CUBRIDGE_F32; precision <= CUBRIDGE_F64; precision += 32) {
        cubridge_potential ensemble;
        each_model each;
        assert_ok(cubridge_potential_create_ensemble(
            provider, models, MODELS,
            &(cubridge_infer_config){sizeof(cubridge_infer_config), precision}, &ensemble, report));
        infer_together(&ensemble, frames, &each);
        outputs first = infer(&ensemble, &frames[0]);
        for (int i = 0; i < MODELS * FRAMES; i++) {
            cubridge_potential single = create(made[i / FRAMES], precision, 0);
            outputs alone = infer(&single, &frames[i % FRAMES]);
            assert_same_bits(each.energy[i % FRAMES][i / FRAMES], alone.energy);
            assert_same_bits(each.force[i % FRAMES][i / FRAMES], alone.force);
            assert_same_bits(each.virial[i % FRAMES][i / FRAMES], alone.virial);
            if (i == 0)
                assert_same_bits(first, alone);
            cubridge_potential_destroy(&single);
        }
        cubridge_potential_destroy(&ensemble);
    }
    cubridge_report_clear(report);
    free_all(made);
}

TEST(the_models_of_an_ensemble_must_have_the_same_types)
{
    static const char *const names[][TYPES] = {{"O", "H", "C"}, {"O", "C", "H"}};
    generated *made[MODELS];
    const cubridge_dp_model *models[MODELS];
    generate_all(made, models);
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F32};
    cubridge_potential ensemble;
    made[1]->model.type_names = names[0];
    made[3]->model.type_names = names[1];
    assert_fails(
        cubridge_potential_create_ensemble(provider, models, MODELS, &config, &ensemble, report),
        CUBRIDGE_INVALID_ARGUMENT, "type 1 is C in model 3, but H");
    made[1]->model.type_count = 2;
    assert_fails(
        cubridge_potential_create_ensemble(provider, models, MODELS, &config, &ensemble, report),
        CUBRIDGE_INVALID_ARGUMENT, "model 1 has 2 types");
    assert_fails(
        cubridge_potential_create_ensemble(provider, models, 0, &config, &ensemble, report),
        CUBRIDGE_INVALID_ARGUMENT, "there are 0 models");
    free_all(made);
}

TEST(a_provider_of_version_1_is_not_left_to_ignore_what_it_does_not_know)
{
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    cubridge_infer_table older = *potential.table;
    older.size = offsetof(cubridge_infer_table, create_ensemble);
    potential.table = &older;
    frame atoms = random_frame(4, 5, true, 1);
    outputs results = infer(&potential, &atoms);
    cubridge_infer_args args = args_for(&atoms, &results);
    args.model_energy = &results.energy;
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_CAPABILITY_MISSING,
                 "each model's results");
    args.model_energy = NULL;
    args.memory = CUBRIDGE_DEVICE;
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_CAPABILITY_MISSING,
                 "device arrays");
    assert_fails(cubridge_potential_wait(&potential, NULL, report), CUBRIDGE_CAPABILITY_MISSING,
                 "cubridge_potential_wait");
    cubridge_potential_destroy(&potential);
    free(made);
}

/* Each vector lies as far to one side of its mean in one model as to the other side in the other.
 */
TEST(deviations_follow_their_definition)
{
    const double force[2][3][3] = {{{3, 4, 12}, {9, 9, 9}, {1, 0, 0}},
                                   {{-3, -4, 12}, {0, 0, 0}, {3, 0, 0}}};
    const double virial[2][9] = {{14, 0, 0, 0, 8}, {2, 0, 0, 0, -8}}, energy[2] = {-7, -1},
                 level = 2;
    double atom_deviation[3];
    cubridge_deviation_args args = {2,
                                    3,
                                    energy,
                                    (const double *)force,
                                    (const double *)virial,
                                    (const int32_t[]){0, -1, 1},
                                    .atom_deviation = atom_deviation};
    cubridge_deviation found = cubridge_frame_deviation(&args);
    const cubridge_deviation plain = {4, 0, 5.0 / 3, 5, 1, 3, 1.5};
    assert_near(relative_error(&found, &plain, sizeof found), 0, 1e-15);
    assert_true(atom_deviation[0] == 5 && atom_deviation[1] == 0 && atom_deviation[2] == 1);

    args.force_level = args.virial_level = &level;
    found = cubridge_frame_deviation(&args);
    const cubridge_deviation relative = {
        2, 0, sqrt(4.25) / 3, 5.0 / 14, 0.25, (5.0 / 14 + 0.25) / 2, 1.5};
    assert_near(relative_error(&found, &relative, sizeof found), 0, 1e-15);
}

int run_ensemble_tests(void)
{
    const struct CMUnitTest ensembles[] = {
        cmocka_unit_test(each_model_of_an_ensemble_has_the_bits_that_it_has_alone),
        cmocka_unit_test(the_models_of_an_ensemble_must_have_the_same_types),
        cmocka_unit_test(a_provider_of_version_1_is_not_left_to_ignore_what_it_does_not_know),
        cmocka_unit_test(deviations_follow_their_definition),
    };
    return cmocka_run_group_tests(ensembles, NULL, NULL);
}
