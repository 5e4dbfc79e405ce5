#include "tools/cumd/run/replicas.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cli/timing.h"
#include "tools/cumd/common/gpu.h"
#include "tools/cumd/run/job.h"
#include "tools/cumd/run/rank.h"
#include "tools/cumd/run/roster.h"
#include "tools/cumd/run/signals.h"
#include "tools/cumd/run/stage.h"

#include <sys/resource.h>
#include <unistd.h>

typedef struct replica_set {
    cli_call *call;
    process_rank rank;
    roster roster;
    simulation source; /* the inputs and the provider, which every job borrows */
    progress display;

    /* This rank's share. */
    size_t count;
    cli_call *calls;
    job *jobs;
} replica_set;

static int replica_at(const replica_set *self, size_t place)
{
    return self->rank.index + (int)place * self->rank.count;
}

/* Every rank checks every replica's options, so that all refuse or none does. */
static bool options_suit_all(replica_set *self)
{
    bool well = true;
    for (int replica = 0; well && replica < self->roster.count; replica++) {
        cli_call own = roster_call_for(self->call, &self->roster, replica);
        well = job_from_options(&own, NULL, &(job){0});
        cbr_arena_free(&own.arena);
    }
    return well;
}

static int read_options(replica_set *self)
{
    cli_call *call = self->call;
    if (!rank_find(call, &self->rank))
        return CLI_BAD_USAGE;
    int status = roster_open(call, &self->roster);
    if (status != CLI_OK)
        return status;
    if (self->rank.count > 1 && settings_draw_a_seed(call) && !self->roster.is_on_disk)
        return cli_bad_usage(call, "with --seed random, each rank would draw its own; give them "
                                   "one number, such as --seed $RANDOM");
    return options_suit_all(self) ? CLI_OK : CLI_BAD_USAGE;
}

static bool folder_suits_a_set(const replica_set *self)
{
    cbr_arena *arena = &self->call->arena;
    const char *folder = cli_value(self->call, "out");
    if (cbr_exists(cbr_path(arena, folder, CHECKPOINT_FILE)))
        return cli_fail("%s holds a single run; leave out --replicas, or give --out another folder",
                        folder);
    return !cli_given(self->call, "resume") || self->roster.is_on_disk ||
           cbr_list_folder(arena, folder, "replica-*", NULL).count ||
           cli_fail("%s holds no replicas; to begin them, leave out --resume", folder);
}

static bool allow_open_files(size_t jobs)
{
    /* A job holds its log, its trajectory, its folder and its lock. The driver has its own. */
    rlim_t needed = 4 * (rlim_t)jobs + 128;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
        return true;
    limit.rlim_cur = needed;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
           cli_fail("%zu replicas need %llu open files, and the limit is %llu; raise it (ulimit "
                    "-n), or divide them among more ranks",
                    jobs, (unsigned long long)needed, (unsigned long long)limit.rlim_max);
}

static void say_the_share(const replica_set *self, size_t share)
{
    const process_rank *rank = &self->rank;
    if (rank->count > 1)
        cli_say("this is rank %d of %d, as %s says, and runs %zu of the %d replicas%s", rank->index,
                rank->count, rank->launcher ? rank->launcher : "--rank", share, self->roster.count,
                rank->launcher && rank->index == 0 ? "; if it is alone, add --rank 0/1" : "");
}

static bool make_jobs(replica_set *self)
{
    cbr_arena *arena = &self->call->arena;
    int ahead = self->roster.count - self->rank.index;
    size_t share = ahead > 0 ? (size_t)((ahead - 1) / self->rank.count + 1) : 0;
    say_the_share(self, share);
    self->calls = cbr_alloc(arena, share + 1, sizeof *self->calls);
    self->jobs = cbr_alloc(arena, share + 1, sizeof *self->jobs);
    bool well = self->calls && self->jobs;
    for (; well && self->count < share; self->count++) {
        int replica = replica_at(self, self->count);
        cli_call *own = &self->calls[self->count];
        job *each = &self->jobs[self->count];
        *own = roster_call_for(self->call, &self->roster, replica);
        well = job_from_options(own, &self->display, each) && !own->arena.failed;
        each->name = cbr_format(arena, "replica %d", replica);
        each->system.source = &self->source;
        each->folder.may_be_absent = true;
    }
    return well ? allow_open_files(share) : cli_fail("out of memory");
}

static bool read_inputs(replica_set *self)
{
    cli_call *call = self->call;
    simulation *source = &self->source;
    *source = self->jobs[0].system;
    source->source = NULL;
    if (!self->roster.is_on_disk)
        return stage_read_files(call, source) &&
               parameters_check(self->jobs[0].call, &source->inputs, &source->overrides) &&
               roster_accept_inputs(call, &self->roster, source);
    if (simulation_read(call, source) && roster_accept_inputs(call, &self->roster, source))
        return true;
    stage_mention_earlier_ends(&call->arena, source);
    return false;
}

/* One folder that is in use, or holds what must not be lost, stops them all before any changes. */
static bool claim_folders(replica_set *self)
{
    for (job *each = self->jobs; each < self->jobs + self->count; each++)
        if (!folder_claim(&each->call->arena, &each->folder, &each->system))
            return false;
    return true;
}

static bool open_provider(replica_set *self)
{
    simulation *source = &self->source;
    uint32_t version = self->count > 1 ? 2 : cubridge_md_version_for(&source->inputs.system.md);
    if (self->count > 1)
        gpu_ask_for_queues();
    rank_choose_gpu(self->call, &self->rank);
    if (!provider_open(self->call, CUBRIDGE_MD, version, &source->opened))
        return false;
    gpu_expect_threads(&source->opened, self->count);
    return true;
}

