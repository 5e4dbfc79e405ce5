/* Frozen .pb files: two real ones, and edits of their graphs. */
#include "tests/tools/formats/deepmd/tree.h"

#include "loader/base/text.h"
#include "tools/workloads/random.h"

#include <cubridge/cubridge.h>
#include <dlfcn.h>
#include <graph.pb-c.h>

enum { ATOMS = 6 };

typedef struct results {
    double energy, force[ATOMS][3], virial[9];
} results;

static const int32_t two_types[ATOMS] = {0, 1, 1, 0, 0, 1}, three_types[ATOMS] = {0, 1, 1, 2, 0, 2};

static const char *fixture(const char *name)
{
    return built(cbr_format(&arena, "tests/fixtures/%s.pb", name));
}

static cubridge_status try_inference(const cubridge_dp_model *model, const int32_t *types,
                                     results *found)
{
    /* Atoms 3 and 4 are so close that they are past the end of the tables. */
    static const double x[ATOMS][3] = {{0, 0, 0},   {1, 0.25, 0},         {0, 1, 0.5},
                                       {3.5, 2, 1}, {3.75, 2.125, 1.125}, {2, 3.5, 4}};
    static const double cell[9] = {5, 0, 0, 1, 5, 0, 0, 0, 6};
    cubridge_options options = {.size = sizeof options, .provider = "cpu"};
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F64, CUBRIDGE_INFER_NO_TABLE};
    cubridge_infer_args args = {sizeof args,
                                1,
                                ATOMS,
                                ATOMS,
                                (const double *)x,
                                types,
                                cell,
                                .energy = &found->energy,
                                .force = (double *)found->force,
                                .virial = found->virial};
    cubridge_context *context;
    cubridge_potential potential;
    assert_int_equal(cubridge_open(&options, NULL, &context, NULL), CUBRIDGE_OK);
    cubridge_status status = cubridge_potential_create(context, model, &config, &potential, NULL);
    if (status == CUBRIDGE_OK)
        status = cubridge_infer(&potential, &args, NULL);
    cubridge_potential_destroy(&potential);
    cubridge_close(context);
    return status;
}

static results infer(const char *path, const int32_t *types)
{
    results found = {0};
    assert_int_equal(try_inference(cubridge_model_file_model(opened(path)), types, &found),
                     CUBRIDGE_OK);
    return found;
}

/* `expected` has the energy, the force on atom 3, and elements 0, 1 and 5 of the virial. */
static void assert_results(results found, const double expected[7])
{
    const double actual[7] = {found.energy,      found.force[3][0], found.force[3][1],
                              found.force[3][2], found.virial[0],   found.virial[1],
                              found.virial[5]};
    for (int i = 0; i < 7; i++)
        assert_near(actual[i], expected[i], 1e-9 * fabs(expected[i]));
}

TEST(a_plain_model_gives_deepmd_kits_results)
{
    assert_results(infer(fixture("two_sides"), two_types),
                   (double[]){-263.5420646182507, -2067.424077431, -1028.208233207, -1029.780274609,
                              533.0083124038, 255.8560243275, 133.6328957431});
    const cubridge_model_file *file = opened(fixture("two_sides"));
    assert_string_equal(cubridge_model_file_type_name(file, 1), "H");
    assert_int_equal(cubridge_model_file_precision(file), CUBRIDGE_F64);
    assert_null(cubridge_model_file_warning(file));
}

TEST(a_compressed_model_gives_deepmd_kits_results)
{
    assert_results(infer(fixture("compressed"), three_types),
                   (double[]){-433.32837748538026, -3.177343437098e-4, 4.247179744238e-4,
                              2.341114665839e-4, 2.285773306284e-4, -1.661128482458e-4,
                              -1.876737797852e-3});
    assert_true(cubridge_model_file_model(opened(fixture("compressed")))->type_one_side);
}

