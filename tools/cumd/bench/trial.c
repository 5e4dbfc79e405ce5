#include "tools/cumd/bench/trial.h"

#include "tools/cli/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct task {
    void (*run)(struct task *self);
    device *on;
    cubridge_assemble_args args;
    const provider *opened;
    cubridge_assembler assembler;
    const peer *deepmd;
    void *from, *to; /* these are for a copy */
    size_t bytes;
} task;

static bool require(task *self, cubridge_status status)
{
    if (status == CUBRIDGE_OK)
        return true;
    self->on->failed = !provider_succeeded(self->opened, status);
    return false;
}

static void run_cubridge(task *self)
{
    require(self, cubridge_assemble(&self->assembler, &self->args, self->opened->report));
}

static void run_peer(task *self)
{
    peer_run(self->deepmd, &self->args);
}

static void run_copy(task *self)
{
    device_copy(self->on, self->to, self->from, self->bytes);
}

/* Each call is timed alone, from an idle device, so launch overhead counts for everyone. */
static double median_seconds(const stopwatch *watch, task *work)
{
    double seconds[MAX_REPEATS];
    for (int i = -watch->warm_ups; i < watch->repeats; i++) {
        device_start_clock(watch->on);
        if (!watch->on->failed)
            work->run(work);
        seconds[i < 0 ? 0 : i] = device_stop_clock(watch->on);
    }
    return median_of(seconds, (size_t)watch->repeats);
}

double trial_copy_bandwidth(const stopwatch *watch)
{
    device *on = watch->on;
    task copy = {
        .run = run_copy, .on = on, .bytes = on->memory == CUBRIDGE_DEVICE ? 1U << 30 : 1U << 27};
    copy.from = device_allocate(on, copy.bytes);
    copy.to = device_allocate(on, copy.bytes);
    device_fill(on, copy.from, 1, copy.bytes);
    double seconds = median_seconds(watch, &copy);
    device_release(on, copy.from);
    device_release(on, copy.to);
    return 2 * (double)copy.bytes / seconds;
}

/* Fills the outputs with NaN, so that a run cannot pass on the results of the one before. */
static void poison_results(device *on, const workload *load)
{
    dp_sizes sizes = dp_sizes_of(&load->system);
    device_fill(on, load->results.force, 0xff, sizes.force);
    device_fill(on, load->results.virial, 0xff, sizes.virial);
    device_fill(on, load->results.atom_virial, 0xff, sizes.atom_virial);
}

static void fetch_results(device *on, const workload *load, const dp_results *into)
{
    dp_sizes sizes = dp_sizes_of(&load->system);
    device_copy(on, into->force, load->results.force, sizes.force);
    device_copy(on, into->virial, load->results.virial, sizes.virial);
    device_copy(on, into->atom_virial, load->results.atom_virial, sizes.atom_virial);
}

static bool same_bits(const dp_system *system, const dp_results *a, const dp_results *b)
{
    dp_sizes sizes = dp_sizes_of(system);
    return memcmp(a->force, b->force, sizes.force) == 0 &&
           memcmp(a->virial, b->virial, sizes.virial) == 0 &&
           memcmp(a->atom_virial, b->atom_virial, sizes.atom_virial) == 0;
}

/* The difference is in the 2-norm, and is infinite if either side holds a NaN. */
static double relative_difference(cubridge_precision precision, const void *actual,
                                  const void *expected, size_t count)
{
    double error = 0, norm = 0;
    for (size_t i = 0; i < count; i++) {
        double value = dp_get(precision, expected, i), off = dp_get(precision, actual, i) - value;
        error += off * off;
        norm += value * value;
    }
    return isnan(error) ? INFINITY : sqrt(norm > 0 ? error / norm : error);
}

