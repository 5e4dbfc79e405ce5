#include "tools/cumd/simulation/tile.h"

#include "loader/base/text.h"
#include "tools/workloads/system.h"

#include <math.h>
#include <string.h>

/* A function here that runs out of memory gives NULL, and `arena` remembers. */
typedef struct tiling {
    cbr_arena *arena;
    const int *copies;
    int32_t count;
    int32_t cell_atoms;
    double cell_box[3][3];
    bool too_many;
} tiling;

static int32_t total(tiling *self, int32_t in_cell)
{
    int32_t product = 0;
    self->too_many |= __builtin_mul_overflow(in_cell, self->count, &product);
    return product;
}

static void *repeat(tiling *self, const void *part, size_t bytes)
{
    char *whole =
        part && !self->too_many ? cbr_alloc(self->arena, (size_t)self->count, bytes) : NULL;
    for (size_t copy = 0; whole && copy < (size_t)self->count; copy++)
        memcpy(whole + copy * bytes, part, bytes);
    return whole;
}

static double *repeat_reals(tiling *self, const double *part, size_t count)
{
    return repeat(self, part, count * sizeof *part);
}

/* The indices are of things of which each copy has `in_cell`. */
static int32_t *repeat_indices(tiling *self, const int32_t *part, size_t count, int32_t in_cell)
{
    int32_t *whole = repeat(self, part, count * sizeof *part);
    for (size_t i = 0; whole && i < count * (size_t)self->count; i++)
        whole[i] += (int32_t)(i / count) * in_cell;
    return whole;
}

static int32_t *repeat_atoms(tiling *self, const int32_t *part, size_t count)
{
    return repeat_indices(self, part, count, self->cell_atoms);
}

/* Each of the rows begins with a point, which moves with its copy. */
static double *repeat_points(tiling *self, const double *part, size_t rows, size_t width)
{
    double *whole = repeat_reals(self, part, rows * width), *point = whole;
    for (int copy = 0; whole && copy < self->count; copy++) {
        double shift[3] = {0};
        for (int vector = 0, rest = copy; vector < 3; rest /= self->copies[vector++])
            for (int axis = 0; axis < 3; axis++)
                shift[axis] += rest % self->copies[vector] * self->cell_box[vector][axis];
        for (size_t row = 0; row < rows; row++, point += width)
            for (int axis = 0; axis < 3; axis++)
                point[axis] += shift[axis];
    }
    return whole;
}

static void tile_box(const tiling *self, double box[3][3])
{
    for (int vector = 0; vector < 3; vector++) {
        for (int axis = 0; axis < 3; axis++)
            box[vector][axis] *= self->copies[vector];
        /* The vector goes back to the reduced form, which describes the same lattice. */
        for (int earlier = vector - 1; earlier >= 0; earlier--) {
            double excess = rint(box[vector][earlier] / box[earlier][earlier]);
            for (int axis = 0; axis < 3; axis++)
                box[vector][axis] -= excess * box[earlier][axis];
        }
    }
}

static const cubridge_md_nonbonded *tile_nonbonded(tiling *self, const cubridge_md_nonbonded *cell)
{
    cubridge_md_nonbonded *whole = cell ? cbr_alloc(self->arena, 1, sizeof *whole) : NULL;
    if (!whole)
        return NULL;
    size_t atoms = (size_t)self->cell_atoms;
    *whole = *cell;
    for (int axis = 0; axis < 3; axis++)
        self->too_many |= __builtin_mul_overflow(cell->pme_grid[axis], self->copies[axis],
                                                 &whole->pme_grid[axis]);
    whole->exclusion_count = total(self, cell->exclusion_count);
    whole->exclusions = repeat_atoms(self, cell->exclusions, 2 * (size_t)cell->exclusion_count);
    whole->charges = repeat_reals(self, cell->charges, atoms);
    whole->sigmas = repeat_reals(self, cell->sigmas, atoms);
    whole->epsilons = repeat_reals(self, cell->epsilons, atoms);
    whole->types = repeat(self, cell->types, atoms * sizeof *cell->types);
    return whole;
}

static const cubridge_md_term_list *tile_terms(tiling *self, const cubridge_md_system *cell)
{
    cubridge_md_term_list *lists =
        cbr_alloc(self->arena, (size_t)cell->term_list_count, sizeof *lists);
    for (int32_t i = 0; lists && i < cell->term_list_count; i++) {
        const cubridge_md_term_list *part = &cell->term_lists[i];
        size_t count = (size_t)part->count, width = openmm_term_sizes[part->kind].parameters;
        lists[i] = *part;
        lists[i].count = total(self, part->count);
        lists[i].atoms =
            repeat_atoms(self, part->atoms, count * openmm_term_sizes[part->kind].atoms);
        lists[i].parameters = repeat_reals(self, part->parameters, count * width);
    }
    return lists;
}

