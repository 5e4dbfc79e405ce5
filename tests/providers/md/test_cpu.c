/* MD on the CPU provider. */
#include "tests/providers/md/custom_sample.h"

#include <stdlib.h>

static snapshot *run_water(int threads, const char *isa, double *energy)
{
    cubridge_context *usual = provider;
    provider = open_cpu(threads, isa, NULL);
    sample *subject = sample_of_water(7, 1);
    for (int32_t i = 0; i < 90; i++)
        add_term(subject, CUBRIDGE_MD_BOND, ATOMS(3 * i, 3 * i + 3), NUMBERS(0.3, 10));
    add_custom_pairs(subject, "q1*q2*exp(-9*r)");
    add_custom(subject, (cubridge_md_custom){
                            .energy = "cos(r)", .count = 900, .points = subject->constraints[0]});
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.barostat_interval = 5;
    dynamics.centre_of_mass_interval = 1;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    minimise(&md, 3);
    *energy = evaluate(&md, NULL, NULL).potential;
    snapshot *last = finish(md, 12);
    free(subject);
    cubridge_close(provider);
    provider = usual;
    return last;
}

TEST(any_thread_count_and_instruction_set_gives_the_same_bits)
{
    static const char *const sets[] = {"avx512", "avx2", "baseline"};
    double first_energy = 0;
    snapshot *first = run_water(1, "baseline", &first_energy);
    for (int i = 0; i < 3; i++) {
        double energy = 0;
        snapshot *other = run_water(2 + i, sets[i], &energy);
        assert_true(energy == first_energy);
        assert_same_state(other, first);
        free(other);
    }
    free(first);
}

typedef struct allocation_counts {
    int allowed, held;
} allocation_counts;

static void *allocate(void *user, size_t bytes, cubridge_memory memory)
{
    allocation_counts *counts = user;
    void *block = NULL;
    if (memory == CUBRIDGE_HOST && counts->allowed-- > 0 && posix_memalign(&block, 256, bytes) == 0)
        counts->held++;
    return block;
}

static void release(void *user, void *block, cubridge_memory memory)
{
    ((allocation_counts *)user)->held -= memory == CUBRIDGE_HOST;
    free(block);
}

static void fail_each_allocation(const cubridge_md_system *system, const cubridge_md_state *state)
{
    allocation_counts counts = {0};
    cubridge_allocator allocator = {sizeof allocator, allocate, release, &counts};
    cubridge_context *context = open_cpu(1, "", &allocator);
    int allowed = 0;
    for (cubridge_status status = CUBRIDGE_OUT_OF_MEMORY; status != CUBRIDGE_OK; allowed++) {
        cubridge_md md;
        counts.allowed = allowed;
        status = cubridge_md_create(context, system, &md, report);
        if (status == CUBRIDGE_OK)
            status = cubridge_md_set_state(&md, state, report);
        if (status != CUBRIDGE_OK)
            assert_fails(status, CUBRIDGE_OUT_OF_MEMORY, "could not allocate");
        cubridge_md_destroy(&md);
        assert_int_equal(counts.held, 0);
    }
    assert_true(allowed > 20);
    cubridge_close(context);
}

TEST(each_allocation_may_fail_without_a_leak)
{
    cubridge_md_system system = warm_sample()->system;
    system.neighbour_capacity = 1;
    fail_each_allocation(&system, &warm_state()->state);

    sample *vapour = sample_of_scatter(&droplet_in_vapour, 500);
    snapshot *first = finish(start(vapour), 0);
    fail_each_allocation(&vapour->system, &first->state);
    free(first);
    free(vapour);
}

TEST(device_pointers_are_refused)
{
    cubridge_md md = start(warm_sample());
    cubridge_md_evaluation request = {sizeof request, CUBRIDGE_DEVICE};
    assert_fails(cubridge_md_evaluate(&md, &request, report), CUBRIDGE_INVALID_ARGUMENT,
                 "CUBRIDGE_HOST");
    cubridge_md_destroy(&md);
}

static int run_all(void)
{
    const struct CMUnitTest on_cpu[] = {
        cmocka_unit_test(any_thread_count_and_instruction_set_gives_the_same_bits),
        cmocka_unit_test(each_allocation_may_fail_without_a_leak),
        cmocka_unit_test(device_pointers_are_refused),
    };
    repeat_steps = SANITIZED ? 40 : repeat_steps;
    int failed = run_quick_tests();
    failed += cmocka_run_group_tests(on_cpu, NULL, NULL);
    /* Under a sanitizer these would take minutes, and reach no other code. */
    failed += SANITIZED ? 0 : run_ensemble_tests();
    return failed;
}

int main(int argc, char **argv)
{
    return run_on_provider("cpu", NULL, run_all, argc, argv);
}
