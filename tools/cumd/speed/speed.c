/* cumd speed: how long a step of molecular dynamics takes. */
#include "tools/cumd/commands.h"

#include "loader/base/text.h"
#include "tools/cli/timing.h"
#include "tools/cumd/common/gpu.h"
#include "tools/cumd/run/stage.h"
#include "tools/cumd/simulation/replica.h"
#include "tools/cumd/simulation/settings.h"
#include "tools/cumd/simulation/tile.h"
#include "tools/cumd/speed/table.h"

#include <math.h>

enum { MAX_BLOCKS = 1000, MAX_COPIES = 1000, WATER_ITERATIONS = 100 };

typedef struct benchmark {
    cli_call *call;
    run_settings settings; /* its `steps` are those of a block, or 0 to go by `seconds` */
    double seconds;
    int blocks, replicas;
    simulation cell;
    cubridge_md *simulations; /* the replicas of the row being timed */
    cubridge_md_member *members;
    speed_table results;
} benchmark;

static bool went_well(const benchmark *self, cubridge_status status)
{
    return provider_succeeded(&self->cell.opened, status);
}

static bool time_steps(const benchmark *self, int64_t steps, double *seconds)
{
    for (int i = 0; i < self->replicas; i++)
        self->members[i].steps = steps;
    double start = seconds_now();
    replicas_step(self->members, (size_t)self->replicas);
    *seconds = seconds_now() - start;

    bool well = true;
    for (int i = 0; i < self->replicas; i++)
        well &= provider_succeeded(&(provider){.report = self->members[i].report},
                                   self->members[i].status);
    return well;
}

/* Spends about a quarter of the time, and sizes the blocks to fill the rest. */
static bool warm_up(const benchmark *self, int64_t *block_steps)
{
    double seconds = 0;
    *block_steps = self->settings.steps;
    if (*block_steps)
        return time_steps(self, *block_steps, &seconds);

    /* The first step sets things up, so it says nothing of the pace. */
    bool well = time_steps(self, 1, &seconds);
    int64_t steps = 1;
    do
        well = well && time_steps(self, steps *= 2, &seconds);
    while (well && seconds < self->seconds / 12);
    if (well)
        *block_steps = (int64_t)ceil(0.75 * self->seconds / self->blocks * (double)steps / seconds);
    return well;
}

static bool describe(const benchmark *self, cubridge_md_facts *facts, double *potential)
{
    const cubridge_md *md = &self->simulations[0];
    cubridge_report *report = self->cell.opened.report;
    cubridge_md_energies energies = {.size = sizeof energies};
    double kinetic = 0;
    facts->size = sizeof *facts;
    bool well = went_well(self, cubridge_md_measure(md, &energies, &kinetic, report)) &&
                went_well(self, cubridge_md_describe(md, facts, report));
    *potential = energies.potential;
    return well;
}

static bool time_blocks(const benchmark *self, speed_row *row)
{
    cubridge_md_facts before;
    double seconds[MAX_BLOCKS];
    if (!warm_up(self, &row->block_steps) || !describe(self, &before, &row->potential))
        return false;
    for (int block = 0; block < self->blocks; block++)
        if (!time_steps(self, row->block_steps, &seconds[block]))
            return false;
    if (!describe(self, &row->facts, &row->potential))
        return false;

    double steps = (double)row->block_steps;
    row->timed_steps = row->facts.step - before.step;
    row->timed_searches = row->facts.searches - before.searches;
    row->median = median_of(seconds, (size_t)self->blocks) / steps;
    row->fastest = seconds[0] / steps;
    row->slowest = seconds[self->blocks - 1] / steps;
    row->ns_per_day = ns_per_day(self->settings.dynamics.time_step, row->median);
    return true;
}

static bool start(benchmark *self, const simulation *tiled, bool graph, int replica)
{
    cubridge_md *md = &self->simulations[replica];
    cubridge_report *report = self->cell.opened.report;
    cubridge_md_state state = simulation_first_state(tiled);
    cubridge_md_dynamics dynamics = self->settings.dynamics;
    dynamics.flags = graph ? 0 : CUBRIDGE_MD_NO_GRAPH;
    if (cli_given(self->call, "replicas"))
        dynamics.seed = replica_seed(dynamics.seed, replica);
    cubridge_md_minimisation rough = {.size = sizeof rough, .max_iterations = WATER_ITERATIONS};

    cubridge_status status = simulation_create_md(&self->cell.opened, &tiled->inputs.system, md);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_set_state(md, &state, report);
    if (status == CUBRIDGE_OK)
        status = cubridge_md_set_dynamics(md, &dynamics, report);
    if (status == CUBRIDGE_OK && self->cell.water_cells)
        status = cubridge_md_minimise(md, &rough, report);
    if (status == CUBRIDGE_OK && !state.velocities)
        status = cubridge_md_draw_velocities(md, dynamics.temperature, dynamics.seed, report);
    return went_well(self, status);
}

static bool add_row(benchmark *self, const simulation *tiled, const int copies[3], bool graph)
{
    speed_row row = {
        .atoms = tiled->inputs.system.md.atom_count,
        .copies = {copies[0], copies[1], copies[2]},
        .graph = graph,
        .replicas = self->replicas,
    };
    bool started = true;
    for (int i = 0; started && i < self->replicas; i++)
        started = start(self, tiled, graph, i);
    bool timed = started && time_blocks(self, &row);
    for (int i = 0; i < self->replicas; i++)
        cubridge_md_destroy(&self->simulations[i]);
    if (timed)
        speed_table_add(&self->results, &row);
    return timed;
}

