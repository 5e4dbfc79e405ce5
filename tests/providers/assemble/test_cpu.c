/* The CPU provider: the common suite on several thread counts and instruction sets, and what is
 * peculiar to running on the application's own processor. */
#include "suite.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#ifdef __SANITIZE_THREAD__
enum { THREAD_SANITIZER = 1 };
#elif defined(__has_feature)
enum { THREAD_SANITIZER = __has_feature(thread_sanitizer) };
#else
enum { THREAD_SANITIZER = 0 };
#endif

const char *provider_under_test = "cpu";

static const recipe for_threads = {.nloc = 3000, .ghosts = 100, .nnei = 12};

static cubridge_context *open_cpu(int threads)
{
    return open_provider((cubridge_options){.provider = "cpu", .threads = threads});
}

static outcome solve_with(const char *isa, int threads, problem *subject)
{
    setenv("CUBRIDGE_CPU_ISA", isa, 1);
    cubridge_context *context = open_cpu(threads);
    unsetenv("CUBRIDGE_CPU_ISA");
    outcome result = solve_on(context, subject, 0);
    cubridge_close(context);
    return result;
}

outcome solve(problem *subject)
{
    outcome result = solve_with("baseline", 1, subject);
    problem again = problem_copy(subject);
    assert_same_outcome(solve_with("avx2", 2, &again), result);
    assert_same_bits(&again, subject);
    assert_same_outcome(solve_with("avx512", 7, &again), result);
    assert_same_bits(&again, subject);
    problem_free(&again);
    return result;
}

static void flush_subnormals(void)
{
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
}

TEST(the_callers_rounding_neither_matters_nor_changes)
{
    problem plain = problem_make(PRECISION, for_threads);
    scale_frame(&plain, NET_DERIV, 0, PRECISION == CUBRIDGE_F32 ? 1e-37 : 1e-307);
    problem disturbed = problem_copy(&plain);
    assert_int_equal(solve_with("", 3, &plain).status, CUBRIDGE_OK);

    fesetround(FE_UPWARD);
    flush_subnormals();
    feclearexcept(FE_ALL_EXCEPT);
    outcome result = solve_with("", 3, &disturbed);
    int rounding = fegetround();
    int raised = fetestexcept(FE_UNDERFLOW);
    fesetenv(FE_DFL_ENV);

    assert_int_equal(result.status, CUBRIDGE_OK);
    assert_int_equal(rounding, FE_UPWARD);
    assert_int_equal(raised, 0);
    assert_same_bits(&disturbed, &plain);
    problem_free(&plain);
    problem_free(&disturbed);
}

TEST(an_assembler_works_on_both_sides_of_a_fork)
{
    if (THREAD_SANITIZER)
        skip(); /* it does not support new threads in the child */
    problem subject = problem_make(CUBRIDGE_F64, for_threads);
    cubridge_context *context = open_cpu(3);
    cubridge_assembler assembler = assembler_for(context, &subject, 0);
    assert_int_equal(cubridge_assemble(&assembler, &subject.args, NULL), CUBRIDGE_OK);
    problem again = problem_copy(&subject);
    poison_outputs(&again);

    pid_t child = fork();
    alarm(60);
    bool same = cubridge_assemble(&assembler, &again.args, NULL) == CUBRIDGE_OK &&
                memcmp(again.args.force, subject.args.force, array_bytes(&subject, FORCE)) == 0;
    cubridge_assembler_destroy(&assembler);
    cubridge_close(context);
    alarm(0);
    if (child == 0)
        _exit(!same);

    int childs_status = -1;
    assert_int_equal(waitpid(child, &childs_status, 0), child);
    assert_int_equal(childs_status, 0);
    assert_true(same);
    problem_free(&subject);
    problem_free(&again);
}

typedef struct caller {
    pthread_t thread;
    cubridge_assembler assembler;
    problem subject;
    int failures;
} caller;

static void *call_repeatedly(void *argument)
{
    caller *self = argument;
    for (int i = 0; i < 5; i++)
        self->failures +=
            cubridge_assemble(&self->assembler, &self->subject.args, NULL) != CUBRIDGE_OK;
    return NULL;
}

TEST(assemblers_of_one_context_are_independent)
{
    cubridge_context *context = open_cpu(2);
    caller callers[3] = {0};
    for (caller *each = callers; each < callers + 3; each++) {
        each->subject = problem_make(CUBRIDGE_F32, for_threads);
        each->assembler = assembler_for(context, &each->subject, 0);
        assert_int_equal(pthread_create(&each->thread, NULL, call_repeatedly, each), 0);
    }
    for (caller *each = callers; each < callers + 3; each++) {
        pthread_join(each->thread, NULL);
        assert_int_equal(each->failures, 0);
        assert_accurate(&each->subject);
        cubridge_assembler_destroy(&each->assembler);
        problem_free(&each->subject);
    }
    cubridge_close(context);
}

typedef struct allocation_counts {
    int allocations, live;
    bool exhausted;
} allocation_counts;

static void *allocate_dirty(void *user, size_t bytes, cubridge_memory memory)
{
    allocation_counts *counts = user;
    void *block = NULL;
    assert_int_equal(memory, CUBRIDGE_HOST);
    if (counts->exhausted || posix_memalign(&block, 256, bytes) != 0)
        return NULL;
    counts->allocations++;
    counts->live++;
    return memset(block, 0xA5, bytes);
}

