/* cumd infer: energies, forces and virials of a Deep Potential model, on a system's frames. */
#include "tools/cumd/commands.h"

#include "loader/base/files.h"
#include "tools/cumd/common/options.h"
#include "tools/cumd/common/outputs.h"
#include "tools/cumd/infer/speed.h"
#include "tools/workloads/system.h"

enum { ENERGY, ATOM_ENERGY, FORCE, VIRIAL, ATOM_VIRIAL, OUTPUTS };

typedef struct job {
    cbr_arena *arena;
    const char *model_path, *system_folder, *out_folder;
    speed_plan plan;
    loaded_model model;
    deepmd_system system;
    provider opened;
    double *results[OUTPUTS];
} job;

static void list_outputs(const job *self, output outputs[OUTPUTS])
{
    npy_type real = {'f', sizeof(double)};
    size_t count = self->system.count, atoms = (size_t)self->system.atoms;
    outputs[ENERGY] = (output){"energy.npy", real, {1, {count}}};
    outputs[ATOM_ENERGY] = (output){"atom_energy.npy", real, {2, {count, atoms}}};
    outputs[FORCE] = (output){"force.npy", real, {3, {count, atoms, 3}}};
    outputs[VIRIAL] = (output){"virial.npy", real, {2, {count, 9}}};
    outputs[ATOM_VIRIAL] = (output){"atom_virial.npy", real, {3, {count, atoms, 9}}};
    for (size_t i = 0; i < OUTPUTS; i++)
        outputs[i].values = self->results[i];
}

/* A set's own energy.npy and force.npy are training labels, which may have taken weeks to make. */
static bool may_save(const job *self)
{
    output outputs[OUTPUTS];
    list_outputs(self, outputs);
    if (cbr_exists(cbr_path(self->arena, self->out_folder, "coord.npy")))
        return cli_fail("%s is a set of frames, and the results would replace its labels; choose "
                        "another --out",
                        self->out_folder);
    return outputs_may_be_written(self->arena, self->out_folder, outputs, OUTPUTS, NULL);
}

static bool read_system(job *self)
{
    const char *problem =
        deepmd_read_system(self->arena, self->system_folder, &self->model.types, &self->system);
    if (self->system.note)
        cli_say("note: %s", self->system.note);
    return !problem || cli_fail("%s", problem);
}

static bool allocate_results(job *self)
{
    output outputs[OUTPUTS];
    list_outputs(self, outputs);
    for (size_t i = 0; i < OUTPUTS; i++) {
        size_t count = npy_count(&outputs[i].shape);
        if (!dp_machine_holds((double)count * sizeof(double)) ||
            !(self->results[i] = cbr_alloc(self->arena, count, sizeof(double))))
            return cli_fail("not enough memory for the results of %zu frames", self->system.count);
    }
    return true;
}

/* `before` counts the frames of earlier sets. Frames that share their types go in one call. */
static bool infer_set(const job *self, const cubridge_potential *potential, const deepmd_set *set,
                      size_t before)
{
    size_t atoms = (size_t)self->system.atoms, calls = set->types_vary ? (size_t)set->count : 1;
    for (size_t frame = 0, place = before; frame < calls; frame++, place++) {
        cubridge_infer_args args = {
            .size = sizeof args,
            .nframes = set->types_vary ? 1 : set->count,
            .nloc = self->system.atoms,
            .nall = self->system.atoms,
            .coordinates = set->coordinates + frame * atoms * 3,
            .types = set->types + frame * atoms,
            .cells = set->cells ? set->cells + frame * 9 : NULL,
            .energy = self->results[ENERGY] + place,
            .atom_energy = self->results[ATOM_ENERGY] + place * atoms,
            .force = self->results[FORCE] + place * atoms * 3,
            .virial = self->results[VIRIAL] + place * 9,
            .atom_virial = self->results[ATOM_VIRIAL] + place * atoms * 9,
        };
        if (!provider_succeeded(&self->opened,
                                cubridge_infer(potential, &args, self->opened.report))) {
            if (place)
                cli_say("note: frame 0 of that call is frame %zu of the system", place);
            return false;
        }
    }
    return true;
}

