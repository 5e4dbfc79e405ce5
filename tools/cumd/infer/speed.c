#include "tools/cumd/infer/speed.h"

#include "tools/cli/timing.h"
#include "tools/workloads/system.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_REPEATS = 3, MOST_REPEATS = 101 };

typedef struct workload {
    cubridge_infer_args args;
    double cell[9];

    /* The results of those calls: every model's force, then every virial, then every energy. */
    double *first, *last;
    size_t models, result_count;
    double *seconds;
} workload;

static void copy_frame(const deepmd_set *set, size_t atoms, const int place[3], double *coordinates)
{
    for (size_t i = 0; i < 3 * atoms; i++) {
        coordinates[i] = set->coordinates[i];
        for (size_t vector = 0; vector < 3; vector++)
            coordinates[i] += place[vector] * set->cells[3 * vector + i % 3];
    }
}

static bool tile(cbr_arena *arena, const deepmd_system *system, int tiles, workload *load)
{
    const deepmd_set *set = system->sets.items[0];
    size_t atoms = (size_t)system->atoms, copies = (size_t)tiles * (size_t)tiles * (size_t)tiles;
    size_t total = atoms * copies;
    if (total > INT32_MAX ||
        !dp_machine_holds((double)total * (double)(4 + 6 * load->models) * sizeof(double)))
        return cli_fail("--tiles %d makes %zu atoms, which is too many", tiles, total);
    double *coordinates = cbr_alloc(arena, 3 * total, sizeof *coordinates);
    int32_t *types = cbr_alloc(arena, total, sizeof *types);
    load->result_count = load->models * (3 * total + 9 + 1);
    load->first = cbr_alloc(arena, load->result_count, sizeof *load->first);
    load->last = cbr_alloc(arena, load->result_count, sizeof *load->last);
    load->seconds = cbr_alloc(arena, INFER_MAX_REPEATS, sizeof *load->seconds);
    if (!coordinates || !types || !load->first || !load->last || !load->seconds)
        return cli_fail("not enough memory for --tiles %d", tiles);

    for (size_t copy = 0; copy < copies; copy++) {
        int place[3] = {(int)copy / tiles / tiles, (int)copy / tiles % tiles, (int)copy % tiles};
        copy_frame(set, atoms, place, coordinates + 3 * atoms * copy);
        memcpy(types + atoms * copy, set->types, atoms * sizeof *types);
    }
    for (size_t i = 0; i < 9; i++)
        load->cell[i] = tiles * set->cells[i];
    load->args = (cubridge_infer_args){.size = sizeof load->args,
                                       .nframes = 1,
                                       .nloc = (int32_t)total,
                                       .nall = (int32_t)total,
                                       .coordinates = coordinates,
                                       .types = types,
                                       .cells = load->cell};
    return true;
}

static bool time_call(const provider *opened, const cubridge_potential *potential,
                      const workload *load, double *results, double *seconds)
{
    cubridge_infer_args args = load->args;
    bool is_alone = load->models == 1;
    double *virials = results + load->models * 3 * (size_t)args.nall;
    *(is_alone ? &args.force : &args.model_force) = results;
    *(is_alone ? &args.virial : &args.model_virial) = virials;
    *(is_alone ? &args.energy : &args.model_energy) = virials + load->models * 9;
    double start = seconds_now();
    cubridge_status status = cubridge_infer(potential, &args, opened->report);
    *seconds = seconds_now() - start;
    return provider_succeeded(opened, status);
}

/* The first call allocates, so it is not timed. Returns the number that were, or 0. */
static size_t time_calls(const provider *opened, const cubridge_potential *potential,
                         const workload *load, size_t repeats)
{
    if (!time_call(opened, potential, load, load->first, load->seconds))
        return 0;
    size_t count = 0, least = repeats ? repeats : LEAST_REPEATS,
           most = repeats ? repeats : MOST_REPEATS;
    double end = seconds_now() + 1;
    while (count < least || (count < most && seconds_now() < end))
        if (!time_call(opened, potential, load, load->last, &load->seconds[count++]))
            return 0;
    return count;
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

bool infer_speed(const provider *opened, const loaded_models *models, const deepmd_system *system,
                 const speed_plan *plan)
{
    if (!((const deepmd_set *)system->sets.items[0])->cells)
        return cli_fail("--tiles needs a periodic system, and this one has nopbc");
    printf("Energy, force and virial from coordinates, of %d model%s on %s. Medians of whole "
           "calls.\n\n"
           "| type | atoms | microseconds | ns an atom | memory_bytes | calls | energy an atom "
           "| RMS force | same bits |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n",
           models->count, models->count == 1 ? "" : "s", opened->description);
    int failures = 0;
    CBR_FOR_EACH (const int, tiles, plan->tiles) {
        cbr_arena arena = {0};
        workload load = {.models = (size_t)models->count};
        if (tile(&arena, system, *tiles, &load)) {
            failures += !measure(opened, models, &load, plan, CUBRIDGE_F32);
            failures += !measure(opened, models, &load, plan, CUBRIDGE_F64);
        } else {
            failures++;
        }
        cbr_arena_free(&arena);
    }
    return failures == 0;
}
