/* The runtime that a program has linked is the part of CUDA that no look-up can replace. */
#ifndef LOADER_EXPLAIN_LINKED_RUNTIME_H
#define LOADER_EXPLAIN_LINKED_RUNTIME_H

#include "loader/select/select.h"

/* Why the driver or a GPU cannot run the runtime of release `cuda`, which the file at `path` needs
 * as `soname`, or holds if that is NULL. The reason is a whole message. */
cbr_verdict cbr_judge_linked_runtime(const cbr_question *question, int cuda, const char *path,
                                     const char *soname);

/* Advises the owner of `name` on the toolkit to build it with; NULL if none runs here. */
const char *cbr_fix_rebuild(const cbr_question *question, const char *name);

/* Warns if the program, or the shared object that holds this code, has a runtime that cannot
 * start. It reads files, and calls neither the runtime nor the driver. */
void cbr_warn_of_linked_runtime(const cbr_question *question, cubridge_report *report);

#endif
