/* The tests that every provider of "assemble" must pass, and what they need from its program. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "problem.h"

typedef struct outcome {
    cubridge_status status;
    char message[256];
} outcome;

/* Each test program supplies these two. solve() computes the problem in every way that its
 * provider has, and fails the test unless all agree in each bit and each word of the message. */
extern const char *provider_under_test;
outcome solve(problem *subject);

int run_result_tests(void);
int run_fault_tests(void);
int run_argument_tests(void);

cubridge_context *open_provider(cubridge_options options);
cubridge_assembler assembler_for(cubridge_context *context, const problem *subject,
                                 int32_t max_frames);

/* Checks that an error comes with a fix, and success with no error. Destroys the report. */
outcome outcome_of(cubridge_status status, cubridge_report *report);

/* One call on host arrays, with an assembler made for it. */
outcome solve_on(cubridge_context *context, problem *subject, int32_t max_frames);

void assert_same_outcome(outcome one, outcome other);

/* A frame whose in_deriv has more than 2^32 elements. Its last slot is that of lone_slot(), and
 * all the others are empty. */
enum { HUGE_ROWS = 8192, HUGE_ROW_LENGTH = 43700 };
#define HUGE_SLOTS ((size_t)HUGE_ROWS * HUGE_ROW_LENGTH)
problem lone_slot(void);
void assert_lone_slot_was_last(const problem *lone);

#endif
