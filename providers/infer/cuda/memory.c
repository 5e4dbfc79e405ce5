/* A track's memory on the device. It is laid out for the shape alone, with room for every model and
 * every output, so that a graph stays good whatever other calls ask for. */
#include "providers/assemble/common/layout.h"
#include "providers/infer/cuda/potential.h"

/* The search has enough teams to fill a GPU several times, unless their candidates are very many.
 */
enum { MOST_SEARCH_TEAMS = 16384, MOST_SEARCH_BYTES = 1 << 28 };

static void lay_out_frame(const cuda_potential *self, divider *parts, frame_arrays *frame)
{
    size_t nloc = (size_t)self->shape.nloc, nall = (size_t)self->shape.nall;
    size_t models = (size_t)self->ensemble->count, number = real_bytes(self->ensemble->networks);
    frame->nloc = self->shape.nloc;
    frame->nall = self->shape.nall;
    frame->types = self->device_types;
    frame->by_type = self->device_types + nall;
    frame->type_starts = frame->by_type + nloc;
    frame->state = next_part(parts, sizeof(frame_state));
    frame->given_atoms = next_part(parts, nall * sizeof(infer_atom));
    frame->sorted_atoms = next_part(parts, nall * sizeof(infer_atom));
    frame->centres = next_part(parts, nloc * sizeof(infer_centre));
    frame->tickets = next_part(parts, nall * sizeof(cell_ticket));
    frame->cells = next_part(parts, most_cells(frame->nall) * sizeof(infer_cell));
    frame->energies = next_part(parts, models * nloc * number);
    frame->totals = next_part(parts, models * sizeof(double));
    frame->forces = next_part(parts, models * FORCE_VALUES * nall * number);
    frame->virials = next_part(parts, models * VIRIAL_VALUES * number);
    frame->atom_virials = next_part(parts, VIRIAL_VALUES * nall * number);
}

/* Every team takes the same number of centres, or one fewer. */
static size_t lay_out_search(const cuda_potential *self, divider parts, infer_launch *launch)
{
    int32_t slots = self->ensemble->most_slots;
    size_t each = candidate_capacity(slots) + (size_t)slots, nloc = (size_t)self->shape.nloc;
    size_t found_bytes = 4 * real_bytes(self->ensemble->networks);
    size_t most = MOST_SEARCH_BYTES / (each * (sizeof(neighbour_key) + found_bytes));
    size_t teams = divide_up(nloc, divide_up(nloc, smaller_word(most, MOST_SEARCH_TEAMS)));
    launch->rows = (int32_t)teams;
    launch->keys = next_part(&parts, teams * each * sizeof(neighbour_key));
    launch->found = next_part(&parts, teams * each * found_bytes);
    return parts.used;
}

size_t cbr_lay_out_track(const cuda_potential *self, frame_track *track, char *block)
{
    const infer_ensemble *ensemble = self->ensemble;
    infer_launch *launch = &track->launch;
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    launch->longest_cutoff = ensemble->longest_cutoff;
    lay_out_frame(self, &parts, &launch->frame);
    launch->slots = cbr_lay_out_slots(&parts, ensemble, self->shape.nloc);
    track->gradients[0] = launch->slots.gradients;
    for (int32_t i = 1; i < smaller(ensemble->count, MOST_MODELS_AT_ONCE); i++)
        track->gradients[i] =
            next_part(&parts, 3 * (size_t)self->shape.nloc * (size_t)ensemble->most_slots *
                                  real_bytes(ensemble->networks));
    size_t with_search = lay_out_search(self, parts, launch), chunk_bytes = 0;
    size_t workspace_bytes = 0;
    for (int32_t i = 0; i < ensemble->count; i++) {
        chunk_bytes = larger_word(chunk_bytes, cbr_chunk_bytes(self, i));
        if (!cbr_is_fused(self, i))
            workspace_bytes = PRODUCT_WORKSPACE_BYTES;
    }
    for (int i = 0; i < track->branch_count; i++) {
        track->branches[i].workspace = next_part(&parts, workspace_bytes);
        track->branches[i].chunk = next_part(&parts, chunk_bytes);
    }
    return larger_word(parts.used, with_search);
}
