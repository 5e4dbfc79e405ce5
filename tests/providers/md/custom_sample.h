/* Custom forces and global parameters for a sample. Their arrays stay the caller's. */
#ifndef TESTS_MD_CUSTOM_SAMPLE_H
#define TESTS_MD_CUSTOM_SAMPLE_H

#include "tests/providers/md/suite.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__})

cubridge_md_custom *add_custom(sample *self, cubridge_md_custom custom);

/* With the sample's cutoff, periodicity and exclusions, and one parameter q: the atom's charge. */
cubridge_md_custom *add_custom_pairs(sample *self, const char *energy);

/* Returns its index. */
int32_t add_global(sample *self, const char *name, double value);
void add_offset(sample *self, int32_t global, int32_t list, int32_t index, const double scales[3]);

/* The global parameters of sample_that_changes(). */
enum { STIFFNESS, LAMBDA, CHANGING_GLOBALS };

/* sample_of_everything(), with each kind of custom force, a long-range correction and offsets, in
 * several force groups. warm_state() suits it. */
sample *sample_that_changes(void);

typedef struct outcome {
    double potential, customs[MAX_CUSTOMS];
    vec3 forces[MAX_ATOMS];
} outcome;

/* Both last until the fourth call after. */
const outcome *outcome_of(const cubridge_md *md, uint32_t skipped_groups);
const outcome *outcome_of_sample(const sample *subject);

void assert_same_outcome(const outcome *actual, const outcome *expected, int32_t atoms,
                         double tolerance);

/* Compares a few atoms' forces with differences of the energy. */
void assert_forces_are_slopes(sample *subject, int32_t atoms);

void assert_creation_fails(const sample *subject, cubridge_status status, const char *message);

#endif
