/* cumd infer, on each layout of one system. A direct call of the library is the reference. */
#include "tests/tools/formats/deepmd/tree.h"

#include "tests/tools/cumd/sample.h"

#include <cubridge/cubridge.h>
#include <cubridge/infer.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COUNT = 3, ATOMS = 4, WIDTH = 3 * ATOMS };

#define INFER(...) CUMD("infer", "model.dp", "system", "--provider", "cpu", __VA_ARGS__)

static const int32_t usual_types[ATOMS] = {0, 1, 1, 0};

/* All exact in single precision. */
static double coordinates[COUNT][WIDTH] = {
    {0, 0, 0, 1, 0.25, 0, 0, 1, 0.5, 3.5, 2, 1},
    {0.5, 0, 0, 1.5, 0.25, 0, 0, 1, 0.75, 3, 2, 1},
    {0, -0.5, 0, 1, 0.5, 0, 0, 1.25, 0.5, 3.5, 2, 4},
};
static double cells[COUNT][9] = {
    {5, 0, 0, 0, 5, 0, 0, 0, 5}, {5, 0, 0, 1, 5, 0, 0, 0, 6}, {6, 0, 0, 0, 5, 0, 0, 1, 5}};

static void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

static void begin_system(void)
{
    save_dp("model.dp");
    assert_false(mkdir("system", 0700));
    write_text("system/type.raw", "0\n1\n1\n0\n");
    write_text("system/type_map.raw", "O\nH\n");
}

static void save_set(const char *name, size_t first, size_t count, const char *type)
{
    const char *folder = cbr_path(&arena, "system", name);
    assert_false(mkdir(folder, 0700));
    save_array(cbr_path(&arena, folder, "coord.npy"),
               (array){2, {count, WIDTH}, coordinates[first]}, type, (encoding){0});
    save_array(cbr_path(&arena, folder, "box.npy"), (array){2, {count, 9}, cells[first]}, type,
               (encoding){0});
}

static void save_raw(const char *path, const void *rows, size_t width)
{
    const char *text = "\xef\xbb\xbf# a frame on each line\r\n";
    for (size_t i = 0; i < COUNT * width; i++)
        text = cbr_format(&arena, "%s%.18e%s", text, ((const double *)rows)[i],
                          (i + 1) % width ? "\t" : " \r\n\r\n");
    write_text(path, text);
}

static void assert_output(const char *name, const char *shape, size_t frame, const double *expected,
                          size_t bytes)
{
    size_t size;
    const char *file = read_file(cbr_path(&arena, "out", name), &size);
    assert_non_null(memmem(file, size, shape, strlen(shape)));
    assert_memory_equal(file + size - (COUNT - frame) * bytes, expected, bytes);
}

static void assert_frame(size_t frame, const int32_t *types, bool periodic,
                         cubridge_precision precision)
{
    double energy, atom_energy[ATOMS], force[WIDTH] = {0}, virial[9], atom_virial[ATOMS * 9];
    cubridge_options options = {.size = sizeof options, .provider = "cpu"};
    cubridge_needs needs = {sizeof needs, CUBRIDGE_INFER, CUBRIDGE_INFER_VERSION};
    cubridge_infer_config config = {sizeof config, precision};
    cubridge_infer_args args = {sizeof args,
                                1,
                                ATOMS,
                                ATOMS,
                                coordinates[frame],
                                types,
                                periodic ? cells[frame] : NULL,
                                NULL,
                                NULL,
                                &energy,
                                atom_energy,
                                force,
                                virial,
                                atom_virial};
    cubridge_context *context;
    cubridge_potential potential;
    const cubridge_dp_model *model = cubridge_model_file_model(opened("model.dp"));
    assert_int_equal(cubridge_open(&options, &needs, &context, NULL), CUBRIDGE_OK);
    if (cubridge_potential_create(context, model, &config, &potential, NULL) != CUBRIDGE_OK ||
        cubridge_infer(&potential, &args, NULL) != CUBRIDGE_OK)
        abort();
    cubridge_potential_destroy(&potential);
    cubridge_close(context);

    assert_true(force[0] != 0);
    assert_output("energy.npy", "(3,)", frame, &energy, sizeof energy);
    assert_output("atom_energy.npy", "(3, 4)", frame, atom_energy, sizeof atom_energy);
    assert_output("force.npy", "(3, 4, 3)", frame, force, sizeof force);
    assert_output("virial.npy", "(3, 9)", frame, virial, sizeof virial);
    assert_output("atom_virial.npy", "(3, 4, 9)", frame, atom_virial, sizeof atom_virial);
}

static void assert_usual_results(bool periodic)
{
    succeeds(INFER("--out", "out"));
    for (size_t frame = 0; frame < COUNT; frame++)
        assert_frame(frame, usual_types, periodic, CUBRIDGE_F64);
}

TEST(sets_are_joined_in_order)
{
    begin_system();
    save_set("set.001", 2, 1, "<f8");
    save_set("set.000", 0, 2, "<f4");
    assert_usual_results(true);
    succeeds(INFER("--out", "out", "--precision", "f32"));
    assert_frame(2, usual_types, true, CUBRIDGE_F32);
}

