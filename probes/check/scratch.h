/* Temporary folders, for files that stand for something else: an unpacked wheel, or sketches of
 * another machine's libraries. Nothing in them is ever loaded, and the user never sees their paths.
 * They are removed when the exam ends, or when a signal ends the process. */
#ifndef PROBES_CHECK_SCRATCH_H
#define PROBES_CHECK_SCRATCH_H

#include "probes/check/exam.h"

/* A new, private and empty folder, by its real path. Reports why and returns NULL if it cannot. */
const char *scratch_folder(exam *state);

/* Has reports say `shown` for `path`, and for the start of any path below it. */
void scratch_show_as(exam *state, const char *path, const char *shown);

bool is_in_scratch(const exam *state, const char *path);

/* A text with those paths replaced. */
const char *as_shown(const exam *state, const char *text);

/* Replaces them throughout the exam's report. */
void scratch_reword_report(exam *state);

void scratch_remove(exam *state);

#endif
