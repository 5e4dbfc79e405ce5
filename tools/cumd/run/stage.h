/* The inputs of a new stage, whose State may be the result of an earlier run. These functions print
 * their own messages. */
#ifndef CUMD_RUN_STAGE_H
#define CUMD_RUN_STAGE_H

#include "tools/cumd/simulation/simulation.h"

/* Calls simulation_read(). If a checkpoint beside the State shows that its run is unfinished, or
 * has gone on, it says so. */
bool stage_read_files(cli_call *call, simulation *inputs);

/* Does that, and says where the parameters come from. */
bool stage_read(cli_call *call, simulation *inputs);

/* Names the States that an extension has moved out of the way of this one, if there are any. */
void stage_mention_earlier_ends(cbr_arena *arena, const simulation *inputs);

#endif
