/* From the subjects' problems to diagnostics, which each of these functions adds to the report. */
#ifndef PROBES_CHECK_VERDICT_VERDICT_H
#define PROBES_CHECK_VERDICT_VERDICT_H

#include "probes/check/repair/repair.h"

/* triage.c turns the failures of a package's optional back ends into notes. */
void set_optional_aside(exam *state);

/* metadata.c reports the faults that only the package managers' records show. */
void report_packages(exam *state);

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
