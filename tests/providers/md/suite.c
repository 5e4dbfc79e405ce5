#include "tests/providers/md/suite.h"

#include "tests/providers/md/reference.h"

#include <stdlib.h>

int run_quick_tests(void)
{
    return run_pair_tests() + run_pair_list_tests() + run_sparse_tests() + run_mesh_tests() +
           run_term_tests() + run_dynamics_tests() + run_repeat_tests() + run_error_tests() +
           run_whole_tests() + run_expression_tests() + run_custom_term_tests() +
           run_custom_pair_tests() + run_change_tests() + run_barostat_tests() +
           run_together_tests();
}

cubridge_md start(const sample *subject)
{
    cubridge_md md;
    cubridge_md_state state = {sizeof state, .positions = (double *)subject->positions};
    memcpy(state.box, subject->system.box, sizeof state.box);
    assert_ok(cubridge_md_create(provider, &subject->system, &md, report));
    assert_ok(cubridge_md_set_state(&md, &state, report));
    cubridge_md_dynamics dynamics = usual_dynamics();
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    return md;
}

snapshot *take_snapshot(const cubridge_md *md)
{
    snapshot *taken = calloc(1, sizeof *taken);
    if (!taken)
        abort();
    taken->state =
        (cubridge_md_state){sizeof taken->state, .positions = (double *)taken->positions,
                            .velocities = (double *)taken->velocities,
                            .anchors = (double *)taken->anchors, .parameters = taken->parameters};
    assert_ok(cubridge_md_get_state(md, &taken->state, report));
    return taken;
}

/* Anchors are left out: reading an energy may bring the next search forward. */
void assert_same_state(const snapshot *a, const snapshot *b)
{
    assert_int_equal(a->state.step, b->state.step);
    assert_int_equal(a->state.volume_trials, b->state.volume_trials);
    assert_memory_equal(a->state.axis_records, b->state.axis_records, sizeof a->state.axis_records);
    assert_memory_equal(a->state.box, b->state.box, sizeof a->state.box);
    assert_true(
        memcmp((const char *)a->positions, (const char *)b->positions, sizeof a->positions) == 0);
    assert_true(memcmp((const char *)a->velocities, (const char *)b->velocities,
                       sizeof a->velocities) == 0);
}

cubridge_md_energies evaluate(const cubridge_md *md, const vec3 *positions, vec3 *forces)
{
    cubridge_md_energies energies = {sizeof energies};
    cubridge_md_evaluation request = {sizeof request, .positions = (const double *)positions,
                                      .energies = &energies};
    assert_ok(cubridge_md_evaluate(md, &request, report));
    /* Without energies, the forces come from the kernels that a step uses. */
    request = (cubridge_md_evaluation){sizeof request, .forces = (double *)forces};
    if (forces)
        assert_ok(cubridge_md_evaluate(md, &request, report));
    return energies;
}

cubridge_md_facts facts_of(const cubridge_md *md)
{
    cubridge_md_facts facts = {sizeof facts};
    assert_ok(cubridge_md_describe(md, &facts, report));
    return facts;
}

void minimise(const cubridge_md *md, int32_t iterations)
{
    cubridge_md_minimisation job = {sizeof job, .max_iterations = iterations};
    assert_ok(cubridge_md_minimise(md, &job, report));
}

double relative_error(const vec3 *actual, const vec3 *expected, int32_t count)
{
    double error = 0;
    double size = 0;
    for (int32_t i = 0; i < count; i++) {
        vec3 difference = vec3_sub(actual[i], expected[i]);
        error += vec3_dot(difference, difference);
        size += vec3_dot(expected[i], expected[i]);
    }
    return sqrt(error / size);
}

sample *begin_unscreened(cubridge_md_method method, uint64_t seed)
{
    sample *subject = sample_begin(method, 1, seed);
    subject->nonbonded.solvent_dielectric = 1;
    return subject;
}

void check_against_reference(const cubridge_md *md, const sample *subject, double tolerance)
{
    vec3 forces[MAX_ATOMS];
    cubridge_md_energies energies = evaluate(md, subject->positions, forces);
    reference *expected = reference_for(subject, facts_of(md).ewald_alpha);
    assert_near(relative_error(forces, expected->forces, subject->system.atom_count), 0, tolerance);
    assert_near(energies.lennard_jones, expected->lennard_jones, 1e-7 * expected->magnitude);
    assert_near(energies.coulomb, expected->coulomb, 1e-7 * expected->magnitude);
    assert_near(energies.reciprocal, expected->reciprocal, 1e-5 * fabs(expected->reciprocal));
    assert_near(energies.dispersion, expected->dispersion, 1e-7 * fabs(expected->dispersion));
    free(expected);
}

void check_and_free(sample *subject, double tolerance)
{
    cubridge_md md = start(subject);
    check_against_reference(&md, subject, tolerance);
    cubridge_md_destroy(&md);
    free(subject);
}

cubridge_md_dynamics usual_dynamics(void)
{
    return (cubridge_md_dynamics){sizeof(cubridge_md_dynamics),
                                  CUBRIDGE_MD_LANGEVIN_MIDDLE,
                                  .time_step = 0.002,
                                  .temperature = 300,
                                  .friction = 5,
                                  .pressure = 1,
                                  .seed = 11};
}

const sample *warm_sample(void)
{
    static sample *made;
    return made ? made : (made = sample_of_everything());
}

const snapshot *warm_state(void)
{
    static snapshot *taken;
    if (!taken) {
        cubridge_md md = start(warm_sample());
        minimise(&md, 30);
        assert_ok(cubridge_md_draw_velocities(&md, 300, 5, report));
        taken = take_snapshot(&md);
        taken->state.parameters = NULL;
        cubridge_md_destroy(&md);
    }
    return taken;
}

cubridge_md resume(const cubridge_md_system *system, const snapshot *from,
                   const cubridge_md_dynamics *dynamics)
{
    cubridge_md md;
    assert_ok(cubridge_md_create(provider, system, &md, report));
    assert_ok(cubridge_md_set_state(&md, &from->state, report));
    assert_ok(cubridge_md_set_dynamics(&md, dynamics, report));
    return md;
}

snapshot *finish(cubridge_md md, int64_t steps)
{
    assert_ok(cubridge_md_step(&md, steps, report));
    snapshot *last = take_snapshot(&md);
    cubridge_md_destroy(&md);
    return last;
}
