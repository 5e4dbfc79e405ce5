/* Calls on device arrays, as an application with CUDA work of its own makes them. */
#include "tests/providers/infer/suite.h"

/* CUresult and CUdevice are int. Handles are pointers, and so is CUdeviceptr in all but name. */
#define GPU_FUNCTIONS(X)                                                               \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                            \
    X(cuDevicePrimaryCtxRelease_v2, int device)                                        \
    X(cuCtxSetCurrent, void *context)                                                  \
    X(cuStreamCreate, void **stream, unsigned flags)                                   \
    X(cuStreamDestroy_v2, void *stream)                                                \
    X(cuStreamSynchronize, void *stream)                                               \
    X(cuMemAlloc_v2, void **block, size_t bytes)                                       \
    X(cuMemFree_v2, void *block)                                                       \
    X(cuMemcpyAsync, void *to, const void *from, size_t bytes, void *stream)           \
    X(cuStreamBeginCapture_v2, void *stream, int mode)                                 \
    X(cuStreamEndCapture, void *stream, void **graph)                                  \
    X(cuGraphInstantiateWithFlags, void **made, void *graph, unsigned long long flags) \
    X(cuGraphLaunch, void *made, void *stream)                                         \
    X(cuGraphExecDestroy, void *made)                                                  \
    X(cuGraphDestroy, void *graph)

#define FIELD(function, ...) int (*(function))(__VA_ARGS__);
#define SYMBOL(function, ...) {#function, &gpu.function, true},
#define assert_driver(call) assert_int_equal(gpu.call, 0)

static struct {
    GPU_FUNCTIONS(FIELD)
} gpu;

enum { NON_BLOCKING = 1, THREAD_LOCAL_CAPTURE = 1 };
enum { MODELS = 2, FRAMES = 10, ATOMS = 12, OWN_ATOMS = 9 };

typedef struct inputs {
    double x[FRAMES][ATOMS][3], cells[FRAMES][3][3];
    int64_t starts[OWN_ATOMS + 1];
    int32_t neighbours[OWN_ATOMS * ATOMS];
} inputs;

typedef struct results {
    double energy[FRAMES], atom_energy[FRAMES * ATOMS], force[FRAMES][ATOMS][3], virial[FRAMES][9];
    double atom_virial[FRAMES][ATOMS][9], model_energy[FRAMES][MODELS];
    double model_force[FRAMES][MODELS][ATOMS][3], model_virial[FRAMES][MODELS][9];
} results;

typedef struct arrays {
    inputs in;
    results out;
} arrays;

typedef enum layout { PERIODIC, WITH_GHOSTS, WITH_LIST, LAYOUT_COUNT } layout;

static generated *made[MODELS];
static cubridge_potential potential;
static int32_t types[ATOMS];
static arrays host, *device;
static void *streams[2];

static void make_inputs(uint64_t seed)
{
    memset(&host, 0, sizeof host);
    for (int i = 0; i < FRAMES; i++, seed++) {
        frame atoms = random_frame(ATOMS, 6 + 0.1 * (double)seed, true, seed);
        memcpy(host.in.x[i], atoms.x, sizeof host.in.x[i]);
        memcpy(host.in.cells[i], atoms.cell, sizeof atoms.cell);
    }
    for (int32_t i = 0; i < OWN_ATOMS * ATOMS; i++)
        host.in.neighbours[i] = i % ATOMS;
    for (int64_t i = 0; i <= OWN_ATOMS; i++)
        host.in.starts[i] = i * ATOMS;
}

static cubridge_infer_args args_in(arrays *place, layout kind, int32_t frames)
{
    results *out = &place->out;
    return (cubridge_infer_args){
        .size = sizeof(cubridge_infer_args),
        .nframes = frames,
        .nloc = kind == PERIODIC ? ATOMS : OWN_ATOMS,
        .nall = ATOMS,
        .coordinates = (double *)place->in.x,
        .types = types,
        .cells = kind == PERIODIC ? (double *)place->in.cells : NULL,
        .neighbour_starts = kind == WITH_LIST ? place->in.starts : NULL,
        .neighbours = kind == WITH_LIST ? place->in.neighbours : NULL,
        .energy = out->energy,
        .atom_energy = out->atom_energy,
        .force = (double *)out->force,
        .virial = (double *)out->virial,
        .atom_virial = (double *)out->atom_virial,
        .model_energy = (double *)out->model_energy,
        .model_force = (double *)out->model_force,
        .model_virial = (double *)out->model_virial,
        .memory = place == device ? CUBRIDGE_DEVICE : CUBRIDGE_HOST,
        .stream = streams[0],
    };
}

