/* A State that is the result of an earlier run, going by the checkpoint beside it. These functions
 * print their own messages, and pass any other State. */
#ifndef CUMD_RUN_STAGE_H
#define CUMD_RUN_STAGE_H

#include "loader/base/arena.h"

#include <stdint.h>

/* Fails if the run has yet to write that State. */
bool stage_has_ended(cbr_arena *arena, const char *state_path);

/* Warns if the run has gone on past the State's step. */
void stage_check_step(const char *state_path, int64_t step);

#endif
