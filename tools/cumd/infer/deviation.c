#include "tools/cumd/infer/deviation.h"

#include "tools/cumd/simulation/fields.h"

#include <float.h>

const char *deviation_option_given(const cli_call *call)
{
    static const char *const names[] = {"atomic", "relative", "relative-v"};
    for (size_t i = 0; i < CBR_COUNT(names); i++)
        if (cli_given(call, names[i]))
            return names[i];
    return NULL;
}

static bool read_level(cli_call *call, const char *name, double *value, const double **level)
{
    const char *text = cli_value(call, name);
    if (!text)
        return true;
    static const field not_negative = {.type = FIELD_REAL, .most = DBL_MAX};
    *level = value;
    if (!field_parse(&call->arena, &not_negative, text, value))
        return true;
    (void)cli_bad_usage(call, "--%s takes a number that is not negative, not '%s'", name, text);
    return false;
}

bool deviation_read_levels(cli_call *call, deviation_table *table)
{
    return read_level(call, "relative", &table->force_level, &table->first_frame.force_level) &&
           read_level(call, "relative-v", &table->virial_level, &table->first_frame.virial_level);
}

static void write_line(FILE *stream, size_t step, const cubridge_deviation_args *frame)
{
    cubridge_deviation found = cubridge_frame_deviation(frame);
    fprintf(stream, "%12zu %18.6e %18.6e %18.6e %18.6e %18.6e %18.6e %18.6e", step,
            found.max_virial, found.min_virial, found.rms_virial, found.max_force, found.min_force,
            found.mean_force, found.energy);
    for (int32_t atom = 0; frame->atom_deviation && atom < frame->atoms; atom++)
        fprintf(stream, " %18.6e", frame->atom_deviation[atom]);
    fputc('\n', stream);
}

static bool write_table(FILE *stream, const void *context)
{
    const deviation_table *table = context;
    cubridge_deviation_args frame = table->first_frame;
    fprintf(stream, "#%11s%19s%19s%19s%19s%19s%19s%19s%s\n", "step", "max_devi_v", "min_devi_v",
            "avg_devi_v", "max_devi_f", "min_devi_f", "avg_devi_f", "devi_e",
            frame.atom_deviation ? "      atm_devi_f(N)" : "");
    size_t step = 0, models = (size_t)frame.models, atoms = (size_t)frame.atoms;
    CBR_FOR_EACH (const deepmd_set, set, table->system->sets) {
        for (size_t i = 0; i < (size_t)set->count; i++) {
            frame.types = set->types + (set->types_vary ? i * atoms : 0);
            write_line(stream, step++, &frame);
            frame.model_energy += models;
            frame.model_force += models * atoms * 3;
            frame.model_virial += models * 9;
        }
    }
    return !ferror(stream);
}

output deviation_output(const deviation_table *table)
{
    return (output){.name = "model_devi.out", .values = table, .write = write_table};
}
