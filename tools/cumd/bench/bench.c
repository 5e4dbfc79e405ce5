/* cumd bench: the speed of force assembly, beside DeePMD-kit's and beside the memory's. */
#include "tools/cumd/commands.h"

#include "loader/base/text.h"
#include "tools/cumd/assemble/case.h"
#include "tools/cumd/bench/table.h"
#include "tools/workloads/water.h"

enum { MAX_TILES = 1290 }; /* whose cube just fits an int32_t */

static const bench_mode modes[] = {
    {.name = "full", .order = TILE_IN_ORDER},
    {.name = "total", .order = TILE_IN_ORDER, .total_only = true},
    {.name = "shuffled", .order = TILE_SHUFFLED},
};

/* What the benchmark holds for each precision. */
typedef struct subject {
    dp_system cell;
    peer rival;
} subject;

typedef struct bench {
    cli_call *call;
    provider opened;
    device on;
    stopwatch watch;
    subject subjects[2];
    size_t subject_count;
    table results;
} bench;

static const char *case_folder(const cli_call *call)
{
    return call->operands.count ? call->operands.items[0] : NULL;
}

static bool is_chosen(const cli_call *call, const char *option, const char *value)
{
    return !cli_given(call, option) || cbr_equal(cli_value(call, option), value);
}

static bool add_subject(bench *self, cubridge_precision precision)
{
    cli_call *call = self->call;
    if (!is_chosen(call, "precision", dp_precision_name(precision)))
        return true;
    subject *added = &self->subjects[self->subject_count++];
    bool loaded =
        case_folder(call)
            ? case_read_cell(&call->arena, case_folder(call), precision, &added->cell)
            : water_cell(WATER_DEFAULT_SEED, precision, &added->cell) || cli_fail("out of memory");
    const char *library = cli_value(call, "peer");
    return loaded && (!library || peer_load(&call->arena, library, self->on.memory, &added->cell,
                                            &added->rival));
}

static bool size_is_possible(const bench *self, int tiles)
{
    dp_system widest = tile_shape(&self->subjects[self->subject_count - 1].cell, tiles);
    if (!widest.nloc)
        return cli_fail("--tiles %d makes more than 2^31 - 1 atoms", tiles);
    dp_sizes sizes = dp_sizes_of(&widest);
    size_t on_host = 3 * (sizes.nlist + sizes.force + sizes.atom_virial);
    if (self->on.memory == CUBRIDGE_HOST)
        on_host += sizes.net_deriv + sizes.in_deriv + sizes.rij;
    return dp_machine_holds((double)on_host) ||
           cli_fail("--tiles %d needs %.0f GB, which is more than this machine has", tiles,
                    (double)on_host / 1e9);
}

/* `lists` holds the list of each order once it is made: the largest takes longer than its trials.
 */
static void measure_subject(bench *self, const subject *what, int tiles, int32_t *lists[])
{
    workload load = workload_create(&self->on, &what->cell, tiles);
    for (const bench_mode *mode = modes; mode < modes + CBR_COUNT(modes); mode++) {
        bool nothing_to_shuffle = mode->order == TILE_SHUFFLED && tiles == 1;
        if (self->on.failed || nothing_to_shuffle || !is_chosen(self->call, "mode", mode->name))
            continue;
        if (!lists[mode->order])
            lists[mode->order] = workload_list(&self->on, &what->cell, tiles, mode->order);
        load.system.nlist = lists[mode->order];
        outcome measured;
        if (!self->on.failed &&
            trial_run(&self->opened, &self->watch, what->rival.force ? &what->rival : NULL, &load,
                      mode, &measured))
            table_add(&self->results, &load.system, mode, &measured);
    }
    workload_destroy(&self->on, &load);
}

static bool measure_size(bench *self, int tiles)
{
    if (!size_is_possible(self, tiles))
        return false;
    int32_t *lists[] = {[TILE_IN_ORDER] = NULL, [TILE_SHUFFLED] = NULL};
    for (size_t i = 0; i < self->subject_count; i++)
        measure_subject(self, &self->subjects[i], tiles, lists);
    for (size_t i = 0; i < CBR_COUNT(lists); i++)
        device_release(&self->on, lists[i]);
    return !self->on.failed;
}

/* The number in one item of --tiles, or 0 if it is not a good one. */
static int tiles_in(const char *item)
{
    int tiles = 0;
    return cbr_parse_count(item, MAX_TILES, &tiles) ? tiles : 0;
}

static bool measure_all(bench *self, cbr_list sizes)
{
    cbr_arena *arena = &self->call->arena;
    bool on_gpu = self->on.memory == CUBRIDGE_DEVICE;
    if (!sizes.count)
        sizes = cbr_split(arena, on_gpu ? "1,4,8,16" : "1,2,4", ",");
    if (!self->watch.repeats)
        self->watch.repeats = on_gpu ? 21 : 7;
    self->watch.warm_ups = self->watch.repeats / 4;

    const char *folder = case_folder(self->call);
    table_begin(&self->results, &self->opened, &self->watch,
                folder ? cbr_printable(arena, folder, false) : "generated water");
    CBR_FOR_EACH (const char, size, sizes)
        if (self->on.failed || !measure_size(self, tiles_in(size)))
            return false;
    return table_end(&self->results);
}

static int run(cli_call *call)
{
    bench self = {.call = call, .watch.on = &self.on};
    if (!cli_number(call, "repeats", 1, MAX_REPEATS, &self.watch.repeats))
        return CLI_BAD_USAGE;
    cbr_list sizes = cbr_split(&call->arena, cli_value(call, "tiles"), ",");
    CBR_FOR_EACH (const char, size, sizes)
        if (!tiles_in(size))
            return cli_bad_usage(call, "--tiles takes whole numbers from 1 to %d, not '%s'",
                                 MAX_TILES, size);

    bool done = provider_open(call, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION, &self.opened) &&
                device_open(&self.opened, &self.on) && add_subject(&self, CUBRIDGE_F32) &&
                add_subject(&self, CUBRIDGE_F64) && measure_all(&self, sizes);
    for (size_t i = 0; i < self.subject_count; i++)
        dp_system_free(&self.subjects[i].cell);
    device_close(&self.on);
    provider_close(&self.opened);
    return done ? CLI_OK : CLI_FAILED;
}

static const cli_option options[] = {
    {"peer", "LIBRARY", "DeePMD-kit's libdeepmd_op_cuda.so or libdeepmd.so"},
    {"tiles", "N,...", "cells along an edge; 1,4,8,16 on a GPU, else 1,2,4"},
    {"precision", "f32|f64", "by default, both"},
    {"mode", "full|total|shuffled", "by default, all three"},
    {"repeats", "N", "timed calls in a row of the table"},
    {0},
};

const cli_command bench_command = {
    .name = "bench",
    .operands = "[CASE]",
    .max_operands = 1,
    .help = "time force assembly on tiled water, or on a tiled case",
    .options = options,
    .run = run,
};