static const cubridge_md_site *tile_sites(tiling *self, const cubridge_md_system *cell)
{
    size_t count = (size_t)cell->site_count;
    cubridge_md_site *sites = repeat(self, cell->sites, count * sizeof *sites);
    for (size_t i = 0; sites && i < count; i++) {
        size_t parent_count = (size_t)cell->sites[i].parent_count;
        const int32_t *parents = repeat_atoms(self, cell->sites[i].parents, parent_count);
        for (size_t copy = 0; parents && copy < (size_t)self->count; copy++) {
            sites[copy * count + i].atom += (int32_t)copy * self->cell_atoms;
            sites[copy * count + i].parents = parents + copy * parent_count;
        }
    }
    return sites;
}

/* Returns a definition of each coordinate that the energy may name, as its value in the cell. */
static const char *coordinates_in_cell(cbr_arena *arena, const cubridge_md_custom *cell)
{
    bool is_external = cell->kind == CUBRIDGE_MD_CUSTOM_EXTERNAL;
    if (!is_external && cell->kind != CUBRIDGE_MD_CUSTOM_COMPOUND &&
        cell->kind != CUBRIDGE_MD_CUSTOM_CENTROID)
        return "";
    cbr_list definitions = {0};
    for (int32_t point = 1; point <= cell->width; point++) {
        for (const char *axis = "xyz"; *axis; axis++) {
            const char *name = is_external ? cbr_format(arena, "%c", *axis)
                                           : cbr_format(arena, "%c%d", *axis, point);
            if (strstr(cell->energy, name))
                cbr_list_add(arena, &definitions,
                             cbr_format(arena, "; %s=%s-tile:%c", name, name, *axis));
        }
    }
    return cbr_join(arena, &definitions, "");
}

/* A force of coordinates gets three more parameters for each term, which take it back to the cell.
 */
static void shift_coordinates(tiling *self, const cubridge_md_custom *cell,
                              cubridge_md_custom *whole)
{
    static const char *const shifts[] = {"tile:x", "tile:y", "tile:z"};
    const char *definitions = coordinates_in_cell(self->arena, cell);
    if (!*definitions)
        return;
    size_t own = (size_t)cell->parameter_count, width = CBR_COUNT(shifts) + own;
    const char **names = cbr_alloc(self->arena, width, sizeof *names);
    double *rows = cbr_alloc(self->arena, (size_t)cell->count, width * sizeof *rows);
    if (!names || !rows)
        return;
    for (size_t i = 0; i < width; i++)
        names[i] = i < 3 ? shifts[i] : cell->parameter_names[i - 3];
    for (size_t i = 0; i < (size_t)cell->count * own; i++)
        rows[i / own * width + 3 + i % own] = cell->parameters[i];
    whole->energy = cbr_format(self->arena, "%s%s", cell->energy, definitions);
    whole->parameter_count = (int32_t)width;
    whole->parameter_names = names;
    whole->parameters = repeat_points(self, rows, (size_t)cell->count, width);
}

/* Each copy has its own centroids, but an interaction group takes in its atoms' copies. */
static void tile_sets(tiling *self, const cubridge_md_custom *cell, cubridge_md_custom *whole)
{
    size_t count = (size_t)cell->set_count;
    bool are_centroids = cell->kind == CUBRIDGE_MD_CUSTOM_CENTROID;
    cubridge_md_atom_set *sets = repeat(self, cell->sets, count * sizeof *sets);
    for (size_t i = 0; sets && i < count; i++) {
        size_t members = (size_t)cell->sets[i].count;
        const int32_t *atoms = repeat_atoms(self, cell->sets[i].atoms, members);
        for (size_t copy = 0; atoms && copy < (size_t)self->count; copy++)
            sets[copy * count + i].atoms = atoms + copy * members;
        if (!are_centroids)
            sets[i] = (cubridge_md_atom_set){.count = total(self, sets[i].count), .atoms = atoms};
    }
    whole->sets = sets;
    whole->set_count = are_centroids ? total(self, cell->set_count) : cell->set_count;
}

static const cubridge_md_custom *tile_custom(tiling *self, const cubridge_md_custom *cell)
{
    cubridge_md_custom *whole = cbr_alloc(self->arena, 1, sizeof *whole);
    if (!whole)
        return NULL;
    size_t count = (size_t)cell->count;
    *whole = *cell;
    whole->count = total(self, cell->count);
    whole->points = repeat_indices(self, cell->points, count * (size_t)cell->width,
                                   cell->kind == CUBRIDGE_MD_CUSTOM_CENTROID ? cell->set_count
                                                                             : self->cell_atoms);
    whole->parameters = repeat_reals(self, cell->parameters, count * (size_t)cell->parameter_count);
    whole->exclusion_count = total(self, cell->exclusion_count);
    whole->exclusions = repeat_atoms(self, cell->exclusions, 2 * (size_t)cell->exclusion_count);
    tile_sets(self, cell, whole);
    shift_coordinates(self, cell, whole);
    return whole;
}