static void upload(void)
{
    assert_driver(cuMemcpyAsync(device, &host, sizeof host, streams[0]));
}

static results download(void *stream)
{
    results copy;
    assert_driver(cuMemcpyAsync(&copy, &device->out, sizeof copy, stream));
    assert_driver(cuStreamSynchronize(stream));
    return copy;
}

static void run(arrays *place, layout kind, int32_t frames)
{
    cubridge_infer_args args = args_in(place, kind, frames);
    assert_ok(cubridge_infer(&potential, &args, report));
}

static void assert_device_has_the_hosts_bits(layout kind, int32_t frames, void *stream)
{
    results found = download(stream);
    assert_ok(cubridge_potential_wait(&potential, stream, report));
    run(&host, kind, frames);
    assert_true(host.out.force[frames - 1][0][0] != 0);
    assert_same_bits(found, host.out);
}

TEST(device_arrays_give_the_bits_of_host_arrays)
{
    for (layout kind = PERIODIC; kind < LAYOUT_COUNT; kind++) {
        for (int32_t frames = 1; frames <= FRAMES; frames += FRAMES - 1) {
            make_inputs((uint64_t)frames + kind);
            upload();
            run(device, kind, frames);
            assert_device_has_the_hosts_bits(kind, frames, streams[0]);
        }
    }
}

TEST(device_calls_keep_their_order_across_streams_and_types)
{
    make_inputs(2);
    upload();
    for (int call = 0; call < 6; call++) {
        types[0] = call == 1;
        cubridge_infer_args args = args_in(device, PERIODIC, 1);
        args.stream = streams[call % 2];
        assert_ok(cubridge_infer(&potential, &args, report));
    }
    assert_device_has_the_hosts_bits(PERIODIC, 1, streams[1]);
}

#define FAULT_COMES_AT_THE_WAIT(change, kind, status, message)                                  \
    do {                                                                                        \
        make_inputs(3);                                                                         \
        (change);                                                                               \
        upload();                                                                               \
        run(device, kind, 3);                                                                   \
        make_inputs(3);                                                                         \
        run(&host, kind, 3);                                                                    \
        assert_fails(cubridge_potential_wait(&potential, streams[0], report), status, message); \
        assert_ok(cubridge_potential_wait(&potential, streams[0], report));                     \
        found = download(streams[0]);                                                           \
        assert_true(isnan(found.energy[1]) && isnan(found.model_force[1][1][ATOMS - 1][2]));    \
    } while (0)

TEST(a_fault_in_device_arrays_comes_at_the_wait_and_spoils_only_its_frame)
{
    results found;
    inputs *in = &host.in;
    FAULT_COMES_AT_THE_WAIT(in->x[1][4][2] = NAN, WITH_GHOSTS, CUBRIDGE_NOT_FINITE,
                            "atom 4 of frame 1 has the coordinate nan");
    assert_same_bits(found.force[0], host.out.force[0]);
    assert_same_bits(found.force[2], host.out.force[2]);
    FAULT_COMES_AT_THE_WAIT((in->x[2][0][0] = 2e9, memset(in->cells[1][2], 0, 3 * sizeof(double))),
                            PERIODIC, CUBRIDGE_INVALID_ARGUMENT, "the cell of frame 1");
    FAULT_COMES_AT_THE_WAIT(memcpy(in->x[1][7], in->x[1][2], 3 * sizeof(double)), PERIODIC,
                            CUBRIDGE_NOT_FINITE, "atoms 2 and 7 of frame 1 are in the same place");
    FAULT_COMES_AT_THE_WAIT(in->neighbours[ATOMS] = ATOMS, WITH_LIST, CUBRIDGE_INDEX_OUT_OF_RANGE,
                            "atom 1 has the neighbour 12");
    FAULT_COMES_AT_THE_WAIT(in->starts[3] = 0, WITH_LIST, CUBRIDGE_INVALID_ARGUMENT,
                            "the neighbours of atom 2 are from 24 up to 0");
    FAULT_COMES_AT_THE_WAIT((in->starts[3] = 1LL << 40, in->starts[4] = in->starts[3] + 1),
                            WITH_LIST, CUBRIDGE_INVALID_ARGUMENT,
                            "atom 2 are from 24 up to 1099511627776");
}

TEST(arrays_in_the_wrong_memory_are_refused)
{
    cubridge_infer_args args = args_in(device, PERIODIC, 1);
    args.types = device->in.neighbours;
    assert_fails(cubridge_infer(&potential, &args, report), CUBRIDGE_INVALID_ARGUMENT,
                 "types is in the GPU's memory");
    args = args_in(device, PERIODIC, 1);
    args.virial = host.out.virial[0];
    /* Some GPUs reach all of the host's memory. */
    cubridge_status status = cubridge_infer(&potential, &args, report);
    if (status != CUBRIDGE_OK)
        assert_fails(status, CUBRIDGE_INVALID_ARGUMENT, "virial is not memory that GPU");
}

