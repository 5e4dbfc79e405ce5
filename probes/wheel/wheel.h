/* A Python wheel: what it is for, and where an installer puts its files. */
#ifndef PROBES_WHEEL_WHEEL_H
#define PROBES_WHEEL_WHEEL_H

#include "loader/base/version.h"
#include "probes/wheel/archive.h"

/* Where a function fails, `zip` says why. */
typedef struct wheel_file {
    archive zip;
    const char *name;      /* of its project, as canonical_name() gives it */
    const char *dist_info; /* the name of that folder */
    const char *metadata;  /* the text of METADATA */

    /* Its tags give these. The Pythons are minor versions of Python 3; 0 is no bound. */
    cbr_list platforms;
    int oldest_python, newest_python;
} wheel_file;

bool wheel_open(cbr_arena *arena, const char *path, wheel_file *out);

/* NULL if it is for this Linux and processor. Otherwise words such as "for Windows". */
const char *wheel_foreign_to(const wheel_file *wheel);

/* The oldest glibc on which pip takes it; unknown if its tags do not say. */
cbr_version wheel_glibc(const wheel_file *wheel);

/* True for two builds of one project, which would overwrite each other. */
bool wheels_are_rivals(const wheel_file *a, const wheel_file *b);

/* Verifies all of it, and writes its ELF files, Python sources and metadata into an environment.
 * Adds the path of each file that it wrote to `written`. */
bool wheel_unpack(wheel_file *wheel, const char *environment, const char *site, cbr_list *written);

#endif
