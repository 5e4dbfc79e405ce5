/* A file that gains a record at regular steps: the log, or the trajectory. A checkpoint holds its
 * mark, and a resumed run cuts the file back to that. These functions print their own errors. */
#ifndef CUMD_RUN_JOURNAL_H
#define CUMD_RUN_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { JOURNAL_MAX_TAIL = 4096 };

/* Zero is a file that has not begun. */
typedef struct journal_mark {
    int64_t bytes, records;
    int64_t next; /* the steps that the run will have taken at its next record */

    /* The end of the last record tells this file from another, without reading gigabytes. */
    int32_t tail_bytes;
    int64_t tail_crc;
} journal_mark;

/* The caller fills in the first three members. The file is created by its first record. */
typedef struct journal {
    const char *path;
    int32_t interval; /* 0 for no records */
    journal_mark *mark;
    bool is_open;
    int descriptor;
} journal;

typedef struct span {
    const void *bytes;
    size_t size;
} span;

/* Opens the file of a resumed run, and checks it against the mark without changing it. If the
 * file has been taken away, another will begin. */
bool journal_reopen(journal *self);

/* Drops whatever follows the mark. */
bool journal_rewind(journal *self);

bool journal_is_due(const journal *self, int64_t steps_taken);

/* `header` goes before the first record. A failure leaves the file and the mark as they were. */
bool journal_append(journal *self, int64_t steps_taken, span header, span record);

/* Replaces bytes, such as a count in the header, and leaves the mark alone. */
bool journal_write_at(const journal *self, int64_t offset, span content);

/* Waits until the file is on the disk. */
bool journal_sync(journal *self);

void journal_close(journal *self);

#endif
