/* What a Python package says that it needs: the Requires-Dist lines of its metadata. */
#ifndef PROBES_PACKAGES_REQUIREMENTS_H
#define PROBES_PACKAGES_REQUIREMENTS_H

#include "probes/packages/packages.h"

typedef struct requirement {
    const package *by;
    const char *name;     /* as canonical_name() gives it */
    cbr_list extras;      /* of the required package, as in cuda-toolkit[cublas] */
    const char *versions; /* such as ">=9.3,<10"; empty for any */
    const char *extra;    /* the extra of `by` that asks for it; NULL if it always does */
} requirement;

/* Those of a package's requirements that apply to this system, in any of its extras. */
const cbr_list *package_requirements(cbr_arena *arena, package *installed);

/* The values of one field in the text of a METADATA or WHEEL file, which may be NULL. */
cbr_list metadata_values(cbr_arena *arena, const char *text, const char *name);

/* Why the text of a METADATA file cannot be relied on, in words that follow its name; or NULL. */
const char *metadata_flaw(cbr_arena *arena, const char *text);

/* A requirement as pip takes it, such as "torch==2.6.0". */
const char *requirement_text(cbr_arena *arena, const requirement *wanted);

/* markers.c evaluates an environment marker for CPython on this Linux. `python` is a version such
 * as "3.11", or NULL. A comparison of something unknown is false. Each extra that the marker
 * names is added to `named`, if that is not NULL. */
bool marker_holds(cbr_arena *arena, const char *marker, const char *python, const char *extra,
                  cbr_list *named);

/* versions.c has the rest. A release's numbers are compared, and its "rc1" or "+cu124" is not. */
bool version_satisfies(cbr_arena *arena, const char *version, const char *versions);

/* The oldest version that `versions` allows, or NULL. `pinned` says that it is the only one. */
const char *oldest_allowed(cbr_arena *arena, const char *versions, bool *pinned);

#endif