TEST(raw_files_may_come_from_windows)
{
    begin_system();
    save_raw("system/coord.raw", coordinates, WIDTH);
    save_raw("system/box.raw", cells, 9);
    assert_usual_results(true);
    write_text("system/nopbc", "");
    assert_usual_results(false);
}

TEST(types_go_by_name_if_they_can)
{
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    assert_false(unlink("system/type_map.raw"));
    assert_usual_results(true);
    write_text("system/type_map.raw", "H C O");
    write_text("system/type.raw", "2.0e+00 0 0 2");
    assert_usual_results(true);
}

TEST(types_may_vary_by_frame)
{
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    double types[] = {0, 1, 1, 0, 1, 1, 0, 0, 0, 1, -1, 1};
    save_array("system/set.000/real_atom_types.npy", (array){2, {COUNT, ATOMS}, types}, "<i8",
               (encoding){0});
    succeeds(INFER("--out", "out"));
    assert_frame(1, (int32_t[]){1, 1, 0, 0}, true, CUBRIDGE_F64);
    assert_frame(2, (int32_t[]){0, 1, -1, 1}, true, CUBRIDGE_F64);
}

TEST(faults_in_a_system_are_named)
{
    static const char *const cases[][3] = {
        {"type.raw", "0 1 2 0", "entry 3 is 2"},
        {"type.raw", "0 1 0.5 0", "entry 3 is 0.5"},
        {"type.raw", "0 1 1", "coord.raw, line 2: it has 12 numbers"},
        {"type.raw", "", "has no numbers"},
        {"type_map.raw", "O D", "no type 'D'"},
        {"box.raw", "5 0 0 0 5 0 0 0 5", "has 1 frames, and the coordinates have 3"},
        {"box.raw", "5,5 0 0 0 5 0 0 0 5", "line 1: '5,5'"},
        {"coord.raw", "nan", "'nan' is not a finite number"},
    };
    begin_system();
    save_raw("system/coord.raw", coordinates, WIDTH);
    assert_fails(INFER("--out", "out"), 1, "put an empty file nopbc");
    save_raw("system/box.raw", cells, 9);
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        size_t size;
        const char *path = cbr_path(&arena, "system", cases[i][0]), *good = read_file(path, &size);
        write_text(path, cases[i][1]);
        assert_fails(INFER("--out", "out"), 1, cases[i][2]);
        write_file(path, good, size);
    }
    save_set("set.000", 0, COUNT, "<f8");
    write_text("system/type.raw", "0 1");
    assert_fails(INFER("--out", "out"), 1, "has the shape (3, 12), and needs (frames, 6)");
    assert_false(cbr_exists("out"));
}

TEST(coordinates_may_be_regrouped_but_not_transposed)
{
    const array refused[] = {{3, {COUNT, 3, ATOMS}, coordinates[0]},
                             {2, {3, ATOMS}, coordinates[0]},
                             {3, {COUNT, 2, WIDTH / 2}, coordinates[0]},
                             {3, {ATOMS, 3, COUNT}, coordinates[0]}};
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    for (size_t i = 0; i < CBR_COUNT(refused); i++) {
        save_array("system/set.000/coord.npy", refused[i], "<f8", (encoding){0});
        assert_fails(INFER("--out", "out"), 1, "needs (frames, 12) or (frames, 4, 3)");
    }
    save_array("system/set.000/coord.npy", (array){3, {COUNT, ATOMS, 3}, coordinates[0]}, "<f8",
               (encoding){0});
    save_array("system/set.000/box.npy", (array){3, {COUNT, 3, 3}, cells[0]}, "<f8", (encoding){0});
    succeeds(INFER("--out", "out"));
    assert_frame(1, usual_types, true, CUBRIDGE_F64);
    assert_contains(succeeds(INFER("--out", "out")).err, "replacing earlier results in out");
}

TEST(labels_are_not_replaced)
{
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    assert_fails(INFER("--out", "system/set.000"), 1, "replace its labels");
}

/* The energy of an atom and the RMS force, from the row that begins with `start`. */
static const char *checks_in_row(const char *table, const char *start)
{
    assert_contains(table, start);
    const char *at = strstr(table, start);
    for (int column = 0; column < 6; column++)
        at += 1 + strcspn(at + 1, "|");
    return cbr_copy_part(&arena, at, strcspn(at, "\n"));
}

TEST(tiles_repeat_the_first_frame)
{
    begin_system();
    save_set("set.000", 1, 2, "<f8");
    const char *table = succeeds(INFER("--tiles", "1,3", "--repeats", "2")).out;
    assert_contains(checks_in_row(table, "| f32 | 108 |"), "| yes |");
    assert_string_equal(checks_in_row(table, "| f64 | 4 |"), checks_in_row(table, "| f64 | 108 |"));
    assert_null(strstr(succeeds(INFER("--tiles", "1", "--precision", "f64")).out, "f32"));
    assert_fails(INFER("--tiles", "1290"), 1, "too many");
    assert_contains(succeeds(INFER("--tiles", "1", "--frames", "3", "--repeats", "1")).out,
                    "calls of 3 frames");
    assert_fails(INFER("--tiles", "1", "--on-device"), 1, "--on-device needs a GPU");
    write_text("system/nopbc", "");
    assert_fails(INFER("--tiles", "1"), 1, "needs a periodic system");
}

