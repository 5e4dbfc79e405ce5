/* The tests that every provider must pass, and what they share. */
#ifndef TESTS_MD_SUITE_H
#define TESTS_MD_SUITE_H

#include "tests/providers/md/sample.h"
#include "tests/support/capability.h"
#include "tests/support/scatter.h"

/* The length of the runs that must repeat: a multiple of 10, and at least 30. */
extern int repeat_steps;

/* Each returns how many failed. The last takes many thousands of steps. */
int run_pair_tests(void);
int run_pair_list_tests(void);
int run_sparse_tests(void);
int run_mesh_tests(void);
int run_term_tests(void);
int run_dynamics_tests(void);
int run_repeat_tests(void);
int run_together_tests(void);
int run_error_tests(void);
int run_whole_tests(void);
int run_expression_tests(void);
int run_custom_term_tests(void);
int run_custom_pair_tests(void);
int run_change_tests(void);
int run_barostat_tests(void);
int run_ensemble_tests(void);

/* For a CUDA provider. */
int run_device_tests(void);

/* All of those but the ensembles and the device. */
int run_quick_tests(void);

/* All of a state. `state` points into the rest while it is in use. */
typedef struct snapshot {
    cubridge_md_state state;
    vec3 positions[MAX_ATOMS], velocities[MAX_ATOMS], anchors[MAX_ATOMS];
    double parameters[MAX_GLOBALS];
} snapshot;

/* With the sample's positions, at rest, and with usual_dynamics(). */
cubridge_md start(const sample *subject);

/* Free it with free(). */
snapshot *take_snapshot(const cubridge_md *md);
void assert_same_state(const snapshot *a, const snapshot *b);

/* `positions` and `forces` may be NULL. */
cubridge_md_energies evaluate(const cubridge_md *md, const vec3 *positions, vec3 *forces);
cubridge_md_facts facts_of(const cubridge_md *md);
void minimise(const cubridge_md *md, int32_t iterations);

/* The norm of the difference over the norm of `expected`. */
double relative_error(const vec3 *actual, const vec3 *expected, int32_t count);

/* With no dielectric, a pair at the cutoff still has all its force, so one missed pair shows. */
sample *begin_unscreened(cubridge_md_method method, uint64_t seed);
sample *sample_of_scatter(const scatter *how, int32_t count);

/* Compares the forces and energies at the sample's positions with sums over all pairs. */
void check_against_reference(const cubridge_md *md, const sample *subject, double tolerance);
void check_and_free(sample *subject, double tolerance);

/* Langevin at 300 K, with no barostat. */
cubridge_md_dynamics usual_dynamics(void);

/* sample_of_everything(), minimised and at 300 K. Both last as long as the program. */
const sample *warm_sample(void);
const snapshot *warm_state(void);

/* A simulation of `system`, which is like that of warm_sample(), from `from`. */
cubridge_md resume(const cubridge_md_system *system, const snapshot *from,
                   const cubridge_md_dynamics *dynamics);

/* Takes the steps, destroys the simulation, and returns its last state. */
snapshot *finish(cubridge_md md, int64_t steps);

#endif
