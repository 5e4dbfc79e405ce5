/* The sample System and State, and variations on them. Tests run IN_FOLDER. */
#ifndef TESTS_OPENMM_SAMPLE_H
#define TESTS_OPENMM_SAMPLE_H

#include "tests/tools/cumd/harness.h"
#include "tools/formats/openmm/openmm.h"

/* The sample's term lists, in order. */
enum { BONDS, ANGLES, TORSIONS, RB_TORSIONS, CMAP, EXCEPTIONS, TERM_LISTS };

const char *sample_system(void);
const char *sample_state(void);

/* Another System for that State, with one Custom force of each kind and no other. */
const char *sample_customs(void);

/* Replaces every `old`, of which there must be one. */
const char *edited(const char *text, const char *old, const char *with);

/* Replaces all from the first `from` to the `through` that follows it. */
const char *spliced(const char *text, const char *from, const char *through, const char *with);

/* The sample's particles, with these forces alone. */
const char *system_of(const char *forces);

void write_text(const char *path, const char *text);

/* What these return lasts until the next call. */
const char *fault_of_files(const char *system_path, const char *state_path);
const char *fault_of(const char *system, const char *state); /* through system.xml and state.xml */
const openmm_inputs *inputs_of(const char *system, const char *state);
const openmm_inputs *inputs_of_files(const char *system_path, const char *state_path);

#define assert_refused(system, message) assert_contains(fault_of((system), sample_state()), message)

void assert_numbers(const double *actual, const double *expected, size_t count);
#define ASSERT_NUMBERS(actual, ...)                         \
    assert_numbers((actual), (const double[]){__VA_ARGS__}, \
                   sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
#define ASSERT_INTEGERS(actual, ...)                                \
    assert_memory_equal((actual), ((const int32_t[]){__VA_ARGS__}), \
                        sizeof((const int32_t[]){__VA_ARGS__}))

#endif
