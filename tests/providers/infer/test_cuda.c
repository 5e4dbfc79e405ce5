/* Inference on a real GPU. */
#include "tests/providers/infer/suite.h"

/* More centres of one type than a chunk takes, each alone with one neighbour. */
TEST(every_chunk_of_a_large_frame_is_right)
{
    enum { PAIRS = 20001 };
    static double x[2 * PAIRS][3], force[2 * PAIRS][3];
    static const int32_t types[2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++) {
        int column = i / 2 % 150, row = i / 300;
        memcpy(x[i], (double[]){8 * column + i % 2, 8 * row, 0}, sizeof x[i]);
    }
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F64, 0);
    cubridge_infer_args args = {
        sizeof args, 1, 2 * PAIRS, 2 * PAIRS, (double *)x, types, .force = (double *)force};
    assert_ok(cubridge_infer(&potential, &args, report));
    for (int i = 2; i < 2 * PAIRS; i++)
        assert_close(force[i], force[i % 2], 1e-12);
    cubridge_potential_destroy(&potential);
    free(made);
}

static int run_all(void)
{
    const struct CMUnitTest on_gpu[] = {cmocka_unit_test(every_chunk_of_a_large_frame_is_right)};
    return run_value_tests() + run_frame_tests() + run_error_tests() + run_ensemble_tests() +
           run_device_tests() + cmocka_run_group_tests(on_gpu, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider(PROVIDER, CUBRIDGE_INFER, run_all, argc, argv);
}
