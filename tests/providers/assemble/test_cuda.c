/* A CUDA provider on a real GPU: the common suite in several launch shapes, each compared with the
 * CPU's bits, and living beside an application's own CUDA work. */
#include "gpu.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *provider_under_test = PROVIDER;

static cubridge_context *cpu, *cuda;

/* Sessions that believe in a smaller GPU, and in one without cooperative launches. */
static bare_host narrow, phased;
static int pretended_multiprocessors, pretended_cooperation;

static CUresult pretend_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    CUresult result = gpu.cuDeviceGetAttribute(value, attribute, device);
    if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        *value = pretended_multiprocessors;
    if (attribute == CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)
        *value &= pretended_cooperation;
    return result;
}

static any_function *resolve_pretending(const char *symbol)
{
    bool replaced = strcmp(symbol, "cuDeviceGetAttribute") == 0;
    return replaced ? (any_function *)pretend_attribute : driver_function(symbol);
}

static void open_pretending(bare_host *host, int multiprocessors, bool cooperative)
{
    const cubridge_info *info = cubridge_context_info(cuda);
    pretended_multiprocessors = multiprocessors;
    pretended_cooperation = cooperative;
    *host = (bare_host){.info.device = info->device, .resolve = resolve_pretending};
    assert_int_equal(bare_open(host, info->module, NULL), CUBRIDGE_OK);
}

static outcome wait_for(const cubridge_assembler *assembler)
{
    cubridge_report *report = cubridge_report_create();
    return outcome_of(cubridge_assembler_wait(assembler, gpu.stream, report), report);
}

static outcome solve_in_place(problem *subject)
{
    mirror device = mirror_make(subject);
    cubridge_assembler assembler = assembler_for(cuda, subject, subject->args.nframes);
    assert_int_equal(cubridge_assemble(&assembler, &device.args, NULL), CUBRIDGE_OK);
    outcome result = wait_for(&assembler);
    mirror_download(&device);
    cubridge_assembler_destroy(&assembler);
    mirror_free(&device);
    return result;
}

static outcome solve_on_bare(const bare_host *host, problem *subject)
{
    outcome result = {CUBRIDGE_OK};
    cubridge_assembler assembler;
    poison_outputs(subject);
    assert_int_equal(bare_create(host, subject, &assembler, NULL), CUBRIDGE_OK);
    cubridge_assemble(&assembler, &subject->args, as_report(&result));
    cubridge_assembler_destroy(&assembler);
    return result;
}

outcome solve(problem *subject)
{
    problem expected = problem_copy(subject);
    outcome result = solve_on(cpu, &expected, 0);
    assert_same_outcome(solve_on(cuda, subject, 2), result);
    assert_same_bits(subject, &expected);
    assert_same_outcome(solve_on_bare(&narrow, subject), result);
    assert_same_bits(subject, &expected);
    assert_same_outcome(solve_on_bare(&phased, subject), result);
    assert_same_bits(subject, &expected);
    assert_same_outcome(solve_in_place(subject), result);
    assert_same_bits(subject, &expected);
    problem_free(&expected);
    return result;
}

static const recipe typical = {.nframes = 2, .nloc = 500, .ghosts = 50, .nnei = 70};

