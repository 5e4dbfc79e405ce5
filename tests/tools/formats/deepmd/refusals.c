/* What unsupported and damaged files give. */
#include "tests/tools/formats/deepmd/tree.h"

#include <hdf5.h>
#include <sys/stat.h>

typedef struct change {
    const char *path, *json, *message;
} change;

static void assert_each(const change *changes, size_t count, cubridge_status status)
{
    for (size_t i = 0; i < count; i++) {
        reset_tree();
        set(changes[i].path, changes[i].json);
        save_yaml("model.yaml");
        save_dp("model.dp");
        assert_contains(error_of("model.yaml", status), changes[i].message);
        assert_contains(error_of("model.dp", status), changes[i].message);
        assert_contains(error_of("model.dp", status), "\n  fix  ");
    }
}

TEST(options_are_refused_by_name)
{
    static const change changes[] = {
        {"model.type", "\"zbl\"", "model.type is zbl"},
        {"model.@version", "3", "model.@version is 3"},
        {"model.descriptor.type", "\"dpa2\"", "model.descriptor.type is dpa2"},
        {"model.descriptor.type", "\"\\u001b[2J\"", "\\x1b[2J"},
        {"model.descriptor.spin", "{}", "descriptor.spin is set"},
        {"model.descriptor.env_mat", "{\"use_exp_switch\": true}", "use_exp_switch is set"},
        {"model.fitting.type", "\"dipole\"", "model.fitting.type is dipole"},
        {"model.fitting.numb_fparam", "1", "numb_fparam is set"},
        {"model.fitting.numb_aparam", "2", "numb_aparam is set"},
        {"model_def_script", "{\"modifier\": {}}", "modifier is set"},
        {FIRST_FITTING_LAYER ".activation_function", "\"silut:3\"", "is silut:3"},
        {"model", "{\"fitting_net\": {}}", "input of a training"},
    };
    assert_each(changes, CBR_COUNT(changes), CUBRIDGE_UNSUPPORTED);
}

TEST(wrong_entries_are_named)
{
    static const change changes[] = {
        {"model", "[]", "no entry `model`"},
        {"model.type_map", "[\"O\"]", "type_map must be a list of 2"},
        {"model.@variables", "{}", "out_bias is missing"},
        {"model.atom_exclude_types", "[2]", "atom_exclude_types[0] must be a whole number"},
        {"model.pair_exclude_types", "[[0, -1]]", "pair_exclude_types[0][1]"},
        {"model.descriptor.rcut", "\"six\"", "rcut must be a finite number"},
        {"model.descriptor.rcut", "0.25", "above rcut_smth"},
        {"model.descriptor.sel", "[6, 11]", "davg has 128 numbers, and needs 136"},
        {"model.descriptor.sel", "[65536, 1]", "sel must be from 1 to 65536"},
        {"model.descriptor.axis_neuron", "5", "from 1 to 4"},
        {"model.descriptor.axis_neuron", "1", "w must be a matrix of 4 rows"},
        {"model.descriptor.embeddings.ndim", "2", "networks must be a list of 4"},
        {"model.fitting.mixed_types", "1", "true or false"},
        {FIRST_FITTING_LAYER ".@variables.b", "null", "layers[0].@variables.b is missing"},
        {FIRST_FITTING_LAYER ".@variables.w", "\"/elsewhere\"", "layers[0].@variables.w must be"},
    };
    assert_each(changes, CBR_COUNT(changes), CUBRIDGE_DAMAGED_FILE);
}

TEST(tables_alone_are_not_enough)
{
    set("model.descriptor.compress", "{}");
    set("model.descriptor.embeddings.networks", "[null, null]");
    save_dp("model.dp");
    assert_contains(error_of("model.dp", CUBRIDGE_UNSUPPORTED), "before dp compress");
    put("model.descriptor.compress", NULL);
    set("model_def_script", "{\"compress\": {}}");
    save_dp("model.dp");
    assert_contains(error_of("model.dp", CUBRIDGE_UNSUPPORTED), "use the compressed .pb itself");
}

static const char *text_error(const char *name, const char *text, cubridge_status status)
{
    write_file(name, text, strlen(text));
    return error_of(name, status);
}

