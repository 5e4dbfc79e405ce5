/* What one diagnostic is made from. */
#ifndef PROBES_CHECK_VERDICT_CAUSE_H
#define PROBES_CHECK_VERDICT_CAUSE_H

#include "probes/check/verdict/verdict.h"

/* Problems with one key share one cause. The lists hold strings, but for `editions`. */
typedef struct cause {
    subject *first;
    problem is;
    cbr_distinct subjects;  /* that it stops */
    cbr_distinct names;     /* that do not resolve */
    cbr_distinct details;   /* further lines of the message */
    cbr_distinct sought;    /* the names, with their majors, whose other copies are among those */
    cbr_list editions;      /* to install */
    cbr_distinct folders;   /* that hold good copies */
    cbr_list majors_found;  /* such as "CUDA 12" */
    int old_release;        /* of the toolkit that has the names, if the catalog starts later */
    const char *stated_fix; /* that came with a name that does not resolve, or NULL */
    bool repairable, shim_repairs;
    bool has_namesake; /* another major's copy has the very soname that is needed */
} cause;

/* wording.c and fix.c put a cause into words. */
const char *message_of(const cause *shared);
const char *fix_of(const cause *shared);

/* cause.c has what the fixes share. This is the `cuprobe run` line for the first subject. */
const char *run_line(const cause *shared, const char *options);
const char *then_run(const cause *shared, const char *fix);

/* The folders of the run paths of a subject's own files, whether they exist or not. */
cbr_list run_paths_of(const subject *item);

/* Why this machine cannot run the major of the libraries to install; CUBRIDGE_OK if it can. */
cbr_verdict obstacle_to(const cause *shared);

/* fix_packages.c installs the cause's editions, and fix_foreign.c its other names. */
const char *editions_fix(const cause *shared);
const char *foreign_fix(const cause *shared);

/* The fix that loads modules with the cause's names, or NULL. */
const char *modules_fix(const cause *shared);

/* True if the subject's run path or package leads to a wheel of this soname in its site-packages.
 * `folder` is where the wheel has it, such as "nvidia/cublas/lib". */
bool reaches_wheel(const subject *item, const char *soname, const char *folder);

/* The same, by a run path alone. */
bool run_path_reaches(const subject *item, const char *folder);

/* Where pip can install so that the wheels land in the subject's site-packages. Returns false if
 * that is not known. `environment` is as cbr_pip_command() takes it. */
bool find_own_python(const subject *item, const char **environment);

/* fix_old_cuda.c gives the release, as 1000 * major + 10 * minor, of a subject whose sonames are
 * older than the catalog's; else 0. */
int old_release_of(const subject *item);
const char *old_cuda_fix(const cause *shared);

/* fix_spack.c has these. The fix is NULL, and the remark empty, if Spack has no part in it. */
const char *spack_fix(const cause *shared);
const char *remark_on_spack(const cause *shared);

/* False for a folder that a line of ld.so.conf cannot name. */
bool suits_ld_so_conf(const char *folder);

/* fix_wheel.c suits a message and a fix to a wheel that is not installed. */
const char *remark_on_wheels(const cause *shared);
const char *fit_fix_to_wheel(const cause *shared, const char *fix);

/* ldso_wording.c suits those two to a privileged program, and to an ld.so of the subject's own. */
const char *remark_on_ldso(const cause *shared);
const char *fit_fix_to_ldso(const cause *shared, const char *fix);

#endif
