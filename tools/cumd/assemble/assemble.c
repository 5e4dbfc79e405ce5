/* cumd assemble: forces and virials, from a folder of arrays or for a box of water. */
#include "tools/cumd/commands.h"

#include "loader/base/files.h"
#include "tools/cumd/assemble/case.h"
#include "tools/cumd/common/options.h"
#include "tools/cumd/common/outputs.h"
#include "tools/cumd/common/provider.h"
#include "tools/workloads/water.h"

#include <math.h>

enum { MAX_WATER_TILES = 223 }; /* beyond which the atoms outnumber an int32_t */
enum { FORCE, VIRIAL, ATOM_VIRIAL, OUTPUTS };

typedef struct job {
    const char *case_folder; /* NULL for water */
    const char *out_folder;
    int water_tiles;
    case_hints hints;
    bool skip_empty, with_atom_virial;
} job;

static bool load_system(cbr_arena *arena, const job *asked, dp_system *system)
{
    const char *nall_origin = "no ghosts";
    cubridge_precision precision = asked->hints.precision ? asked->hints.precision : CUBRIDGE_F64;
    if (asked->case_folder) {
        if (!case_read(arena, asked->case_folder, asked->hints, system, &nall_origin))
            return false;
    } else if (!water_box(WATER_DEFAULT_SEED, precision, asked->water_tiles, TILE_IN_ORDER,
                          system)) {
        return cli_fail("not enough memory for --water %d", asked->water_tiles);
    }
    cli_say("variant %c in %s: nframes %d, nloc %d, nnei %d, nall %d (%s)",
            system->variant == CUBRIDGE_VARIANT_A ? 'a' : 'r', dp_precision_name(system->precision),
            system->nframes, system->nloc, system->nnei, system->nall, nall_origin);
    return true;
}

static bool compute(const provider *opened, const job *asked, const dp_system *system,
                    dp_results *results)
{
    if (!dp_results_allocate(results, system, asked->with_atom_virial))
        return cli_fail("not enough memory for the results of %d atoms", system->nall);
    cubridge_assembler_config config = dp_config(system);
    cubridge_assemble_args args = dp_args(system, results);
    args.flags = asked->skip_empty ? CUBRIDGE_SKIP_EMPTY : 0;

    cubridge_assembler assembler;
    cubridge_status status =
        cubridge_assembler_create(opened->context, &config, &assembler, opened->report);
    if (status == CUBRIDGE_OK)
        status = cubridge_assemble(&assembler, &args, opened->report);
    cubridge_assembler_destroy(&assembler);
    return provider_succeeded(opened, status);
}

/* Returns how many of them the job writes. */
static size_t list_outputs(const job *asked, const dp_system *system, const dp_results *results,
                           output outputs[OUTPUTS])
{
    npy_type real = {'f', dp_real_size(system->precision)};
    size_t nframes = (size_t)system->nframes, nall = (size_t)system->nall;
    outputs[FORCE] = (output){"force.npy", real, {3, {nframes, nall, 3}}, results->force};
    outputs[VIRIAL] = (output){"virial.npy", real, {2, {nframes, 9}}, results->virial};
    outputs[ATOM_VIRIAL] =
        (output){"atom_virial.npy", real, {3, {nframes, nall, 9}}, results->atom_virial};
    return asked->with_atom_virial ? OUTPUTS : ATOM_VIRIAL;
}

static bool may_save(cbr_arena *arena, const job *asked)
{
    output outputs[OUTPUTS];
    size_t count = list_outputs(asked, &(dp_system){0}, &(dp_results){0}, outputs);
    return outputs_may_be_written(arena, asked->out_folder, outputs, count, asked->case_folder);
}

static bool save(cbr_arena *arena, const job *asked, const dp_system *system,
                 const dp_results *results)
{
    output outputs[OUTPUTS];
    size_t count = list_outputs(asked, system, results, outputs);
    if (!outputs_write(arena, asked->out_folder, outputs, count))
        return false;
    outputs_list(arena, asked->out_folder, outputs, count);
    const char *last = cbr_path(arena, asked->out_folder, outputs[ATOM_VIRIAL].name);
    if (!asked->with_atom_virial && cbr_exists(last))
        cli_say("note: %s is left from an earlier run", last);
    return true;
}

static void print_largest_force(const dp_system *system, const dp_results *results)
{
    double largest = 0;
    for (size_t i = 0; i < (size_t)system->nframes * (size_t)system->nall * 3; i++) {
        double size = fabs(dp_get(system->precision, results->force, i));
        largest = size > largest ? size : largest; /* GCC 12 for Arm crashes on fmax() here */
    }
    printf("largest force component: %.6g\n", largest);
}

static bool do_job(cli_call *call, const job *asked)
{
    dp_system system = {0};
    dp_results results = {0};
    provider opened = {0};
    bool done = may_save(&call->arena, asked) && load_system(&call->arena, asked, &system) &&
                provider_open(call, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION, &opened) &&
                compute(&opened, asked, &system, &results) &&
                save(&call->arena, asked, &system, &results);
    if (done)
        print_largest_force(&system, &results);
    provider_close(&opened);
    dp_results_free(&results);
    dp_system_free(&system);
    return done;
}

static int run(cli_call *call)
{
    job asked = {
        .case_folder = call->operands.count ? call->operands.items[0] : NULL,
        .out_folder = cli_value(call, "out"),
        .hints.precision = options_precision(call),
        .skip_empty = cli_given(call, "skip-empty"),
        .with_atom_virial = !cli_given(call, "no-atom-virial"),
    };
    if (!cli_number(call, "water", 1, MAX_WATER_TILES, &asked.water_tiles) ||
        !cli_number(call, "nall", 1, INT32_MAX, &asked.hints.nall) ||
        !cli_number(call, "nnei", 1, INT32_MAX, &asked.hints.nnei))
        return CLI_BAD_USAGE;
    if (!asked.case_folder == !asked.water_tiles)
        return cli_bad_usage(call, "give either a CASE folder or --water N");
    if (asked.water_tiles && (asked.hints.nall || asked.hints.nnei))
        return cli_bad_usage(call, "--nall and --nnei describe a CASE, not --water");
    if (!asked.out_folder)
        return cli_bad_usage(call, "give the folder for the results with --out DIR");
    return do_job(call, &asked) ? CLI_OK : CLI_FAILED;
}

static const cli_option options[] = {
    {"out", "DIR", "gets force.npy, virial.npy and atom_virial.npy"},
    {"precision", "f32|f64", "by default, that of the inputs"},
    {"skip-empty", NULL, "do not read empty slots; needs zero in_deriv there"},
    {"no-atom-virial", NULL, "compute only the total virial"},
    {"nall", "N", "atoms in a frame, with ghosts"},
    {"nnei", "N", "slots in a row, if every array is flattened"},
    {"water", "N", "in place of CASE: N x N x N cells of 192 atoms"},
    {0},
};

const cli_command assemble_command = {
    .name = "assemble",
    .operands = "[CASE]",
    .max_operands = 1,
    .help = "compute forces and virials from a folder of arrays",
    .options = options,
    .run = run,
};
