/* Inference on a real GPU. */
#include "tests/providers/infer/suite.h"

#include <pthread.h>
#include <stdatomic.h>

enum { HOPPER_MULTIPROCESSORS = 132 };

TEST(a_batch_of_frames_that_are_mostly_ghosts_takes_no_more_memory_than_one)
{
    enum { FRAMES = 4, ATOMS = 1500000 };
    double *x = calloc((size_t)FRAMES * ATOMS, 3 * sizeof *x), energies[FRAMES] = {0};
    int32_t *types = calloc(ATOMS, sizeof *types);
    memset(types + 1, 0xFF, (ATOMS - 1) * sizeof *types);
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F64, 0);
    cubridge_infer_facts facts[2] = {{sizeof *facts}, {sizeof *facts}};
    for (int i = 0; i < 2; i++) {
        cubridge_infer_args args = {sizeof args, i ? FRAMES : 1,    1, ATOMS, x,
                                    types,       .energy = energies};
        assert_ok(cubridge_infer(&potential, &args, report));
        assert_ok(cubridge_potential_describe(&potential, &facts[i], report));
    }
    assert_int_equal(facts[1].memory_bytes, facts[0].memory_bytes);
    assert_true(energies[0] != 0 && energies[FRAMES - 1] == energies[0]);
    cubridge_potential_destroy(&potential);
    free(made);
    free(types);
    free(x);
}

static struct {
    int (*retain)(void **context, int device), (*release)(int device);
    int (*enter)(void *context), (*wait)(void);
    atomic_int waits, failures;
    atomic_bool is_finished;
} other;

static void *keep_waiting_for_the_device(void *context)
{
    other.failures += other.enter(context) != 0;
    for (; !other.is_finished; other.waits++)
        other.failures += other.wait() != 0;
    return NULL;
}

/* CUDA fails such a wait while any stream is being captured. Each shape here comes often enough for
 * a graph. */
TEST(another_thread_may_wait_for_the_device_unless_graphs_are_asked_for)
{
    const cubridge_symbol symbols[] = {{"cuDevicePrimaryCtxRetain", &other.retain},
                                       {"cuDevicePrimaryCtxRelease_v2", &other.release},
                                       {"cuCtxSetCurrent", &other.enter},
                                       {"cuCtxSynchronize", &other.wait}};
    const cubridge_request request = {sizeof request, "cuda", .symbols = symbols,
                                      .symbol_count = sizeof symbols / sizeof *symbols};
    const int device = cubridge_context_info(provider)->device;
    void *context = NULL;
    pthread_t thread;
    assert_ok(cubridge_load(NULL, &request, 1, report));
    assert_int_equal(other.retain(&context, device), 0);
    generated *made = generate(usual_recipe());
    cubridge_potential potential = create(made, CUBRIDGE_F32, 0);
    assert_int_equal(pthread_create(&thread, NULL, keep_waiting_for_the_device, context), 0);
    for (int32_t call = 0; call < 50 || !other.waits; call++) {
        frame atoms = random_frame(4 + call / 5 % 10, 7, true, 1);
        infer(&potential, &atoms);
    }
    other.is_finished = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(other.failures, 0);
    cubridge_potential_destroy(&potential);
    cubridge_report_clear(report);
    assert_int_equal(other.release(device), 0);
    free(made);
}

static int run_all(void)
{
    const struct CMUnitTest on_gpu[] = {
        cmocka_unit_test(a_batch_of_frames_that_are_mostly_ghosts_takes_no_more_memory_than_one),
        cmocka_unit_test(another_thread_may_wait_for_the_device_unless_graphs_are_asked_for)};
    return run_value_tests() + run_frame_tests() + run_error_tests() + run_ensemble_tests() +
           run_device_tests() + run_large_frame_tests(HOPPER_MULTIPROCESSORS) +
           cmocka_run_group_tests(on_gpu, NULL, NULL);
}

int main(int argc, char **argv)
{
    return run_on_provider(PROVIDER, CUBRIDGE_INFER, run_all, argc, argv);
}
