/* Sorts a frame's atoms into cells that are at least the cutoff across, where the box allows, and
 * its centres by type. Both sorts are stable, so the order depends on the input alone.
 *
 * Cells are as small in an empty box as in a full one. Where they far outnumber the atoms, only
 * those that have atoms are kept, in a hash table. */
#include "providers/infer/common/frame.h"

#include "providers/infer/common/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cells are a little wider than they need be, in case an atom is rounded into the next. */
#define SLACK (1 + 1e-6)

/* With this many cells along a vector, the slack still covers the rounding. */
#define MOST_PLACES 1e9

typedef struct sorter {
    const double *coordinates;
    const int32_t *types;
    double origin[3], inverse[3][3];
    infer_atom *atoms;
    infer_centre *centres;
    infer_cell *cells;
    int32_t *entries; /* of the caller's atoms, in the table of cells */
} sorter;

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void cbr_invert_cell(const double *cell, double inverse[3][3], double heights[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        const double *a = cell + 3 * ((axis + 1) % 3), *b = cell + 3 * ((axis + 2) % 3);
        const double normal[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                  a[0] * b[1] - a[1] * b[0]};
        double volume = dot(normal, cell + 3 * axis);
        for (int k = 0; k < 3; k++)
            inverse[axis][k] = normal[k] / volume;
        heights[axis] = fabs(volume) / sqrt(dot(normal, normal));
    }
}

static void enclose(sorter *self, int32_t count, double cutoff, double vectors[3][3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t atom = 0; atom < (size_t)count; atom++) {
            double x = self->coordinates[3 * atom + axis];
            low = self->types[atom] >= 0 && x < low ? x : low;
            high = self->types[atom] >= 0 && x > high ? x : high;
        }
        self->origin[axis] = low <= high ? low : 0;
        vectors[axis][axis] = fmax(high - low, 2 * cutoff);
    }
}

/* The table never has more entries than this. As a hash table, it is then under half full. */
static size_t most_cells(int32_t atoms)
{
    return 2 * (size_t)atoms + 64;
}

static void choose_cells(sorter *self, double cutoff, infer_frame *frame)
{
    infer_scene *scene = &frame->scene;
    double heights[3], cells = 1;
    cbr_invert_cell((const double *)scene->vectors, self->inverse, heights);
    for (int axis = 0; axis < 3; axis++) {
        double count = fmax(1, fmin(floor(heights[axis] / (cutoff * SLACK)), MOST_PLACES));
        scene->counts[axis] = (int32_t)count;
        scene->reaches[axis] =
            larger((int32_t)ceil(cutoff * SLACK * count / heights[axis] - 1e-9), 1);
        cells *= count;
    }
    double most = (double)most_cells(frame->nall);
    scene->sparse = cells > most;
    scene->cell_count = (int32_t)fmin(cells, most);
}

/* Returns the atom's image within the box, and sets the place of its cell. */
static inline infer_atom locate(const sorter *self, const infer_scene *scene, int32_t atom,
                                int32_t place[3])
{
    const double *x = self->coordinates + 3 * (size_t)atom;
    const double relative[3] = {x[0] - self->origin[0], x[1] - self->origin[1],
                                x[2] - self->origin[2]};
    infer_atom placed = {x[0], x[1], x[2], atom, self->types[atom]};
    for (int axis = 2; axis >= 0; axis--) {
        double fraction = dot(relative, self->inverse[axis]);
        if (scene->periodic && !(fraction >= 0 && fraction < 1)) {
            double image = floor(fraction);
            fraction -= image;
            placed.x -= image * scene->vectors[axis][0];
            placed.y -= image * scene->vectors[axis][1];
            placed.z -= image * scene->vectors[axis][2];
        }
        int32_t count = scene->counts[axis];
        place[axis] = smaller((int32_t)(fraction * count), count - 1);
    }
    return placed;
}

/* Counts the atom in its cell's `start`, and returns the cell's entry. */
static int32_t count_in_cell(sorter *self, const infer_scene *scene, int32_t atom)
{
    int32_t place[3];
    locate(self, scene, atom, place);
    int32_t entry = find_cell(scene, place);
    if (self->cells[entry].start++ == 0)
        memcpy(self->cells[entry].place, place, sizeof place);
    return entry;
}

static void sort_into_cells(sorter *self, infer_frame *frame)
{
    const infer_scene *scene = &frame->scene;
    for (int32_t entry = 0; entry <= scene->cell_count; entry++)
        self->cells[entry] = (infer_cell){.place = {NO_PLACE}};
    for (int32_t atom = 0; atom < frame->nall; atom++)
        if (self->types[atom] >= 0)
            self->entries[atom] = count_in_cell(self, scene, atom);
    for (int32_t entry = 0; entry < scene->cell_count; entry++)
        self->cells[entry + 1].start += self->cells[entry].start;
    int32_t place[3];
    for (int32_t atom = frame->nall; atom-- > 0;)
        if (self->types[atom] >= 0)
            self->atoms[--self->cells[self->entries[atom]].start] =
                locate(self, scene, atom, place);
    frame->atom_count = self->cells[scene->cell_count].start;
}

static void keep_order(sorter *self, infer_frame *frame)
{
    for (int32_t atom = 0; atom < frame->nall; atom++) {
        const double *x = self->coordinates + 3 * (size_t)atom;
        self->atoms[atom] = (infer_atom){x[0], x[1], x[2], atom, self->types[atom]};
        self->entries[atom] = 0;
    }
    frame->atom_count = frame->nall;
    frame->list_length = frame->scene.list_starts[frame->nloc];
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
    size_t atoms = (size_t)frame->nall, cells = most_cells(frame->nall) + 1;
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
            enclose(&self, args->nall, model->cutoff, frame->scene.vectors);
        choose_cells(&self, model->cutoff, frame);
        sort_into_cells(&self, frame);
    }
    sort_centres(&self, model->type_count, frame);
    return CUBRIDGE_OK;
}
