/* The lines of the site file, sorted by their keys. docs/settings.md describes it. */
#ifndef LOADER_SEARCH_SITE_FILE_H
#define LOADER_SEARCH_SITE_FILE_H

#include "loader/search/machine.h"
#include "loader/search/pin.h"

typedef enum cbr_site_key {
    CBR_SITE_PIN,
    CBR_SITE_SEARCH,
    CBR_SITE_EXCLUDE,
    CBR_SITE_SELECTION,
    CBR_SITE_CUDA,
    CBR_SITE_KEY_COUNT
} cbr_site_key;

typedef struct cbr_site_file {
    const char *path;
    cbr_list lines[CBR_SITE_KEY_COUNT]; /* of const cbr_pin, with the values as they were typed */
} cbr_site_file;

/* Fails for a line that could be right on no machine. It touches none of the paths. */
cubridge_status cbr_site_file_read(cbr_arena *arena, const cbr_machine *machine,
                                   cbr_site_file *site, cubridge_report *report);

#endif
