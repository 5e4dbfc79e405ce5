/* Where cuprobe may keep libraries for as long as it runs. */
#ifndef PROBES_BASE_TEMPORARY_H
#define PROBES_BASE_TEMPORARY_H

#include "loader/base/arena.h"

/* The folders to try, in order. Clusters often mount /tmp noexec, and no library could be loaded
 * from there, so such folders are left out. */
cbr_list temporary_places(cbr_arena *arena);

#endif
