/* Paths as people type them in a setting: several, in quotes, as patterns, or before a comment.
 * A folder's name may have any of those signs too, so the longest reading that exists is taken. */
#ifndef LOADER_SEARCH_TYPED_PATHS_H
#define LOADER_SEARCH_TYPED_PATHS_H

#include "loader/search/pin.h"

typedef enum cbr_reading {
    CBR_BY_TEXT_ALONE, /* splits wherever it can, and touches no filesystem */
    CBR_ABSOLUTE_PATHS,
    CBR_ANY_PATHS /* a relative path may follow a colon */
} cbr_reading;

/* The items of a value, without their quotes. */
cbr_list cbr_split_typed(cbr_arena *arena, const char *value, cbr_reading reading);

/* One item of a setting, and what it names. */
typedef struct cbr_typed_path {
    cbr_pin item;
    cbr_list paths; /* empty if it names nothing, which has been warned of */
} cbr_typed_path;

/* Adds a cbr_typed_path to `items` for each item of the setting. */
void cbr_read_typed_paths(cbr_arena *arena, cbr_pin setting, cbr_reading reading, cbr_list *items,
                          cubridge_report *report);

/* Why an item cannot be a path, going by its text; or NULL. */
const char *cbr_fault_of_spelling(const char *item, cbr_reading reading);

#endif
