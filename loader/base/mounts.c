#include "loader/base/mounts.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <limits.h>
#include <mntent.h>
#include <string.h>
#include <sys/statvfs.h>

static bool is_mounted(const char *path, unsigned long flag)
{
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && mount.f_flag & flag;
}

bool cbr_is_noexec(const char *path)
{
    return is_mounted(path, ST_NOEXEC);
}

bool cbr_is_nosuid(const char *path)
{
    return is_mounted(path, ST_NOSUID);
}

const char *cbr_noexec_mount(cbr_arena *arena, const char *path)
{
    struct statvfs own = {0};
    struct statvfs above;
    path = cbr_real_path(arena, path);
    (void)statvfs(path, &own);
    while (path[0] == '/' && path[1] && statvfs(cbr_folder_of(arena, path), &above) == 0 &&
           above.f_flag == own.f_flag && above.f_fsid == own.f_fsid)
        path = cbr_folder_of(arena, path);
    return path;
}

/* NFS, Lustre, Ceph and SMB show a server in their source. */
static bool is_remote(const struct mntent *mount)
{
    static const char *const types[] = {"autofs", "fuse", "gpfs", "beegfs", "wekafs", "afs"};
    for (size_t i = 0; i < CBR_COUNT(types); i++)
        if (cbr_starts_with(mount->mnt_type, types[i]))
            return true;
    return strchr(mount->mnt_fsname, ':') || cbr_starts_with(mount->mnt_fsname, "//");
}

cbr_list cbr_remote_mounts(cbr_arena *arena, const char *table)
{
    cbr_list points = {0};
    FILE *stream = setmntent(table, "r");
    if (!stream)
        return points;
    char line[2 * PATH_MAX];
    for (struct mntent mount; getmntent_r(stream, &mount, line, sizeof line);)
        if (is_remote(&mount) && !cbr_equal(mount.mnt_dir, "/"))
            cbr_list_add(arena, &points, cbr_copy(arena, mount.mnt_dir));
    endmntent(stream);
    return points;
}
