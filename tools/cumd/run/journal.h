/* A file that gains a record at regular steps: the log, or the trajectory. A checkpoint holds its
 * mark. After a kill the file goes on past the mark, and the resumed run compares that surplus with
 * the records that it computes. What agrees stays in place, and the rest is set aside, so no byte
 * is ever lost. These functions print their own errors. */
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

/* The caller fills in all but the last two members. The file is created by its first record. */
typedef struct journal {
    const char *path;
    int32_t interval; /* 0 for no records */
    journal_mark *mark;
    size_t counts_offset, counts_size; /* the part of the header that changes as the file grows */
    bool is_open;
    int descriptor;
} journal;

typedef struct span {
    const void *bytes;
    size_t size;
} span;

/* Opens the file of a resumed run, and checks it against the mark without changing it. */
bool journal_reopen(journal *self);

/* The file may be moved, replaced or edited during the run. Following takes up whatever has its
 * name now. One that does not end as the mark says is set aside, and so is gone. */
bool journal_is_intact(const journal *self);
bool journal_follow(journal *self);

/* A file that has been taken away keeps its mark until a record is due, so it can be put back. */
bool journal_is_gone(const journal *self);
void journal_begin_anew(journal *self);

/* Sets aside any surplus, at the end of a run. */
bool journal_finish(journal *self);

bool journal_is_due(const journal *self, int64_t steps_taken);

/* `header` goes before the first record. A failure leaves the mark as it was, and no part of a
 * record. */
bool journal_append(journal *self, int64_t steps_taken, span header, span record);

/* Replaces the header's counts, unless the file has a surplus, which they may count too. */
bool journal_write_counts(const journal *self, const void *counts);

/* Waits until the file is on the disk. */
bool journal_sync(journal *self);

void journal_close(journal *self);

#endif