static bool compute(const job *self)
{
    cubridge_precision precision =
        self->plan.precision ? self->plan.precision : self->model.precision;
    cli_say("%zu frame%s of %d atoms, in %s", self->system.count,
            self->system.count == 1 ? "" : "s", self->system.atoms, dp_precision_name(precision));
    cubridge_potential potential;
    bool done =
        model_to_potential(&self->model, &self->opened, precision, self->plan.flags, &potential);
    size_t before = 0;
    CBR_FOR_EACH (const deepmd_set, set, self->system.sets) {
        done = done && infer_set(self, &potential, set, before);
        before += (size_t)set->count;
    }
    cubridge_potential_destroy(&potential);
    return done;
}

static bool save(const job *self)
{
    output outputs[OUTPUTS];
    list_outputs(self, outputs);
    if (!outputs_write(self->arena, self->out_folder, outputs, OUTPUTS))
        return false;
    outputs_list_arrays(self->arena, self->out_folder, outputs, OUTPUTS);
    printf("energy of the first frame: %.12g\n", self->results[ENERGY][0]);
    return true;
}

static bool do_job(cli_call *call, job *self)
{
    bool done =
        (!self->out_folder || may_save(self)) &&
        model_load(self->arena, self->model_path, &self->model) && read_system(self) &&
        provider_open(call, CUBRIDGE_INFER, CUBRIDGE_INFER_VERSION, &self->opened) &&
        (self->out_folder ? allocate_results(self) && compute(self) && save(self)
                          : infer_speed(&self->opened, &self->model, &self->system, &self->plan));
    provider_close(&self->opened);
    model_free(&self->model);
    return done;
}

static int run(cli_call *call)
{
    job self = {
        .arena = &call->arena,
        .model_path = call->operands.items[0],
        .system_folder = call->operands.items[1],
        .out_folder = cli_value(call, "out"),
        .plan.precision = options_precision(call),
    };
    if (!cli_number(call, "repeats", 1, INFER_MAX_REPEATS, &self.plan.repeats))
        return CLI_BAD_USAGE;
    if (!self.out_folder == !cli_given(call, "tiles"))
        return cli_bad_usage(call, "give either --out DIR for results, or --tiles N for speed");
    if (!self.out_folder && (options_tiles(call, &self.plan.tiles) || !self.plan.tiles.count))
        return cli_bad_usage(call, "--tiles takes whole numbers from 1 to %d, not '%s'", MAX_TILES,
                             cli_value(call, "tiles"));
    if (self.out_folder && self.plan.repeats)
        return cli_bad_usage(call, "--repeats goes with --tiles");
    if (cli_given(call, "tf32")) {
        if (self.plan.precision == CUBRIDGE_F64)
            return cli_bad_usage(call, "--tf32 is a kind of f32, and cannot go with f64");
        self.plan.precision = CUBRIDGE_F32;
        self.plan.flags = CUBRIDGE_INFER_TF32;
    }
    return do_job(call, &self) ? CLI_OK : CLI_FAILED;
}

static const cli_option options[] = {
    {"out", "DIR", "gets energy, atom_energy, force, virial and atom_virial.npy"},
    {"precision", "f32|f64", "by default, that of the model's weights"},
    {"tf32", NULL, "f32, with TF32 in the fitting net on a GPU"},
    {"tiles", "N,...", "in place of --out: time N x N x N copies of the first frame"},
    {"repeats", "N", "timed calls; by default, about a second of them"},
    {0},
};

const cli_command infer_command = {
    .name = "infer",
    .operands = "MODEL SYSTEM",
    .min_operands = 2,
    .max_operands = 2,
    .help = "evaluate a Deep Potential model on a DeePMD-kit system",
    .options = options,
    .run = run,
};
