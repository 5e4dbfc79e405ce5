#include "tests/tools/formats/deepmd/tree.h"

#include "loader/base/text.h"

#include <hdf5.h>
#include <stdlib.h>

static json_t *tree;
static cubridge_model_file *file;
static unsigned values_made;

static json_t *new_row(int columns)
{
    json_t *row = json_array();
    for (int i = 0; i < columns; i++)
        json_array_append_new(row, json_real((1 + values_made++ * 37 % 127) / 512.0));
    return row;
}

static json_t *array_of(json_t *lists)
{
    return json_pack("{ss ss so}", "@class", "np.ndarray", "dtype", "float64", "value", lists);
}

json_t *new_array(int rows, int columns)
{
    json_t *lists = rows ? json_array() : new_row(columns);
    for (int i = 0; i < rows; i++)
        json_array_append_new(lists, new_row(columns));
    return array_of(lists);
}

static json_t *new_layer(int inputs, int outputs, bool hidden)
{
    json_t *weights = new_array(inputs, outputs), *biases = new_array(0, outputs);
    return json_pack("{ss sb sb s{so so so}}", "activation_function", hidden ? "tanh" : "none",
                     "resnet", hidden, "bias", true, "@variables", "w", weights, "b", biases, "idt",
                     hidden ? new_array(0, outputs) : json_null());
}

static json_t *new_nets(int inputs, int width, int outputs, bool ends_hidden)
{
    json_t *nets = json_array();
    for (int type = 0; type < 2; type++) {
        json_t *first = new_layer(inputs, width, true);
        json_array_append_new(
            nets, json_pack("{s[oo]}", "layers", first, new_layer(width, outputs, ends_hidden)));
    }
    return nets;
}

static json_t *child_of(json_t *parent, const char *key)
{
    return json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10))
                                 : json_object_get(parent, key);
}

json_t *entry_at(const char *path)
{
    json_t *at = tree;
    cbr_list keys = cbr_split(&arena, path, ".");
    CBR_FOR_EACH (const char, key, keys)
        at = child_of(at, key);
    assert_non_null(at);
    return at;
}

void put(const char *path, json_t *value)
{
    const char *dot = strrchr(path, '.'), *key = dot ? dot + 1 : path;
    json_t *parent = entry_at(cbr_copy_part(&arena, path, (size_t)(key - path)));
    size_t index = strtoul(key, NULL, 10);
    if (json_is_array(parent))
        assert_false(value ? json_array_set_new(parent, index, value)
                           : json_array_remove(parent, index));
    else
        assert_false(value ? json_object_set_new(parent, key, value)
                           : json_object_del(parent, key));
}

void set(const char *path, const char *json)
{
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    put(path, value);
}

void reset_tree(void)
{
    json_decref(tree);
    values_made = 0;
    tree = json_pack("{s{si ss s[ss] s{}}}", "model", "@version", 2, "type", "standard", "type_map",
                     "O", "H", "@variables");
    put("model.@variables.out_bias", array_of(json_pack("[[[f][f]]]", -10.0, -20.0)));
    put("model.descriptor",
        json_pack("{ss sf sf s[ii] si s{} s{si}}", "type", "se_e2_a", "rcut", 3.0, "rcut_smth", 0.5,
                  "sel", SEL_O, SEL_H, "axis_neuron", 2, "@variables", "embeddings", "ndim", 1));
    put("model.descriptor.@variables.davg", new_array(2 * (SEL_O + SEL_H), 4));
    put("model.descriptor.@variables.dstd", new_array(2 * (SEL_O + SEL_H), 4));
    for (int slot = 0; slot < 2 * (SEL_O + SEL_H); slot++) /* or the fitting net would saturate */
        set(cbr_format(&arena, "model.descriptor.@variables.dstd.value.%d", slot),
            "[1, 0.5, 0.5, 0.5]");
    put("model.descriptor.embeddings.networks", new_nets(1, 2, 4, true));
    put("model.fitting", json_pack("{ss s{} s{}}", "type", "ener", "@variables", "nets"));
    put("model.fitting.@variables.bias_atom_e", array_of(json_pack("[[f][f]]", -1.0, -2.0)));
    put("model.fitting.nets.networks", new_nets(DESCRIPTOR_WIDTH, HIDDEN_WIDTH, 1, false));
}

int make_tree(void **state)
{
    int failed = enter_folder(state);
    reset_tree();
    return failed;
}

int free_tree(void **state)
{
    json_decref(tree);
    cubridge_model_file_close(file);
    tree = NULL;
    file = NULL;
    return leave_folder(state);
}

/* JSON is YAML too. tiny.yaml has the block style. */
void save_yaml(const char *path)
{
    assert_false(json_dump_file(tree, path, JSON_INDENT(1)));
}

static double *flatten(const json_t *value, double *next)
{
    if (!json_is_array(value))
        *next++ = json_number_value(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        next = flatten(json_array_get(value, i), next);
    return next;
}

/* Returns the dataset's path. */
static json_t *write_dataset(hid_t output, const json_t *array, int number)
{
    hsize_t extent[H5S_MAX_RANK];
    double values[512];
    int rank = 0;
    const json_t *lists = json_object_get(array, "value");
    for (const json_t *at = lists; json_is_array(at); at = json_array_get(at, 0))
        extent[rank++] = json_array_size(at);
    flatten(lists, values);
    bool single = cbr_equal(json_string_value(json_object_get(array, "dtype")), "float32");
    const char *name = cbr_format(&arena, "/variable_%04d", number);
    hid_t space = H5Screate_simple(rank, extent, NULL);
    hid_t dataset = H5Dcreate2(output, name, single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE, space,
                               H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    assert_false(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    H5Dclose(dataset);
    H5Sclose(space);
    return json_string(name);
}

/* A copy, with paths in place of arrays. */
static json_t *move_arrays(hid_t output, json_t *value, int *count)
{
    if (json_object_get(value, "dtype"))
        return write_dataset(output, value, (*count)++);
    json_t *copy = json_copy(value);
    for (void *at = json_object_iter(copy); at; at = json_object_iter_next(copy, at))
        json_object_iter_set_new(copy, at, move_arrays(output, json_object_iter_value(at), count));
    for (size_t i = 0; i < json_array_size(copy); i++)
        json_array_set_new(copy, i, move_arrays(output, json_array_get(copy, i), count));
    return copy;
}

void save_dp(const char *path)
{
    int count = 0;
    hid_t output = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    json_t *bare = move_arrays(output, tree, &count);
    char *text = json_dumps(bare, JSON_COMPACT | JSON_ENSURE_ASCII);
    hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    hid_t attribute = H5Acreate2(output, "json", type, space, H5P_DEFAULT, H5P_DEFAULT);
    assert_false(H5Awrite(attribute, type, &text));
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
    assert_false(H5Fclose(output));
    free(text);
    json_decref(bare);
}

const cubridge_model_file *opened(const char *path)
{
    cubridge_model_file_close(file);
    if (cubridge_model_file_open(path, &file) != CUBRIDGE_OK)
        fail_msg("%s", cubridge_model_file_error(file));
    assert_null(cubridge_model_file_error(file));
    return file;
}

const char *error_of(const char *path, cubridge_status expected)
{
    cubridge_model_file_close(file);
    cubridge_status status = cubridge_model_file_open(path, &file);
    if (status != expected)
        fail_msg("status %d, not %d: %s", status, expected,
                 status ? cubridge_model_file_error(file) : path);
    return cubridge_model_file_error(file);
}
