/* NVIDIA's wheels: what their names say, and what pip takes for a requirement on one, as far as
 * that can be known with no index. */
#ifndef PROBES_PACKAGES_NVIDIA_WHEELS_H
#define PROBES_PACKAGES_NVIDIA_WHEELS_H

#include "loader/internal.h"
#include "probes/packages/requirements.h"

typedef struct nvidia_wheel {
    const char *component; /* such as "cuda_runtime"; NULL if the wheel is not NVIDIA's */
    int cuda_major;
} nvidia_wheel;

nvidia_wheel parse_wheel_name(cbr_arena *arena, const char *name);

/* True if a library that the catalog lacks has the name that this wheel's would have. */
bool is_named_for_library(cbr_arena *arena, nvidia_wheel wheel, const char *soname);

/* The name of an edition's wheel; empty if it has none. */
const char *wheel_name_of(cbr_arena *arena, const cbr_edition *edition);

/* The catalog's editions that come in the wheel of this name. */
cbr_list editions_in_wheel(cbr_arena *arena, const char *name);

/* The requirements that the extras of a requirement on cuda-toolkit stand for. */
cbr_list toolkit_requirements(cbr_arena *arena, const requirement *outer);

/* pip takes the newest release that `versions` allows. This gives as much of its version as they
 * and the catalog show, which is at least the edition's own major; or NULL if they rule that out.
 * Unless they pin it, a later release may have come out since. */
const char *version_pip_takes(cbr_arena *arena, const cbr_edition *edition, const char *versions);

/* What one of NVIDIA's wheels requires of the others. */
typedef struct wheel_need {
    cbr_library_id user, needed;
    int cuda_major; /* or 0 for every major that has both */
    bool is_linked;
    const char *since; /* the first version of `user` that is known to, or NULL */
} wheel_need;

/* Lists the wheel_need of an edition, in a version that version_pip_takes() has given. */
cbr_list needs_of_wheel(cbr_arena *arena, const cbr_edition *edition, const char *version);

#endif
