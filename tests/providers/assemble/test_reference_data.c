/* The best provider of this machine against DeePMD-kit's own results. CUBRIDGE_DATA names the
 * folder that holds deep-potential/prod/CASE/. The data is not part of this repository. */
#include "suite.h"

#include "tools/formats/npy/npy.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

static const char *const files[ARRAYS] = {"net_deriv", "in_deriv", "rij",        "nlist",
                                          "force",     "virial",   "atom_virial"};

static glob_t cases;
static cbr_arena arena;

static npy_file open_array(const char *folder, array_name array)
{
    npy_file file;
    const char *path = cbr_format(&arena, "%s/%s.npy", folder, files[array]);
    const char *error = npy_open(&arena, path, &file);
    if (error)
        fail_msg("%s: %s", path, error);
    return file;
}

static npy_shape shape_of(const char *folder, array_name array)
{
    npy_file file = open_array(folder, array);
    npy_close(&file);
    return file.header.shape;
}

static problem read_case(const char *folder, cubridge_precision precision)
{
    npy_shape slots = shape_of(folder, NET_DERIV);
    recipe how = {
        .nframes = (int32_t)slots.extent[0],
        .nloc = (int32_t)slots.extent[1],
        .ghosts = (int32_t)(shape_of(folder, FORCE).extent[1] - slots.extent[1]),
        .nnei = (int32_t)slots.extent[2],
        .variant = (cubridge_variant)slots.extent[3],
    };
    problem read = problem_make(precision, how);
    for (array_name array = NET_DERIV; array < ARRAYS; array++) {
        npy_file file = open_array(folder, array);
        npy_type type = {array == NLIST ? 'i' : 'f', element_bytes(&read, array)};
        assert_int_equal(file.count, read.counts[array]);
        assert_null(npy_read(&arena, &file, type, read.arrays[array]));
        npy_close(&file);
    }
    return read;
}

static double relative_error(const problem *actual, const problem *expected, array_name output)
{
    double error = 0;
    double norm = 0;
    for (size_t i = 0; i < expected->counts[output]; i++) {
        error = hypot(error, get(actual, output, i) - get(expected, output, i));
        norm = hypot(norm, get(expected, output, i));
    }
    return error / norm;
}

TEST(every_case_agrees_with_deepmd_kit)
{
    cubridge_context *context = open_provider((cubridge_options){0});
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        problem expected = read_case(cases.gl_pathv[i], CUBRIDGE_F64);
        problem actual = read_case(cases.gl_pathv[i], PRECISION);
        assert_int_equal(solve_on(context, &actual, 0).status, CUBRIDGE_OK);
        for (array_name output = FORCE; output < ARRAYS; output++) {
            double error = relative_error(&actual, &expected, output);
            print_message("%s%s: %.1e\n", cases.gl_pathv[i], files[output], error);
            assert_true(error < (PRECISION == CUBRIDGE_F32 ? 6e-7 : 1e-13));
        }
        problem_free(&actual);
        problem_free(&expected);
    }
    cubridge_close(context);
}

int main(void)
{
    const char *data = getenv("CUBRIDGE_DATA");
    if (!data) {
        puts("CUBRIDGE_DATA is not set");
        return SKIPPED;
    }
    if (glob(cbr_format(&arena, "%s/deep-potential/prod/*/", data), 0, NULL, &cases) != 0) {
        printf("%s/deep-potential/prod holds no cases\n", data);
        return 1;
    }
    const struct CMUnitTest reference_data[] = {
        IN_BOTH_PRECISIONS(every_case_agrees_with_deepmd_kit),
    };
    int failed = cmocka_run_group_tests(reference_data, NULL, NULL);
    globfree(&cases);
    cbr_arena_free(&arena);
    return failed != 0;
}