TEST(a_device_call_with_no_own_atoms_gives_zeros)
{
    make_inputs(4);
    upload();
    cubridge_infer_args args = args_in(device, WITH_GHOSTS, 2);
    args.atom_energy = NULL;
    assert_ok(cubridge_infer(&potential, &args, report));
    args.nloc = 0;
    args.stream = streams[1];
    assert_ok(cubridge_infer(&potential, &args, report));
    assert_ok(cubridge_potential_wait(&potential, streams[1], report));
    results found = download(streams[0]), zeros = {0};
    assert_same_bits(found, zeros);
}

TEST(a_captured_device_call_follows_new_coordinates_and_cells)
{
    if (!gpu.cuGraphInstantiateWithFlags)
        skip();
    void *graph = NULL, *executable = NULL;
    make_inputs(5);
    run(&host, PERIODIC, 2);
    assert_driver(cuStreamBeginCapture_v2(streams[0], THREAD_LOCAL_CAPTURE));
    cubridge_infer_args other = args_in(device, WITH_GHOSTS, 2);
    assert_fails(cubridge_infer(&potential, &other, report), CUBRIDGE_INVALID_ARGUMENT,
                 "the stream is being captured");
    run(device, PERIODIC, 2);
    assert_driver(cuStreamEndCapture(streams[0], &graph));
    assert_driver(cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (uint64_t seed = 6; seed < 8; seed++) {
        make_inputs(seed);
        upload();
        assert_driver(cuGraphLaunch(executable, streams[0]));
        assert_device_has_the_hosts_bits(PERIODIC, 2, streams[0]);
    }
    assert_driver(cuGraphExecDestroy(executable));
    assert_driver(cuGraphDestroy(graph));
}

static int start(void **state)
{
    (void)state;
    const cubridge_symbol symbols[] = {GPU_FUNCTIONS(SYMBOL)};
    const cubridge_request request = {sizeof request, "cuda", .symbols = symbols,
                                      .symbol_count = sizeof symbols / sizeof *symbols};
    assert_ok(cubridge_load(NULL, &request, 1, report));
    void *context = NULL;
    assert_driver(cuDevicePrimaryCtxRetain(&context, cubridge_context_info(provider)->device));
    assert_driver(cuCtxSetCurrent(context));
    assert_driver(cuStreamCreate(&streams[0], NON_BLOCKING));
    assert_driver(cuStreamCreate(&streams[1], NON_BLOCKING));
    assert_driver(cuMemAlloc_v2((void **)&device, sizeof *device));

    recipe other = usual_recipe();
    other.activation = CUBRIDGE_GELU;
    made[0] = generate(usual_recipe());
    made[1] = generate(other);
    const cubridge_dp_model *models[MODELS] = {&made[0]->model, &made[1]->model};
    cubridge_infer_config config = {sizeof config, CUBRIDGE_F32, CUBRIDGE_INFER_GRAPHS};
    assert_ok(
        cubridge_potential_create_ensemble(provider, models, MODELS, &config, &potential, report));
    for (int32_t atom = 0; atom < ATOMS; atom++)
        types[atom] = atom == 5 ? -1 : atom % TYPES;
    return 0;
}

static int stop(void **state)
{
    (void)state;
    cubridge_potential_destroy(&potential);
    free(made[0]);
    free(made[1]);
    assert_driver(cuMemFree_v2(device));
    assert_driver(cuStreamDestroy_v2(streams[0]));
    assert_driver(cuStreamDestroy_v2(streams[1]));
    assert_driver(cuCtxSetCurrent(NULL));
    assert_driver(cuDevicePrimaryCtxRelease_v2(cubridge_context_info(provider)->device));
    return 0;
}

int run_device_tests(void)
{
    const struct CMUnitTest on_device[] = {
        cmocka_unit_test(device_arrays_give_the_bits_of_host_arrays),
        cmocka_unit_test(device_calls_keep_their_order_across_streams_and_types),
        cmocka_unit_test(a_fault_in_device_arrays_comes_at_the_wait_and_spoils_only_its_frame),
        cmocka_unit_test(arrays_in_the_wrong_memory_are_refused),
        cmocka_unit_test(a_device_call_with_no_own_atoms_gives_zeros),
        cmocka_unit_test(a_captured_device_call_follows_new_coordinates_and_cells),
    };
    return cmocka_run_group_tests(on_device, start, stop);
}
