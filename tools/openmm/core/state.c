/* The parts of the state, as a script reads and sets them. */
#include "tools/openmm/core/internal.h"

#include <string.h>

static double *host_copy(omm_simulation *self, omm_part part, size_t *bytes)
{
    cubridge_md_state *state = &self->state;
    *bytes = part == OMM_BOX ? sizeof state->box : omm_vector_bytes(self);
    return part == OMM_BOX         ? (double *)state->box
           : part == OMM_POSITIONS ? state->positions
                                   : state->velocities;
}

/* Every State has the box, and most need no array. */
static bool fetch_box(omm_simulation *self)
{
    if (!omm_flush(self))
        return false;
    if (!self->host_is_stale)
        return true;
    cubridge_md_state numbers = {.size = sizeof numbers};
    if (!omm_check(self, cubridge_md_get_state(&self->md, &numbers, self->report)))
        return false;
    memcpy(self->state.box, numbers.box, sizeof numbers.box);
    return true;
}

bool omm_get(omm_simulation *self, omm_part part, double *vectors)
{
    if (!(part == OMM_BOX ? fetch_box(self) : omm_fetch(self)))
        return false;
    size_t bytes = 0;
    const double *copy = host_copy(self, part, &bytes);
    memcpy(vectors, copy, bytes);
    return true;
}

/* The anchors decide the order of the sums, and reading an energy can bring forward the search that
 * the next step would make. So wherever atoms move outside a step, the anchors start afresh. */
bool omm_forget_anchors(omm_simulation *self)
{
    if (!omm_fetch(self))
        return false;
    memcpy(self->state.anchors, self->state.positions, omm_vector_bytes(self));
    self->provider_is_stale = true;
    return true;
}

bool omm_set(omm_simulation *self, omm_part part, const double *vectors)
{
    omm_settle(self);
    if (!omm_fetch(self))
        return false;
    size_t bytes = 0;
    double *copy = host_copy(self, part, &bytes);
    if (memcmp(copy, vectors, bytes) == 0)
        return true;
    memcpy(copy, vectors, bytes);
    self->provider_is_stale = true;
    return part == OMM_VELOCITIES || omm_forget_anchors(self);
}

bool omm_place_sites(omm_simulation *self)
{
    return !self->system.md.site_count || omm_prepare(self);
}
