/* Frames that fill a GPU, against the CPU. A GPU takes them in several chunks, and one of compute
 * capability 9.0 through its fused fitting net. */
#include "tests/providers/infer/suite.h"
#include "tools/workloads/random.h"

enum { MOST_ATOMS = 48000, MOST_MODELS = 3 };

static int32_t gpu_size; /* in multiprocessors */
static int32_t atom_count, types[MOST_ATOMS];
static double x[MOST_ATOMS][3];

typedef struct large_outputs {
    double atom_energy[MOST_ATOMS], force[MOST_ATOMS][3];
} large_outputs;

static large_outputs expected, found, again;

/* A shaken lattice, so that no two atoms are alike. Each is of a type drawn from `mix`, in which a
 * dash leaves it out. */
static void make_frame(int32_t atoms_a_multiprocessor, const char *mix)
{
    uint64_t seed = 1;
    atom_count = atoms_a_multiprocessor * gpu_size + 1;
    assert_true(atom_count <= MOST_ATOMS);
    for (int32_t atom = 0; atom < atom_count; atom++) {
        const int32_t place[3] = {atom % 3, atom / 3 % 100, atom / 300};
        const char type = mix[random_bits(&seed) % strlen(mix)];
        types[atom] = type == '-' ? -1 : type - '0';
        for (int axis = 0; axis < 3; axis++)
            x[atom][axis] = 2.4 * place[axis] + 0.6 * random_signed(&seed);
    }
}

static cubridge_infer_args large_args(large_outputs *results)
{
    memset(results, 0, sizeof *results);
    return (cubridge_infer_args){sizeof(cubridge_infer_args),
                                 1,
                                 atom_count,
                                 atom_count,
                                 (double *)x,
                                 types,
                                 .atom_energy = results->atom_energy,
                                 .force = (double *)results->force};
}

static void infer_on(cubridge_context *context, const generated *made, cubridge_precision precision,
                     large_outputs *results)
{
    cubridge_infer_config config = {sizeof config, precision};
    cubridge_infer_args args = large_args(results);
    cubridge_potential potential;
    assert_ok(cubridge_potential_create(context, &made->model, &config, &potential, report));
    assert_ok(cubridge_infer(&potential, &args, report));
    cubridge_potential_destroy(&potential);
}

/* In f32 the GPU must be as accurate as the CPU, whose products are in plain floats. This frees the
 * model. */
static void check(generated *made)
{
    cubridge_context *cpu = open_cpu(2, "avx2", NULL);
    memset((double *)made->model.energy_biases, 0, sizeof(double[TYPES]));
    infer_on(cpu, made, CUBRIDGE_F64, &expected);
    infer_on(provider, made, CUBRIDGE_F64, &found);
    assert_close(found.atom_energy, expected.atom_energy, 1e-13);
    assert_close(found.force, expected.force, 1e-12);

    infer_on(cpu, made, CUBRIDGE_F32, &found);
    double energy_error =
        relative_error(found.atom_energy, expected.atom_energy, sizeof found.atom_energy);
    double force_error = relative_error(found.force, expected.force, sizeof found.force);
    infer_on(provider, made, CUBRIDGE_F32, &found);
    assert_close(found.atom_energy, expected.atom_energy, 1.5 * energy_error);
    assert_close(found.force, expected.force, 1.5 * force_error);
    cubridge_close(cpu);
    cubridge_report_clear(report);
    free(made);
}

TEST(large_frames_with_any_mix_of_types)
{
    const recipe skipping = {{12, 12, 12}, {4, 7}, {70, 70, 70}, 3, CUBRIDGE_TANH};
    make_frame(45, "012");
    check(generate(skipping));
    make_frame(95, "2");
    check(generate(skipping));
    make_frame(230, "00000000000000000001222-");
    check(generate(skipping));
}

