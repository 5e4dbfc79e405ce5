/* From the subjects' problems to diagnostics, which each of these functions adds to the report. */
#ifndef PROBES_CHECK_VERDICT_VERDICT_H
#define PROBES_CHECK_VERDICT_VERDICT_H

#include "probes/check/repair/repair.h"

/* triage.c turns the failures of a package's optional back ends into notes. */
void set_optional_aside(exam *state);

/* metadata.c reports the faults that only the package managers' records show. */
void report_packages(exam *state);

/* It also notes each operand in which nothing uses CUDA, unless that has been explained. */
void report_lack_of_cuda(exam *state);

/* The first thing that the user named in which nothing uses CUDA, or NULL. */
const char *operand_without_cuda(exam *state);

/* unmet.c reports the requirements that are not met, of packages that seem to load. */
void report_unmet_requirements(exam *state);

/* wheel_notes.c reports what was assumed of the wheels among the operands, and what is in doubt. */
void report_wheels(exam *state);

/* doubts.c reports the names that could not be seen. `subjects` includes those that show no CUDA.
 */
void report_doubts(exam *state, const cbr_list *subjects);

/* After a verdict of "cannot tell", this gives the command that would settle it. */
const char *settling_command(exam *state);

/* verdict.c reports each cause once, the root cause first. */
void report_verdict(exam *state);

/* outcome.c sums a report up. An error means that the subject will not load, and a warning that
 * something could not be seen. What is known to be harmless is a note. */
typedef enum outcome { LOADS, CANNOT_TELL, WILL_NOT_LOAD } outcome;
outcome outcome_of(const cubridge_report *report);
const char *outcome_name(outcome verdict);

/* How far stand-ins get one subject. */
typedef struct shim_verdict {
    const subject *item;
    trial tried;
    cbr_list stand_ins;          /* of `loaded`; the other lists hold strings */
    cbr_list refused, undefined; /* functions */
    cbr_list opened_by_name;     /* stand-ins of which the imports do not show what is called */
    cbr_list absent, obstacles;  /* libraries, and the other errors, that remain */
    bool works;
} shim_verdict;

/* shim_verdict.c has these. The first adds nothing, and returns NULL, for a trial without
 * stand-ins. */
const shim_verdict *add_shim_verdict(cbr_list *verdicts, const subject *item, const trial *tried);
void report_shim_verdict(const shim_verdict *verdict);
void report_absent_stand_ins(exam *state);

#endif
