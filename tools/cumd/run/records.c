/* What a run writes as it goes: rows of the log, frames of the trajectory, and checkpoints. */
#include "tools/cumd/run/job.h"

#include "tools/formats/dcd/dcd.h"

#include <inttypes.h>
#include <string.h>

#define COLUMNS "step,time,potential_energy,kinetic_energy,total_energy,temperature"

static const double G_PER_ML = 1.66053906892e-3; /* of a dalton in a cubic nanometre */

typedef struct reading {
    double potential, kinetic;
} reading;

static bool measure(job *self, reading *energy)
{
    cubridge_md_energies parts = {.size = sizeof parts};
    cubridge_status status =
        cubridge_md_measure(&self->system.md, &parts, &energy->kinetic, self->system.opened.report);
    energy->potential = parts.potential;
    return job_went_well(self, status);
}

bool job_check_forces(job *self)
{
    return measure(self, &(reading){0});
}

/* Copies from the provider only the arrays that are wanted. */
static bool fetch(job *self, bool positions, bool the_rest)
{
    cubridge_md_state *state = &self->now.state, whole = *state;
    state->positions = positions ? whole.positions : NULL;
    state->velocities = the_rest ? whole.velocities : NULL;
    state->anchors = the_rest ? whole.anchors : NULL;
    cubridge_status status =
        cubridge_md_get_state(&self->system.md, state, self->system.opened.report);
    state->positions = whole.positions;
    state->velocities = whole.velocities;
    state->anchors = whole.anchors;
    return job_went_well(self, status);
}

static const char *row_of(cbr_arena *arena, const job *self, reading energy)
{
    const cubridge_md_state *state = &self->now.state;
    double freedom = (double)self->facts.degrees_of_freedom;
    double temperature = freedom > 0 ? 2 * energy.kinetic / (freedom * CUBRIDGE_MD_BOLTZMANN) : 0;
    const char *row = cbr_format(arena, "%" PRId64 ",%.12g,%.12g,%.12g,%.12g,%.8g", state->step,
                                 job_time(self), energy.potential, energy.kinetic,
                                 energy.potential + energy.kinetic, temperature);
    if (!self->system.inputs.system.periodic)
        return cbr_format(arena, "%s\n", row);
    double volume = state->box[0][0] * state->box[1][1] * state->box[2][2];
    return cbr_format(arena, "%s,%.10g,%.8g\n", row, volume, G_PER_ML * self->mass / volume);
}

static bool append_row(job *self, reading energy)
{
    cbr_arena arena = {0};
    const char *header =
        self->system.inputs.system.periodic ? COLUMNS ",volume,density\n" : COLUMNS "\n";
    const char *row = row_of(&arena, self, energy);
    bool added = arena.failed
                     ? cli_fail("out of memory")
                     : journal_append(&self->log, job_steps_taken(self),
                                      (span){header, strlen(header)}, (span){row, strlen(row)});
    cbr_arena_free(&arena);
    return added;
}

static dcd_trajectory trajectory_of(const job *self)
{
    return (dcd_trajectory){
        .atom_count = self->now.atom_count,
        .periodic = self->system.inputs.system.periodic,
        .time_step = self->now.settings.dynamics.time_step,
        .interval = self->trajectory.interval,
        .frames = self->now.trajectory.records,
        .first_time =
            job_time_after(self, self->now.trajectory.next -
                                     self->now.trajectory.records * self->trajectory.interval),
    };
}

bool job_update_frame_counts(job *self)
{
    if (!self->trajectory.is_open)
        return true;
    dcd_trajectory file = trajectory_of(self);
    dcd_clock clock = dcd_clock_of(&file);
    return journal_write_counts(&self->trajectory, &clock);
}

void job_check_frame_times(const job *self)
{
    dcd_trajectory file = trajectory_of(self);
    int64_t steps_left = self->now.settings.steps - self->now.trajectory.next;
    if (!file.interval || steps_left < 0)
        return;
    file.frames += 1 + steps_left / file.interval;
    double error = dcd_time_error(&file);
    if (error != 0)
        cli_say("warning: a DCD cannot hold the times of this run, so add %.9g ps to those of %s",
                -error, self->trajectory.path);
}

static bool append_frame(job *self)
{
    cbr_arena arena = {0};
    cbr_list title = {0};
    CBR_FOR_EACH (const provenance_entry, entry, self->now.provenance)
        cbr_list_add(&arena, &title, cbr_format(&arena, "%s %s", entry->key, entry->value));
    dcd_trajectory file = trajectory_of(self);
    const cubridge_md_state *state = &self->now.state;
    span header, frame;
    header.bytes = dcd_header(&arena, &file, &title, &header.size);
    frame.bytes = dcd_frame(&arena, &file, state->positions, state->box, &frame.size);
    bool added = arena.failed
                     ? cli_fail("not enough memory for a frame of %s", self->trajectory.path)
                     : journal_append(&self->trajectory, job_steps_taken(self), header, frame);
    cbr_arena_free(&arena);
    return added && job_update_frame_counts(self);
}

/* The checkpoint forgets a file that was taken away before another gets its name, or a kill would
 * leave one file with the mark of the other. */
static bool make_way_for(job *self, journal *file)
{
    if (journal_is_intact(file))
        return true;
    if (!folder_is_in_place(&self->folder) || !journal_follow(file))
        return false;
    if (!journal_is_gone(file))
        return true;
    journal_begin_anew(file);
    return job_save_checkpoint(self);
}

record_outcome job_record(job *self)
{
    bool row = journal_is_due(&self->log, job_steps_taken(self));
    bool frame = journal_is_due(&self->trajectory, job_steps_taken(self));
    reading energy = {0};
    if (!row && !frame)
        return RECORDED;
    if ((row && !measure(self, &energy)) || !fetch(self, frame, false))
        return RECORD_NOT_MEASURED;
    progress_clear(self->display);
    bool written = (!row || (make_way_for(self, &self->log) && append_row(self, energy))) &&
                   (!frame || (make_way_for(self, &self->trajectory) && append_frame(self)));
    return written ? RECORDED : RECORD_NOT_WRITTEN;
}

static bool write_checkpoint(FILE *stream, const void *now)
{
    return checkpoint_write(stream, now);
}

bool job_save_checkpoint(job *self)
{
    /* A state whose forces are out of range must not replace a good checkpoint. */
    if (!job_check_forces(self) || !fetch(self, true, true))
        return false;
    progress_clear(self->display);

    cbr_arena arena = {0};
    const output files[] = {
        {.name = CHECKPOINT_FILE, .values = &self->now, .write = write_checkpoint},
        output_of_text(SUMMARY_FILE, job_summary_json(&arena, self)),
    };
    /* The records reach the disk first, so the checkpoint never counts one that is not there. */
    bool saved = (!arena.failed || cli_fail("out of memory")) && journal_sync(&self->log) &&
                 journal_sync(&self->trajectory) &&
                 folder_write(&self->folder, files, CBR_COUNT(files));
    cbr_arena_free(&arena);
    if (saved) {
        self->has_checkpoint = true;
        self->saved_steps = job_steps_taken(self);
    }
    return saved;
}
