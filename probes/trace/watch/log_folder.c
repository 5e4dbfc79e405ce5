#include "probes/trace/watch/log_folder.h"

#include "loader/base/files.h"
#include "probes/base/memory.h"
#include "probes/base/temporary.h"
#include "probes/trace/module/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

extern const char audit_module_start[], audit_module_end[];

/* ld.so passes over a module whose path has 255 bytes or more, without a word. */
enum { MAX_PARENT_LENGTH = 200 };

/* The mode is set apart, so that it does not depend on the umask. */
static bool write_new(const char *path, const char *bytes, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return false;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, LOG_MODE);
    if (file < 0)
        return false;
    bool written = fchmod(file, LOG_MODE) == 0 && write(file, bytes, size) == (ssize_t)size;
    return close(file) == 0 && written;
}

static bool write_module(cbr_arena *arena, const log_folder *folder)
{
    size_t size = (uintptr_t)audit_module_end - (uintptr_t)audit_module_start;
    char *image = memcpy(must_allocate(arena, size), audit_module_start, size);
    char *log_path = memmem(image, size, LOG_PATH_PLACEHOLDER, sizeof LOG_PATH_PLACEHOLDER);
    return log_path && snprintf(log_path, LOG_PATH_BYTES, "%s", folder->log) < LOG_PATH_BYTES &&
           write_new(folder->module, image, size);
}

static bool make_below(cbr_arena *arena, const char *parent, log_folder *out)
{
    char path[LOG_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/cuprobe-XXXXXX", parent) < 0 || !mkdtemp(path))
        return false;
    *out = (log_folder){.path = cbr_copy(arena, path),
                        .module = cbr_path(arena, path, "audit.so"),
                        .log = cbr_path(arena, path, "log")};
    if (chmod(path, S_IRWXU) == 0 && write_module(arena, out) && write_new(out->log, "", 0))
        return true;
    log_folder_remove(out, false);
    return false;
}

bool log_folder_make(cbr_arena *arena, log_folder *out)
{
    cbr_list parents = temporary_places(arena);
    CBR_FOR_EACH (const char, parent, parents)
        if (strlen(parent) <= MAX_PARENT_LENGTH && make_below(arena, parent, out))
            return true;
    return false;
}

bool log_is_incomplete(const log_folder *folder)
{
    struct stat status;
    return stat(folder->log, &status) != 0 || (status.st_mode & ACCESSPERMS) == LOG_MODE_INCOMPLETE;
}

void log_folder_remove(const log_folder *folder, bool keep_module)
{
    unlink(folder->log);
    if (keep_module)
        return;
    unlink(folder->module);
    rmdir(folder->path);
}
