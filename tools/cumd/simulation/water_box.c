#include "tools/cumd/simulation/water_box.h"

#include "tools/cumd/simulation/tile.h"
#include "tools/workloads/water.h"

#include <string.h>

enum { ATOMS = WATER_CELL_ATOMS, MOLECULES = ATOMS / 3 };

static const double NM_PER_ANGSTROM = 0.1;

/* TIP3P (Jorgensen et al. 1983): O, H, H, and the sides O-H, O-H, H-H. */
static const struct {
    double mass, charge, sigma, epsilon;
} tip3p_atoms[3] = {{15.999, -0.834, 0.315061, 0.636386}, {1.008, 0.417}, {1.008, 0.417}};

static const struct {
    int32_t from, to;
    double length;
} tip3p_sides[3] = {{0, 1, 0.09572}, {0, 2, 0.09572}, {1, 2, 0.15139}};

/* A molecule has as many sides as atoms. */
typedef struct cell {
    cubridge_md_nonbonded nonbonded;
    double masses[ATOMS], charges[ATOMS], sigmas[ATOMS], epsilons[ATOMS];
    double positions[3 * ATOMS];
    int32_t sides[2 * ATOMS];
    double lengths[ATOMS];
} cell;

static void fill_arrays(cell *self)
{
    double by_element[ATOMS][3];
    water_positions(WATER_DEFAULT_SEED, by_element);
    for (size_t atom = 0; atom < ATOMS; atom++) {
        size_t molecule = atom / 3, role = atom % 3;
        const double *position = by_element[role ? MOLECULES + 2 * molecule + role - 1 : molecule];
        for (size_t axis = 0; axis < 3; axis++)
            self->positions[3 * atom + axis] = NM_PER_ANGSTROM * position[axis];
        self->masses[atom] = tip3p_atoms[role].mass;
        self->charges[atom] = tip3p_atoms[role].charge;
        self->sigmas[atom] = tip3p_atoms[role].sigma;
        self->epsilons[atom] = tip3p_atoms[role].epsilon;
        self->sides[2 * atom] = (int32_t)(atom - role) + tip3p_sides[role].from;
        self->sides[2 * atom + 1] = (int32_t)(atom - role) + tip3p_sides[role].to;
        self->lengths[atom] = tip3p_sides[role].length;
    }
}

static cubridge_md_system system_of(cell *self, double cutoff)
{
    self->nonbonded = (cubridge_md_nonbonded){
        .size = sizeof self->nonbonded,
        .method = CUBRIDGE_MD_PME,
        .cutoff = cutoff,
        .ewald_tolerance = 5e-4,
        .exclusion_count = ATOMS,
        .exclusions = self->sides,
        .charges = self->charges,
        .sigmas = self->sigmas,
        .epsilons = self->epsilons,
        .dispersion_correction = true,
    };
    double edge = NM_PER_ANGSTROM * WATER_CELL_EDGE;
    return (cubridge_md_system){
        .size = sizeof(cubridge_md_system),
        .atom_count = ATOMS,
        .constraint_count = ATOMS,
        .box = {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}},
        .masses = self->masses,
        .nonbonded = &self->nonbonded,
        .constraints = self->sides,
        .constraint_lengths = self->lengths,
    };
}

const char *water_box_make(int cells, openmm_inputs *inputs)
{
    cell *one = cbr_alloc(&inputs->arena, 1, sizeof *one);
    if (!one)
        return "out of memory";
    fill_arrays(one);
    /* One cell is too narrow for the usual cutoff. */
    inputs->system = (openmm_system){
        .md = system_of(one, cells == 1 ? 0.55 : 0.9),
        .periodic = true,
        .dynamics.centre_of_mass_interval = 1,
    };
    inputs->state = (openmm_state){.atom_count = ATOMS, .positions = one->positions};
    memcpy(inputs->state.box, inputs->system.md.box, sizeof inputs->state.box);
    return tile_inputs(&inputs->arena, (int[]){cells, cells, cells}, &inputs->system.md,
                       &inputs->state);
}
