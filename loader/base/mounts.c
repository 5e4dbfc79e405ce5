#include "loader/base/mounts.h"

#include "loader/base/files.h"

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
