/* A CUDA provider's host code, on a mock driver, so that it is tested without a GPU. */
#include "mock_gpu.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char module[4096];
static problem subject;
static bare_host host;
static cubridge_assembler assembler;
static int stream; /* only its address matters */

static int make_subject(void **state)
{
    (void)state;
    subject = problem_make(CUBRIDGE_F64, (recipe){.nframes = 30, .nloc = 9, .nnei = 40});
    subject.args.stream = &stream;
    return 0;
}

static int free_subject(void **state)
{
    (void)state;
    problem_free(&subject);
    return 0;
}

static cubridge_status start(mock_gpu kind, outcome *result)
{
    mock = kind;
    host = (bare_host){.resolve = mock_function};
    assembler = (cubridge_assembler){0};
    cubridge_status status = bare_open(&host, module, result);
    return status == CUBRIDGE_OK ? bare_create(&host, &subject, &assembler, result) : status;
}

static void finish(void)
{
    mock.failing_call = 0;
    cubridge_assembler_destroy(&assembler);
    bare_close(&host);
    assert_int_equal(mock.blocks, 0);
    assert_int_equal(mock.modules, 0);
    assert_int_equal(mock.pushed_contexts, 0);
    assert_int_equal(mock.retained_contexts, 0);
}

/* Queues the subject on device arrays, of which `on_host` is left behind, and waits. */
static cubridge_status run_in_place(array_name on_host, outcome *result)
{
    char *arrays[ARRAYS];
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        arrays[array] =
            array == on_host ? subject.arrays[array] : mock_allocate(array_bytes(&subject, array));
    cubridge_assemble_args args = subject.args;
    use_arrays(&args, arrays);
    args.memory = CUBRIDGE_DEVICE;

    mock_gpu before = mock;
    cubridge_status status = cubridge_assemble(&assembler, &args, as_report(result));
    assert_int_equal(mock.allocations, before.allocations);
    assert_int_equal(mock.waits, before.waits);
    if (status == CUBRIDGE_OK) {
        assert_ptr_equal(mock.last_stream, &stream);
        status = cubridge_assembler_wait(&assembler, &stream, as_report(result));
    }

    mock.work_in_flight = false;
    for (array_name array = NET_DERIV; array < ARRAYS; array++)
        if (array != on_host)
            mock_free(arrays[array]);
    return status;
}

static cubridge_status use_everything(mock_gpu kind, outcome *result)
{
    cubridge_status status = start(kind, result);
    if (status == CUBRIDGE_OK)
        status = cubridge_assemble(&assembler, &subject.args, as_report(result));
    if (status == CUBRIDGE_OK)
        status = run_in_place(ARRAYS, result);
    finish();
    return status;
}

TEST(any_failing_driver_call_is_named_and_leaks_nothing)
{
    for (int cooperative = 0; cooperative < 2; cooperative++) {
        mock_gpu kind = {.cooperative = cooperative};
        cubridge_status status = CUBRIDGE_OK;
        do {
            outcome result = {CUBRIDGE_OK};
            kind.failing_call++;
            status = use_everything(kind, &result);
            assert_int_equal(status, result.status);
            assert_int_equal(status != CUBRIDGE_OK, mock.failed_function != NULL);
            if (mock.failed_function)
                assert_contains(result.message, mock.failed_function);
        } while (status != CUBRIDGE_OK);
        assert_true(kind.failing_call > 50);
    }
}

TEST(a_batch_of_frames_is_one_launch)
{
    assert_int_equal(start((mock_gpu){.cooperative = true}, NULL), CUBRIDGE_OK);
    assert_int_equal(run_in_place(ARRAYS, NULL), CUBRIDGE_OK);
    assert_int_equal(mock.frames_launched, 30);
    assert_int_equal(mock.launches, 30 / MOCK_RESIDENT_BLOCKS + 1);
    assert_int_equal(mock.cooperative_launches, mock.launches);
    finish();
}

TEST(part_of_a_gpu_gets_ordinary_launches)
{
    mock_gpu shared = {.cooperative = true, .only_part_is_available = true};
    assert_int_equal(use_everything(shared, NULL), CUBRIDGE_OK);
    assert_int_equal(mock.cooperative_launches, 0);
    assert_int_equal(mock.refused_launches, 1);
    assert_true(mock.launches > 0);
}

TEST(a_host_array_passed_as_a_device_array_is_refused)
{
    outcome result = {CUBRIDGE_OK};
    assert_int_equal(start((mock_gpu){0}, NULL), CUBRIDGE_OK);
    assert_int_equal(run_in_place(ARRAYS, NULL), CUBRIDGE_OK);
    mock.launches = 0;
    for (int attempt = 0; attempt < 2; attempt++)
        assert_int_equal(run_in_place(NLIST, &result), CUBRIDGE_INVALID_ARGUMENT);
    assert_contains(result.message, "nlist is not memory that GPU 0 can reach");
    assert_int_equal(mock.launches, 0);
    finish();
}

static bool child_is_refused_without_a_driver_call(void)
{
    int calls = mock.calls;
    cubridge_assembler another;
    bool refused = cubridge_assemble(&assembler, &subject.args, NULL) == CUBRIDGE_FORKED &&
                   cubridge_assembler_wait(&assembler, NULL, NULL) == CUBRIDGE_FORKED &&
                   bare_create(&host, &subject, &another, NULL) == CUBRIDGE_FORKED;
    cubridge_assembler_destroy(&assembler);
    bare_close(&host);
    return refused && mock.calls == calls && mock.retained_contexts == 1 && mock.blocks == 1;
}

TEST(a_forked_child_never_reaches_the_driver)
{
    assert_int_equal(start((mock_gpu){0}, NULL), CUBRIDGE_OK);
    pid_t child = fork();
    if (child == 0)
        _exit(!child_is_refused_without_a_driver_call());
    int childs_status = -1;
    assert_int_equal(waitpid(child, &childs_status, 0), child);
    assert_int_equal(childs_status, 0);
    finish();
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *name = strrchr(argv[0], '/');
    snprintf(module, sizeof module, "%.*s../lib/cubridge/cubridge-" PROVIDER ".so",
             name ? (int)(name + 1 - argv[0]) : 0, argv[0]);
    const struct CMUnitTest host_code[] = {
        cmocka_unit_test(any_failing_driver_call_is_named_and_leaks_nothing),
        cmocka_unit_test(a_batch_of_frames_is_one_launch),
        cmocka_unit_test(part_of_a_gpu_gets_ordinary_launches),
        cmocka_unit_test(a_host_array_passed_as_a_device_array_is_refused),
        cmocka_unit_test(a_forked_child_never_reaches_the_driver),
    };
    return cmocka_run_group_tests(host_code, make_subject, free_subject) != 0;
}
