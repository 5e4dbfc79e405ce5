/* A selection saved for other processes to replay. docs/settings.md gives the format. */
#ifndef LOADER_INSPECT_SELECTION_FILE_H
#define LOADER_INSPECT_SELECTION_FILE_H

#include "loader/inspect/inspect.h"

typedef struct cbr_saved_selection {
    int cuda_major; /* 0 if the libraries did not reveal it */
    const char *paths[CBR_LIBRARY_COUNT];
    cbr_version versions[CBR_LIBRARY_COUNT];
} cbr_saved_selection;

cubridge_status cbr_selection_read(cbr_arena *arena, cbr_pin file, cbr_saved_selection *saved,
                                   cubridge_report *report);
cubridge_status cbr_selection_write(cbr_arena *arena, const char *file,
                                    const cbr_saved_selection *saved, cubridge_report *report);

/* What to tell someone whose saved selection no longer works. */
const char *cbr_selection_fix(cbr_arena *arena, const char *file);

#endif