static const cubridge_md_custom *const *tile_customs(tiling *self, const cubridge_md_system *cell)
{
    const cubridge_md_custom **customs =
        cbr_alloc(self->arena, (size_t)cell->custom_count, sizeof *customs);
    for (int32_t i = 0; customs && i < cell->custom_count; i++)
        customs[i] = tile_custom(self, cell->customs[i]);
    return customs;
}

static const cubridge_md_offset *tile_offsets(tiling *self, const cubridge_md_system *cell)
{
    size_t count = (size_t)cell->offset_count;
    cubridge_md_offset *offsets = repeat(self, cell->offsets, count * sizeof *offsets);
    for (size_t i = 0; offsets && i < count * (size_t)self->count; i++) {
        int32_t list = offsets[i].term_list;
        offsets[i].index +=
            (int32_t)(i / count) *
            (list == CUBRIDGE_MD_ATOMS ? self->cell_atoms : cell->term_lists[list].count);
    }
    return offsets;
}

/* Such a system may join an atom to one in the next copy. */
static bool reaches_across_the_box(const cubridge_md_system *cell)
{
    bool reaches = cell->nonbonded && cell->nonbonded->periodic_exclusions;
    for (int32_t i = 0; i < cell->term_list_count; i++)
        reaches |= cell->term_lists[i].periodic && cell->term_lists[i].count;
    for (int32_t i = 0; i < cell->custom_count; i++)
        reaches |= cell->customs[i]->periodic && cell->customs[i]->count &&
                   cell->customs[i]->kind != CUBRIDGE_MD_CUSTOM_NONBONDED;
    for (int32_t i = 0; i < cell->site_count; i++)
        reaches |= cell->sites[i].kind == CUBRIDGE_MD_SYMMETRY_SITE ||
                   cell->sites[i].kind == CUBRIDGE_MD_BOX_SYMMETRY_SITE;
    return reaches;
}

static void tile_topology(tiling *self, cubridge_md_system *system)
{
    const cubridge_md_system cell = *system;
    size_t constraints = (size_t)cell.constraint_count;
    system->atom_count = total(self, cell.atom_count);
    system->site_count = total(self, cell.site_count);
    system->constraint_count = total(self, cell.constraint_count);
    system->masses = repeat_reals(self, cell.masses, (size_t)cell.atom_count);
    system->nonbonded = tile_nonbonded(self, cell.nonbonded);
    system->term_lists = tile_terms(self, &cell);
    system->customs = tile_customs(self, &cell);
    system->offset_count = total(self, cell.offset_count);
    system->offsets = tile_offsets(self, &cell);
    system->sites = tile_sites(self, &cell);
    system->constraints = repeat_atoms(self, cell.constraints, 2 * constraints);
    system->constraint_lengths = repeat_reals(self, cell.constraint_lengths, constraints);
    tile_box(self, system->box);
}

const char *tile_inputs(cbr_arena *arena, const int copies[3], cubridge_md_system *system,
                        openmm_state *state)
{
    enum { BYTES_PER_ATOM = 500 }; /* at the least, here and in the provider */
    double count = (double)copies[0] * copies[1] * copies[2], atoms = count * system->atom_count;
    if (count == 1)
        return NULL;
    if (atoms > CUBRIDGE_MD_MAX_ATOMS)
        return cbr_format(arena, "%.0f atoms are more than the limit of %d", atoms,
                          CUBRIDGE_MD_MAX_ATOMS);
    if (!dp_machine_holds(atoms * BYTES_PER_ATOM))
        return cbr_format(arena, "%.0f atoms need more memory than this machine has", atoms);
    if (reaches_across_the_box(system))
        return "some of its terms, exclusions or virtual sites reach across the box";

    tiling self = {.arena = arena,
                   .copies = copies,
                   .count = (int32_t)count,
                   .cell_atoms = system->atom_count};
    memcpy(self.cell_box, state->box, sizeof self.cell_box);
    tile_topology(&self, system);
    state->atom_count = system->atom_count;
    state->positions = repeat_points(&self, state->positions, (size_t)self.cell_atoms, 3);
    state->velocities = repeat_reals(&self, state->velocities, 3 * (size_t)self.cell_atoms);
    tile_box(&self, state->box);
    if (self.too_many)
        return "it would have more than 2^31 - 1 terms or grid points";
    return arena->failed ? "out of memory" : NULL;
}
