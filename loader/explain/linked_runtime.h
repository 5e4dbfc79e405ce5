/* A static CUDA runtime is the one part of CUDA that no choice of libraries can replace. */
#ifndef LOADER_EXPLAIN_LINKED_RUNTIME_H
#define LOADER_EXPLAIN_LINKED_RUNTIME_H

#include "loader/select/select.h"

/* Why the driver or a GPU cannot run the runtime of release `cuda` that the file at `path` holds.
 * The reason is a whole message. */
cbr_verdict cbr_judge_linked_runtime(const cbr_question *question, int cuda, const char *path);

/* Advises the owner of `name` on the toolkit to build it with; NULL if none runs here. */
const char *cbr_fix_rebuild(const cbr_question *question, const char *name);

/* Warns if the program, or the shared object that holds this code, has a runtime that cannot
 * start. It reads files, and calls neither the runtime nor the driver. */
void cbr_warn_of_linked_runtime(const cbr_question *question, cubridge_report *report);

#endif
