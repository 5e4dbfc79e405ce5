/* Python environments to examine, and the verdict on them. */
#ifndef TESTS_PYTHON_SUBJECTS_H
#define TESTS_PYTHON_SUBJECTS_H

#include "subjects.h"

/* A CUDA 13 driver, and /venv, which is active and has pip. */
void put_venv(void);

/* The metadata of a wheel. `files` are joined by spaces, and `requirements` by newlines. */
void put_distribution(const char *name, const char *version, const char *files,
                      const char *requirements);

/* Returns a compiler flag that adds C source which defines and imports these symbols. */
const char *with_symbols(const char *defined, const char *imported);

/* Runs cuprobe check --json, whose exit status must suit its verdict. */
const char *verdict_of(const char *path);

#define assert_verdict(path, verdict)                                         \
    do {                                                                      \
        if (strcmp(verdict_of(path), (verdict)) != 0)                         \
            fail_msg("expected the verdict %s, got:\n%s", (verdict), output); \
    } while (0)

#endif
