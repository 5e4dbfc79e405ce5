/* Members of a struct as text, described by a table. Text reads back to the same bits. */
#ifndef CUMD_RUN_FIELDS_H
#define CUMD_RUN_FIELDS_H

#include "loader/base/arena.h"

typedef enum field_type {
    FIELD_INT32,
    FIELD_INT64,
    FIELD_UINT64, /* has no range */
    FIELD_REAL,
    FIELD_BOOL,
    FIELD_CHOICE /* an enum, by its values' names */
} field_type;

/* A table ends with a zeroed row. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows give the members in this order
typedef struct field {
    const char *key;
    size_t offset;
    field_type type;
    double least, most;
    const char *const *names; /* of a choice; the last is followed by NULL */
    int format; /* of the first checkpoints that had it, if those were not the first of all */
} field;

const char *field_text(cbr_arena *arena, const field *which, const void *holder);

/* Returns NULL, or else what the text should be, such as "a number from 0 to 1". */
const char *field_parse(cbr_arena *arena, const field *which, const char *text, void *holder);

/* A record is a list of provenance_entry. A field that it lacks keeps its value. Writing leaves
 * out the fields that are newer than `format`. Reading returns what is wrong, or NULL. */
void fields_write(cbr_arena *arena, const field *table, const void *holder, int format,
                  cbr_list *record);
const char *fields_read(cbr_arena *arena, const field *table, const cbr_list *record, void *holder);

#endif
