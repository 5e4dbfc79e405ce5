/* The folder of a run, which one process has to itself. These functions print their own errors. */
#ifndef CUMD_RUN_FOLDER_H
#define CUMD_RUN_FOLDER_H

#include "tools/cumd/common/outputs.h"
#include "tools/cumd/simulation/simulation.h"

#define CHECKPOINT_FILE "checkpoint.chk"
#define LOG_FILE "log.csv"
#define TRAJECTORY_FILE "trajectory.dcd"
#define SUMMARY_FILE "run.json"
#define POSITIONS_FILE "positions.npy"
#define STATE_FILE "state.xml"

typedef enum folder_use { FOLDER_NEW, FOLDER_OVERWRITE, FOLDER_RESUME } folder_use;

/* The caller fills in `path` and `use`. */
typedef struct run_folder {
    const char *path;
    folder_use use;     /* FOLDER_RESUME becomes FOLDER_NEW if the run had not saved anything */
    bool may_be_absent; /* even for FOLDER_RESUME, as that of a replica that has not begun */
    bool is_claimed, has_moved;
    int lock, itself;
} run_folder;

/* Creates and locks the folder, unless that use of it would lose results or inputs. */
bool folder_claim(cbr_arena *arena, run_folder *self, const simulation *inputs);
void folder_release(run_folder *self);

/* Tells whether some run holds the lock of a folder that this process has not claimed. */
bool folder_is_in_use(cbr_arena *arena, const char *path);

/* Fails if the folder has been renamed or removed. Another run may have its name by now. */
bool folder_is_in_place(run_folder *self);

/* Removes the files of an earlier run, and says so. */
bool folder_clear(cbr_arena *arena, const run_folder *self);

/* Calls outputs_write_quietly(), and then waits until the new names are on the disk too. */
bool folder_write(run_folder *self, const output *outputs, size_t count);

#endif
