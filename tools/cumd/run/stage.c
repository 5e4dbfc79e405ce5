#include "tools/cumd/run/stage.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/run/aside.h"
#include "tools/cumd/run/checkpoint.h"
#include "tools/cumd/run/folder.h"

#include <inttypes.h>

static bool read_beside(cbr_arena *arena, const char *state_path, checkpoint *saved)
{
    const char *path = cbr_path(arena, cbr_folder_of(arena, state_path), CHECKPOINT_FILE);
    return cbr_equal(cbr_base_name(state_path), STATE_FILE) && !checkpoint_read(arena, path, saved);
}

static bool has_ended(cbr_arena *arena, const char *state_path)
{
    checkpoint saved;
    if (cbr_exists(state_path) || !read_beside(arena, state_path, &saved))
        return true;
    int64_t taken = saved.state.step - saved.first_step;
    return cli_fail("there is no %s, since that run has not finished; --resume it, with --steps "
                    "%" PRId64 " to end it where it stopped",
                    state_path, taken);
}

static void check_step(const char *state_path, int64_t step)
{
    cbr_arena arena = {0};
    checkpoint saved;
    if (read_beside(&arena, state_path, &saved) && saved.state.step != step)
        cli_say("warning: %s is at step %" PRId64 ", but the checkpoint beside it is at step "
                "%" PRId64 "; for that state, --resume its run with --steps %" PRId64,
                state_path, step, saved.state.step, saved.state.step - saved.first_step);
    cbr_arena_free(&arena);
}

bool stage_read_files(cli_call *call, simulation *inputs)
{
    const char *path = inputs->source ? NULL : inputs->state_path;
    if ((path && !has_ended(&call->arena, path)) || !simulation_read(call, inputs))
        return false;
    if (path)
        check_step(path, inputs->inputs.state.step);
    return true;
}

bool stage_read(cli_call *call, simulation *inputs)
{
    return stage_read_files(call, inputs) &&
           parameters_review(call, &inputs->inputs, &inputs->overrides);
}

void stage_mention_earlier_ends(cbr_arena *arena, const simulation *inputs)
{
    const char *path = inputs->state_path;
    const char *ends = path ? files_set_aside(arena, cbr_folder_of(arena, path), "state") : "";
    if (*ends)
        cli_say("note: the run of %s has been made longer; its earlier ends are %s", path, ends);
}