static void release(void *user, void *block, cubridge_memory memory)
{
    assert_int_equal(memory, CUBRIDGE_HOST);
    ((allocation_counts *)user)->live--;
    free(block);
}

TEST(scratch_comes_from_the_applications_allocator)
{
    allocation_counts counts = {0};
    cubridge_allocator allocator = {sizeof allocator, allocate_dirty, release, &counts};
    cubridge_context *context =
        open_provider((cubridge_options){.provider = "cpu", .threads = 3, .allocator = &allocator});
    problem subject = problem_make(CUBRIDGE_F64, for_threads);
    assert_int_equal(solve_on(context, &subject, 0).status, CUBRIDGE_OK);
    assert_accurate(&subject);
    assert_int_equal(counts.allocations, 1);
    assert_int_equal(counts.live, 0);

    counts.exhausted = true;
    cubridge_assembler_config config = {sizeof config, CUBRIDGE_F32, 10};
    cubridge_assembler assembler;
    cubridge_report *report = cubridge_report_create();
    cubridge_status status = cubridge_assembler_create(context, &config, &assembler, report);
    assert_int_equal(outcome_of(status, report).status, CUBRIDGE_OUT_OF_MEMORY);
    cubridge_close(context);
    problem_free(&subject);
}

TEST(device_memory_is_refused)
{
    problem subject = problem_make(CUBRIDGE_F32, (recipe){.nloc = 1, .nnei = 1});
    subject.args.memory = CUBRIDGE_DEVICE;
    outcome result = solve(&subject);
    assert_int_equal(result.status, CUBRIDGE_INVALID_ARGUMENT);
    assert_contains(result.message, "device memory");
    problem_free(&subject);
}

TEST(an_unknown_instruction_set_is_refused)
{
    cubridge_options options = {.size = sizeof options, .provider = "cpu"};
    cubridge_context *context = NULL;
    cubridge_report *report = cubridge_report_create();
    setenv("CUBRIDGE_CPU_ISA", "mmx", 1);
    cubridge_status status = cubridge_open(&options, NULL, &context, report);
    unsetenv("CUBRIDGE_CPU_ISA");
    outcome result = outcome_of(status, report);
    assert_int_equal(result.status, CUBRIDGE_INVALID_SETTING);
    assert_contains(result.message, "CUBRIDGE_CPU_ISA is \"mmx\"");
}

enum { TILE_BYTES = 1 << 22 };

/* Maps one small file of -1 over and over, so that the huge list takes no memory. */
static void tile_with_empty_slots(char *list, size_t bytes)
{
    int file = memfd_create("empty-slots", 0);
    char *tile = memset(test_malloc(TILE_BYTES), 0xFF, TILE_BYTES);
    assert_int_equal(write(file, tile, TILE_BYTES), TILE_BYTES);
    test_free(tile);
    for (size_t at = 0; at < bytes; at += TILE_BYTES) {
        size_t length = bytes - at < TILE_BYTES ? bytes - at : TILE_BYTES;
        assert_ptr_equal(mmap(list + at, length, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0),
                         list + at);
    }
    close(file);
}

TEST(offsets_pass_two_to_the_32)
{
    if (THREAD_SANITIZER)
        skip(); /* its shadow of the list would take gigabytes */
    problem lone = lone_slot();
    char *arrays[ARRAYS];
    memcpy(arrays, lone.arrays, sizeof arrays);
    for (array_name input = NET_DERIV; input <= NLIST; input++) {
        size_t slot_bytes = array_bytes(&lone, input);
        size_t bytes = HUGE_SLOTS * slot_bytes;
        arrays[input] = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_ptr_not_equal(arrays[input], MAP_FAILED);
        if (input == NLIST)
            tile_with_empty_slots(arrays[input], bytes);
        size_t tail = (bytes - slot_bytes) / TILE_BYTES * TILE_BYTES;
        assert_int_equal(mprotect(arrays[input] + tail, bytes - tail, PROT_READ | PROT_WRITE), 0);
        memcpy(arrays[input] + bytes - slot_bytes, lone.arrays[input], slot_bytes);
    }
    use_arrays(&lone.args, arrays);
    assert_int_equal(solve_with("", 2, &lone).status, CUBRIDGE_OK);
    assert_lone_slot_was_last(&lone);
    for (array_name input = NET_DERIV; input <= NLIST; input++)
        munmap(arrays[input], HUGE_SLOTS * array_bytes(&lone, input));
    problem_free(&lone);
}

int main(void)
{
    const struct CMUnitTest cpu[] = {
        IN_BOTH_PRECISIONS(the_callers_rounding_neither_matters_nor_changes),
        cmocka_unit_test(an_assembler_works_on_both_sides_of_a_fork),
        cmocka_unit_test(assemblers_of_one_context_are_independent),
        cmocka_unit_test(scratch_comes_from_the_applications_allocator),
        cmocka_unit_test(device_memory_is_refused),
        cmocka_unit_test(an_unknown_instruction_set_is_refused),
        cmocka_unit_test(offsets_pass_two_to_the_32),
    };
    int failed = run_result_tests() + run_fault_tests() + run_argument_tests();
    return failed + cmocka_run_group_tests(cpu, NULL, NULL) != 0;
}