static void warn_if_all_alike(replica_set *self, const job *first)
{
    const run_settings *settings = &first->now.settings;
    const cubridge_md_dynamics *dynamics = &settings->dynamics;
    bool uses_seed = !self->source.inputs.state.velocities || settings->new_velocities ||
                     (dynamics->integrator != CUBRIDGE_MD_VERLET && dynamics->friction > 0) ||
                     dynamics->collision_frequency > 0 || dynamics->barostat_interval;
    if (self->roster.count > 1 && !uses_seed && !roster_varies_parameters(&self->roster))
        cli_say("warning: nothing in these dynamics is random, so the replicas will be identical; "
                "add --new-velocities");
}

static void mention_surplus_folders(const replica_set *self)
{
    const char *next = roster_folder_of(&self->call->arena, self->call, self->roster.count);
    if (self->rank.index == 0 && cbr_exists(next))
        cli_say("note: %s and any after it stay, and are no part of the new replicas", next);
}

/* The set replaces an earlier one only when a replica is known to be able to run. All the folders
 * are cleared then, or a stop would leave old replicas for a --resume to take for new ones. */
static bool establish(replica_set *self, job *first)
{
    cli_set_subject(NULL);
    warn_if_all_alike(self, first);
    mention_surplus_folders(self);
    for (job *each = self->jobs; each < self->jobs + self->count; each++) {
        if (each->folder.use != FOLDER_OVERWRITE)
            continue;
        if (each != first && !folder_clear(&each->call->arena, &each->folder))
            return false;
        each->folder.use = FOLDER_NEW;
    }
    return roster_save(self->call, &self->roster);
}

static bool get_ready(replica_set *self, job *each, bool is_new)
{
    cbr_arena *arena = &each->call->arena;
    if (is_new)
        return stage_read(each->call, &each->system) && job_begin(each) &&
               roster_tag(&self->roster, arena, each->folder.path);
    each->least_steps = roster_length(&self->roster);
    return roster_recognises(&self->roster, arena, each->folder.path) && job_resume(each);
}

/* A replica that cannot start is left behind. Returns false if none can. */
static bool start_jobs(replica_set *self)
{
    for (job *each = self->jobs; each < self->jobs + self->count; each++) {
        bool is_new = each->folder.use != FOLDER_RESUME;
        cli_set_subject(each->name);
        if (signals_received() || !get_ready(self, each, is_new)) {
            job_abandon(each);
            continue;
        }
        if (is_new && !self->roster.is_on_disk && !establish(self, each))
            return false;
        job_start(each);
    }
    return true;
}

/* A failure outranks a signal, since --resume alone will not mend it. */
static int summarise(const replica_set *self)
{
    cbr_arena *arena = &self->call->arena;
    cbr_list failed = {0};
    int status = CLI_OK;
    for (size_t i = 0; i < self->count; i++) {
        const job *each = &self->jobs[i];
        if (each->exit_status == CLI_FAILED)
            cbr_list_add(arena, &failed,
                         cbr_format(arena, "%s%s", each->name, each->blew_up ? " (blew up)" : ""));
        else if (each->exit_status != CLI_OK)
            status = each->exit_status;
    }
    if (status != CLI_OK)
        cli_say("stopped; --resume --out %s goes on with all the replicas",
                cli_value(self->call, "out"));
    if (failed.count)
        cli_error("%zu of %zu failed: %s", failed.count, self->count,
                  cbr_join(arena, &failed, ", "));
    return failed.count ? CLI_FAILED : status;
}

static bool is_in_use(const replica_set *self, int replica)
{
    cbr_arena arena = {0};
    bool locked = folder_is_in_use(&arena, roster_folder_of(&arena, self->call, replica));
    cbr_arena_free(&arena);
    return locked;
}

/* Open MPI, and Slurm if it is told to, end every rank once one has exited with an error. The pause
 * is for ranks that have yet to lock their folders. */
static void outlast_other_ranks(const replica_set *self, double started)
{
    const double pause = 5;
    cli_say("waiting for the other ranks, which the launcher might stop if this one left");
    for (int replica = 0; replica < self->roster.count; replica++)
        while (!signals_received() && (seconds_now() < started + pause || is_in_use(self, replica)))
            sleep(1);
}

static int run_share(replica_set *self)
{
    if (!read_inputs(self) || !claim_folders(self) || !open_provider(self) ||
        !roster_keep_length(self->call, &self->roster))
        return CLI_FAILED;
    double started = seconds_now();
    bool well = start_jobs(self) && jobs_advance(self->jobs, self->count);
    cli_set_subject(NULL);
    int status = well ? summarise(self) : CLI_FAILED;
    if (well && status == CLI_FAILED && self->rank.launcher && self->rank.count > 1)
        outlast_other_ranks(self, started);
    return status;
}

int replicas_run(cli_call *call)
{
    replica_set self = {.call = call};
    int status = read_options(&self);
    if (status == CLI_OK && (!folder_suits_a_set(&self) || !make_jobs(&self)))
        status = CLI_FAILED;
    if (status == CLI_OK && self.count)
        status = run_share(&self);
    for (size_t i = 0; i < self.count; i++) {
        job_close(&self.jobs[i], status);
        cbr_arena_free(&self.calls[i].arena);
    }
    simulation_close(&self.source);
    cbr_arena_free(&self.roster.first.arena);
    return status;
}
