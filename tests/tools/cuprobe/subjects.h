/* Programs to examine, compiled on the test's machine against the fake libraries. The real ld.so
 * runs them, so each case can show that it agrees with cuprobe. */
#ifndef TESTS_SUBJECTS_H
#define TESTS_SUBJECTS_H

#include "tests/support/machine.h"

#define SITE "/venv/lib/python3.11/site-packages"

/* Gives the machine the C library and a compiler on PATH. */
void put_system(void);

/* put_system(), and a CUDA 12.4 driver with its PTX compiler. */
void put_gpu_system(const char *release, const char *settings);

/* `libraries` are of a fake set, such as "12.4"; each one's newest symbol is imported. `opens` are
 * names that it opens at run time. Both are joined by spaces. A program exits with 0 if all load.
 */
void put_program(const char *path, const char *set, const char *libraries, const char *opens,
                 const char *flags);
void put_library(const char *path, const char *set, const char *libraries, const char *opens,
                 const char *flags);

/* A fat binary with one image for each word: "sm_80", "sm_90a", "ptx_52_8.4" or "ptx_100f9.0".
 * Returns the compiler flag that embeds it. */
const char *gpu_code(const char *images);

/* Runs cuprobe check --json. Returns the codes of its errors, joined by spaces. */
const char *errors_of(const char *path);

#define assert_errors(path, codes)                                         \
    do {                                                                   \
        const char *codes_ = errors_of(path);                              \
        if (strcmp(codes_, (codes)) != 0)                                  \
            fail_msg("expected errors \"%s\", got:\n%s", (codes), output); \
    } while (0)

/* The program fails by itself, check offers cuprobe run, and with that it works. */
void assert_repaired(const char *program);

#endif
