/* Our part of OpenMM's checkpoint: a header, then the positions, the velocities and the anchors.
 * OpenMM has written the global parameters before it. Like theirs, numbers are as in memory. */
#include "tools/openmm/core/internal.h"

#include <inttypes.h>
#include <string.h>

enum { FORMAT = 1, ARRAYS = 3 };

static const char magic[8] = {'c', 'u', 'b', 'r', 'i', 'd', 'g', 'e'};

typedef struct header {
    char magic[8];
    int32_t format, atom_count;
    omm_clock clock;
    int64_t step; /* the provider's */
    uint64_t seed;
    double box[3][3];
    cubridge_md_volume_record volume_record, axis_records[3];
} header;

_Static_assert(sizeof(header) == 184, "the format has no padding");

size_t omm_checkpoint_size(const omm_simulation *self)
{
    return sizeof(header) + ARRAYS * omm_vector_bytes(self);
}

bool omm_save(omm_simulation *self, char *checkpoint)
{
    if (!omm_fetch(self))
        return false;
    const cubridge_md_state *state = &self->state;
    header head = {
        .format = FORMAT,
        .atom_count = self->system.md.atom_count,
        .clock = self->clock,
        .step = state->step,
        .seed = self->settings.seed,
        .volume_record = {state->volume_step, state->volume_trials, state->volume_accepted}};
    memcpy(head.magic, magic, sizeof magic);
    memcpy(head.box, state->box, sizeof head.box);
    memcpy(head.axis_records, state->axis_records, sizeof head.axis_records);
    checkpoint = mempcpy(checkpoint, &head, sizeof head);
    const double *arrays[ARRAYS] = {state->positions, state->velocities, state->anchors};
    for (size_t i = 0; i < ARRAYS; i++)
        checkpoint = mempcpy(checkpoint, arrays[i], omm_vector_bytes(self));
    return true;
}

static bool read_header(omm_simulation *self, const char *checkpoint, size_t size, header *head)
{
    if (size < sizeof *head)
        return omm_fail(self, "the checkpoint is cut short");
    memcpy(head, checkpoint, sizeof *head);
    if (memcmp(head->magic, magic, sizeof magic) != 0 || head->format < 1)
        return omm_fail(self, "the checkpoint is damaged");
    if (head->format > FORMAT)
        return omm_fail(self, "the checkpoint has format %" PRId32 ", which needs a newer cubridge",
                        head->format);
    if (head->atom_count != self->system.md.atom_count)
        return omm_fail(self, "the checkpoint is damaged");
    return size >= omm_checkpoint_size(self) || omm_fail(self, "the checkpoint is cut short");
}

bool omm_load(omm_simulation *self, const char *checkpoint, size_t size)
{
    header head = {0};
    if (!read_header(self, checkpoint, size, &head))
        return false;
    omm_settle(self);
    cubridge_md_state *state = &self->state;
    self->clock = head.clock;
    self->settings.seed = head.seed;
    state->step = head.step;
    state->volume_step = head.volume_record.step;
    state->volume_trials = head.volume_record.trials;
    state->volume_accepted = head.volume_record.accepted;
    memcpy(state->box, head.box, sizeof head.box);
    memcpy(state->axis_records, head.axis_records, sizeof head.axis_records);
    double *arrays[ARRAYS] = {state->positions, state->velocities, state->anchors};
    for (size_t i = 0; i < ARRAYS; i++)
        memcpy(arrays[i], checkpoint + sizeof head + i * omm_vector_bytes(self),
               omm_vector_bytes(self));
    self->host_is_stale = self->dynamics_are_set = false;
    self->provider_is_stale = true;
    return true;
}
