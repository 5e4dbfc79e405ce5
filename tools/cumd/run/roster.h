/* What a set of replicas was begun with. From it follow the options of each replica, which are
 * those of an ordinary run. It is kept in the set's folder, for a --resume that finds some not
 * begun. docs/replicas.md defines that file. These functions print their own errors. */
#ifndef CUMD_RUN_ROSTER_H
#define CUMD_RUN_ROSTER_H

#include "tools/cumd/simulation/simulation.h"

#define ROSTER_FILE "replicas.cumd"

typedef struct roster {
    cli_call first;  /* has the options that the set began with, and an arena to be freed */
    cbr_list inputs; /* of provenance_entry: the hashes of its files */
    int count;
    uint64_t seed;
    bool is_on_disk;
} roster;

/* Tells whether the folder of --out has a roster. */
bool roster_exists(cli_call *call);

/* For a --resume, reads the folder's roster, which the call may repeat but not change. Without one,
 * it takes the call's options. Returns an exit status. */
int roster_open(cli_call *call, roster *self);

/* Notes the hashes of the inputs. Fails if the folder has another set, which is not to be replaced.
 */
bool roster_accept_inputs(cli_call *call, roster *self, const simulation *read);

/* Every rank writes the same bytes, so it does not matter which is last. */
bool roster_save(cli_call *call, roster *self);

/* Records the --steps of a --resume, which a stop could keep from some replicas' checkpoints. */
bool roster_keep_length(cli_call *call, roster *self);
int64_t roster_length(roster *self);

/* A rank that never starts leaves its folders as they were, even under --overwrite. So each new
 * replica is tagged with its set, and the second fails for a folder that has another set's tag. */
bool roster_tag(roster *self, cbr_arena *arena, const char *folder);
bool roster_recognises(roster *self, cbr_arena *arena, const char *folder);

/* Returns the command line that runs one replica alone. Free its arena. */
cli_call roster_call_for(cli_call *call, roster *self, int replica);

const char *roster_folder_of(cbr_arena *arena, const cli_call *call, int replica);

/* Tells whether --set gives the replicas their own values. */
bool roster_varies_parameters(roster *self);

#endif