TEST(other_formats_get_a_command)
{
    assert_contains(text_error("my graph.pbtxt", "node {", CUBRIDGE_UNSUPPORTED),
                    "dp convert-from pbtxt -i 'my graph.pbtxt' -o model.pb");
    assert_contains(text_error("m.pth", "PK\3\4", CUBRIDGE_UNSUPPORTED), "convert-backend m.pth");
    assert_contains(text_error("m.pt2", "PK\3\4", CUBRIDGE_UNSUPPORTED), "convert-backend m.pt2");
    assert_contains(text_error("m.pt", "PK\3\4", CUBRIDGE_UNSUPPORTED), "freeze -c m.pt");
    assert_contains(text_error("m.dp", "version https://git-lfs", CUBRIDGE_UNSUPPORTED),
                    "lfs pull");
}

TEST(only_files_are_read)
{
    assert_false(mkfifo("pipe.dp", 0600));
    assert_contains(error_of("pipe.dp", CUBRIDGE_IO_ERROR), "not a regular file");
    assert_contains(error_of(".", CUBRIDGE_IO_ERROR), "a folder");
    assert_contains(error_of("absent.dp", CUBRIDGE_IO_ERROR), "absent.dp: No such file");
    assert_non_null(cubridge_model_file_error(NULL));
}

TEST(bad_yaml_is_explained)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"a: 1\nb: [2\n", "line 3"},
        {"a: 1\na: 2\n", "the key a comes twice"},
        {"a: &a [*a]\n", "no anchor"},
        {"a: 1\n---\nb: 2\n", "second document"},
        {"a: \xff\n", "at byte 3"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_contains(text_error("m.yaml", cases[i][0], CUBRIDGE_DAMAGED_FILE), cases[i][1]);

    const char *nested = "", *chained = "- &a 1\n";
    for (int i = 0; i < 100; i++) {
        nested = cbr_format(&arena, "[%s]", nested);
        chained = cbr_format(&arena, "%s- &a [*a]\n", chained);
    }
    assert_contains(text_error("m.yaml", nested, CUBRIDGE_DAMAGED_FILE), "nested too deeply");
    assert_contains(text_error("m.yaml", chained, CUBRIDGE_DAMAGED_FILE), "nested too deeply");
}

TEST(rows_must_be_even_and_finite)
{
    static const char *const rows[] = {"[1, 2]", "[1, 2, 3, 4]", "[1, \".nan\", 3]", "[1, [2], 3]"};
    for (size_t i = 0; i < CBR_COUNT(rows); i++) {
        set(FIRST_FITTING_LAYER ".@variables.w.value.1", rows[i]);
        save_yaml("model.yaml");
        assert_contains(error_of("model.yaml", CUBRIDGE_DAMAGED_FILE), "rows of equal length");
    }
}

TEST(aliases_cannot_make_a_huge_array)
{
    const char *lists = "1";
    for (int axis = 0; axis < 4; axis++) {
        lists = cbr_format(&arena, "&a%d %s", axis, lists);
        for (int i = 0; i < 99; i++)
            lists = cbr_format(&arena, "%s,*a%d", lists, axis);
        lists = cbr_format(&arena, "[%s]", lists);
    }
    const char *text = cbr_format(
        &arena,
        "model: {type: standard, fitting: {type: ener}, descriptor: {type: se_e2_a, "
        "rcut: 6, rcut_smth: 1, sel: [1], '@variables': {davg: {dtype: float64, value: %s}}}}",
        lists);
    assert_contains(text_error("m.yaml", text, CUBRIDGE_DAMAGED_FILE), "more numbers than");
}

static hid_t reopen_sample(void)
{
    save_dp("model.dp");
    return H5Fopen("model.dp", H5F_ACC_RDWR, H5P_DEFAULT);
}

/* Adds a dataset that is never written. Closes `layout`. */
static void add_dataset(hsize_t count, hid_t layout)
{
    hid_t file = reopen_sample(), space = H5Screate_simple(1, &count, NULL);
    assert_false(H5Dclose(
        H5Dcreate2(file, "extra", H5T_IEEE_F64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT)));
    H5Sclose(space);
    H5Pclose(layout);
    H5Fclose(file);
}

TEST(no_other_file_is_read)
{
    save_dp("other.dp");
    hid_t file = reopen_sample();
    H5Ldelete(file, "variable_0000", H5P_DEFAULT);
    H5Lcreate_external("other.dp", "variable_0000", file, "variable_0000", H5P_DEFAULT,
                       H5P_DEFAULT);
    H5Fclose(file);
    assert_contains(error_of("model.dp", CUBRIDGE_UNSUPPORTED), "external link");

    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_external(layout, "other.dp", 0, 64);
    add_dataset(8, layout);
    assert_contains(error_of("model.dp", CUBRIDGE_UNSUPPORTED), "external storage");
}

