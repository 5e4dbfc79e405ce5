/* The CPU's side of the infer capability. */
#include "providers/infer/cpu/job.h"
#include "providers/runtime/cpu/pool.h"
#include "providers/runtime/cpu/session.h"

#include <stdlib.h>
#include <string.h>

typedef struct scratch {
    char *block;
    size_t bytes;
} scratch;

typedef struct cpu_potential {
    const cpu_session *session;
    const infer_network *network;
    block_kernel *kernel;
    thread_pool *pool;
    int most_workers;
    scratch for_workers, for_slots;

    infer_job job;
    int32_t next_block; /* that no worker has taken */
    infer_worker workers[];
} cpu_potential;

static block_kernel *const kernels[ISA_COUNT][2] = {
    [ISA_BASELINE] = {cbr_infer_block_32_baseline, cbr_infer_block_64_baseline},
#ifdef __x86_64__
    [ISA_AVX2] = {cbr_infer_block_32_avx2, cbr_infer_block_64_avx2},
    [ISA_AVX512] = {cbr_infer_block_32_avx512, cbr_infer_block_64_avx512},
#endif
};

static void destroy(void *state)
{
    cpu_potential *self = state;
    cbr_pool_destroy(self->pool);
    cbr_release(self->session, self->for_workers.block);
    cbr_release(self->session, self->for_slots.block);
    free(self);
}

static cubridge_status create(void *session, const infer_network *network, uint32_t flags,
                              void **state, error_sink errors)
{
    (void)flags;
    int workers = larger(errors.host->info->threads, 1);
    cpu_potential *self = *state = calloc(1, sizeof *self + (size_t)workers * sizeof(infer_worker));
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->session = session;
    self->network = network;
    self->kernel = kernels[self->session->isa][network->precision == CUBRIDGE_F64];
    self->most_workers = workers;
    self->pool = cbr_pool_create(workers);
    return self->pool ? CUBRIDGE_OK : cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
}

static cubridge_status reserve(const cpu_potential *self, scratch *memory, size_t bytes,
                               error_sink errors)
{
    if (bytes <= memory->bytes)
        return CUBRIDGE_OK;
    void *block = NULL;
    cbr_release(self->session, memory->block);
    cubridge_status status = cbr_allocate(self->session, bytes + bytes / 16, &block, errors.report);
    *memory = (scratch){block, block ? bytes + bytes / 16 : 0};
    return status;
}

/* Returns the next part of a block that is being divided. With no block, it only counts. */
static void *take(char *block, size_t *used, size_t bytes)
{
    void *part = block ? block + *used : NULL;
    *used += (bytes + 63) / 64 * 64;
    return part;
}

static size_t lay_out_workers(cpu_potential *self, int count, char *block)
{
    const infer_model *model = &self->network->model;
    size_t number = real_bytes(self->network), stride = padded(model->width);
    size_t used = 0;
    for (infer_worker *worker = self->workers; worker < self->workers + count; worker++) {
        *worker =
            (infer_worker){take(block, &used, (size_t)self->job.candidates * sizeof(candidate))};
        worker->filled =
            take(block, &used, BLOCK_CENTRES * (size_t)model->type_count * sizeof(int32_t));
        worker->moments = take(block, &used, BLOCK_CENTRES * stride * 4 * number);
        worker->fitting =
            take(block, &used, BLOCK_CENTRES * self->network->fitting_numbers * number);
        worker->lanes = take(block, &used, 6 * stride * number);
        worker->exact = take(block, &used, 4 * (size_t)model->widest_layer * number);
    }
    return used;
}

static size_t lay_out_slots(cpu_potential *self, char *block)
{
    infer_job *job = &self->job;
    size_t slots = (size_t)job->frame->nloc * (size_t)job->model->slots,
           number = real_bytes(self->network);
    size_t used = 0;
    job->neighbours = take(block, &used, slots * sizeof(int32_t));
    job->ways = take(block, &used, 3 * slots * number);
    job->pulls = take(block, &used, 3 * slots * number);
    job->factors = take(block, &used, slots * number);
    return used;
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

static cbr_word largest(cbr_word a, cbr_word b)
{
    return a > b ? a : b;
}

static infer_findings run_workers(cpu_potential *self, int count)
{
    /* Padding must be zero, and rows that fill up a tile must not be slow numbers. */
    memset(self->for_workers.block, 0, lay_out_workers(self, count, self->for_workers.block));
    lay_out_slots(self, self->for_slots.block);
    memset(self->job.neighbours, 0xFF,
           (size_t)self->job.frame->nloc * (size_t)self->job.model->slots * sizeof(int32_t));
    self->next_block = 0;
    cbr_pool_run(self->pool, count, work, self);

    infer_findings all = {0};
    for (int i = 0; i < count; i++) {
        const infer_findings *own = &self->workers[i].findings;
        all = (infer_findings){largest(all.coincidence, own->coincidence),
                               largest(all.truncation, own->truncation),
                               largest(all.candidates, own->candidates)};
    }
    return all;
}

static cubridge_status run(void *state, const infer_frame *frame, int32_t candidates,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors)
{
    cpu_potential *self = state;
    int count = smaller(self->most_workers, frame->centre_count / BLOCK_CENTRES + 1);
    self->job = (infer_job){&self->network->model, frame, candidates, results->energies,
                            results->force != NULL};
    cubridge_status status =
        reserve(self, &self->for_workers, lay_out_workers(self, count, NULL), errors);
    if (status == CUBRIDGE_OK)
        status = reserve(self, &self->for_slots, lay_out_slots(self, NULL), errors);
    if (status != CUBRIDGE_OK)
        return status;
    results->findings = run_workers(self, count);
    if (!results->force || results->findings.candidates)
        return CUBRIDGE_OK;

    cubridge_assemble_args args = assembly_of(frame, self->job.model);
    args.net_deriv = self->job.factors;
    args.in_deriv = self->job.pulls;
    args.rij = self->job.ways;
    args.nlist = self->job.neighbours;
    args.force = results->force;
    args.virial = results->virial;
    args.atom_virial = results->atom_virial;
    return cubridge_assemble(assembler, &args, errors.report);
}

static uint64_t memory_bytes(const void *state)
{
    const cpu_potential *self = state;
    return self->for_workers.bytes + self->for_slots.bytes +
           self->network->number_count * real_bytes(self->network);
}

const infer_backend cbr_infer_backend = {create, destroy, run, memory_bytes};
