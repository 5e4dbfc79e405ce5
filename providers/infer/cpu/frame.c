/* Sorts a frame's atoms into cells, and its centres by type. Both sorts are stable, so the order
 * depends on the input alone. */
#include "providers/infer/cpu/frame.h"

#include "providers/infer/common/cells.h"
#include "providers/infer/common/search.h"

#include <stdlib.h>
#include <string.h>

typedef struct sorter {
    const double *coordinates;
    const int32_t *types;
    infer_box box;
    infer_atom *atoms;
    infer_centre *centres;
    infer_cell *cells;
    int32_t *entries; /* of the caller's atoms, in the table of cells */
} sorter;

static void enclose(sorter *self, double cutoff, infer_frame *frame)
{
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t atom = 0; atom < (size_t)frame->nall; atom++) {
            double x = self->coordinates[3 * atom + (size_t)axis];
            low = self->types[atom] >= 0 && x < low ? x : low;
            high = self->types[atom] >= 0 && x > high ? x : high;
        }
        enclose_axis(axis, low, high, cutoff, &self->box, &frame->scene);
    }
}

static infer_atom given_atom(const sorter *self, int32_t atom)
{
    const double *x = self->coordinates + 3 * (size_t)atom;
    return (infer_atom){x[0], x[1], x[2], atom, self->types[atom]};
}

/* Counts the atom in its cell's `end`, and returns the cell's entry. */
static int32_t count_in_cell(sorter *self, const infer_scene *scene, int32_t atom)
{
    int32_t place[3];
    locate_atom(&self->box, scene, given_atom(self, atom), place);
    int32_t entry = find_cell(scene, place);
    if (self->cells[entry].end++ == 0)
        memcpy(self->cells[entry].place, place, sizeof place);
    return entry;
}

static void sort_into_cells(sorter *self, infer_frame *frame)
{
    const infer_scene *scene = &frame->scene;
    for (int32_t entry = 0; entry < scene->cell_count; entry++)
        self->cells[entry] = (infer_cell){.place = {NO_PLACE}};
    for (int32_t atom = 0; atom < frame->nall; atom++)
        if (self->types[atom] >= 0)
            self->entries[atom] = count_in_cell(self, scene, atom);
    for (infer_cell *cell = self->cells; cell < self->cells + scene->cell_count; cell++) {
        cell->start = frame->atom_count;
        frame->atom_count += cell->end;
        cell->end = cell->start;
    }
    int32_t place[3];
    for (int32_t atom = 0; atom < frame->nall; atom++)
        if (self->types[atom] >= 0)
            self->atoms[self->cells[self->entries[atom]].end++] =
                locate_atom(&self->box, scene, given_atom(self, atom), place);
}

static void keep_order(sorter *self, infer_frame *frame)
{
    for (int32_t atom = 0; atom < frame->nall; atom++) {
        self->atoms[atom] = given_atom(self, atom);
        self->entries[atom] = 0;
    }
    frame->atom_count = frame->nall;
}

static void sort_centres(const sorter *self, int32_t types, infer_frame *frame)
{
    int32_t *starts = frame->type_starts;
    for (int32_t atom = 0; atom < frame->nloc; atom++)
        if (self->types[atom] >= 0)
            starts[self->types[atom]]++;
    for (int32_t type = 0; type < types; type++)
        starts[type + 1] += starts[type];
    for (int32_t i = frame->atom_count; i-- > 0;) {
        const infer_atom *atom = &self->atoms[i];
        if (atom->index < frame->nloc && atom->type >= 0)
            self->centres[--starts[atom->type]] = (infer_centre){i, self->entries[atom->index]};
    }
    frame->centre_count = starts[types];
}

static cubridge_status lay_out(sorter *self, infer_frame *frame, error_sink errors)
{
    size_t atoms = (size_t)frame->nall, cells = most_cells(frame->nall);
    size_t bytes = atoms * (sizeof(infer_atom) + sizeof(infer_centre) + sizeof(int32_t)) +
                   cells * sizeof(infer_cell);
    if (bytes > frame->bytes) {
        free(frame->memory);
        frame->memory = malloc(bytes + bytes / 8);
        frame->bytes = frame->memory ? bytes + bytes / 8 : 0;
    }
    if (!frame->memory)
        return cbr_fail_to_allocate(errors, bytes, CUBRIDGE_HOST);
    frame->scene.atoms = self->atoms = frame->memory;
    frame->scene.cells = self->cells = (infer_cell *)(self->atoms + atoms);
    frame->scene.centres = self->centres = (infer_centre *)(self->cells + cells);
    self->entries = (int32_t *)(self->centres + atoms);
    return CUBRIDGE_OK;
}

cubridge_status cbr_sort_frame(const infer_model *model, const cubridge_infer_args *args,
                               int32_t index, infer_frame *frame, error_sink errors)
{
    *frame = (infer_frame){
        .scene = {.list_starts = args->neighbour_starts,
                  .list = args->neighbours,
                  .periodic = args->cells != NULL},
        .nloc = args->nloc,
        .nall = args->nall,
        .memory = frame->memory,
        .bytes = frame->bytes,
    };
    sorter self = {.coordinates = args->coordinates + 3 * (size_t)index * (size_t)args->nall,
                   .types = args->types};
    if (lay_out(&self, frame, errors) != CUBRIDGE_OK)
        return CUBRIDGE_OUT_OF_MEMORY;
    if (args->neighbour_starts) {
        keep_order(&self, frame);
    } else {
        if (args->cells)
            memcpy(frame->scene.vectors, args->cells + 9 * (size_t)index,
                   sizeof frame->scene.vectors);
        else
            enclose(&self, model->cutoff, frame);
        invert_box((const double *)frame->scene.vectors, &self.box);
        choose_cells(&self.box, model->cutoff, frame->nall, &frame->scene);
        sort_into_cells(&self, frame);
    }
    sort_centres(&self, model->type_count, frame);
    return CUBRIDGE_OK;
}