static CUgraphExec capture(const cubridge_assembler *assembler, const mirror *device)
{
    CUgraph graph = NULL;
    CUgraphExec replay = NULL;
    assert_driver(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    cubridge_status status = cubridge_assemble(assembler, &device->args, NULL);
    assert_driver(cuStreamEndCapture(gpu.stream, &graph));
    assert_int_equal(status, CUBRIDGE_OK);
    assert_driver(cuGraphInstantiateWithFlags(&replay, graph, 0));
    assert_driver(cuGraphDestroy(graph));
    return replay;
}

static void assert_replay_matches_cpu(CUgraphExec replay, const cubridge_assembler *assembler,
                                      const mirror *device)
{
    problem expected = problem_copy(device->host);
    mirror_upload(device);
    assert_driver(cuGraphLaunch(replay, gpu.stream));
    assert_same_outcome(wait_for(assembler), solve_on(cpu, &expected, 0));
    mirror_download(device);
    assert_same_bits(device->host, &expected);
    problem_free(&expected);
}

/* Capture forbids allocating and waiting, and this is the assembler's very first call. */
TEST(a_captured_graph_follows_its_data)
{
    problem subject = problem_make(PRECISION, typical);
    mirror device = mirror_make(&subject);
    cubridge_assembler assembler = assembler_for(cuda, &subject, 2);
    CUgraphExec replay = capture(&assembler, &device);

    const double forces[] = {1, 1e15, NAN, 1e-3};
    for (int i = 0; i < 4; i++) {
        set_slot(&subject, slot_at(&subject, 1, 123, 45), 6, forces[i], 1);
        assert_replay_matches_cpu(replay, &assembler, &device);
    }
    assert_driver(cuGraphExecDestroy(replay));
    cubridge_assembler_destroy(&assembler);
    mirror_free(&device);
    problem_free(&subject);
}

TEST(the_first_fault_stays_until_it_is_waited_for)
{
    problem subject = problem_make(CUBRIDGE_F32, typical);
    mirror device = mirror_make(&subject);
    cubridge_assembler assembler = assembler_for(cuda, &subject, 2);
    const size_t slots[] = {slot_at(&subject, 1, 9, 9), slot_at(&subject, 0, 1, 1)};
    for (int i = 0; i < 2; i++) {
        set_slot(&subject, slots[i], 0, NAN, 1);
        mirror_upload(&device);
        assert_int_equal(cubridge_assemble(&assembler, &device.args, NULL), CUBRIDGE_OK);
        assert_driver(cuCtxSynchronize());
        set_slot(&subject, slots[i], 0, 1, 1);
    }
    assert_int_equal(cubridge_assemble(&assembler, &subject.args, NULL), CUBRIDGE_OK);
    assert_contains(wait_for(&assembler).message, "frame 1, atom 9, slot 9");
    assert_int_equal(wait_for(&assembler).status, CUBRIDGE_OK);
    cubridge_assembler_destroy(&assembler);
    mirror_free(&device);
    problem_free(&subject);
}

TEST(a_thread_without_a_context_is_left_without_one)
{
    problem subject = problem_make(CUBRIDGE_F32, typical);
    CUcontext current = NULL;
    assert_driver(cuCtxSetCurrent(NULL));
    outcome result = solve_on(cuda, &subject, 0);
    assert_driver(cuCtxGetCurrent(&current));
    assert_driver(cuCtxSetCurrent(gpu.context));
    assert_null(current);
    assert_int_equal(result.status, CUBRIDGE_OK);
    assert_accurate(&subject);
    problem_free(&subject);
}

static int allocations, live_blocks;

static void *allocate_dirty(void *user, size_t bytes, cubridge_memory memory)
{
    (void)user;
    assert_int_equal(memory, CUBRIDGE_DEVICE);
    char *block = gpu_allocate(bytes);
    assert_driver(cuMemsetD8((CUdeviceptr)block, 0xA5, bytes));
    allocations++;
    live_blocks++;
    return block;
}

static void release(void *user, void *block, cubridge_memory memory)
{
    (void)user;
    assert_int_equal(memory, CUBRIDGE_DEVICE);
    gpu_free(block);
    live_blocks--;
}

TEST(scratch_and_staging_come_from_the_applications_allocator)
{
    cubridge_allocator allocator = {sizeof allocator, allocate_dirty, release};
    cubridge_context *context =
        open_provider((cubridge_options){.provider = PROVIDER, .allocator = &allocator});
    problem subject = problem_make(CUBRIDGE_F64, typical);
    assert_int_equal(solve_on(context, &subject, 2).status, CUBRIDGE_OK);
    assert_accurate(&subject);
    assert_int_equal(allocations, 2);
    assert_int_equal(live_blocks, 0);
    cubridge_close(context);
    problem_free(&subject);
}

TEST(a_host_array_passed_as_a_device_array_does_no_harm)
{
    problem subject = problem_make(CUBRIDGE_F32, typical);
    mirror device = mirror_make(&subject);
    cubridge_assembler assembler = assembler_for(cuda, &subject, 2);
    int reachable = 0;
    assert_driver(cuDeviceGetAttribute(&reachable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                                       cubridge_context_info(cuda)->device));
    device.args.rij = subject.args.rij;
    assert_int_equal(cubridge_assemble(&assembler, &device.args, NULL),
                     reachable ? CUBRIDGE_OK : CUBRIDGE_INVALID_ARGUMENT);
    assert_int_equal(wait_for(&assembler).status, CUBRIDGE_OK);
    cubridge_assembler_destroy(&assembler);
    mirror_free(&device);
    problem_free(&subject);
}

TEST(a_forked_child_gets_a_named_error)
{
    problem subject = problem_make(CUBRIDGE_F32, typical);
    cubridge_assembler assembler = assembler_for(cuda, &subject, 2);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        cubridge_status status = cubridge_assemble(&assembler, &subject.args, NULL);
        cubridge_assembler_destroy(&assembler);
        cubridge_close(cuda);
        _exit((int)status);
    }
    int childs_status = 0;
    assert_int_equal(waitpid(child, &childs_status, 0), child);
    assert_int_equal(childs_status, W_EXITCODE(CUBRIDGE_FORKED, 0));
    assert_int_equal(cubridge_assemble(&assembler, &subject.args, NULL), CUBRIDGE_OK);
    cubridge_assembler_destroy(&assembler);
    problem_free(&subject);
}

