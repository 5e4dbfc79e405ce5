/* What a run leaves for other programs: its last state, and a summary. */
#include "tools/cumd/run/job.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/run/aside.h"

#include <inttypes.h>
#include <string.h>

static const char *settings_json(cbr_arena *arena, const run_settings *settings)
{
    cbr_list members = {0};
    for (const field *each = settings_fields; each->key; each++) {
        const char *quote = each->type == FIELD_CHOICE ? "\"" : "";
        cbr_list_add(arena, &members,
                     cbr_format(arena, "    \"%s\": %s%s%s", each->key, quote,
                                field_text(arena, each, settings), quote));
    }
    return cbr_format(arena, "{\n%s\n  }", cbr_join(arena, &members, ",\n"));
}

cbr_list job_parameters(cbr_arena *arena, const job *self)
{
    cubridge_md_dynamics dynamics = self->now.settings.dynamics;
    if (dynamics.barostat_temperature == 0)
        dynamics.barostat_temperature = dynamics.temperature;
    const openmm_system *system = &self->system.inputs.system;
    cbr_list parameters = {0};
    CBR_FOR_EACH (const openmm_parameter, given, system->parameters) {
        double value = given->value;
        const openmm_control *control = openmm_find_control(given->name);
        bool is_in_use =
            control && (control->is_of_thermostat ? system->has_thermostat
                                                  : system->dynamics.barostat_interval);
        if (is_in_use)
            memcpy(&value, (const char *)&dynamics + control->offset, sizeof value);
        openmm_add_parameter(arena, &parameters, given->name, value);
    }
    return parameters;
}

const char *job_summary_json(cbr_arena *arena, const job *self)
{
    const cubridge_md_facts *facts = &self->facts;
    cbr_list parameters = job_parameters(arena, self);
    return cbr_format(
        arena,
        "{\n"
        "  \"schema\": 1,\n"
        "  \"atoms\": %d,\n"
        "  \"degrees_of_freedom\": %" PRId64 ",\n"
        "  \"ewald_alpha\": %.17g,\n"
        "  \"pme_grid\": [%d, %d, %d],\n"
        "  \"first_step\": %" PRId64 ",\n"
        "  \"steps_taken\": %" PRId64 ",\n"
        "  \"settings\": %s,\n"
        "  \"parameters\": %s,\n"
        "  \"provenance\": %s\n"
        "}\n",
        self->now.atom_count, facts->degrees_of_freedom, facts->ewald_alpha, facts->pme_grid[0],
        facts->pme_grid[1], facts->pme_grid[2], self->now.first_step, job_steps_taken(self),
        settings_json(arena, &self->now.settings), parameters_json(arena, &parameters),
        provenance_json(arena, &self->now.provenance, "  "));
}

static bool write_state(FILE *stream, const void *state)
{
    return openmm_write_state(stream, state);
}

static void list_files(cbr_arena *arena, const job *self)
{
    cbr_list names = cbr_split(arena, POSITIONS_FILE " " STATE_FILE, " ");
    if (self->trajectory.is_open)
        cbr_list_add(arena, &names, TRAJECTORY_FILE);
    if (self->log.is_open)
        cbr_list_add(arena, &names, LOG_FILE);
    printf("wrote %s, " SUMMARY_FILE " and " CHECKPOINT_FILE " in %s\n",
           cbr_join(arena, &names, ", "), cbr_printable(arena, self->folder.path, false));
}

static bool keep_earlier(job *self, const char *name, const char *why)
{
    const char *path = cbr_path(&self->call->arena, self->folder.path, name);
    return !cbr_exists(path) || set_file_aside(path, why);
}

bool job_retire_results(job *self)
{
    const char *why = "is from before this extension";
    return job_steps_taken(self) == self->now.settings.steps ||
           (keep_earlier(self, STATE_FILE, why) && keep_earlier(self, POSITIONS_FILE, why));
}

/* A finished run may be resumed any number of times, and that must not pile up copies. */
static bool keep_if_different(job *self, const output *file)
{
    return output_is_written(self->folder.path, file) ||
           keep_earlier(self, file->name, "is not what the checkpoint gives");
}

bool job_write_results(job *self)
{
    cbr_arena *arena = &self->call->arena;
    const checkpoint *now = &self->now;
    openmm_state last = {
        .atom_count = now->atom_count,
        .step = now->state.step,
        .time = job_time(self),
        .positions = now->state.positions,
        .velocities = now->state.velocities,
        .parameters = job_parameters(arena, self),
        .provenance = now->provenance,
    };
    memcpy(last.box, now->state.box, sizeof last.box);
    npy_shape shape = {2, {(size_t)now->atom_count, 3}};
    const output files[] = {
        {POSITIONS_FILE, {'f', sizeof(double)}, shape, now->state.positions},
        {.name = STATE_FILE, .values = &last, .write = write_state},
    };
    if (arena->failed)
        return cli_fail("out of memory");
    if (!keep_if_different(self, &files[0]) || !keep_if_different(self, &files[1]) ||
        !folder_write(&self->folder, files, CBR_COUNT(files)))
        return false;
    list_files(arena, self);
    return true;
}
