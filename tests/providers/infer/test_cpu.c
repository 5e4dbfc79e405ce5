/* Inference on the CPU provider. */
#include "tests/providers/infer/suite.h"

static outputs infer_with(int threads, const char *isa, cubridge_precision precision)
{
    cubridge_context *usual = provider;
    provider = open_cpu(threads, isa, NULL);
    frame atoms = random_frame(200, 14, true, 1);
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, precision, 0);
    outputs results = infer(&potential, &atoms);
    cubridge_potential_destroy(&potential);
    free(made);
    cubridge_close(provider);
    provider = usual;
    return results;
}

TEST(any_thread_count_and_instruction_set_gives_the_same_bits)
{
    static const char *const sets[] = {"avx512", "avx2", "baseline"};
    for (cubridge_precision precision = CUBRIDGE_F32; precision <= CUBRIDGE_F64; precision += 32) {
        outputs first = infer_with(1, "baseline", precision);
        for (int i = 0; i < 3; i++) {
            outputs other = infer_with(2 + i, sets[i], precision);
            assert_same_bits(other, first);
        }
    }
}

TEST(device_arrays_are_refused)
{
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    frame atoms = random_frame(4, 5, true, 1);
    cubridge_infer_args args = args_for(&atoms, &(outputs){0});
    args.memory = CUBRIDGE_DEVICE;
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_INVALID_ARGUMENT,
                 "the CPU provider cannot work on device memory");
    assert_ok(cubridge_potential_wait(&potential, NULL, report));
    cubridge_potential_destroy(&potential);
    free(made);
}

static int run_all(void)
{
    const struct CMUnitTest on_cpu[] = {
        cmocka_unit_test(any_thread_count_and_instruction_set_gives_the_same_bits),
        cmocka_unit_test(device_arrays_are_refused)};
    return run_value_tests() + run_frame_tests() + run_error_tests() + run_ensemble_tests() +
           cmocka_run_group_tests(on_cpu, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider("cpu", NULL, run_all, argc, argv);
}
