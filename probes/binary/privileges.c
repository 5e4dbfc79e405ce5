#include "probes/binary/privileges.h"

#include "loader/base/mounts.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Capabilities that take effect at once count even where the process may gain none. Those of
 * another user namespace's root, which have a longer record, never count. */
static bool gains_capabilities(const char *program, bool may_gain)
{
    struct vfs_cap_data record = {0};
    if (getuid() == 0 || getxattr(program, "security.capability", &record, sizeof record) <= 0)
        return false;
    return record.magic_etc & VFS_CAP_FLAGS_EFFECTIVE ||
           (may_gain && (record.data[0].permitted || record.data[1].permitted));
}

const char *privileges_of(const char *program)
{
    struct stat file;
    bool may_gain = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
    if (stat(program, &file) != 0 || cbr_is_nosuid(program))
        return NULL;
    if (may_gain && file.st_mode & S_ISUID && file.st_uid != getuid())
        return "is setuid";
    if (may_gain && file.st_mode & S_ISGID && file.st_mode & S_IXGRP && file.st_gid != getgid())
        return "is setgid";
    return gains_capabilities(program, may_gain) ? "has file capabilities" : NULL;
}
