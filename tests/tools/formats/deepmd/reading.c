/* What good files give. */
#include "tests/tools/formats/deepmd/tree.h"

#include <math.h>

static const char *const both[] = {"model.dp", "model.yaml"};

static const cubridge_dp_model *reread(void)
{
    save_dp("model.dp");
    return cubridge_model_file_model(opened("model.dp"));
}

static void assert_values(const char *path, const double *values)
{
    const json_t *lists = json_object_get(entry_at(path), "value");
    for (size_t i = 0; i < json_array_size(lists); i++) {
        const json_t *row = json_array_get(lists, i);
        if (json_is_number(row))
            assert_true(*values++ == json_number_value(row));
        for (size_t j = 0; j < json_array_size(row); j++)
            assert_true(*values++ == json_number_value(json_array_get(row, j)));
    }
}

static void assert_net(const char *collection, int index, const cubridge_dp_net *net)
{
    assert_int_equal(net->layer_count, 2);
    for (int i = 0; i < 2; i++) {
        const cubridge_dp_layer *layer = &net->layers[i];
        const char *path =
            cbr_format(&arena, "%s.networks.%d.layers.%d.@variables", collection, index, i);
        assert_values(cbr_format(&arena, "%s.w", path), layer->weights);
        assert_values(cbr_format(&arena, "%s.b", path), layer->biases);
        assert_values(cbr_format(&arena, "%s.idt", path), layer->scales);
        assert_int_equal(layer->activation, layer->outputs == 1 ? CUBRIDGE_LINEAR : CUBRIDGE_TANH);
        assert_int_equal(layer->resnet, layer->outputs != 1);
    }
}

static void assert_biases(const cubridge_dp_model *model, double oxygen, double hydrogen)
{
    assert_true(fabs(model->energy_biases[0] - oxygen) < 1e-13);
    assert_true(fabs(model->energy_biases[1] - hydrogen) < 1e-13);
}

TEST(both_formats_give_every_number)
{
    set("model.descriptor.env_protection", "0.125");
    set("model.from_a_later_release", "{\"ignored\": [1]}");
    save_dp("model.dp");
    save_yaml("model.yaml");
    for (size_t i = 0; i < CBR_COUNT(both); i++) {
        const cubridge_model_file *file = opened(both[i]);
        const cubridge_dp_model *model = cubridge_model_file_model(file);
        assert_int_equal(model->size, sizeof *model);
        assert_true(model->type_count == 2 && model->axis_neuron == 2 && model->type_one_side);
        assert_true(model->rcut == 3 && model->rcut_smth == 0.5 && model->env_protection == 0.125);
        assert_true(model->sel[0] == SEL_O && model->sel[1] == SEL_H && !model->pairings);
        assert_values("model.descriptor.@variables.davg", model->davg);
        assert_values("model.descriptor.@variables.dstd", model->dstd);
        for (int type = 0; type < 2; type++) {
            assert_net("model.descriptor.embeddings", type, &model->embeddings[type]);
            assert_net("model.fitting.nets", type, &model->fittings[type]);
        }
        assert_biases(model, -11, -22);
        assert_string_equal(cubridge_model_file_type_name(file, 1), "H");
        assert_null(cubridge_model_file_type_name(file, 2));
        assert_null(cubridge_model_file_type_name(file, -1));
        assert_int_equal(cubridge_model_file_precision(file), CUBRIDGE_F64);
    }
}

TEST(block_yaml_may_have_aliases_and_single_precision)
{
    const cubridge_model_file *file = opened(built("tests/fixtures/tiny.yaml"));
    const cubridge_dp_model *model = cubridge_model_file_model(file);
    assert_int_equal(cubridge_model_file_precision(file), CUBRIDGE_F32);
    assert_true(model->embeddings[1].layers[0].weights[0] == 0.1F);
    assert_true(model->rcut_smth == 0.5 && model->dstd[12] == 0.5 && model->dstd[15] == 0.25);
    assert_biases(model, -91 - 8.125, -182 - 8.125); /* a shared net has its vacuum taken for all */
}

TEST(names_are_optional)
{
    put("model.type_map", NULL);
    save_dp("model.dp");
    assert_null(cubridge_model_file_type_name(opened("model.dp"), 0));
}

TEST(two_sided_nets_keep_their_order)
{
    json_t *nets = entry_at("model.descriptor.embeddings.networks");
    json_array_append(nets, json_array_get(nets, 1));
    json_array_append(nets, json_array_get(nets, 0));
    set("model.descriptor.embeddings.ndim", "2");
    const cubridge_dp_model *model = reread();
    assert_false(model->type_one_side);
    for (int i = 0; i < 4; i++)
        assert_net("model.descriptor.embeddings", i, &model->embeddings[i]);
}