TEST(datasets_must_be_in_the_file)
{
    add_dataset((hsize_t)1 << 40, H5Pcreate(H5P_DATASET_CREATE));
    assert_contains(error_of("model.dp", CUBRIDGE_DAMAGED_FILE), "too large for the file");
    add_dataset(8, H5Pcreate(H5P_DATASET_CREATE));
    assert_contains(error_of("model.dp", CUBRIDGE_DAMAGED_FILE), "never written");
}

TEST(a_cut_file_is_damaged)
{
    size_t size;
    save_dp("model.dp");
    const char *bytes = read_file("model.dp", &size);
    for (size_t length = 1; length < size; length = length * 3 + 1) {
        write_file("cut.dp", bytes, length);
        assert_contains(error_of("cut.dp", CUBRIDGE_DAMAGED_FILE), "HDF5");
    }
}

/* The heap holds the attribute. Zeros make libhdf5 1.10 spin there, and a large size crashes it. */
TEST(a_damaged_heap_gives_one_quiet_error)
{
    enum { FIRST_OBJECT = 16, OBJECT_SIZE = FIRST_OBJECT + 8 };
    for (int hang = 0; hang < 2; hang++) {
        size_t size;
        save_dp("model.dp");
        const char *bytes = read_file("model.dp", &size);
        char *heap = memmem(bytes, size, "GCOL", 4);
        assert_non_null(heap);
        if (hang)
            memset(heap + FIRST_OBJECT, 0, 16);
        else
            memset(heap + OBJECT_SIZE, 0x7f, 4);
        write_file("model.dp", bytes, size);
        const char *error = error_of("model.dp", CUBRIDGE_DAMAGED_FILE);
        if (hang)
            continue; /* once is slow enough */
        outcome ran = CUMD("infer", "model.dp", ".", "--out", "out");
        assert_fails(ran, 1, "cannot read the model");
        assert_string_equal(strstr(ran.err, "cannot"), cbr_format(&arena, "%s\n", error));
        assert_true(strstr(ran.err, "cannot") < strchr(ran.err, '\n'));
    }
}

TEST(bad_json_is_explained)
{
    size_t size;
    save_dp("model.dp");
    const char *bytes = read_file("model.dp", &size);
    char *sel = memmem(bytes, size, "\"sel\":[", 7);
    assert_non_null(sel);
    sel[6] = '{';
    write_file("model.dp", bytes, size);
    assert_contains(error_of("model.dp", CUBRIDGE_DAMAGED_FILE), "attribute `json`, at character");
}

static void assert_gives_nothing(const cubridge_model_file *file)
{
    assert_non_null(cubridge_model_file_error(file));
    assert_null(cubridge_model_file_model(file));
    assert_null(cubridge_model_file_type_name(file, 0));
    assert_int_equal(cubridge_model_file_precision(file), 0);
}

TEST(a_null_or_failed_file_gives_nothing)
{
    cubridge_model_file *file = NULL;
    assert_int_equal(cubridge_model_file_open("absent.dp", NULL), CUBRIDGE_INVALID_ARGUMENT);
    assert_contains(error_of(NULL, CUBRIDGE_INVALID_ARGUMENT), "its path is NULL");
    assert_gives_nothing(NULL);

    /* This reading fails at its very end, with one of the names. */
    set("model.type_map", "[\"O\", 1]");
    save_yaml("model.yaml");
    assert_int_equal(cubridge_model_file_open("model.yaml", &file), CUBRIDGE_DAMAGED_FILE);
    assert_gives_nothing(file);
    cubridge_model_file_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TREE(options_are_refused_by_name),  WITH_TREE(wrong_entries_are_named),
        WITH_TREE(tables_alone_are_not_enough),  WITH_TREE(other_formats_get_a_command),
        WITH_TREE(only_files_are_read),          WITH_TREE(bad_yaml_is_explained),
        WITH_TREE(rows_must_be_even_and_finite), WITH_TREE(aliases_cannot_make_a_huge_array),
        WITH_TREE(no_other_file_is_read),        WITH_TREE(datasets_must_be_in_the_file),
        WITH_TREE(a_cut_file_is_damaged),        WITH_TREE(a_damaged_heap_gives_one_quiet_error),
        WITH_TREE(bad_json_is_explained),        WITH_TREE(a_null_or_failed_file_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
