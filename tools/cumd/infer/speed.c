#include "tools/cumd/infer/speed.h"

#include "tools/cli/timing.h"
#include "tools/cumd/common/device.h"
#include "tools/workloads/system.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_REPEATS = 3, MOST_REPEATS = 101, MOST_WARM_UPS = 4 };

typedef struct workload {
    cubridge_infer_args args; /* but for its arrays of doubles */
    size_t models, passes;    /* one for each model and frame */

    /* The inputs are every frame's coordinates, and then every cell. The results of the first and
     * the last call are every pass's force, then every virial, then every energy. */
    double *inputs, *first, *last;
    size_t input_count, result_count;
    double *seconds;

    /* The calls use these copies, which may be on the device. */
    device *memory;
    double *given_inputs, *given_results;
} workload;

static void copy_frame(const deepmd_set *set, size_t atoms, const int place[3], double *coordinates)
{
    for (size_t i = 0; i < 3 * atoms; i++) {
        coordinates[i] = set->coordinates[i];
        for (size_t vector = 0; vector < 3; vector++)
            coordinates[i] += place[vector] * set->cells[3 * vector + i % 3];
    }
}

static bool allocate(cbr_arena *arena, size_t atoms, size_t frames, workload *load)
{
    load->passes = load->models * frames;
    load->input_count = frames * (3 * atoms + 9);
    load->result_count = load->passes * (3 * atoms + 9 + 1);
    load->inputs = cbr_alloc(arena, load->input_count, sizeof(double));
    load->first = cbr_alloc(arena, load->result_count, sizeof(double));
    load->last = cbr_alloc(arena, load->result_count, sizeof(double));
    load->seconds = cbr_alloc(arena, INFER_MAX_REPEATS, sizeof(double));
    load->given_inputs = device_allocate(load->memory, load->input_count * sizeof(double));
    load->given_results = device_allocate(load->memory, load->result_count * sizeof(double));
    return !arena->failed && !load->memory->failed;
}

static bool tile(cbr_arena *arena, const deepmd_system *system, int tiles, size_t frames,
                 workload *load)
{
    const deepmd_set *set = system->sets.items[0];
    size_t atoms = (size_t)system->atoms, copies = (size_t)tiles * (size_t)tiles * (size_t)tiles;
    size_t total = atoms * copies;
    if (total > INT32_MAX ||
        !dp_machine_holds((double)total * (double)(frames * (7 + 9 * load->models)) *
                          sizeof(double)))
        return cli_fail("--tiles %d makes %zu atoms, which is too many", tiles, total * frames);
    int32_t *types = cbr_alloc(arena, total, sizeof *types);
    if (!allocate(arena, total, frames, load))
        return cli_fail("not enough memory for --tiles %d", tiles);

    for (size_t i = 0; i < frames * copies; i++) {
        int copy = (int)(i % copies);
        int place[3] = {copy / tiles / tiles, copy / tiles % tiles, copy % tiles};
        copy_frame(set, atoms, place, load->inputs + 3 * atoms * i);
        memcpy(types + atoms * (size_t)copy, set->types, atoms * sizeof *types);
    }
    for (size_t i = 0; i < 9 * frames; i++)
        load->inputs[3 * total * frames + i] = tiles * set->cells[i % 9];
    device_copy(load->memory, load->given_inputs, load->inputs, load->input_count * sizeof(double));
    load->args = (cubridge_infer_args){.size = sizeof load->args,
                                       .nframes = (int32_t)frames,
                                       .nloc = (int32_t)total,
                                       .nall = (int32_t)total,
                                       .types = types,
                                       .memory = load->memory->memory};
    return !load->memory->failed;
}

static bool time_call(const provider *opened, const cubridge_potential *potential,
                      const workload *load, double *seconds)
{
    cubridge_infer_args args = load->args;
    bool is_alone = load->models == 1;
    double *virials = load->given_results + load->passes * 3 * (size_t)args.nall;
    args.coordinates = load->given_inputs;
    args.cells = load->given_inputs + 3 * (size_t)args.nall * (size_t)args.nframes;
    *(is_alone ? &args.force : &args.model_force) = load->given_results;
    *(is_alone ? &args.virial : &args.model_virial) = virials;
    *(is_alone ? &args.energy : &args.model_energy) = virials + load->passes * 9;
    double start = seconds_now();
    cubridge_status status = cubridge_infer(potential, &args, opened->report);
    if (status == CUBRIDGE_OK && args.memory == CUBRIDGE_DEVICE)
        status = cubridge_potential_wait(potential, args.stream, opened->report);
    *seconds = (seconds_now() - start) / args.nframes;
    return provider_succeeded(opened, status);
}

static bool keep_results(const workload *load, double *copy)
{
    device_copy(load->memory, copy, load->given_results, load->result_count * sizeof *copy);
    return !load->memory->failed;
}

