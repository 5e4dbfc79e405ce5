/* cumd bench: the speed of force assembly, beside DeePMD-kit's and beside the memory's. */
#include "tools/cumd/commands.h"

#include "loader/base/text.h"
#include "tools/cumd/assemble/case.h"
#include "tools/cumd/bench/table.h"
#include "tools/cumd/common/options.h"
#include "tools/workloads/water.h"

static const bench_mode modes[] = {
    {.name = "full", .order = TILE_IN_ORDER},
    {.name = "total", .order = TILE_IN_ORDER, .total_only = true},
    {.name = "shuffled", .order = TILE_SHUFFLED},
};

/* What the benchmark holds for each precision. */
typedef struct bench_case {
    dp_system cell;
    peer deepmd;
} bench_case;

typedef struct bench {
    cli_call *call;
    provider opened;
    device on;
    stopwatch watch;
    bench_case cases[2];
    size_t case_count;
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

static bool add_case(bench *self, cubridge_precision precision)
{
    cli_call *call = self->call;
    if (!is_chosen(call, "precision", dp_precision_name(precision)))
        return true;
    bench_case *added = &self->cases[self->case_count++];
    bool loaded =
        case_folder(call)
            ? case_read_cell(&call->arena, case_folder(call), precision, &added->cell)
            : water_cell(WATER_DEFAULT_SEED, precision, &added->cell) || cli_fail("out of memory");
    const char *library = cli_value(call, "peer");
    return loaded && (!library || peer_load(&call->arena, library, self->on.memory, &added->cell,
                                            &added->deepmd));
}

static bool size_is_possible(const bench *self, int tiles)
{
    dp_system widest = tile_shape(&self->cases[self->case_count - 1].cell, tiles);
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

/* `lists` keeps each order's list, since making a large one takes longer than its trials. */
static void measure_case(bench *self, const bench_case *what, int tiles, int32_t *lists[])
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
            trial_run(&self->opened, &self->watch, what->deepmd.force ? &what->deepmd : NULL, &load,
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
    for (size_t i = 0; i < self->case_count; i++)
        measure_case(self, &self->cases[i], tiles, lists);
    for (size_t i = 0; i < CBR_COUNT(lists); i++)
        device_release(&self->on, lists[i]);
    return !self->on.failed;
}

static bool measure_all(bench *self, cbr_list sizes)
{
    cbr_arena *arena = &self->call->arena;
    bool on_gpu = self->on.memory == CUBRIDGE_DEVICE;
    static const int on_a_gpu[] = {1, 4, 8, 16, 0}, on_the_cpu[] = {1, 2, 4, 0};
    if (!sizes.count)
        for (const int *size = on_gpu ? on_a_gpu : on_the_cpu; *size; size++)
            cbr_list_add(arena, &sizes, size);
    if (!self->watch.repeats)
        self->watch.repeats = on_gpu ? 21 : 7;
    self->watch.warm_ups = self->watch.repeats / 4;

    const char *folder = case_folder(self->call);
    table_begin(&self->results, &self->opened, &self->watch,
                folder ? cbr_printable(arena, folder, false) : "generated water");
    CBR_FOR_EACH (const int, size, sizes)
        if (self->on.failed || !measure_size(self, *size))
            return false;
    return table_end(&self->results);
}

static int run(cli_call *call)
{
    bench self = {.call = call, .watch.on = &self.on};
    if (!cli_number(call, "repeats", 1, MAX_REPEATS, &self.watch.repeats))
        return CLI_BAD_USAGE;
    cbr_list sizes = {0};
    const char *bad = options_tiles(call, &sizes);
    if (bad)
        return cli_bad_usage(call, "--tiles takes whole numbers from 1 to %d, not '%s'", MAX_TILES,
                             bad);

    bool done = provider_open(call, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION, &self.opened) &&
                device_open(&self.opened, &self.on) && add_case(&self, CUBRIDGE_F32) &&
                add_case(&self, CUBRIDGE_F64) && measure_all(&self, sizes);
    for (size_t i = 0; i < self.case_count; i++)
        dp_system_free(&self.cases[i].cell);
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
