#include "tools/cumd/run/stage.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/run/checkpoint.h"
#include "tools/cumd/run/folder.h"

#include <inttypes.h>

static bool read_beside(cbr_arena *arena, const char *state_path, checkpoint *saved)
{
    const char *path = cbr_path(arena, cbr_folder_of(arena, state_path), CHECKPOINT_FILE);
    return cbr_equal(cbr_base_name(state_path), STATE_FILE) && !checkpoint_read(arena, path, saved);
}

bool stage_has_ended(cbr_arena *arena, const char *state_path)
{
    checkpoint saved;
    if (cbr_exists(state_path) || !read_beside(arena, state_path, &saved))
        return true;
    int64_t taken = saved.state.step - saved.first_step;
    return cli_fail("there is no %s, since that run has not finished; --resume it, with --steps "
                    "%" PRId64 " to end it where it stopped",
                    state_path, taken);
}

void stage_check_step(const char *state_path, int64_t step)
{
    cbr_arena arena = {0};
    checkpoint saved;
    if (read_beside(&arena, state_path, &saved) && saved.state.step != step)
        cli_say("warning: %s is at step %" PRId64 ", but the checkpoint beside it is at step "
                "%" PRId64 "; for that state, --resume its run with --steps %" PRId64,
                state_path, step, saved.state.step, saved.state.step - saved.first_step);
    cbr_arena_free(&arena);
}