/* The first call allocates, and a later one may make a graph, so those are not timed. Returns the
 * number that were, or 0. */
static size_t time_calls(const provider *opened, const cubridge_potential *potential,
                         const workload *load, size_t repeats)
{
    if (!time_call(opened, potential, load, load->seconds) || !keep_results(load, load->first))
        return 0;
    for (int i = 0; i < MOST_WARM_UPS && load->seconds[0] < 1; i++)
        if (!time_call(opened, potential, load, load->seconds))
            return 0;
    device_fill(load->memory, load->given_results, 0, load->result_count * sizeof(double));
    size_t count = 0, least = repeats ? repeats : LEAST_REPEATS,
           most = repeats ? repeats : MOST_REPEATS;
    double end = seconds_now() + 1;
    while (count < least || (count < most && seconds_now() < end))
        if (!time_call(opened, potential, load, &load->seconds[count++]))
            return 0;
    return keep_results(load, load->last) ? count : 0;
}

static bool print_row(const workload *load, const char *kind, size_t count, uint64_t memory_bytes)
{
    double seconds = median_of(load->seconds, count), atoms = load->args.nloc, squares = 0;
    const void *first = load->first, *last = load->last;
    bool same = memcmp(first, last, load->result_count * sizeof(double)) == 0;
    for (size_t i = 0; i < 3 * (size_t)load->args.nloc; i++)
        squares += load->last[i] * load->last[i];
    printf("| %s | %d | %.1f | %.1f | %llu | %zu | %.6f | %.6f | %s |\n", kind, load->args.nloc,
           seconds * 1e6, seconds * 1e9 / atoms, (unsigned long long)memory_bytes, count,
           load->last[load->result_count - load->models] / atoms, sqrt(squares / (3 * atoms)),
           same ? "yes" : "NO");
    fflush(stdout);
    return same || cli_fail("the first and the last call gave different bits");
}

/* Each row has a potential of its own, so that its memory is not that of a larger row. */
static bool measure(const provider *opened, const loaded_models *models, const workload *load,
                    const speed_plan *plan, cubridge_precision precision)
{
    if (plan->precision && plan->precision != precision)
        return true;
    uint32_t flags = precision == CUBRIDGE_F32 ? plan->flags : 0;
    cubridge_potential potential;
    cubridge_infer_facts facts = {sizeof facts};
    size_t count = 0;
    bool done =
        models_to_potential(models, opened, precision, flags, &potential) &&
        (count = time_calls(opened, &potential, load, (size_t)plan->repeats)) &&
        provider_succeeded(opened, cubridge_potential_describe(&potential, &facts, opened->report));
    cubridge_potential_destroy(&potential);
    const char *kind = flags & CUBRIDGE_INFER_TF32 ? "tf32" : dp_precision_name(precision);
    return done && print_row(load, kind, count, facts.memory_bytes);
}

static bool measure_size(const provider *opened, const loaded_models *models,
                         const deepmd_system *system, const speed_plan *plan, int tiles)
{
    cbr_arena arena = {0};
    device memory = {.memory = CUBRIDGE_HOST};
    workload load = {.models = (size_t)models->count, .memory = &memory};
    bool done = (!plan->on_device || device_open(opened, &memory)) &&
                tile(&arena, system, tiles, (size_t)plan->frames, &load);
    if (done) {
        done = measure(opened, models, &load, plan, CUBRIDGE_F32);
        done &= measure(opened, models, &load, plan, CUBRIDGE_F64);
    }
    device_release(&memory, load.given_inputs);
    device_release(&memory, load.given_results);
    device_close(&memory);
    cbr_arena_free(&arena);
    return done;
}

bool infer_speed(const provider *opened, const loaded_models *models, const deepmd_system *system,
                 const speed_plan *plan)
{
    if (!((const deepmd_set *)system->sets.items[0])->cells)
        return cli_fail("--tiles needs a periodic system, and this one has nopbc");
    if (plan->on_device && !opened->info->cuda_major)
        return cli_fail("--on-device needs a GPU, and the provider is %s", opened->info->provider);
    printf("Energy, force and virial from coordinates on the %s, of %d model%s on %s. Medians of "
           "whole calls of %d frame%s, for one frame.\n\n"
           "| type | atoms | microseconds | ns an atom | memory_bytes | calls | energy an atom "
           "| RMS force | same bits |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n",
           plan->on_device ? "device" : "host", models->count, models->count == 1 ? "" : "s",
           opened->description, plan->frames, plan->frames == 1 ? "" : "s");
    int failures = 0;
    CBR_FOR_EACH (const int, tiles, plan->tiles)
        failures += !measure_size(opened, models, system, plan, *tiles);
    return failures == 0;
}