TEST(offsets_pass_two_to_the_32)
{
    size_t available = 0;
    size_t total = 0;
    assert_driver(cuMemGetInfo(&available, &total));
    if (available < HUGE_SLOTS * 21 * sizeof(float))
        skip();

    problem lone = lone_slot();
    mirror small = mirror_make(&lone);
    mirror huge = small;
    for (array_name input = NET_DERIV; input <= NLIST; input++) {
        size_t slot_bytes = array_bytes(&lone, input);
        size_t bytes = HUGE_SLOTS * slot_bytes;
        huge.arrays[input] = gpu_allocate(bytes);
        assert_driver(cuMemsetD8((CUdeviceptr)huge.arrays[input], 0xFF, bytes));
        gpu_copy(huge.arrays[input] + bytes - slot_bytes, lone.arrays[input], slot_bytes);
    }
    use_arrays(&huge.args, huge.arrays);
    cubridge_assembler assembler = assembler_for(cuda, &lone, 1);
    assert_int_equal(cubridge_assemble(&assembler, &huge.args, NULL), CUBRIDGE_OK);
    assert_int_equal(wait_for(&assembler).status, CUBRIDGE_OK);
    mirror_download(&huge);
    assert_lone_slot_was_last(&lone);

    cubridge_assembler_destroy(&assembler);
    for (array_name input = NET_DERIV; input <= NLIST; input++)
        gpu_free(huge.arrays[input]);
    mirror_free(&small);
    problem_free(&lone);
}

/* Any other failure to open is the provider's own. */
static bool machine_cannot_run_it(cubridge_status status)
{
    return status == CUBRIDGE_STUB_LIBRARY ||
           (status >= CUBRIDGE_DRIVER_MISSING && status <= CUBRIDGE_GPU_UNSUPPORTED);
}

int main(int argc, char **argv)
{
    cubridge_options options = {.size = sizeof options, .provider = PROVIDER};
    cubridge_report *report = cubridge_report_create();
    cubridge_status status = cubridge_open(&options, NULL, &cuda, report);
    fputs(cubridge_report_text(report, CUBRIDGE_ERROR), stdout);
    cubridge_report_destroy(report);
    if (status != CUBRIDGE_OK)
        return machine_cannot_run_it(status) ? SKIPPED : 1;

    cpu = open_provider((cubridge_options){.provider = "cpu"});
    gpu_attach(cubridge_context_info(cuda)->device);
    open_pretending(&narrow, 1, true);
    open_pretending(&phased, 1000, false);

    const struct CMUnitTest on_gpu[] = {
        IN_BOTH_PRECISIONS(a_captured_graph_follows_its_data),
        cmocka_unit_test(the_first_fault_stays_until_it_is_waited_for),
        cmocka_unit_test(a_thread_without_a_context_is_left_without_one),
        cmocka_unit_test(scratch_and_staging_come_from_the_applications_allocator),
        cmocka_unit_test(a_host_array_passed_as_a_device_array_does_no_harm),
        cmocka_unit_test(a_forked_child_gets_a_named_error),
        cmocka_unit_test(offsets_pass_two_to_the_32),
    };
    /* A pattern such as '*overflows*' picks tests, since racecheck is too slow for all. */
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failed = run_result_tests() + run_fault_tests() + run_argument_tests();
    failed += cmocka_run_group_tests(on_gpu, NULL, NULL);

    bare_close(&narrow);
    bare_close(&phased);
    cubridge_close(cuda);
    cubridge_close(cpu);
    return failed != 0;
}
