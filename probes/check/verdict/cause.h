/* What one diagnostic is made from. */
#ifndef PROBES_CHECK_VERDICT_CAUSE_H
#define PROBES_CHECK_VERDICT_CAUSE_H

#include "probes/check/verdict/verdict.h"

/* Problems with one key share one cause. The lists hold strings, but for `editions`. */
typedef struct cause {
    const char *key;
    subject *first;
    problem is;
    cbr_list subjects;     /* that it stops */
    cbr_list names;        /* that do not resolve */
    cbr_list details;      /* further lines of the message */
    cbr_list editions;     /* to install */
    cbr_list folders;      /* that hold good copies */
    cbr_list majors_found; /* such as "CUDA 12" */
    bool repairable, shim_repairs;
    bool has_namesake; /* another major's copy has the very soname that is needed */
} cause;

const char *message_of(const cause *shared);
const char *fix_of(const cause *shared);

/* ldso_wording.c suits those two to a privileged program, and to an ld.so of the subject's own. */
const char *remark_on_ldso(const cause *shared);
const char *fit_fix_to_ldso(const cause *shared, const char *fix);

#endif
