#include "tools/cumd/run/aside.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define WHOLE_WORD "earlier"
#define TAIL_WORD "tail"

/* The folder's lock keeps other runs from taking the name. The suffix stays last, since programs
 * know a format by it. */
static const char *free_name(cbr_arena *arena, const char *path, const char *word)
{
    const char *suffix = strrchr(path, '.');
    for (int number = 1;; number++) {
        const char *name =
            cbr_format(arena, "%.*s.%s-%d%s", (int)(suffix - path), path, word, number, suffix);
        if (lstat(name, &(struct stat){0}) != 0)
            return name;
    }
}

bool set_file_aside(const char *path, const char *why)
{
    cbr_arena arena = {0};
    const char *name = free_name(&arena, path, WHOLE_WORD);
    bool kept = rename(path, name) == 0 || cli_fail("cannot rename %s: %s", path, strerror(errno));
    if (kept)
        cli_say("note: %s %s, and is now %s", path, why, cbr_base_name(name));
    cbr_arena_free(&arena);
    return kept;
}

/* Returns the number of bytes, or -1 with errno set. A failure leaves no file. */
static int64_t copy_tail(int descriptor, int64_t offset, const char *name)
{
    enum { CHUNK = 1 << 30 };
    int copy = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0)
        return -1;
    off_t end = offset;
    ssize_t sent = 0;
    do
        sent = sendfile(copy, descriptor, &end, CHUNK);
    while (sent > 0);
    bool copied = sent == 0 && fsync(copy) == 0;
    int error = errno;
    close(copy);
    if (!copied)
        unlink(name);
    errno = error;
    return copied ? end - offset : -1;
}

bool set_tail_aside(const char *path, int descriptor, int64_t offset, const char *why)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_nlink > 1)
        return cli_fail("the end of %s %s, but cutting it would also cut its other hard links; "
                        "replace it with a copy",
                        path, why);
    cbr_arena arena = {0};
    const char *name = free_name(&arena, path, TAIL_WORD);
    int64_t bytes = copy_tail(descriptor, offset, name);
    bool kept = (bytes >= 0 && ftruncate(descriptor, offset) == 0) ||
                cli_fail("cannot move the end of %s to %s: %s", path, name, strerror(errno));
    if (kept)
        cli_say("note: the end of %s %s; those %" PRId64 " bytes are now %s", path, why, bytes,
                cbr_base_name(name));
    cbr_arena_free(&arena);
    return kept;
}

const char *files_set_aside(cbr_arena *arena, const char *folder, const char *stem)
{
    static const char *const words[] = {WHOLE_WORD, TAIL_WORD};
    cbr_list paths = {0};
    for (size_t i = 0; i < CBR_COUNT(words); i++) {
        const char *pattern = cbr_format(arena, "%s.%s-[0-9]*", stem, words[i]);
        cbr_list names = cbr_list_folder(arena, folder, pattern, NULL);
        CBR_FOR_EACH (const char, name, names)
            cbr_list_add(arena, &paths, cbr_path(arena, folder, name));
    }
    return cbr_join(arena, &paths, ", ");
}
