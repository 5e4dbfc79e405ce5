/* The candidates: search and inspection, done once and only as far as a look-up needs. */
#ifndef LOADER_INSPECT_INVENTORY_H
#define LOADER_INSPECT_INVENTORY_H

#include "loader/inspect/selection_file.h"

typedef struct cbr_inventory {
    cbr_arena *arena;
    const cbr_machine *machine;
    const cbr_settings *settings;
    cubridge_report *report;          /* for the settings that turn out to have no effect */
    cbr_exclusions exclusions;        /* the settings', as far as they have been resolved */
    const cbr_saved_selection *saved; /* NULL unless a selection is being replayed */

    cbr_list candidates[CBR_LIBRARY_COUNT]; /* each in order of preference */
    cbr_list skipped;                       /* cubridge_diagnostic: folders that were not read */

    cbr_set sought,
        searched_for; /* the libraries whose places the folders are to include, and do */
    bool listed_objects;
    cbr_list folders, objects;
    cbr_list driver_folders;
    cbr_set scanned, taken_from_process, sought_by_soname;
} cbr_inventory;

/* Both add `libraries` and whatever those may need. The first touches only loaded files. */
void cbr_inventory_add_loaded(cbr_inventory *inventory, cbr_set libraries);
void cbr_inventory_add_all(cbr_inventory *inventory, cbr_set libraries);

/* Adds the driver, or a library that comes with it. Unless it is `thorough`, the search stops at a
 * copy that is loaded or saved, and lists no folder. It always stops at a pinned driver. No step is
 * repeated. */
void cbr_inventory_add_of_driver(cbr_inventory *inventory, cbr_library_id library, bool thorough);

/* The CUDA majors of the libraries that the process has loaded. */
cbr_set cbr_inventory_loaded_majors(cbr_inventory *inventory);

/* The setting that limits the libraries to certain files; its value is NULL if there is none. */
cbr_pin cbr_inventory_pin(const cbr_inventory *inventory);

#endif
