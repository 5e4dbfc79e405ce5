/* Trajectories in CHARMM's DCD format, as MDTraj, MDAnalysis and VMD read it.
 * These functions print their own errors. */
#ifndef CUMD_RUN_DCD_H
#define CUMD_RUN_DCD_H

#include "tools/cumd/run/checkpoint.h"

/* Adds the positions of `now`, and its box if it is periodic. The title holds its provenance. */
bool dcd_append(journal *file, const checkpoint *now, bool periodic);

/* Brings the header's counts into line with the file's mark. */
bool dcd_update_counts(journal *file, const checkpoint *now);

#endif
