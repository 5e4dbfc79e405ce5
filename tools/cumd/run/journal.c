#include "tools/cumd/run/journal.h"

#include "tools/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static bool cannot(const journal *self, const char *verb)
{
    return cli_fail("cannot %s %s: %s", verb, self->path, strerror(errno));
}

static bool open_file(journal *self, int flags)
{
    self->descriptor = open(self->path, O_RDWR | O_CLOEXEC | flags, 0666);
    self->is_open = self->descriptor >= 0;
    return self->is_open;
}

static bool reaches_the_mark(const journal *self)
{
    const journal_mark *mark = self->mark;
    Bytef tail[JOURNAL_MAX_TAIL];
    size_t size = (size_t)mark->tail_bytes;
    return pread(self->descriptor, tail, size, mark->bytes - mark->tail_bytes) == (ssize_t)size &&
           (int64_t)crc32_z(0, tail, size) == mark->tail_crc;
}

bool journal_reopen(journal *self)
{
    if (!self->interval)
        return true;
    if (open_file(self, 0))
        return reaches_the_mark(self) ||
               cli_fail("%s has been cut short or changed since the checkpoint; put the original "
                        "back, or move this one away to begin another",
                        self->path);
    if (errno != ENOENT)
        return cannot(self, "open");
    if (self->mark->records)
        cli_say("warning: %s is gone; a new one will hold what follows its %" PRId64 " records",
                self->path, self->mark->records);
    *self->mark = (journal_mark){.next = self->mark->next};
    return true;
}

bool journal_rewind(journal *self)
{
    struct stat status;
    if (!self->is_open)
        return true;
    if (fstat(self->descriptor, &status) != 0)
        return cannot(self, "examine");
    if (status.st_size <= self->mark->bytes)
        return true;
    cli_say("note: the last %" PRId64 " bytes of %s are newer than the checkpoint, and will be "
            "computed again",
            status.st_size - self->mark->bytes, self->path);
    return ftruncate(self->descriptor, self->mark->bytes) == 0 || cannot(self, "shorten");
}

bool journal_is_due(const journal *self, int64_t steps_taken)
{
    return self->interval && steps_taken >= self->mark->next;
}

bool journal_write_at(const journal *self, int64_t offset, span content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t written = pwrite(self->descriptor, (const char *)content.bytes + done,
                                 content.size - done, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return cannot(self, "write");
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool journal_append(journal *self, int64_t steps_taken, span header, span record)
{
    journal_mark *mark = self->mark;
    if (!self->is_open && !open_file(self, O_CREAT | O_EXCL))
        return cannot(self, "create");
    if (mark->records)
        header.size = 0;
    int64_t start = mark->bytes + (int64_t)header.size;
    if (!journal_write_at(self, mark->bytes, header) || !journal_write_at(self, start, record)) {
        /* Half a record would trouble other programs that read the file. */
        if (ftruncate(self->descriptor, mark->bytes) != 0)
            cannot(self, "shorten");
        return false;
    }
    size_t tail = record.size < JOURNAL_MAX_TAIL ? record.size : JOURNAL_MAX_TAIL;
    *mark = (journal_mark){
        .bytes = start + (int64_t)record.size,
        .records = mark->records + 1,
        .next = steps_taken + self->interval,
        .tail_bytes = (int32_t)tail,
        .tail_crc = (int64_t)crc32_z(0, (const Bytef *)record.bytes + record.size - tail, tail),
    };
    return true;
}

bool journal_sync(journal *self)
{
    return !self->is_open || fdatasync(self->descriptor) == 0 || cannot(self, "write");
}

void journal_close(journal *self)
{
    if (self->is_open)
        close(self->descriptor);
    self->is_open = false;
}
