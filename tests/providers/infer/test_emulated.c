/* Inference on the emulated GPU, which aborts on any misuse of the driver or of cuBLASLt. */
#include "tests/providers/infer/suite.h"
#include "tests/support/emulator/harness.h"

/* The second frame is larger, so that the scratch memory grows, though by less than the assembler's
 * margin: one that is replaced cannot free its memory in a context that it fails to enter. Only
 * that frame is large enough for the fused fitting net. */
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
    generated *made = generate((recipe){{1, 1, 1}, {2}, {64}, 1, CUBRIDGE_TANH});
    cubridge_potential potential;
    assert_true(fail_each_call(attempt, destroy, made, &potential) > 100);
    free(made);
}

TEST(a_small_frame_settles_to_two_launches_and_a_graph)
{
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, CUBRIDGE_INFER_GRAPHS);
    frame atoms = random_frame(6, 5, true, 1);
    for (int call = 0; call < 4; call++)
        infer(&potential, &atoms);
    emulator.counts = (emulator_counts){0};
    atoms.cell[0][0] += 0.5;
    infer(&potential, &atoms);
    assert_int_equal(emulator.counts.kernel_launches, 2);
    assert_int_equal(emulator.counts.graph_launches, 1);
    assert_int_equal(emulator.counts.waits, 1);
    assert_int_equal(emulator.counts.copies + emulator.counts.instantiations, 0);
    cubridge_potential_destroy(&potential);
    free(made);
}

static bool is_capturing;
static int64_t failing_call_of_capture;

static void follow_captures(const char *function)
{
    if (strstr(function, "BeginCapture") && !is_capturing) {
        is_capturing = true;
        emulator.failing_call = emulator.counts.calls + failing_call_of_capture;
    }
}

TEST(a_potential_whose_graph_fails_or_is_not_asked_for_does_without)
{
    generated *made = generate((recipe){{1, 1, 1}, {2}, {3}, 1, CUBRIDGE_TANH});
    frame atoms = random_frame(3, 5, true, 1);
    const char *failed = "";
    for (int64_t call = 0; !strstr(failed, "Instantiate"); call++) {
        cubridge_potential potential = create(made, CUBRIDGE_F32, call ? CUBRIDGE_INFER_GRAPHS : 0);
        outputs first = infer(&potential, &atoms), last;
        emulator.counts = (emulator_counts){0};
        is_capturing = false;
        failing_call_of_capture = call;
        emulator.keeps_failing = false;
        emulator.observe = follow_captures;
        for (int i = 0; i < 5; i++) {
            last = infer(&potential, &atoms);
            assert_same_bits(last, first);
        }
        failed = emulator.failed_function ? emulator.failed_function : "";
        assert_int_equal(is_capturing, call > 0);
        assert_int_equal(emulator.counts.graph_launches, 0);
        assert_null(cubridge_report_error(report));
        emulator.observe = NULL;
        emulator.failed_function = NULL;
        emulator.failing_call = 0;
        cubridge_potential_destroy(&potential);
    }
    cubridge_report_clear(report);
    free(made);
}

TEST(f64_on_a_gpu_that_is_slow_at_it_is_warned_of_once)
{
    generated *made = generate(usual_recipe());
    frame atoms = random_frame(4, 5, true, 1);
    for (int i = 0; i < 4; i++) {
        emulator.has_slow_doubles = i < 2;
        cubridge_report_clear(report);
        cubridge_potential potential = create(made, i % 2 ? CUBRIDGE_F64 : CUBRIDGE_F32, 0);
        const char *warning = cubridge_report_text(report, CUBRIDGE_WARNING);
        assert_int_equal(strstr(warning, "64 times as fast in f32") != NULL, i == 1);
        cubridge_report_clear(report);
        infer(&potential, &atoms);
        assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
        cubridge_potential_destroy(&potential);
    }
    free(made);
}

static int fused_launches;

static void count_fused_launches(const char *function)
{
    fused_launches += strcmp(function, "infer_fit") == 0;
}

static bool is_fused(const generated *made, cubridge_precision precision, int32_t atom_count,
                     uint32_t flags)
{
    cubridge_potential potential = create(made, precision, flags);
    frame atoms = random_frame(atom_count, 9, false, 1);
    fused_launches = 0;
    emulator.observe = count_fused_launches;
    infer(&potential, &atoms);
    emulator.observe = NULL;
    cubridge_potential_destroy(&potential);
    return fused_launches == 1;
}

TEST(the_fused_net_needs_its_own_code_and_enough_atoms_and_must_keep_the_accuracy)
{
    generated *made = generate((recipe){{9, 9, 9}, {2}, {64}, 1, CUBRIDGE_TANH});
    generated *narrow = generate((recipe){{9, 9, 9}, {2}, {64, 63}, 1, CUBRIDGE_TANH});
    const int32_t few = 8 * emulator.multiprocessors;
    assert_true(is_fused(made, CUBRIDGE_F32, few + 1, 0));
    assert_false(is_fused(made, CUBRIDGE_F32, few, 0));
    assert_false(is_fused(made, CUBRIDGE_F32, few + 1, CUBRIDGE_INFER_TF32));
    assert_true(is_fused(made, CUBRIDGE_F64, 5 * few + 1, CUBRIDGE_INFER_TF32));
    assert_false(is_fused(narrow, CUBRIDGE_F32, few + 1, 0));
    assert_true(is_fused(narrow, CUBRIDGE_F64, 5 * few + 1, 0));
    emulator.has_old_ptx = true;
    assert_false(is_fused(made, CUBRIDGE_F32, few + 1, 0));
    emulator.has_old_ptx = false;
    free(narrow);
    free(made);
}

TEST(a_narrow_net_with_a_long_descriptor_gets_no_streams)
{
    generated *made = generate((recipe){{1, 1, 1}, {128}, {2}, 128, CUBRIDGE_TANH});
    cubridge_potential potential = create(made, CUBRIDGE_F64, CUBRIDGE_INFER_NO_TABLE);
    cubridge_infer_facts facts = {sizeof facts};
    assert_ok(cubridge_potential_describe(&potential, &facts, report));
    assert_true(facts.memory_bytes < 16 << 20);
    cubridge_potential_destroy(&potential);
    free(made);
}

static int run_all(void)
{
    const struct CMUnitTest emulated[] = {
        cmocka_unit_test(each_driver_call_may_fail),
        cmocka_unit_test(a_small_frame_settles_to_two_launches_and_a_graph),
        cmocka_unit_test(a_potential_whose_graph_fails_or_is_not_asked_for_does_without),
        cmocka_unit_test(
            the_fused_net_needs_its_own_code_and_enough_atoms_and_must_keep_the_accuracy),
        cmocka_unit_test(a_narrow_net_with_a_long_descriptor_gets_no_streams),
        cmocka_unit_test(f64_on_a_gpu_that_is_slow_at_it_is_warned_of_once),
    };
    emulator.allows_legacy_stream = true; /* an assembler clears its scratch on it */
    return run_value_tests() + run_frame_tests() + run_error_tests() + run_ensemble_tests() +
           run_device_tests() + run_large_frame_tests(emulator.multiprocessors) +
           cmocka_run_group_tests(emulated, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_emulator(PROVIDER, run_all, argc, argv);
}
