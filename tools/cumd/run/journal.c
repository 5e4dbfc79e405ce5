#include "tools/cumd/run/journal.h"

#include "tools/cli/cli.h"
#include "tools/cumd/common/outputs.h"
#include "tools/cumd/run/aside.h"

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

/* A link that leads nowhere may be to a file system that is not mounted just now. */
static bool open_if_there(journal *self)
{
    if (open_file(self, 0))
        return true;
    int error = errno;
    if (error == ENOENT && lstat(self->path, &(struct stat){0}) != 0)
        return true;
    errno = error;
    return cannot(self, "open");
}

static void warn_if_gone(const journal *self)
{
    if (journal_is_gone(self))
        cli_say("warning: %s is gone; a new one will hold what follows its %" PRId64 " records",
                self->path, self->mark->records);
}

bool journal_reopen(journal *self)
{
    if (!self->interval)
        return true;
    if (!open_if_there(self))
        return false;
    warn_if_gone(self);
    return !self->is_open || reaches_the_mark(self) ||
           cli_fail("%s has been cut short or changed since the checkpoint; put the original "
                    "back, or move this one away to begin another",
                    self->path);
}

bool journal_is_intact(const journal *self)
{
    return self->is_open && names_open_file(self->path, self->descriptor) && reaches_the_mark(self);
}

bool journal_follow(journal *self)
{
    bool was_open = self->is_open;
    if (was_open && !names_open_file(self->path, self->descriptor))
        journal_close(self);
    if (!self->is_open && !open_if_there(self))
        return false;
    if (self->is_open && !reaches_the_mark(self)) {
        journal_close(self);
        return set_file_aside(self->path, "was changed while the run was writing it");
    }
    if (was_open)
        warn_if_gone(self);
    return true;
}

bool journal_is_gone(const journal *self)
{
    return !self->is_open && self->mark->records;
}

void journal_begin_anew(journal *self)
{
    *self->mark = (journal_mark){.next = self->mark->next};
}

/* The file is measured each time, because someone may add to it during the run. */
static bool has_bytes_from(const journal *self, int64_t offset)
{
    return self->is_open && lseek(self->descriptor, 0, SEEK_END) > offset;
}

static bool set_surplus_aside(journal *self, const char *why)
{
    if (self->mark->bytes)
        return set_tail_aside(self->path, self->descriptor, self->mark->bytes, why);
    journal_close(self);
    return set_file_aside(self->path, why);
}

bool journal_finish(journal *self)
{
    return !has_bytes_from(self, self->mark->bytes) ||
           set_surplus_aside(self, "is no part of the run as it now ends");
}

bool journal_is_due(const journal *self, int64_t steps_taken)
{
    return self->interval && steps_taken >= self->mark->next;
}

static bool write_at(const journal *self, int64_t offset, span content)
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

bool journal_write_counts(const journal *self, const void *counts)
{
    return !self->is_open || !self->mark->records || has_bytes_from(self, self->mark->bytes) ||
           write_at(self, (int64_t)self->counts_offset, (span){counts, self->counts_size});
}

/* A kill may have cut a record short, so the file need only agree as far as it goes. */
static bool agrees_at(const journal *self, int64_t offset, span content)
{
    char found[1 << 16];
    for (size_t done = 0; done < content.size;) {
        size_t wanted = content.size - done < sizeof found ? content.size - done : sizeof found;
        ssize_t count = pread(self->descriptor, found, wanted, offset + (int64_t)done);
        if (count <= 0)
            return count == 0;
        if (memcmp(found, (const char *)content.bytes + done, (size_t)count) != 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool has_header(const journal *self, span header)
{
    size_t rest = self->counts_offset + self->counts_size;
    return !header.size ||
           (agrees_at(self, 0, (span){header.bytes, self->counts_offset}) &&
            agrees_at(self, (int64_t)rest,
                      (span){(const char *)header.bytes + rest, header.size - rest}));
}

static bool put_record(journal *self, span header, span record)
{
    int64_t end = self->mark->bytes, start = end + (int64_t)header.size;
    if (has_bytes_from(self, end) &&
        !(has_header(self, header) && agrees_at(self, start, record)) &&
        !set_surplus_aside(self, "differs from what this run computes"))
        return false;
    if (has_bytes_from(self, start + (int64_t)record.size - 1))
        return true;
    if (!self->is_open && !open_file(self, O_CREAT | O_EXCL))
        return cannot(self, "create");
    if (write_at(self, end, header) && write_at(self, start, record))
        return true;
    /* Half a record would trouble other programs that read the file. */
    if (ftruncate(self->descriptor, end) != 0)
        cannot(self, "shorten");
    return false;
}

bool journal_append(journal *self, int64_t steps_taken, span header, span record)
{
    journal_mark *mark = self->mark;
    if (mark->records)
        header.size = 0;
    if (!put_record(self, header, record))
        return false;
    size_t tail = record.size < JOURNAL_MAX_TAIL ? record.size : JOURNAL_MAX_TAIL;
    *mark = (journal_mark){
        .bytes = mark->bytes + (int64_t)(header.size + record.size),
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
