/* The CPU's side of the infer capability. */
#include "providers/infer/cpu/job.h"
#include "providers/runtime/cpu/pool.h"
#include "providers/runtime/cpu/session.h"

#include <string.h>

enum { CACHE_LINE = 64 };

typedef struct cpu_potential {
    provider_object base;
    const infer_ensemble *ensemble;
    const infer_network *network; /* of the current pass */
    block_kernel *kernel;
    thread_pool *pool;
    int most_workers;
    char *for_workers, *for_slots;

    infer_job job;
    int32_t next_block; /* that no worker has taken */
    infer_worker workers[];
} cpu_potential;

static block_kernel *const kernels[ISA_COUNT][2] = {EACH_ISA(LIST_COPIES, infer_block)};

static void destroy(void *state)
{
    cpu_potential *self = state;
    cbr_pool_destroy(self->pool);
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

/* Lays the slots out, and empties them for a search. With no block, it only counts their bytes. */
static size_t place_slots(cpu_potential *self, char *block)
{
    divider parts = {.block = block, .alignment = CACHE_LINE};
    infer_job *job = &self->job;
    job->slots = lay_out_slots(&parts, self->network, job->frame->nloc);
    if (job->slots.neighbours && !job->has_rows)
        memset(job->slots.neighbours, 0xFF,
               (size_t)job->frame->nloc * (size_t)job->model->slots * sizeof(int32_t));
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
    place_slots(self, self->for_slots);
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

static cubridge_status run(void *state, const infer_frame *frame, infer_pass pass,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors)
{
    cpu_potential *self = state;
    int count = smaller(self->most_workers, frame->centre_count / BLOCK_CENTRES + 1);
    self->network = &self->ensemble->networks[pass.model];
    self->job = (infer_job){.model = &self->network->model,
                            .frame = frame,
                            .candidates = pass.candidates,
                            .has_rows = pass.has_rows,
                            .energies = results->energies,
                            .with_forces = results->force != NULL};
    reset_status(&self->base, errors.report);
    self->for_workers = reserve(self, self->for_workers, lay_out_workers(self, count, NULL));
    self->for_slots = reserve(self, self->for_slots, place_slots(self, NULL));
    if (!is_ok(&self->base))
        return self->base.status;
    results->findings = run_workers(self, count);
    if (!results->force || results->findings.candidates)
        return CUBRIDGE_OK;

    cubridge_assemble_args args = assembly_of(frame, self->job.model, &self->job.slots, results);
    return assembler->table->run(assembler->state, &args, errors.report);
}

static uint64_t memory_bytes(const void *state)
{
    const cpu_potential *self = state;
    const infer_network *networks = self->ensemble->networks;
    uint64_t bytes = self->base.bytes;
    for (int32_t i = 0; i < self->ensemble->count; i++)
        bytes += networks[i].number_count * real_bytes(networks);
    return bytes;
}

const infer_backend cbr_infer_backend = {
    .create = create, .destroy = destroy, .run = run, .memory_bytes = memory_bytes};