static bool parse_copies(cbr_arena *arena, const char *text, int copies[3])
{
    cbr_list counts = cbr_split(arena, text, ",");
    bool good = counts.count == 3;
    for (size_t i = 0; good && i < 3; i++)
        good = cbr_parse_count(counts.items[i], MAX_COPIES, &copies[i]) && copies[i] > 0;
    return good;
}

static bool add_rows(benchmark *self, const char *tile)
{
    cbr_arena arena = {0};
    simulation tiled = {.inputs = self->cell.inputs}; /* borrows the cell's arrays */
    int copies[3] = {1, 1, 1};
    parse_copies(&arena, tile, copies);
    const char *problem = tile_inputs(&arena, copies, &tiled.inputs.system.md, &tiled.inputs.state);
    bool done = !problem || cli_fail("cannot tile the System %s times: %s", tile, problem);

    const char *graphs = cli_given(self->call, "graph") ? cli_value(self->call, "graph") : "both";
    if (!self->cell.opened.info->cuda_major)
        graphs = "off";
    if (done && !cbr_equal(graphs, "off"))
        done = add_row(self, &tiled, copies, true);
    if (!problem && !cbr_equal(graphs, "on"))
        done &= add_row(self, &tiled, copies, false);
    cbr_arena_free(&arena);
    return done;
}

/* A row that fails does not keep the later ones from being measured. */
static bool measure_all(benchmark *self, const cbr_list *tiles)
{
    cli_call *call = self->call;
    simulation *cell = &self->cell;
    if (!stage_read(call, cell) || !settings_complete(call, &cell->inputs.system, &self->settings))
        return false;
    if (self->settings.fast_pme && !simulation_use_fast_pme(call, cell))
        return false;
    if (cli_given(call, "tile") && !cell->inputs.system.periodic)
        return cli_fail("--tile needs a periodic System");
    /* Molecules must be whole before they are tiled. Each row creates a simulation of its own. */
    if (!simulation_create(call, cell) || !simulation_make_whole(cell))
        return false;
    cubridge_md_destroy(&cell->md);
    gpu_expect_threads(&cell->opened, (size_t)self->replicas);
    if (cell->inputs.state.velocities)
        simulation_check_velocities(cell, self->settings.dynamics.temperature,
                                    "the pace depends on them, so time a State that has been run");

    self->results = (speed_table){.arena = &call->arena,
                                  .json = cli_given(call, "json"),
                                  .has_totals = cli_given(call, "replicas")};
    speed_table_begin(&self->results, &cell->opened, &self->settings, self->blocks);
    bool done = true;
    CBR_FOR_EACH (const char, tile, *tiles)
        done &= add_rows(self, tile);
    speed_table_end(&self->results, &cell->provenance);
    return done;
}

static bool make_members(benchmark *self)
{
    size_t count = (size_t)self->replicas;
    self->simulations = cbr_alloc(&self->call->arena, count, sizeof *self->simulations);
    self->members = cbr_alloc(&self->call->arena, count, sizeof *self->members);
    bool made = self->simulations && self->members;
    for (size_t i = 0; made && i < count; i++) {
        self->members[i].md = &self->simulations[i];
        self->members[i].report = cubridge_report_create();
        made = self->members[i].report;
    }
    return made || cli_fail("out of memory");
}

static bool read_seconds(cli_call *call, benchmark *self)
{
    static const field seconds = {.key = "seconds",
                                  .offset = offsetof(benchmark, seconds),
                                  .type = FIELD_REAL,
                                  .least = 1e-3,
                                  .most = 1e5};
    const char *text = cli_value(call, "seconds");
    const char *wanted = text ? field_parse(&call->arena, &seconds, text, self) : NULL;
    if (wanted)
        cli_bad_usage(call, "--seconds takes %s, not '%s'", wanted, text);
    return !wanted;
}

static int run(cli_call *call)
{
    benchmark self = {.call = call, .seconds = 2, .blocks = 5, .replicas = 1};
    if (!simulation_from_options(call, &self.cell) ||
        !settings_from_options(call, &self.settings) ||
        !cli_number(call, "blocks", 1, MAX_BLOCKS, &self.blocks) ||
        !cli_number(call, "replicas", 1, MAX_REPLICAS, &self.replicas) ||
        !read_seconds(call, &self))
        return CLI_BAD_USAGE;
    cbr_list tiles = cli_values(call, "tile");
    if (!tiles.count)
        cbr_list_add(&call->arena, &tiles, "1,1,1");
    CBR_FOR_EACH (const char, tile, tiles)
        if (!parse_copies(&call->arena, tile, (int[3]){0}))
            return cli_bad_usage(call, "--tile takes three whole numbers from 1 to %d, not '%s'",
                                 MAX_COPIES, tile);

    if (self.replicas > 1)
        gpu_ask_for_queues();
    bool done = make_members(&self) && measure_all(&self, &tiles);
    for (int i = 0; self.members && i < self.replicas && self.members[i].report; i++)
        cubridge_report_destroy(self.members[i].report);
    simulation_close(&self.cell);
    return done ? CLI_OK : CLI_FAILED;
}

static const cli_option options[] = {
    {"tile", "A,B,C", "copies along each box vector; repeat it for more rows"},
    {"replicas", "N", "step N simulations together, each with its own seed"},
    {"graph", "both|on|off", "on a GPU; by default, a row for each"},
    {"seconds", "S", "for each row, with its warm-up; 2"},
    {"blocks", "N", "timed blocks of steps in a row; 5"},
    {"steps", "N", "in each block and in the warm-up, whatever they take"},
    {"json", NULL, "print JSON in place of the table"},
    WATER_OPTION,
    DYNAMICS_OPTIONS,
    {0},
};

const cli_command speed_command = {
    .name = "speed",
    .operands = SIMULATION_OPERANDS,
    .max_operands = 2,
    .help = "time the steps of molecular dynamics",
    .options = options,
    .run = run,
};
