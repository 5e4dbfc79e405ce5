/* What the old application's tests share, and a way to make its calls with structs of other sizes.
 */
#ifndef ABI1_HARNESS_H
#define ABI1_HARNESS_H

#include "abi1.h"

#include "../../../support/check.h"

extern abi1_report *report;

#define WITH_REPORT(test) cmocka_unit_test_setup_teardown(test, create_report, destroy_report)
int create_report(void **state);
int destroy_report(void **state);

abi1_context *open_and_bind(const abi1_options *options, const char *capability,
                            abi1_binding *binding);

/* A copy of a struct, at the end of a page, with the size that the current trial gives it. Less
 * than `least` bytes must be refused. */
void *sized_copy(const void *value, size_t size, size_t least);
#define SIZED(type, ...) \
    ((type *)sized_copy(&(type){sizeof(type), __VA_ARGS__}, sizeof(type), sizeof(type)))

/* Leaves the calls at their first failure. */
#define TRY(call)               \
    do {                        \
        int status_ = (call);   \
        if (status_ != ABI1_OK) \
            return status_;     \
    } while (0)

/* Makes the calls on the CPU provider with structs as they were released, as a newer program would
 * have them, and with each in turn too small. No struct's size or newer field may change. */
void try_every_size(const char *capability, int (*calls)(const abi1_binding *binding));

/* Each returns how many failed. */
int run_md_tests(void);
int run_infer_tests(void);

#endif
