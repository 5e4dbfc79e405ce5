/* cumd infer: energies, forces and virials of a Deep Potential model on a system's frames, and the
 * deviation of several. */
#include "tools/cumd/commands.h"

#include "loader/base/files.h"
#include "tools/cumd/common/options.h"
#include "tools/cumd/common/outputs.h"
#include "tools/cumd/infer/deviation.h"
#include "tools/cumd/infer/speed.h"
#include "tools/workloads/system.h"

/* Those from MODEL_ENERGY on are written only for several models. All but the last are arrays. */
enum {
    ENERGY,
    ATOM_ENERGY,
    FORCE,
    VIRIAL,
    ATOM_VIRIAL,
    MODEL_ENERGY,
    MODEL_FORCE,
    MODEL_VIRIAL,
    DEVIATION,
    OUTPUTS
};

typedef struct job {
    cbr_arena *arena;
    cbr_list model_paths;
    const char *system_folder, *out_folder;
    speed_plan plan;
    loaded_models models;
    deepmd_system system;
    provider opened;
    double *results[OUTPUTS];
    deviation_table deviation;
    bool is_atomic;
} job;

/* Returns how many are written. */
static size_t list_outputs(const job *self, output outputs[OUTPUTS])
{
    npy_type real = {'f', sizeof(double)};
    size_t count = self->system.count, atoms = (size_t)self->system.atoms;
    outputs[ENERGY] = (output){"energy.npy", real, {1, {count}}};
    outputs[ATOM_ENERGY] = (output){"atom_energy.npy", real, {2, {count, atoms}}};
    outputs[FORCE] = (output){"force.npy", real, {3, {count, atoms, 3}}};
    outputs[VIRIAL] = (output){"virial.npy", real, {2, {count, 9}}};
    outputs[ATOM_VIRIAL] = (output){"atom_virial.npy", real, {3, {count, atoms, 9}}};
    size_t models = self->model_paths.count;
    outputs[MODEL_ENERGY] = (output){"model_energy.npy", real, {2, {count, models}}};
    outputs[MODEL_FORCE] = (output){"model_force.npy", real, {4, {count, models, atoms, 3}}};
    outputs[MODEL_VIRIAL] = (output){"model_virial.npy", real, {3, {count, models, 9}}};
    outputs[DEVIATION] = deviation_output(&self->deviation);
    for (size_t i = 0; i < DEVIATION; i++)
        outputs[i].values = self->results[i];
    return models > 1 ? OUTPUTS : MODEL_ENERGY;
}

/* A set's own energy.npy and force.npy are training labels, which may have taken weeks to make. */
static bool may_save(const job *self)
{
    output outputs[OUTPUTS];
    size_t count = list_outputs(self, outputs);
    if (cbr_exists(cbr_path(self->arena, self->out_folder, "coord.npy")))
        return cli_fail("%s is a set of frames, and the results would replace its labels; choose "
                        "another --out",
                        self->out_folder);
    return outputs_may_be_written(self->arena, self->out_folder, outputs, count, NULL);
}

static bool read_system(job *self)
{
    const char *problem =
        deepmd_read_system(self->arena, self->system_folder, &self->models.types, &self->system);
    if (self->system.note)
        cli_say("note: %s", self->system.note);
    return !problem || cli_fail("%s", problem);
}

static bool allocate_results(job *self)
{
    output outputs[OUTPUTS];
    size_t written = list_outputs(self, outputs);
    for (size_t i = 0; i < written && i < DEVIATION; i++) {
        size_t count = npy_count(&outputs[i].shape);
        if (!dp_machine_holds((double)count * sizeof(double)) ||
            !(self->results[i] = cbr_alloc(self->arena, count, sizeof(double))))
            return cli_fail("not enough memory for the results of %zu frames", self->system.count);
    }
    return true;
}

static bool prepare_deviation(job *self)
{
    cubridge_deviation_args *frame = &self->deviation.first_frame;
    self->deviation.system = &self->system;
    frame->models = self->models.count;
    frame->atoms = self->system.atoms;
    frame->model_energy = self->results[MODEL_ENERGY];
    frame->model_force = self->results[MODEL_FORCE];
    frame->model_virial = self->results[MODEL_VIRIAL];
    if (self->is_atomic)
        frame->atom_deviation = cbr_alloc(self->arena, (size_t)frame->atoms, sizeof(double));
    return !self->arena->failed || cli_fail("out of memory");
}

