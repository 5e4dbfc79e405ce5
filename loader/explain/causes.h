/* The wording of the causes that both the loader and cuprobe meet. A message is a headline and then
 * lines that each begin with a label, such as "needs" or "found". */
#ifndef LOADER_EXPLAIN_CAUSES_H
#define LOADER_EXPLAIN_CAUSES_H

#include "loader/inspect/candidate.h"

/* A file that was reached by the rule `found_by`, and cannot be used. */
const char *cbr_cause_of_file(cbr_arena *arena, const char *path, const char *reason,
                              const char *found_by);

/* Libraries that are not to be had. `lines` may hold those of cbr_found_line(). */
const char *cbr_cause_of_absence(cbr_arena *arena, const char *headline, const cbr_list *sonames,
                                 const cbr_list *lines);

/* How a line names a copy that is there but does not serve. */
typedef enum cbr_mention { CBR_BY_FLAW, CBR_BY_VERSION, CBR_BY_VERSION_AND_MAJOR } cbr_mention;
const char *cbr_found_line(cbr_arena *arena, const cbr_candidate *copy, cbr_mention mention);

/* The lines, each after a newline. */
const char *cbr_further_lines(cbr_arena *arena, const cbr_list *lines);

#endif
