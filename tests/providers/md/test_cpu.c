/* MD on the CPU provider. */
#include "providers/md/cpu/kernels/noise.h"
#include "tests/providers/md/custom_sample.h"
#include "tests/providers/md/reference.h"

#include <stdlib.h>

static snapshot *run_water(int threads, const char *isa, uint32_t flags, double *energy)
{
    cubridge_context *usual = provider;
    provider = open_cpu(threads, isa, NULL);
    sample *subject = sample_of_water(7, 1);
    subject->nonbonded.flags |= flags;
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

static void assert_same_bits(uint32_t flags)
{
    static const char *const sets[] = {"avx512", "avx2", "baseline"};
    double first_energy = 0;
    snapshot *first = run_water(1, "baseline", flags, &first_energy);
    for (int i = 0; i < 3; i++) {
        double energy = 0;
        snapshot *other = run_water(2 + i, sets[i], flags, &energy);
        assert_true(energy == first_energy);
        assert_same_state(other, first);
        free(other);
    }
    free(first);
}

TEST(any_thread_count_and_instruction_set_gives_the_same_bits)
{
    assert_same_bits(0);
    assert_same_bits(CUBRIDGE_MD_FAST_PME);
}

/* A cluster spans several nm in the thinner gases. The moves differ in size, so that some tiles are
 * pruned for some of their i-atoms only, and the longest all but call for a search. */
TEST(pruning_leaves_out_no_pair_whichever_atoms_move)
{
    for (int edge = 2; edge <= 16; edge *= 2) {
        sample *subject = begin_unscreened(CUBRIDGE_MD_CUTOFF, (uint64_t)edge);
        for (int i = 0; i < 1000; i++)
            add_atom(subject, random_vector(subject, edge / 2.0), 10, i % 2 ? 1 : -1, 0, 0);
        cubridge_md md = start(subject);
        int64_t searches = facts_of(&md).searches;
        for (int i = 0; i < 1000; i++) {
            vec3 way = random_vector(subject, 1);
            double length = i % 16 ? uniform(subject, 0, 0.01) : 0.0749;
            subject->positions[i] =
                vec3_add_scaled(subject->positions[i], way, length / sqrt(vec3_dot(way, way)));
        }
        static vec3 forces[MAX_ATOMS];
        evaluate(&md, subject->positions, forces);
        assert_int_equal(facts_of(&md).searches, searches);
        reference *expected = reference_for(subject, 0);
        for (int i = 0; i < 1000; i++) {
            vec3 force = expected->forces[i], error = vec3_sub(forces[i], force);
            /* The weakest pair has 386 kJ/mol/nm. */
            assert_near(sqrt(vec3_dot(error, error)), 0, 1 + 1e-4 * sqrt(vec3_dot(force, force)));
        }
        cubridge_md_destroy(&md);
        free(expected);
        free(subject);
    }
}

static void assert_same_normals(uint32_t radius_bits, uint32_t angle_bits)
{
    float actual[2], expected[2];
    series_normals(radius_bits, angle_bits, &actual[0], &actual[1]);
    normals_of(radius_bits, angle_bits, &expected[0], &expected[1]);
    for (int i = 0; i < 2; i++)
        assert_near(actual[i], expected[i], 1e-6 * hypotf(expected[0], expected[1]));
}

TEST(the_series_give_the_c_librarys_normals)
{
    for (int32_t atom = 0; atom < 100000; atom++) {
        md_random_bits bits = random_bits(1, MD_FOR_THERMOSTAT, 0, atom);
        assert_same_normals(bits.a >> atom % 32, bits.b);
        assert_same_normals(~(bits.c >> atom % 32), bits.d << atom % 32);
    }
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
        cmocka_unit_test(pruning_leaves_out_no_pair_whichever_atoms_move),
        cmocka_unit_test(the_series_give_the_c_librarys_normals),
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