static void *take_memory(void *context, size_t bytes)
{
    return cbr_alloc(context, 1, bytes);
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static Tf__Graph *graph;

static void load_graph(const char *name)
{
    size_t size;
    const char *bytes = read_file(fixture(name), &size);
    graph = tf__graph__unpack(&(ProtobufCAllocator){take_memory, leave_to_arena, &arena}, size,
                              (const uint8_t *)bytes);
    assert_non_null(graph);
}

static const char *saved_as(const char *path)
{
    uint8_t *bytes = cbr_alloc(&arena, tf__graph__get_packed_size(graph), 1);
    write_file(path, bytes, tf__graph__pack(graph, bytes));
    return path;
}

static Tf__Node *node_named(const char *name)
{
    size_t i = 0;
    while (!cbr_equal(graph->nodes[i]->name, name))
        assert_true(++i < graph->n_nodes);
    return graph->nodes[i];
}

static Tf__Value *attribute_of(const char *name, const char *key)
{
    const Tf__Node *node = node_named(name);
    size_t i = 0;
    while (!cbr_equal(node->attributes[i]->key, key))
        assert_true(++i < node->n_attributes);
    return node->attributes[i]->value;
}

static Tf__Tensor *tensor_of(const char *name)
{
    return attribute_of(name, "value")->tensor;
}

static char *renamed(const char *name)
{
    return (char *)cbr_replace(&arena, cbr_replace(&arena, name, "layer_", "x"), "filter_type",
                               "y");
}

TEST(neither_the_names_of_the_file_and_its_nets_nor_the_order_of_its_nodes_matter)
{
    results expected = infer(fixture("two_sides"), two_types);
    load_graph("two_sides");
    uint64_t seed = 1;
    for (size_t i = 0; i < graph->n_nodes; i++) {
        Tf__Node *node = graph->nodes[i];
        node->name = renamed(node->name);
        for (size_t k = 0; k < node->n_inputs; k++)
            node->inputs[k] = renamed(node->inputs[k]);
        size_t other = random_bits(&seed) % (i + 1);
        graph->nodes[i] = graph->nodes[other];
        graph->nodes[other] = node;
    }
    results found = infer(saved_as("graph.000"), two_types);
    assert_memory_equal(&found, &expected, sizeof found);
}

/* Halving the divisor makes the descriptor four times as large. */
TEST(the_divisor_of_the_moments_is_the_files_own)
{
    load_graph("compressed");
    tensor_of("filter_type_all/truediv/y")->doubles[0] /= 2;
    results halved = infer(saved_as("model.pb"), three_types);
    load_graph("compressed");
    for (int type = 0; type < 3; type++) {
        ProtobufCBinaryData *weights =
            &tensor_of(cbr_format(&arena, "layer_0_type_%d/matrix", type))->content;
        for (size_t i = 0; i < weights->len / sizeof(double); i++)
            ((double *)weights->data)[i] *= 4;
    }
    results expected = infer(saved_as("model.pb"), three_types);
    assert_memory_equal(&halved, &expected, sizeof halved);
}

TEST(out_std_scales_an_energy_with_its_bias_and_out_bias_follows)
{
    results plain = infer(fixture("compressed"), three_types);
    load_graph("compressed");
    static const char *const names[] = {"model_attr/model_attr/t_out_std",
                                        "model_attr/model_attr/t_out_bias"};
    for (int i = 0; i < 2; i++) {
        Tf__Tensor *tensor = tensor_of(names[i]);
        tensor->content.len = 0;
        tensor->n_doubles = 1; /* a short list repeats its last number */
        tensor->doubles = cbr_alloc(&arena, 1, sizeof(double));
        tensor->doubles[0] = 2 + 5 * i;
    }
    results found = infer(saved_as("model.pb"), three_types);
    assert_near(found.energy, 2 * plain.energy + 7 * ATOMS, 1e-12);
    assert_near(found.force[3][1], 2 * plain.force[3][1], 1e-15);
}

TEST(equal_radii_make_a_sharp_cutoff)
{
    load_graph("compressed");
    float *inner = &attribute_of("ProdEnvMatA", "rcut_r_smth")->real;
    *inner = attribute_of("ProdEnvMatA", "rcut_r")->real;
    results sharp = infer(saved_as("model.pb"), three_types);
    *inner -= 1e-4F;
    results steep = infer(saved_as("model.pb"), three_types);
    assert_memory_equal(&sharp, &steep, sizeof sharp);
}

TEST(a_program_of_the_first_release_gets_a_model_of_the_size_that_it_knows)
{
    __typeof__(cubridge_model_file_model) *first;
    void *symbol = dlvsym(RTLD_DEFAULT, "cubridge_model_file_model", "CUBRIDGE_MODEL_0.1");
    assert_non_null(symbol);
    memcpy(&first, &symbol, sizeof first);
    const cubridge_model_file *file = opened(fixture("two_sides"));
    assert_int_equal(first(file)->size, offsetof(cubridge_dp_model, tables));
    assert_int_equal(cubridge_model_file_model(file)->size, sizeof(cubridge_dp_model));
    assert_int_equal(try_inference(first(file), two_types, &(results){0}), CUBRIDGE_OK);
    assert_int_equal(
        try_inference(first(opened(fixture("compressed"))), three_types, &(results){0}),
        CUBRIDGE_INVALID_ARGUMENT);
}

/* This matrix of zeros takes no bytes. The file may give its numbers once, but not twice. */
static void enlarge_a_matrix(void)
{
    Tf__Tensor *matrix = tensor_of("layer_0_type_0/matrix");
    matrix->content.len = 0;
    matrix->shape->axes[0]->size = matrix->shape->axes[1]->size = 1200;
}

#define REFUSED(name, change, status, message)                            \
    do {                                                                  \
        load_graph(name);                                                 \
        (change);                                                         \
        assert_contains(error_of(saved_as("model.pb"), status), message); \
    } while (0)

TEST(what_is_not_supported_is_named)
{
    const cubridge_status status = CUBRIDGE_UNSUPPORTED;
    REFUSED("compressed", tensor_of("model_attr/model_type")->texts[0].len = 3, status,
            "model_type is ene,");
    REFUSED("compressed", node_named("model_attr/tmap")->name = "modifier_attr/type", status,
            "a modifier");
    REFUSED("compressed", tensor_of("layer_0_type_1/matrix")->type = 19, status, "float16");
    REFUSED("compressed", node_named("ProdEnvMatA")->op = "ProdEnvMatR", status, "se_e2_r");
    REFUSED("compressed", node_named("t_mesh")->op = "ProdEnvMatA", status, "several descriptors");
    REFUSED("compressed", node_named("layer_0_type_1/Tanh")->op = "Elu", status,
            "layer_0_type_1/Tanh does Elu");
    REFUSED("two_sides", tensor_of("layer_0_type_1/Gelu/mul/x")->doubles[0] = 0.6, status,
            "sigmoid or silu");
    REFUSED("two_sides", attribute_of("layer_0_type_1/MatMul", "transpose_b")->flag = true, status,
            "transposes nothing");
}

TEST(damage_is_named)
{
    const cubridge_status status = CUBRIDGE_DAMAGED_FILE;
    const char *matrix = "layer_0_type_1/matrix";
    REFUSED("compressed", node_named(matrix)->name = "other", status,
            "reads layer_0_type_1/matrix, which is missing");
    REFUSED("compressed", node_named(matrix)->name = "t_box", status,
            "two of its nodes are named t_box");
    REFUSED("compressed", tensor_of(matrix)->content.len--, status, "as many numbers as its shape");
    REFUSED("compressed", memset(tensor_of(matrix)->content.data, 0xff, 8), status, "not finite");
    REFUSED("compressed", tensor_of(matrix)->shape->axes[0]->size = 1L << 40, status,
            "more numbers than a file");
    REFUSED("compressed", enlarge_a_matrix(), status, "more numbers than a file");
    REFUSED("compressed", node_named("o_descriptor")->inputs[0] = "o_descriptor", status,
            "in a circle");
    REFUSED("compressed", attribute_of("ProdEnvMatA", "sel_a")->list->integers[0]++, status,
            "and needs");
    REFUSED("compressed", tensor_of("model_attr/tmap")->texts[0].len = 3, status,
            "names 2 of its 3 types");

    size_t size;
    const char *bytes = read_file(fixture("compressed"), &size);
    write_file("model.pb", bytes, size - 50);
    assert_contains(error_of("model.pb", status), "cut short");
}

/* Changes of bytes, which the fuzzer makes, seldom join a graph up in another way. */
TEST(a_graph_that_is_joined_up_at_random_is_refused_or_runs)
{
    enum { TRIALS = 600 };
    uint64_t seed = 2;
    int refusals = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        if (trial % (TRIALS / 2) == 0)
            load_graph(trial ? "compressed" : "two_sides");
        Tf__Node *node = graph->nodes[random_bits(&seed) % graph->n_nodes];
        const Tf__Node *other = graph->nodes[random_bits(&seed) % graph->n_nodes];
        bool joins = node->n_inputs && trial % 3;
        char **changed = joins ? &node->inputs[random_bits(&seed) % node->n_inputs] : &node->op,
             *kept = *changed;
        *changed = joins ? other->name : other->op;
        cubridge_model_file *file;
        if (cubridge_model_file_open(saved_as("model.pb"), &file) == CUBRIDGE_OK)
            assert_int_not_equal(
                try_inference(cubridge_model_file_model(file), two_types, &(results){0}),
                CUBRIDGE_OUT_OF_MEMORY);
        else
            refusals += strstr(cubridge_model_file_error(file), "\n  fix ") != NULL;
        cubridge_model_file_close(file);
        *changed = kept;
    }
    assert_in_range(refusals, TRIALS / 5, TRIALS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TREE(a_plain_model_gives_deepmd_kits_results),
        WITH_TREE(a_compressed_model_gives_deepmd_kits_results),
        WITH_TREE(neither_the_names_of_the_file_and_its_nets_nor_the_order_of_its_nodes_matter),
        WITH_TREE(the_divisor_of_the_moments_is_the_files_own),
        WITH_TREE(out_std_scales_an_energy_with_its_bias_and_out_bias_follows),
        WITH_TREE(equal_radii_make_a_sharp_cutoff),
        WITH_TREE(a_program_of_the_first_release_gets_a_model_of_the_size_that_it_knows),
        WITH_TREE(what_is_not_supported_is_named),
        WITH_TREE(damage_is_named),
        WITH_TREE(a_graph_that_is_joined_up_at_random_is_refused_or_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
