/* Inference on the emulated GPU, which aborts on any misuse of the driver or of cuBLASLt. */
#include "tests/providers/infer/suite.h"
#include "tests/support/emulator/harness.h"

/* The second frame is larger, so that the scratch memory grows, though by less than the assembler's
 * margin: one that is replaced cannot free its memory in a context that it fails to enter. */
static cubridge_status attempt(const void *made, void *potential)
{
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F32, CUBRIDGE_INFER_NO_TABLE};
    cubridge_status status = cubridge_potential_create(provider, &((const generated *)made)->model,
                                                       &config, potential, report);
    for (int32_t count = 16; status == CUBRIDGE_OK && count <= 17; count++) {
        frame atoms = random_frame(count, 7, false, 1);
        memset(atoms.types, 0, sizeof atoms.types);
        cubridge_infer_args args = args_for(&atoms, &(outputs){0});
        status = cubridge_infer(potential, &args, report);
    }
    return status;
}

static void destroy(void *potential)
{
    cubridge_potential_destroy(potential);
}

TEST(each_driver_call_may_fail)
{
    generated *made = generate((recipe){{1, 1, 1}, {2}, {3}, 1, CUBRIDGE_TANH});
    cubridge_potential potential;
    assert_true(fail_each_call(attempt, destroy, made, &potential) > 100);
    free(made);
}

static int run_all(void)
{
    const struct CMUnitTest emulated[] = {cmocka_unit_test(each_driver_call_may_fail)};
    emulator.allows_legacy_stream = true; /* an assembler clears its scratch on it */
    return run_value_tests() + run_frame_tests() + run_error_tests() + run_ensemble_tests() +
           cmocka_run_group_tests(emulated, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_emulator(PROVIDER, run_all, argc, argv);
}