TEST(large_frames_with_nets_of_any_shape)
{
    const recipe recipes[] = {
        {{12, 12, 12}, {25}, {240, 240}, 16, CUBRIDGE_TANH},
        {{12, 12, 12}, {43}, {256, 65, 131}, 7, CUBRIDGE_SILU},
        {{12, 12, 12}, {1}, {3, 7}, 1, CUBRIDGE_SIGMOID},
    };
    make_frame(42, "0112");
    for (size_t i = 0; i < sizeof recipes / sizeof *recipes; i++)
        check(generate(recipes[i]));
}

TEST(large_frames_whose_types_have_different_nets)
{
    generated *made = generate((recipe){{12, 12, 12}, {9}, {66, 66, 66}, 2, CUBRIDGE_GELU});
    cubridge_dp_layer *plain = made->layers[TYPES], *shallow = made->layers[TYPES + 1];
    plain[1].resnet = false;
    plain[3].activation = CUBRIDGE_TANH;
    shallow[1] = shallow[3];
    made->nets[TYPES + 1].layer_count = 2;
    make_frame(60, "012");
    check(made);
}

/* A layer is too wide, a skip doubles a layer or starts at the descriptor, or a type has no net. */
TEST(large_frames_with_nets_that_cannot_be_fused)
{
    make_frame(42, "012");
    check(generate((recipe){{12, 12, 12}, {4}, {257}, 2, CUBRIDGE_TANH}));
    check(generate((recipe){{12, 12, 12}, {4}, {8, 8}, 2, CUBRIDGE_TANH}));
    generated *made = generate((recipe){{12, 12, 12}, {4}, {5}, 2, CUBRIDGE_TANH});
    made->nets[TYPES + 1].layer_count = 0;
    check(made);
    make_frame(300, "00001");
    check(generate(usual_recipe()));
}

/* The calls are enough for a graph to be made and replayed. */
TEST(large_frames_repeat_in_an_ensemble_and_without_forces)
{
    static double forces[MOST_MODELS * MOST_ATOMS][3];
    generated *made[MOST_MODELS] = {
        generate((recipe){{12, 12, 12}, {4}, {64, 64}, 3, CUBRIDGE_TANH}),
        generate((recipe){{12, 12, 12}, {4}, {5, 10}, 3, CUBRIDGE_TANH}),
        generate((recipe){{12, 12, 12}, {6}, {81}, 4, CUBRIDGE_TANH})};
    const cubridge_dp_model *models[] = {&made[0]->model, &made[1]->model, &made[2]->model};
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F32, CUBRIDGE_INFER_GRAPHS};
    cubridge_potential ensemble;
    make_frame(20, "012");
    assert_ok(cubridge_potential_create_ensemble(provider, models, MOST_MODELS, &config, &ensemble,
                                                 report));
    for (int call = 0; call < 5; call++) {
        cubridge_infer_args args = large_args(&found);
        args.model_force = (double *)forces;
        assert_ok(cubridge_infer(&ensemble, &args, report));
        infer_on(provider, made[call % MOST_MODELS], CUBRIDGE_F32, &expected);
        assert_memory_equal(forces[(ptrdiff_t)(call % MOST_MODELS) * atom_count], expected.force,
                            (size_t)atom_count * sizeof *forces);
    }
    cubridge_infer_args args = large_args(&again);
    args.force = NULL;
    assert_ok(cubridge_infer(&ensemble, &args, report));
    assert_same_bits(again.atom_energy, found.atom_energy);
    cubridge_potential_destroy(&ensemble);
    cubridge_report_clear(report);
    for (int i = 0; i < MOST_MODELS; i++)
        free(made[i]);
}

int run_large_frame_tests(int32_t multiprocessors)
{
    const struct CMUnitTest large[] = {
        cmocka_unit_test(large_frames_with_any_mix_of_types),
        cmocka_unit_test(large_frames_with_nets_of_any_shape),
        cmocka_unit_test(large_frames_whose_types_have_different_nets),
        cmocka_unit_test(large_frames_with_nets_that_cannot_be_fused),
        cmocka_unit_test(large_frames_repeat_in_an_ensemble_and_without_forces),
    };
    gpu_size = multiprocessors;
    return cmocka_run_group_tests(large, NULL, NULL);
}
