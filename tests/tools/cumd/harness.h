/* Runs built programs as a user would, in a fresh folder, on a machine that seems to have no CUDA.
 * Every pointer returned lives in `arena`, until the test ends. */
#ifndef TESTS_CUMD_HARNESS_H
#define TESTS_CUMD_HARNESS_H

#include "loader/base/files.h"
#include "tests/support/check.h"

extern cbr_arena arena;

/* A test that starts in an empty working directory, which is removed afterwards. */
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
int enter_folder(void **state);
int leave_folder(void **state);

/* The path of something in the build tree, such as "bin/cumd". */
const char *built(const char *path);

typedef struct outcome {
    int status;
    const char *out, *err;
} outcome;

/* Words of the form NAME=value come first and are the whole environment. The next is a program in
 * the build tree, or an absolute path. A crash or a hang fails the test. */
outcome run_words(const char *const *words);
#define RUN(...) run_words((const char *const[]){__VA_ARGS__, NULL})
#define CUMD(...) RUN("bin/cumd", __VA_ARGS__)

/* Returns its argument, so that a test can go on to look at the output. */
outcome succeeds(outcome ran);
void assert_fails(outcome ran, int status, const char *message);

void write_file(const char *path, const void *bytes, size_t size);
const char *read_file(const char *path, size_t *size);

#endif
