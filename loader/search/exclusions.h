/* The folders that the site file excludes.
 *
 * A site may exclude a folder because its server hangs. So a path on a remote filesystem is
 * taken by its text alone, until a library has been read from there. Only then are its links
 * followed, its patterns expanded and its mistakes found. */
#ifndef LOADER_SEARCH_EXCLUSIONS_H
#define LOADER_SEARCH_EXCLUSIONS_H

#include "loader/search/pin.h"

typedef struct cbr_exclusions {
    cbr_list folders;
    cbr_list waiting; /* the lines that are known by their text alone */
} cbr_exclusions;

void cbr_exclusions_add(cbr_arena *arena, cbr_exclusions *exclusions, cbr_pin line,
                        const cbr_list *remote_mounts, cubridge_report *report);

/* The exclusions as they are once this file has been read. Those given are not changed. */
cbr_exclusions cbr_exclusions_after(cbr_arena *arena, cbr_exclusions known, const char *file,
                                    cubridge_report *report);

/* The excluded folder in which a path lies, going by its text; or NULL. */
const char *cbr_excluded_by(const cbr_exclusions *exclusions, const char *path);

#endif
