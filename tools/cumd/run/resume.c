/* Going on from a checkpoint. Nothing in the folder changes until all of it has been checked. */
#include "tools/cumd/run/job.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/run/stage.h"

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

static bool read_the_same_inputs(job *self)
{
    cbr_arena *arena = &self->call->arena;
    const char *saved = provenance_get(&self->now.provenance, SET_KEY);
    self->system.overrides = (cbr_list){0};
    const char *wrong = parameters_parse(arena, saved, &self->system.overrides);
    if (wrong)
        return cli_fail("the checkpoint in %s sets '%s', which is not NAME=VALUE",
                        self->folder.path, wrong);
    if (simulation_read(self->call, &self->system) && has_the_same_inputs(self))
        return true;
    stage_mention_earlier_ends(arena, &self->system);
    return false;
}

/* The options may repeat the parameters of a run, but not change them. */
static bool has_the_same_parameters(job *self, const cbr_list *asked)
{
    cbr_arena *arena = &self->call->arena;
    cbr_list in_force = job_parameters(arena, self);
    CBR_FOR_EACH (const openmm_parameter, given, *asked) {
        const openmm_parameter *before = openmm_find_parameter(&in_force, given->name);
        if (!before || before->value != given->value)
            return cli_fail("--set %s cannot change a run, and this one has %s; leave it out, or "
                            "start a new run from this one's state.xml",
                            given->name,
                            in_force.count ? parameters_text(arena, &in_force) : "no parameters");
    }
    return true;
}

static bool load(job *self)
{
    cbr_arena *arena = &self->call->arena;
    const char *path = cbr_path(arena, self->folder.path, CHECKPOINT_FILE);
    const char *problem = checkpoint_read(arena, path, &self->now);
    if (problem)
        return cli_fail("cannot resume from %s: %s", path, problem);
    const cbr_list asked = self->system.overrides;
    if (self->now.settings.steps < self->least_steps)
        self->now.settings.steps = self->least_steps;
    if (!read_the_same_inputs(self) || !has_the_same_parameters(self, &asked) ||
        !settings_revise(self->call, &self->now.settings))
        return false;
    return self->now.settings.steps >= job_steps_taken(self) ||
           cli_fail("--steps counts from the run's start, and it has already taken %" PRId64,
                    job_steps_taken(self));
}

bool job_resume(job *self)
{
    if (!load(self) || !job_create(self) || !job_set_state(self, &self->now.state) ||
        !journal_reopen(&self->log) || !journal_reopen(&self->trajectory))
        return false;
    self->has_checkpoint = true;
    self->saved_steps = job_steps_taken(self);
    cli_say("resuming after %" PRId64 " of %" PRId64 " steps", self->saved_steps,
            self->now.settings.steps);
    update_provenance(self);
    return job_update_frame_counts(self) && job_retire_results(self);
}
