/* What a file's mount forbids, and whether it may hang. */
#ifndef LOADER_BASE_MOUNTS_H
#define LOADER_BASE_MOUNTS_H

#include "loader/base/arena.h"

/* Such a file can be read, but neither run nor loaded. For a link, its target counts. */
bool cbr_is_noexec(const char *path);
#define CBR_NOEXEC_REASON "lies on a filesystem that is mounted noexec"

/* The mount point of such a file. */
const char *cbr_noexec_mount(cbr_arena *arena, const char *path);

/* The kernel ignores setuid, setgid and file capabilities there. */
bool cbr_is_nosuid(const char *path);

/* The mount points, other than the root, that a server or a daemon has to answer for. `table` is
 * the path of /proc/self/mounts. None of them is touched. */
cbr_list cbr_remote_mounts(cbr_arena *arena, const char *table);

#endif
