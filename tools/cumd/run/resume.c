/* Going on from a checkpoint. Nothing in the folder changes until all of it has been checked. */
#include "tools/cumd/run/job.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <inttypes.h>

/* Under this key, the provenance tells what was different for a run's earlier steps. */
#define HISTORY "earlier"

static const char *value_of(const cbr_list *record, const char *key)
{
    const char *value = provenance_get(record, key);
    return value ? value : "none";
}

static bool has_the_same_inputs(const job *self)
{
    static const struct {
        const char *key, *name;
    } inputs[] = {{"water", "--water"},
                  {"system_sha256", "the System's SHA-256"},
                  {"state_sha256", "the State's SHA-256"}};
    for (size_t i = 0; i < CBR_COUNT(inputs); i++) {
        const char *before = value_of(&self->now.provenance, inputs[i].key);
        const char *now = value_of(&self->system.provenance, inputs[i].key);
        if (!cbr_equal(before, now))
            return cli_fail("the run in %s began with other inputs: %s was %s, and is now %s",
                            self->folder.path, inputs[i].name, before, now);
    }
    return self->now.atom_count == self->system.inputs.state.atom_count ||
           cli_fail("the checkpoint has %d atoms, and the System has %d", self->now.atom_count,
                    self->system.inputs.state.atom_count);
}

/* Returns text such as "provider was cpu, gpu was none", or "". */
static const char *differences(cbr_arena *arena, const cbr_list *before, const cbr_list *now)
{
    cbr_list found = {0};
    const cbr_list *both[] = {before, now};
    for (size_t i = 0; i < CBR_COUNT(both); i++) {
        CBR_FOR_EACH (const provenance_entry, entry, *both[i]) {
            const char *old = value_of(before, entry->key);
            if (!cbr_equal(entry->key, HISTORY) && !cbr_equal(old, value_of(now, entry->key)))
                cbr_list_add_once(arena, &found, cbr_format(arena, "%s was %s", entry->key, old));
        }
    }
    return cbr_join(arena, &found, ", ");
}

static void update_provenance(job *self)
{
    cbr_arena *arena = &self->call->arena;
    const char *history = provenance_get(&self->now.provenance, HISTORY);
    const char *changes = differences(arena, &self->now.provenance, &self->system.provenance);
    if (*changes) {
        cli_say("warning: from here on, the bits may not match those of an uninterrupted run: %s",
                changes);
        history = cbr_format(arena, "%s%sup to step %" PRId64 ", %s", history ? history : "",
                             history ? "; " : "", self->now.state.step, changes);
    }
    if (history)
        provenance_set(arena, &self->system.provenance, HISTORY, history);
    self->now.provenance = self->system.provenance;
}

static bool load(job *self)
{
    cbr_arena *arena = &self->call->arena;
    const char *path = cbr_path(arena, self->folder.path, CHECKPOINT_FILE);
    const char *problem = checkpoint_read(arena, path, &self->now);
    if (problem)
        return cli_fail("cannot resume from %s: %s", path, problem);
    if (!has_the_same_inputs(self) || !settings_revise(self->call, &self->now.settings))
        return false;
    return self->now.settings.steps >= job_steps_taken(self) ||
           cli_fail("--steps counts from the run's start, and it has already taken %" PRId64,
                    job_steps_taken(self));
}

bool job_resume(job *self)
{
    if (!load(self) || !job_create(self, &self->now.state) || !journal_reopen(&self->log) ||
        !journal_reopen(&self->trajectory))
        return false;
    self->has_checkpoint = true;
    self->saved_steps = job_steps_taken(self);
    cli_say("resuming after %" PRId64 " of %" PRId64 " steps", self->saved_steps,
            self->now.settings.steps);
    update_provenance(self);
    return journal_rewind(&self->log) && journal_rewind(&self->trajectory) &&
           job_update_frame_counts(self);
}
