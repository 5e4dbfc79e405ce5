/* The CPU's side of the infer capability. */
#include "providers/assemble/common/args.h"
#include "providers/infer/cpu/job.h"
#include "providers/runtime/cpu/pool.h"
#include "providers/runtime/cpu/session.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

typedef struct cpu_potential {
    provider_object base;
    const infer_ensemble *ensemble;
    const infer_network *network; /* of the current pass */
    block_kernel *kernel;
    thread_pool *pool;
    int most_workers;
    char *for_workers, *for_frame;
    slot_assembler assembler;

    infer_frame frame;
    infer_job job;
    int32_t next_block; /* that no worker has taken */
    infer_worker workers[];
} cpu_potential;

static block_kernel *const kernels[ISA_COUNT][2] = {EACH_ISA(LIST_COPIES, infer_block)};

static void destroy(void *state)
{
    cpu_potential *self = state;
    cbr_pool_destroy(self->pool);
    cubridge_assembler_destroy(&self->assembler.handle);
    free(self->frame.memory);
    cbr_release_all(&self->base);
    cbr_free_object(&self->base);
}

static cubridge_status create(void *session, const infer_ensemble *ensemble, uint32_t flags,
                              void **state, error_sink errors)
{
    (void)flags;
    int workers = larger(errors.host->info->threads, 1);
    cpu_potential *self = *state =
        cbr_new_object(session, sizeof *self + (size_t)workers * sizeof(infer_worker), errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->ensemble = ensemble;
    self->kernel = kernels[self->base.session->isa][ensemble->networks->precision == CUBRIDGE_F64];
    self->most_workers = workers;
    self->job = (infer_job){.frame = &self->frame,
                            .candidates = smaller(ensemble->networks->model.slots, 256)};
    self->pool = cbr_pool_for(&self->base, workers);
    return self->base.status;
}

static char *reserve(cpu_potential *self, char *block, size_t bytes)
{
    return cbr_reserve(&self->base, block, bytes, bytes / 16);
}

static size_t lay_out_workers(cpu_potential *self, int count, char *block)
{
    const infer_model *model = &self->network->model;
    size_t number = real_bytes(self->network), stride = padded(model->width);
    divider parts = {.block = block, .alignment = CACHE_LINE};
    for (infer_worker *worker = self->workers; worker < self->workers + count; worker++) {
        *worker = (infer_worker){0};
        worker->candidates = next_part(&parts, (size_t)self->job.candidates * sizeof(candidate));
        worker->moments = next_part(&parts, BLOCK_CENTRES * stride * 4 * number);
        worker->fitting =
            next_part(&parts, BLOCK_CENTRES * self->network->fitting_numbers * number);
        worker->lanes = next_part(&parts, 6 * stride * number);
        worker->exact = next_part(&parts, 4 * (size_t)model->widest_layer * number);
    }
    return parts.used;
}

static size_t lay_out_frame(cpu_potential *self, const cubridge_infer_args *args, char *block)
{
    size_t number = real_bytes(self->ensemble->networks), column = (size_t)args->nall * number;
    divider parts = {.block = block, .alignment = CACHE_LINE};
    infer_job *job = &self->job;
    job->slots = cbr_lay_out_slots(&parts, self->ensemble, args->nloc);
    job->energies = next_part(&parts, column);
    job->results.force = next_part(&parts, FORCE_VALUES * column);
    job->results.virial = next_part(&parts, VIRIAL_VALUES * number);
    job->results.atom_virial = next_part(&parts, VIRIAL_VALUES * column);
    return parts.used;
}

static void work(void *context, worker_id worker)
{
    cpu_potential *self = context;
    const infer_job *job = &self->job;
    int32_t mine = __atomic_fetch_add(&self->next_block, 1, __ATOMIC_RELAXED);
    for (int32_t type = 0, block = 0; type < job->model->type_count; type++) {
        const int32_t *starts = &job->frame->type_starts[type];
        for (int32_t first = starts[0];
             fitting_net(job->model, type)->layer_count && first < starts[1];
             first += BLOCK_CENTRES) {
            if (block++ != mine)
                continue;
            self->kernel(job, &self->workers[worker.index], type, first,
                         smaller(BLOCK_CENTRES, starts[1] - first));
            mine = __atomic_fetch_add(&self->next_block, 1, __ATOMIC_RELAXED);
        }
    }
}

static infer_findings run_workers(cpu_potential *self, int count)
{
    /* Padding must be zero, and rows that fill up a tile must not be slow numbers. */
    memset(self->for_workers, 0, lay_out_workers(self, count, self->for_workers));
    if (!self->job.has_rows)
        memset(self->job.slots.neighbours, 0xFF,
               (size_t)self->frame.nloc * (size_t)self->job.model->slots * sizeof(int32_t));
    self->next_block = 0;
    cbr_pool_run(self->pool, count, work, self);

    infer_findings all = {0};
    for (int i = 0; i < count; i++) {
        const infer_findings *own = &self->workers[i].findings;
        all = (infer_findings){.coincidence = larger_word(all.coincidence, own->coincidence),
                               .truncation = larger_word(all.truncation, own->truncation),
                               .candidates = larger_word(all.candidates, own->candidates)};
    }
    return all;
}

/* A centre has room for so many neighbours. If one has more, the pass is made again. */
static infer_findings run_pass(cpu_potential *self)
{
    int count = smaller(self->most_workers, self->frame.centre_count / BLOCK_CENTRES + 1);
    for (;;) {
        self->for_workers = reserve(self, self->for_workers, lay_out_workers(self, count, NULL));
        infer_findings found = is_ok(&self->base) ? run_workers(self, count) : (infer_findings){0};
        cbr_word needed = found.candidates;
        if (!needed || needed > MAX_CANDIDATES)
            return found;
        self->job.candidates = smaller((int32_t)(needed + needed / 4), MAX_CANDIDATES);
    }
}

/* The assembler's only complaint can be of terms or sums that are not finite. */
static bool assemble(const cpu_potential *self, int32_t model, infer_depth depth)
{
    cubridge_assemble_args args =
        cbr_assembly_of(self->ensemble, model, depth, self->job.slots, self->job.results);
    args.nloc = self->frame.nloc;
    args.nall = self->frame.nall;
    return cbr_assemble_table.run(self->assembler.handle.state, &args, NULL) == CUBRIDGE_OK;
}

static infer_outcome run_model(cpu_potential *self, const cubridge_infer_args *args, int32_t frame,
                               int32_t model, infer_depth depth)
{
    infer_job *job = &self->job;
    self->network = &self->ensemble->networks[model];
    job->model = &self->network->model;
    job->has_rows = has_rows(self->ensemble, model);
    job->with_forces = depth >= TO_FORCES;
    if (!job->has_rows)
        self->base.status =
            cbr_sort_frame(job->model, args, frame, &self->frame, self->base.errors);
    infer_findings found = run_pass(self);
    if (!is_ok(&self->base))
        return (infer_outcome){0};
    bool has_finite_forces = !job->with_forces || assemble(self, model, depth);
    infer_outputs outputs = cbr_frame_outputs(args, self->ensemble->count, frame);
    double energy = cbr_deliver(self->network, model, job, &outputs);
    return outcome_of(job->model, found, frame, has_finite_forces, energy);
}

static bool run_frame(cpu_potential *self, const cubridge_infer_args *args, int32_t frame,
                      infer_outcome *outcome)
{
    infer_goal goal = cbr_goal_of(args, self->ensemble->count);
    for (int32_t model = 0; model < goal.models; model++) {
        keep_first(outcome, run_model(self, args, frame, model, goal.depth));
        if (!is_ok(&self->base) || outcome->fault.kind)
            return false;
    }
    return true;
}

static cubridge_status run(void *state, const cubridge_infer_args *args, int32_t *done,
                           infer_outcome *outcome, error_sink errors)
{
    cpu_potential *self = state;
    reset_status(&self->base, errors.report);
    cbr_reserve_assembler(&self->base, &self->assembler, self->ensemble->networks->precision,
                          args->nall);
    self->for_frame = reserve(self, self->for_frame, lay_out_frame(self, args, NULL));
    lay_out_frame(self, args, self->for_frame);
    while (is_ok(&self->base) && *done < args->nframes && run_frame(self, args, *done, outcome))
        ++*done;
    return self->base.status;
}

static uint64_t memory_bytes(const void *state)
{
    const cpu_potential *self = state;
    const infer_network *networks = self->ensemble->networks;
    uint64_t bytes = self->base.bytes + self->assembler.bytes;
    for (int32_t i = 0; i < self->ensemble->count; i++)
        bytes += networks[i].number_count * real_bytes(networks);
    return bytes;
}

const infer_backend cbr_infer_backend = {
    .create = create, .destroy = destroy, .run = run, .memory_bytes = memory_bytes};
