#include "tools/cumd/run/rank.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/common/gpu.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define SLURM_COUNT "SLURM_STEP_NUM_TASKS"

/* The first whose count is set is the launcher. Slurm is last, because mpiexec starts its own
 * daemons with srun. SLURM_NTASKS would not do, since a batch script has it and is one process. */
static const struct launcher {
    const char *index, *count, *local;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
    {"SLURM_PROCID", SLURM_COUNT, "SLURM_LOCALID"},
};

/* These show a launcher even where it gives no count. */
static const char *const bare_ranks[] = {"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID"};

/* What is typed in a shell from `srun --pty` runs in that one task. A further srun hands on the
 * variable, but not the terminal. */
static bool is_in_slurms_shell(void)
{
    int terminal = cbr_getenv("SLURM_PTY_PORT") ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

static bool parse(const char *index, const char *count, process_rank *self)
{
    return index && count && cbr_parse_count(count, INT_MAX, &self->count) &&
           cbr_parse_count(index, self->count - 1, &self->index) && self->index < self->count;
}

static bool from_option(cli_call *call, const char *text, process_rank *self)
{
    const char *slash = strchr(text, '/');
    if (slash && parse(cbr_copy_part(&call->arena, text, (size_t)(slash - text)), slash + 1, self))
        return true;
    cli_bad_usage(call, "--rank takes K/N, with K from 0 to N - 1, not '%s'", text);
    return false;
}

static bool from_launcher(cli_call *call, const struct launcher *names, process_rank *self)
{
    const char *index = cbr_getenv(names->index), *count = cbr_getenv(names->count);
    self->launcher = names->count;
    if (!parse(index, count, self)) {
        cli_bad_usage(call, "%s is %s and %s is %s, which is no rank; give --rank K/N",
                      names->index, index ? index : "not set", names->count, count);
        return false;
    }
    /* srun --mpi=pmi2 has PMI's rank and count, but only Slurm's local rank. */
    for (; self->local < 0 && names < launchers + CBR_COUNT(launchers); names++) {
        const char *local = cbr_getenv(names->local);
        if (!local || !cbr_parse_count(local, INT_MAX, &self->local))
            self->local = -1;
    }
    if (self->local < 0)
        self->local = self->index;
    return true;
}

bool rank_find(cli_call *call, process_rank *self)
{
    *self = (process_rank){.count = 1, .local = -1};
    if (cli_given(call, "rank"))
        return from_option(call, cli_value(call, "rank"), self);
    for (size_t i = 0; i < CBR_COUNT(launchers); i++) {
        if (cbr_equal(launchers[i].count, SLURM_COUNT) && is_in_slurms_shell())
            return true;
        if (cbr_getenv(launchers[i].count))
            return from_launcher(call, &launchers[i], self);
    }
    for (size_t i = 0; i < CBR_COUNT(bare_ranks); i++)
        if (cbr_getenv(bare_ranks[i])) {
            cli_bad_usage(call,
                          "%s is set, but the launcher does not say how many ranks there "
                          "are; give each process --rank K/N",
                          bare_ranks[i]);
            return false;
        }
    return true;
}

void rank_choose_gpu(cli_call *call, const process_rank *self)
{
    if (self->count == 1 || self->local < 0 || provider_is_pinned(call))
        return;
    int gpus = gpu_count();
    if (gpus > 1)
        cli_add(call, "device", cbr_format(&call->arena, "%d", self->local % gpus));
}