TEST(a_compressed_model_gives_its_nets)
{
    set("model.descriptor.@version", "3");
    put("model.descriptor.compress",
        json_pack("{s{s[o]}}", "@variables", "compress_data", new_array(5, 24)));
    assert_net("model.descriptor.embeddings", 1, &reread()->embeddings[1]);
}

TEST(excluded_pairs_are_unordered)
{
    set("model.descriptor.exclude_types", "[[1, 0], [1, 1]]");
    set("model.pair_exclude_types", "[[1, 1]]");
    const uint8_t expected[] = {CUBRIDGE_DP_PAIRED, CUBRIDGE_DP_MUTED, CUBRIDGE_DP_MUTED,
                                CUBRIDGE_DP_UNSEEN};
    assert_memory_equal(reread()->pairings, expected, sizeof expected);
}

TEST(only_the_models_exclusion_drops_out_bias)
{
    set("model.fitting.exclude_types", "[0]");
    set("model.atom_exclude_types", "[1]");
    const cubridge_dp_model *model = reread();
    assert_true(model->fittings[0].layer_count == 0 && model->fittings[1].layer_count == 0);
    assert_biases(model, -10, 0);
}

TEST(mixed_types_share_a_net)
{
    set("model.fitting.mixed_types", "true");
    put("model.fitting.nets.networks.1", NULL);
    assert_net("model.fitting.nets", 0, &reread()->fittings[1]);
}

TEST(the_case_becomes_a_bias)
{
    set("model.fitting.mixed_types", "true");
    put("model.fitting.nets.networks.1", NULL);
    set("model.fitting.dim_case_embd", "2");
    set("model.fitting.@variables.case_embd", "{\"dtype\": \"float64\", \"value\": [2, -1]}");
    put(FIRST_FITTING_LAYER ".@variables.w", new_array(DESCRIPTOR_WIDTH + 2, HIDDEN_WIDTH));
    set(FIRST_FITTING_LAYER ".@variables.w.value.8", "[1, 2, 3]");
    set(FIRST_FITTING_LAYER ".@variables.w.value.9", "[10, 20, 30]");
    set(FIRST_FITTING_LAYER ".@variables.b.value", "[0.5, 0.5, 0.5]");
    const cubridge_dp_layer *first = reread()->fittings[1].layers;
    assert_int_equal(first->inputs, DESCRIPTOR_WIDTH);
    assert_memory_equal(first->biases, ((double[]){-7.5, -15.5, -23.5}), 3 * sizeof(double));
}

TEST(atom_ener_takes_away_the_vacuum)
{
    set("model.fitting.atom_ener", "[null, null]");
    assert_biases(reread(), -11, -22);
    set("model.fitting.atom_ener", "[null, -13.6]");
    const cubridge_dp_model *model = reread();
    const cubridge_dp_layer *layers = model->fittings[1].layers;
    double vacuum = layers[1].biases[0];
    for (int i = 0; i < HIDDEN_WIDTH; i++)
        vacuum += tanh(layers[0].biases[i]) * layers[0].scales[i] * layers[1].weights[i];
    assert_biases(model, -11, -22 - vacuum);
}

/* Python writes a character beyond U+FFFF as two escapes, and so does save_dp(). */
TEST(names_may_have_any_character)
{
    static const char *const names[] = {"\xf0\x9f\x92\xa7 \xc3\xa9/\t", "\\ud83d\\udca7: #\""};
    put("model.type_map", json_pack("[ss]", names[0], names[1]));
    save_dp("model.dp");
    const cubridge_model_file *file = opened("model.dp");
    for (int32_t type = 0; type < 2; type++)
        assert_string_equal(cubridge_model_file_type_name(file, type), names[type]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TREE(both_formats_give_every_number),
        WITH_TREE(block_yaml_may_have_aliases_and_single_precision),
        WITH_TREE(names_are_optional),
        WITH_TREE(names_may_have_any_character),
        WITH_TREE(two_sided_nets_keep_their_order),
        WITH_TREE(a_compressed_model_gives_its_nets),
        WITH_TREE(excluded_pairs_are_unordered),
        WITH_TREE(only_the_models_exclusion_drops_out_bias),
        WITH_TREE(mixed_types_share_a_net),
        WITH_TREE(the_case_becomes_a_bias),
        WITH_TREE(atom_ener_takes_away_the_vacuum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