/* `before` counts the frames of earlier sets. Frames that share their types go in one call. */
static bool infer_set(const job *self, const cubridge_potential *potential, const deepmd_set *set,
                      size_t before)
{
    size_t atoms = (size_t)self->system.atoms, calls = set->types_vary ? (size_t)set->count : 1;
    size_t models = self->model_paths.count;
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
        if (models > 1) {
            args.model_energy = self->results[MODEL_ENERGY] + place * models;
            args.model_force = self->results[MODEL_FORCE] + place * models * atoms * 3;
            args.model_virial = self->results[MODEL_VIRIAL] + place * models * 9;
        }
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
        self->plan.precision ? self->plan.precision : self->models.precision;
    cli_say("%zu frame%s of %d atoms, in %s", self->system.count,
            self->system.count == 1 ? "" : "s", self->system.atoms, dp_precision_name(precision));
    cubridge_potential potential;
    bool done =
        models_to_potential(&self->models, &self->opened, precision, self->plan.flags, &potential);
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
    size_t count = list_outputs(self, outputs);
    if (!outputs_write(self->arena, self->out_folder, outputs, count))
        return false;
    outputs_list(self->arena, self->out_folder, outputs, count);
    printf("energy of the first frame: %.12g\n", self->results[ENERGY][0]);
    return true;
}

static bool do_job(cli_call *call, job *self)
{
    bool done =
        (!self->out_folder || may_save(self)) &&
        models_load(self->arena, self->model_paths, &self->models) && read_system(self) &&
        provider_open(call, CUBRIDGE_INFER,
                      cubridge_infer_version_for(self->models.plain, self->models.count),
                      &self->opened) &&
        (self->out_folder
             ? allocate_results(self) && prepare_deviation(self) && compute(self) && save(self)
             : infer_speed(&self->opened, &self->models, &self->system, &self->plan));
    provider_close(&self->opened);
    models_free(&self->models);
    return done;
}

static int run(cli_call *call)
{
    job self = {
        .arena = &call->arena,
        .model_paths = {call->operands.items, call->operands.count - 1},
        .system_folder = call->operands.items[call->operands.count - 1],
        .is_atomic = cli_given(call, "atomic"),
        .out_folder = cli_value(call, "out"),
        .plan = {.precision = options_precision(call),
                 .frames = 1,
                 .on_device = cli_given(call, "on-device")},
    };
    if (!cli_number(call, "repeats", 1, INFER_MAX_REPEATS, &self.plan.repeats) ||
        !cli_number(call, "frames", 1, INFER_MAX_FRAMES, &self.plan.frames) ||
        !deviation_read_levels(call, &self.deviation))
        return CLI_BAD_USAGE;
    if (!self.out_folder == !cli_given(call, "tiles"))
        return cli_bad_usage(call, "give either --out DIR for results, or --tiles N for speed");
    if (!self.out_folder && (options_tiles(call, &self.plan.tiles) || !self.plan.tiles.count))
        return cli_bad_usage(call, "--tiles takes whole numbers from 1 to %d, not '%s'", MAX_TILES,
                             cli_value(call, "tiles"));
    static const char *const for_speed[] = {"repeats", "frames", "on-device"};
    for (size_t i = 0; self.out_folder && i < CBR_COUNT(for_speed); i++)
        if (cli_given(call, for_speed[i]))
            return cli_bad_usage(call, "--%s goes with --tiles", for_speed[i]);
    if (deviation_option_given(call) && (self.model_paths.count == 1 || !self.out_folder))
        return cli_bad_usage(call, "--%s goes with several models and --out",
                             deviation_option_given(call));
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
    {"atomic", NULL, "adds each atom's deviation to model_devi.out, which several models give"},
    {"relative", "E", "divides a force's deviation by its mean's magnitude plus E"},
    {"relative-v", "E", "likewise for the virial"},
    {"tiles", "N,...", "in place of --out: time N x N x N copies of the first frame"},
    {"repeats", "N", "timed calls; by default, about a second of them"},
    {"frames", "N", "time calls that have a batch of N frames"},
    {"on-device", NULL, "time calls on arrays that stay in the GPU's memory"},
    {0},
};

const cli_command infer_command = {
    .name = "infer",
    .operands = "MODEL... SYSTEM",
    .min_operands = 2,
    .max_operands = CUBRIDGE_DP_MAX_MODELS + 1,
    .help = "evaluate Deep Potential models on a DeePMD-kit system",
    .options = options,
    .run = run,
};