/* The peer sums its total virial in working precision, and loses digits on large systems. */
static void sum_virial_exactly(const dp_system *system, const dp_results *results)
{
    long double total[9] = {0};
    for (size_t i = 0; i < 9 * (size_t)system->nall; i++)
        total[i % 9] += dp_get(system->precision, results->atom_virial, i);
    for (size_t i = 0; i < 9; i++)
        dp_set(system->precision, results->virial, i, (double)total[i]);
}

static double worst_difference(const dp_system *system, const bench_mode *mode,
                               const dp_results *ours, const dp_results *theirs)
{
    size_t atoms = (size_t)system->nall;
    sum_virial_exactly(system, theirs);
    double force = relative_difference(system->precision, ours->force, theirs->force, 3 * atoms);
    double virial = relative_difference(system->precision, ours->virial, theirs->virial, 9);
    double atom_virial = relative_difference(system->precision, ours->atom_virial,
                                             theirs->atom_virial, mode->total_only ? 0 : 9 * atoms);
    return fmax(force, fmax(virial, atom_virial));
}

static double bytes_to_read(const workload *load, const bench_mode *mode)
{
    dp_sizes sizes = dp_sizes_of(&load->system);
    double share = (double)load->filled_slots / (double)dp_slot_count(&load->system);
    return (double)sizes.nlist +
           (double)(sizes.net_deriv + sizes.in_deriv + sizes.rij) * (mode->total_only ? share : 1);
}

static task task_for(device *on, const workload *load, void (*run)(task *self))
{
    task work = {.run = run, .on = on, .args = dp_args(&load->system, &load->results)};
    work.args.memory = on->memory;
    return work;
}

/* Leaves the results of the first run in `first`, and of the last in `last`. */
static double time_cubridge(const provider *opened, const stopwatch *watch, const workload *load,
                            const bench_mode *mode, const dp_results *first, const dp_results *last)
{
    task work = task_for(watch->on, load, run_cubridge);
    work.opened = opened;
    if (mode->total_only) {
        work.args.atom_virial = NULL;
        work.args.flags = CUBRIDGE_SKIP_EMPTY;
    }
    cubridge_assembler_config config = dp_config(&load->system);
    if (!require(&work, cubridge_assembler_create(opened->context, &config, &work.assembler,
                                                  opened->report)))
        return 0;

    poison_results(watch->on, load);
    run_cubridge(&work);
    fetch_results(watch->on, load, first);
    poison_results(watch->on, load);
    double seconds = median_seconds(watch, &work);
    if (!watch->on->failed)
        require(&work, cubridge_assembler_wait(&work.assembler, NULL, opened->report));
    fetch_results(watch->on, load, last);
    cubridge_assembler_destroy(&work.assembler);
    return seconds;
}

static double time_peer(const peer *deepmd, const stopwatch *watch, const workload *load,
                        const dp_results *results)
{
    task work = task_for(watch->on, load, run_peer);
    work.deepmd = deepmd;
    poison_results(watch->on, load);
    double seconds = median_seconds(watch, &work);
    fetch_results(watch->on, load, results);
    return seconds;
}

bool trial_run(const provider *opened, const stopwatch *watch, const peer *deepmd,
               const workload *load, const bench_mode *mode, outcome *measured)
{
    *measured = (outcome){.bytes = bytes_to_read(load, mode)};
    dp_results ours = {0}, other = {0};
    if (dp_results_allocate(&ours, &load->system, true) &&
        dp_results_allocate(&other, &load->system, true)) {
        measured->seconds = time_cubridge(opened, watch, load, mode, &ours, &other);
        measured->repeatable = same_bits(&load->system, &ours, &other);
        if (deepmd) {
            measured->peer_seconds = time_peer(deepmd, watch, load, &other);
            measured->difference = worst_difference(&load->system, mode, &ours, &other);
        }
    } else {
        cli_error("not enough memory for the results of %d atoms", load->system.nall);
        watch->on->failed = true;
    }
    dp_results_free(&ours);
    dp_results_free(&other);
    return !watch->on->failed;
}
