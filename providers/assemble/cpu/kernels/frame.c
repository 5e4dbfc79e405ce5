/* Force assembly on the CPU: a scatter-add in fixed point. A sample predicts the scales, and each
 * worker adds a range of chunks to the atoms' integer sums, through a cache of its own. If the
 * prediction was bad they sum again; then the sums become floats. Floating-point work is done in
 * the pool's tasks alone, since those have the default rounding. */
#include "providers/assemble/cpu/kernels/job.h"

static void clear_sums(void *context, worker_id worker)
{
    const frame_job *job = context;
    size_t words = (size_t)job->frame.nall * ATOM_STRIDE(job->outputs, LIMBS);
    work_share share = share_of(words, worker);
    memset(job->sums.atoms + share.begin, 0, (share.end - share.begin) * sizeof(cbr_word));
}

static void write_result(real result, real *output, cbr_word place, fault_places *faults)
{
    *output = result;
    if (!is_finite(result))
        faults->result = smaller_word(faults->result, place);
}

static void write_results(void *context, worker_id worker)
{
    const frame_job *job = context;
    const frame_view *frame = &job->frame;
    fault_places *faults = &job->scratch->workers[worker.index].faults;
    work_share share = share_of((size_t)frame->nall, worker);
    for (size_t atom = share.begin; atom < share.end; atom++)
        for (int value = 0; value < ATOM_VALUES(job->outputs); value++)
            write_result(atom_result(&job->sums, job->outputs, atom, value),
                         atom_output(frame, atom, value), result_place(atom, value), faults);
    for (int value = 0; worker.index == 0 && frame->virial && value < VIRIAL_VALUES; value++)
        write_result(virial_result(&job->sums, value), frame->virial + value,
                     result_place((size_t)frame->nall, value), faults);
}

static void fill_with_nan(real *array, size_t count)
{
    for (size_t i = 0; array && i < count; i++)
        array[i] = quiet_nan();
}

static void merge_findings(frame_job *job, const worker_scratch *worker)
{
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        for (int bin = 0; bin < USED_BINS; bin++)
            job->tally.histogram[quantity][bin] += worker->tally.histogram[quantity][bin];
    for (int word = 0; word < LIMBS * VIRIAL_VALUES; word++)
        job->tally.virial[word] += worker->tally.virial[word];
    job->faults.slot = smaller_word(job->faults.slot, worker->faults.slot);
    job->faults.result = smaller_word(job->faults.result, worker->faults.result);
}

/* Runs a task on all workers, and adds what they found to the job. */
static void run_and_merge(frame_job *job, pool_task *task)
{
    worker_scratch *workers = job->scratch->workers;
    for (int i = 0; i < job->workers; i++) {
        memset(&workers[i].tally, 0, sizeof workers[i].tally);
        workers[i].faults = (fault_places){NOWHERE, NOWHERE};
    }
    cbr_pool_run(job->scratch->pool, job->workers, task, job);
    for (int i = 0; i < job->workers; i++)
        merge_findings(job, &workers[i]);
}

static void sum_within_bounds(frame_job *job)
{
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        job->scales[quantity] = scale_for(job->bounds[quantity], job->frame.slots);
    memset(&job->tally, 0, sizeof job->tally);
    cbr_pool_run(job->scratch->pool, job->workers, clear_sums, job);
    run_and_merge(job, KERNEL_NAME(accumulate));
}

/* Returns whether the histogram changed a bound. */
static bool settle_bounds(frame_job *job)
{
    bool changed = false;
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        int counted = 0;
        for (int bin = 0; bin < USED_BINS; bin++)
            counted = larger(counted, bin_bound(job->tally.histogram[quantity][bin], bin));
        int settled = settled_bound(job->bounds[quantity], counted);
        changed |= settled != job->bounds[quantity];
        job->bounds[quantity] = settled;
    }
    return changed;
}

assemble_fault KERNEL_NAME(assemble_frame)(const assemble_scratch *scratch,
                                           const cubridge_assemble_args *args, int32_t index)
{
    frame_job job = {
        .scratch = scratch,
        .frame = view_frame(args, index),
        .outputs = outputs_of(args),
        .faults = {NOWHERE, NOWHERE},
    };
    job.sums =
        (frame_sums){.atoms = scratch->sums, .virial = job.tally.virial, .scales = job.scales};
    job.workers = smaller((int)(job.frame.chunks / CHUNKS_PER_WORKER) + 1, scratch->max_workers);

    cbr_pool_run(scratch->pool, 1, KERNEL_NAME(predict_bounds), &job);
    sum_within_bounds(&job);
    if (!any_fault(job.faults) && settle_bounds(&job))
        sum_within_bounds(&job);
    if (!any_fault(job.faults))
        run_and_merge(&job, write_results);
    if (any_fault(job.faults)) {
        fill_with_nan(job.frame.force, (size_t)args->nall * FORCE_VALUES);
        fill_with_nan(job.frame.atom_virial, (size_t)args->nall * VIRIAL_VALUES);
        fill_with_nan(job.frame.virial, VIRIAL_VALUES);
    }
    return explain_fault(&job.frame, index, job.faults);
}