/* A model whose energy is an atom's bias higher has the same forces, so only devi_e is not zero. */
TEST(several_models_give_their_deviation)
{
    begin_system();
    save_set("set.000", 0, 1, "<f8");
    save_set("set.001", 1, 2, "<f8");
    set("model.fitting.@variables.bias_atom_e.value", "[[3], [-2]]");
    save_yaml("higher.yaml");
    succeeds(
        CUMD("infer", "model.dp", "higher.yaml", "system", "--provider", "cpu", "--out", "out"));
    assert_frame(2, usual_types, true, CUBRIDGE_F64);
    size_t size;
    const char *zeros = "       0.000000e+00       0.000000e+00       0.000000e+00";
    const char *table = read_file("out/model_devi.out", &size);
    assert_contains(table,
                    "#       step         max_devi_v         min_devi_v         avg_devi_v ");
    assert_contains(table,
                    cbr_format(&arena, "\n           2%s%s       1.000000e+00\n", zeros, zeros));
}

/* With two models, an atom's deviation is half the distance between their forces. */
TEST(each_atoms_deviation_is_that_of_the_forces_written)
{
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    put(FIRST_FITTING_LAYER ".@variables.w", new_array(DESCRIPTOR_WIDTH, HIDDEN_WIDTH));
    save_dp("other.dp");
    succeeds(CUMD("infer", "model.dp", "other.dp", "system", "--provider", "cpu", "--out", "out",
                  "--atomic", "--relative", "0.5"));
    size_t size;
    double force[2][ATOMS][3], apart = 0, mean = 0;
    const char *file = read_file("out/model_force.npy", &size);
    memcpy(force, file + size - sizeof force, sizeof force);
    for (int axis = 0; axis < 3; axis++) {
        apart = hypot(apart, (force[0][ATOMS - 1][axis] - force[1][ATOMS - 1][axis]) / 2);
        mean = hypot(mean, (force[0][ATOMS - 1][axis] + force[1][ATOMS - 1][axis]) / 2);
    }
    const char *last = strrchr(read_file("out/model_devi.out", &size), ' ');
    assert_true(apart > 0);
    assert_near(strtod(last, NULL), apart / (mean + 0.5), 1e-6 * apart);
}

TEST(a_conversion_that_changed_a_model_is_warned_of)
{
    set("model.descriptor.exclude_types", "[[1, 1]]");
    begin_system();
    save_set("set.000", 0, COUNT, "<f8");
    assert_null(strstr(succeeds(INFER("--out", "out")).err, "converted"));
    set("backend", "\"TensorFlow\"");
    save_dp("model.dp");
    assert_contains(succeeds(INFER("--out", "out")).err,
                    "warning: the model model.dp: it was converted");
}

TEST(usage_is_checked)
{
    assert_fails(INFER("--out", "out", "--atomic"), 2, "--atomic goes with several models");
    assert_fails(INFER("more", "--out", "out", "--relative", "0,1"), 2, "not '0,1'");
    assert_fails(INFER("--tf32"), 2, "either --out");
    assert_fails(INFER("--out", "out", "--tiles", "1"), 2, "either --out");
    assert_fails(INFER("--tiles", "1,0"), 2, "whole numbers");
    assert_fails(INFER("--out", "out", "--repeats", "2"), 2, "goes with --tiles");
    assert_fails(INFER("--out", "out", "--frames", "2"), 2, "--frames goes with --tiles");
    assert_fails(INFER("--out", "out", "--tf32", "--precision", "f64"), 2, "cannot go with f64");
}

TEST(cumd_runs_without_the_reader)
{
    succeeds(RUN("/bin/cp", built("bin/cumd"), "cumd"));
    write_text("libcubridge_model.so.0", "");
    const char *copy = cbr_real_path(&arena, "cumd");
    succeeds(RUN(copy, "--help"));
    outcome ran = RUN(copy, "infer", "model.dp", "system", "--out", "out");
    assert_int_equal(ran.status,
                     1); /* a reader may be installed here, and then the model is missed */
    assert_true(strstr(ran.err, "fix: install HDF5") || strstr(ran.err, "No such file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TREE(sets_are_joined_in_order),
        WITH_TREE(raw_files_may_come_from_windows),
        WITH_TREE(types_go_by_name_if_they_can),
        WITH_TREE(types_may_vary_by_frame),
        WITH_TREE(faults_in_a_system_are_named),
        WITH_TREE(labels_are_not_replaced),
        WITH_TREE(tiles_repeat_the_first_frame),
        WITH_TREE(several_models_give_their_deviation),
        WITH_TREE(each_atoms_deviation_is_that_of_the_forces_written),
        WITH_TREE(a_conversion_that_changed_a_model_is_warned_of),
        WITH_TREE(usage_is_checked),
        WITH_TREE(coordinates_may_be_regrouped_but_not_transposed),
        WITH_TREE(cumd_runs_without_the_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
