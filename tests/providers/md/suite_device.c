/* What only a CUDA provider does, on a real GPU or an emulated one. */
#include "tests/providers/md/suite.h"

#include <cuda.h>
#include <stdlib.h>

#define FUNCTIONS(X)             \
    X(cuCtxGetCurrent)           \
    X(cuCtxSetCurrent)           \
    X(cuDevicePrimaryCtxRelease) \
    X(cuDevicePrimaryCtxRetain)  \
    X(cuMemAlloc)                \
    X(cuMemFree)                 \
    X(cuMemcpyAsync)             \
    X(cuStreamCreate)            \
    X(cuStreamDestroy)           \
    X(cuStreamSynchronize)

/* The application's side. */
static struct {
#define DECLARE_FIELD(function) __typeof__(function) *(function);
    FUNCTIONS(DECLARE_FIELD)
    CUcontext context;
    CUstream stream;
    vec3 *positions, *forces;
} own;

#define assert_driver(call) assert_int_equal(own.call, CUDA_SUCCESS)

static int attach(void **state)
{
    (void)state;
#define QUOTE(text) #text
#define SYMBOL(function) {QUOTE(function), &own.function},
    const cubridge_symbol symbols[] = {FUNCTIONS(SYMBOL)};
    cubridge_request driver = {sizeof driver, "cuda", .symbols = symbols,
                               .symbol_count = sizeof symbols / sizeof symbols[0]};
    assert_ok(cubridge_load(NULL, &driver, 1, report));
    assert_driver(cuDevicePrimaryCtxRetain(&own.context, cubridge_context_info(provider)->device));
    assert_driver(cuCtxSetCurrent(own.context));
    assert_driver(cuStreamCreate(&own.stream, CU_STREAM_NON_BLOCKING));
    CUdeviceptr block = 0;
    assert_driver(cuMemAlloc(&block, sizeof(vec3[2][MAX_ATOMS])));
    memcpy(&own.positions, &block, sizeof block);
    own.forces = own.positions + MAX_ATOMS;
    return 0;
}

static int detach(void **state)
{
    (void)state;
    assert_driver(cuMemFree((CUdeviceptr)own.positions));
    assert_driver(cuStreamDestroy(own.stream));
    assert_driver(cuCtxSetCurrent(NULL));
    assert_driver(cuDevicePrimaryCtxRelease(cubridge_context_info(provider)->device));
    return 0;
}

/* The upload is not waited for. */
static cubridge_status evaluate_on_device(const cubridge_md *md, const vec3 *positions,
                                          vec3 *forces)
{
    size_t bytes = (size_t)warm_sample()->system.atom_count * sizeof *forces;
    cubridge_md_evaluation request = {sizeof request, CUBRIDGE_DEVICE, own.stream,
                                      (double *)own.positions, .forces = (double *)own.forces};
    assert_driver(
        cuMemcpyAsync((CUdeviceptr)own.positions, (CUdeviceptr)positions, bytes, own.stream));
    cubridge_status status = cubridge_md_evaluate(md, &request, report);
    assert_driver(cuMemcpyAsync((CUdeviceptr)forces, (CUdeviceptr)own.forces, bytes, own.stream));
    assert_driver(cuStreamSynchronize(own.stream));
    return status;
}

TEST(device_pointers_give_the_bits_of_host_pointers)
{
    vec3 on_host[MAX_ATOMS], on_device[MAX_ATOMS];
    cubridge_md host_fed = start(warm_sample());
    cubridge_md device_fed = start(warm_sample());
    evaluate(&host_fed, warm_state()->positions, on_host);
    assert_ok(evaluate_on_device(&device_fed, warm_state()->positions, on_device));
    assert_memory_equal(on_device, on_host,
                        (size_t)warm_sample()->system.atom_count * sizeof(vec3));

    CUcontext current = NULL;
    assert_driver(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, own.context);
    cubridge_md_destroy(&host_fed);
    cubridge_md_destroy(&device_fed);
}

TEST(first_positions_on_the_device_are_checked_for_split_molecules)
{
    sample *subject = sample_of_everything();
    static vec3 forces[MAX_ATOMS];
    cubridge_md md;
    subject->positions[subject->constraints[0][1]].x += subject->system.box[0][0];
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    evaluate_on_device(&md, subject->positions, forces);
    assert_contains(cubridge_report_text(report, CUBRIDGE_WARNING), "warning[split-molecule]");
    cubridge_report_clear(report);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(a_bad_position_on_the_device_is_named)
{
    vec3 forces[MAX_ATOMS];
    cubridge_md md = start(warm_sample());
    snapshot *spoilt = take_snapshot(&md);
    spoilt->positions[12].y = NAN;
    spoilt->positions[40].x = 1e300;
    assert_fails(evaluate_on_device(&md, spoilt->positions, forces), CUBRIDGE_BLOWN_UP,
                 "atom 12 has a position");
    assert_true(isnan(forces[0].x));
    assert_ok(evaluate_on_device(&md, warm_state()->positions, forces));
    assert_true(isfinite(forces[0].x));
    free(spoilt);
    free(finish(md, 2));
}

TEST(charge_that_overflows_the_grid_is_an_error)
{
    sample *subject = sample_begin(CUBRIDGE_MD_PME, 1.5, 1);
    for (int i = 0; i < 400; i++)
        add_atom(subject, random_vector(subject, 0.02), 10, 1e-3, 0, 0);
    subject->nonbonded.ewald_tolerance = 1e-4;
    for (int fast = 0; fast < 2; fast++) {
        subject->nonbonded.flags = fast ? CUBRIDGE_MD_FAST_PME : 0;
        cubridge_md md = start(subject);
        assert_fails(cubridge_md_step(&md, 1, report), CUBRIDGE_BLOWN_UP,
                     "more charge than it can hold");
        cubridge_md_destroy(&md);
    }
    free(subject);
}

int run_device_tests(void)
{
    const struct CMUnitTest on_device[] = {
        cmocka_unit_test(device_pointers_give_the_bits_of_host_pointers),
        cmocka_unit_test(first_positions_on_the_device_are_checked_for_split_molecules),
        cmocka_unit_test(a_bad_position_on_the_device_is_named),
        cmocka_unit_test(charge_that_overflows_the_grid_is_an_error),
    };
    return cmocka_run_group_tests(on_device, attach, detach);
}
