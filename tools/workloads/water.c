#include "tools/workloads/water.h"

#include "tools/workloads/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ATOMS = WATER_CELL_ATOMS, MOLECULES = ATOMS / 3 };
enum { OXYGEN_SLOTS = 46, HYDROGEN_SLOTS = 92, SLOTS = OXYGEN_SLOTS + HYDROGEN_SLOTS };

/* Lengths are in angstroms. The box is over two cut-offs wide, so one image of an atom suffices. */
static const double BOX = WATER_CELL_EDGE, CUTOFF = 6, SMOOTH_FROM = 0.5;
static const double JITTER = 0.3; /* of an oxygen about its lattice site, along each axis */
static const double BOND_ALONG = 0.5859, BOND_ACROSS = 0.7570; /* 0.9572 long, at 104.52 degrees */

typedef struct vector {
    double at[3];
} vector;

typedef struct neighbour {
    int32_t atom; /* -1 in an empty slot, where all else is zero */
    int8_t image[3];
    vector offset;
    double distance;
} neighbour;

/* A slot's row of the environment matrix, and its derivative with respect to the centre atom. */
typedef struct environment {
    double value[4], derivative[4][3];
} environment;

static double dot(vector a, vector b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static vector step(vector from, double length, vector direction)
{
    for (int a = 0; a < 3; a++)
        from.at[a] += length * direction.at[a];
    return from;
}

/* Returns a random unit vector at right angles to `normal`, which is a unit vector or zero. */
static vector random_direction(uint64_t *random, vector normal)
{
    for (;;) {
        vector point;
        for (int a = 0; a < 3; a++)
            point.at[a] = random_signed(random);
        vector across = step(point, -dot(point, normal), normal);
        if (dot(point, point) <= 1 && dot(across, across) > 0.01)
            return step((vector){{0}}, 1 / sqrt(dot(across, across)), across);
    }
}

/* The oxygens of cubic ice lie on a diamond lattice. The box holds 2 x 2 x 2 of its cubes. */
static double lattice_site(int molecule, int axis)
{
    static const int quarters[8][3] = {{0, 0, 0}, {0, 2, 2}, {2, 0, 2}, {2, 2, 0},
                                       {1, 1, 1}, {1, 3, 3}, {3, 1, 3}, {3, 3, 1}};
    int cube = molecule / 8 >> axis & 1;
    return (4 * cube + quarters[molecule % 8][axis] + 0.5) * BOX / 8;
}

static void place_molecules(uint64_t random, vector atoms[ATOMS])
{
    for (int molecule = 0; molecule < MOLECULES; molecule++) {
        vector *oxygen = &atoms[molecule];
        for (int a = 0; a < 3; a++)
            oxygen->at[a] = lattice_site(molecule, a) + JITTER * random_signed(&random);
        vector bisector = random_direction(&random, (vector){{0}});
        vector across = random_direction(&random, bisector);
        vector between = step(*oxygen, BOND_ALONG, bisector);
        atoms[MOLECULES + 2 * molecule] = step(between, BOND_ACROSS, across);
        atoms[MOLECULES + 2 * molecule + 1] = step(between, -BOND_ACROSS, across);
    }
}

void water_positions(uint64_t seed, double positions[WATER_CELL_ATOMS][3])
{
    vector atoms[ATOMS];
    place_molecules(seed, atoms);
    memcpy(positions, atoms, sizeof atoms);
}

static neighbour nearest_image(const vector atoms[ATOMS], int32_t centre, int32_t atom)
{
    neighbour found = {.atom = atom};
    for (int a = 0; a < 3; a++) {
        double apart = atoms[atom].at[a] - atoms[centre].at[a];
        found.image[a] = (int8_t)((apart < -BOX / 2) - (apart > BOX / 2));
        found.offset.at[a] = apart + found.image[a] * BOX;
    }
    found.distance = sqrt(dot(found.offset, found.offset));
    return found;
}

static int nearest_first(const void *left, const void *right)
{
    const neighbour *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->atom - b->atom;
}

/* Fills one type's section of a row from the atoms `first` up to `end`. */
static void list_section(const vector atoms[ATOMS], int32_t centre, int32_t first, int32_t end,
                         neighbour *section, size_t slots)
{
    neighbour near[ATOMS];
    size_t count = 0;
    for (int32_t atom = first; atom < end; atom++) {
        near[count] = nearest_image(atoms, centre, atom);
        count += atom != centre && near[count].distance <= CUTOFF;
    }
    qsort(near, count, sizeof *near, nearest_first);
    for (size_t k = 0; k < slots; k++)
        section[k] = k < count ? near[k] : (neighbour){.atom = -1};
}

static environment environment_of(const neighbour *slot)
{
    environment result = {{0}};
    if (slot->atom < 0)
        return result;
    const double *d = slot->offset.at;
    double r = slot->distance, width = CUTOFF - SMOOTH_FROM;
    double u = r > SMOOTH_FROM ? (r - SMOOTH_FROM) / width : 0;
    double weight = 1 - u * u * u * (10 - u * (15 - 6 * u));
    double slope = -30 * u * u * (1 - u) * (1 - u) / width;
    double falloff = weight / (r * r);

    result.value[0] = weight / r;
    for (int a = 0; a < 3; a++) {
        result.value[1 + a] = falloff * d[a];
        result.derivative[0][a] = (falloff - slope / r) * d[a] / r;
        for (int b = 0; b < 3; b++)
            result.derivative[1 + b][a] =
                (2 * falloff - slope / r) * d[b] * d[a] / (r * r) - (a == b ? falloff : 0);
    }
    return result;
}

static double charge_in(int slot)
{
    return slot < OXYGEN_SLOTS ? -0.4 : 0.2;
}

/* An atom's energy is |A|^2 / 2, where A[c] sums charge * (1 + R[k][0]) * R[k][c] over its slots.
 * Like a trained model's, it is unchanged by rotation, and has a gradient in empty slots too. */
static void energy_gradient(const environment row[SLOTS], double gradient[SLOTS][4])
{
    double moment[4] = {0};
    for (int k = 0; k < SLOTS; k++)
        for (int c = 0; c < 4; c++)
            moment[c] += charge_in(k) * (1 + row[k].value[0]) * row[k].value[c];
    for (int k = 0; k < SLOTS; k++) {
        for (int c = 0; c < 4; c++)
            gradient[k][c] = charge_in(k) * (1 + row[k].value[0]) * moment[c];
        for (int c = 0; c < 4; c++)
            gradient[k][0] += charge_in(k) * row[k].value[c] * moment[c];
    }
}

static void store_slot(dp_system *cell, size_t slot, const neighbour *found,
                       const environment *matrix, const double gradient[4])
{
    cell->nlist[slot] = found->atom;
    for (size_t a = 0; a < 3; a++) {
        cell->image[3 * slot + a] = found->image[a];
        dp_set(cell->precision, cell->rij, 3 * slot + a, found->offset.at[a]);
    }
    for (size_t c = 0; c < 4; c++) {
        dp_set(cell->precision, cell->net_deriv, 4 * slot + c, gradient[c]);
        for (size_t a = 0; a < 3; a++)
            dp_set(cell->precision, cell->in_deriv, 12 * slot + 3 * c + a,
                   matrix->derivative[c][a]);
    }
}

static void fill_row(dp_system *cell, const vector atoms[ATOMS], int32_t centre)
{
    neighbour row[SLOTS];
    list_section(atoms, centre, 0, MOLECULES, row, OXYGEN_SLOTS);
    list_section(atoms, centre, MOLECULES, ATOMS, row + OXYGEN_SLOTS, HYDROGEN_SLOTS);

    environment matrix[SLOTS];
    double gradient[SLOTS][4];
    for (size_t k = 0; k < SLOTS; k++)
        matrix[k] = environment_of(&row[k]);
    energy_gradient(matrix, gradient);
    for (size_t k = 0; k < SLOTS; k++)
        store_slot(cell, (size_t)centre * SLOTS + k, &row[k], &matrix[k], gradient[k]);
}

bool water_cell(uint64_t seed, cubridge_precision precision, dp_system *cell)
{
    *cell = (dp_system){.precision = precision,
                        .variant = CUBRIDGE_VARIANT_A,
                        .nframes = 1,
                        .nloc = ATOMS,
                        .nall = ATOMS,
                        .nnei = SLOTS};
    cell->image = calloc(dp_slot_count(cell), 3);
    if (!cell->image || !dp_system_allocate(cell)) {
        dp_system_free(cell);
        return false;
    }
    vector atoms[ATOMS];
    place_molecules(seed, atoms);
    for (int32_t centre = 0; centre < ATOMS; centre++)
        fill_row(cell, atoms, centre);
    return true;
}

bool water_box(uint64_t seed, cubridge_precision precision, int n, tile_order order, dp_system *box)
{
    dp_system cell;
    *box = (dp_system){0};
    bool made = water_cell(seed, precision, &cell) && tile_system(&cell, n, order, box);
    dp_system_free(&cell);
    return made;
}
