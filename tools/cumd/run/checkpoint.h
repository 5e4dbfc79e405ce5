/* All that a run needs in order to go on. docs/cumd-run.md defines the format, which is a promise:
 * every later release reads it. Keys may be added, but none may change its meaning. */
#ifndef CUMD_RUN_CHECKPOINT_H
#define CUMD_RUN_CHECKPOINT_H

#include "tools/cumd/run/journal.h"
#include "tools/cumd/simulation/settings.h"

/* Format 2 is format 1 with parameters that --set gave, and format 3 adds the other ensembles. A
 * run is written in the oldest that holds it, so that an older release refuses only what it would
 * lose. */
enum {
    CHECKPOINT_PLAIN_FORMAT = 1,
    CHECKPOINT_SET_FORMAT = 2,
    CHECKPOINT_NEWEST_FORMAT = ENSEMBLE_FORMAT
};

#define CHECKPOINT_MAX_FIRST_STEP 1e18 /* which leaves an int64_t room for any run */

typedef struct checkpoint {
    run_settings settings;
    int32_t atom_count;
    int64_t first_step; /* of the State that the run began with */
    double first_time;
    cubridge_md_state state;
    journal_mark log, trajectory;
    cbr_list provenance; /* of provenance_entry */
} checkpoint;

/* Gives `state` its size and its three arrays. Fails if memory runs out. */
bool checkpoint_allocate(cbr_arena *arena, checkpoint *self, int32_t atom_count);

/* Returns false, with errno set, if the stream fails. */
bool checkpoint_write(FILE *stream, const checkpoint *self);

/* Each returns what is wrong, or NULL. `self` gets copies of all it needs, in `arena`. */
const char *checkpoint_parse(cbr_arena *arena, span file, checkpoint *self);
const char *checkpoint_read(cbr_arena *arena, const char *path, checkpoint *self);

#endif
