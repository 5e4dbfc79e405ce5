/* A simulation of OpenMM's files or of the box of --water N, on the provider that the command line
 * asks for. */
#ifndef CUMD_SIMULATION_H
#define CUMD_SIMULATION_H

#include "tools/cumd/common/provenance.h"
#include "tools/cumd/simulation/parameters.h"

#define SIMULATION_OPERANDS "[SYSTEM.xml STATE.xml]"

/* These are rows of a table of options. */
// clang-format off
#define WATER_OPTION {"water", "N", "in place of the files: N x N x N cells of 192 atoms"}
#define FAST_PME_OPTION {"fast-pme", NULL, "replace the System's PME by a quicker method"}
// clang-format on

/* Zero is empty. Close it whichever step fails. Each step prints its own errors. */
typedef struct simulation {
    const char *system_path, *state_path; /* NULL for water */
    int water_cells;
    const struct simulation
        *source;        /* or NULL: it has read the same inputs, and lends them and its provider */
    cbr_list overrides; /* of openmm_parameter, from --set */
    openmm_inputs inputs;
    provider opened;
    cubridge_md md;
    cbr_list provenance; /* the inputs' hashes or "water", "set", and provenance_of_provider() */
} simulation;

/* Takes the paths or --water, and --set. Returns false for bad usage. */
bool simulation_from_options(cli_call *call, simulation *self);

/* Fills `inputs`, and notes them in `provenance`. Starts no provider. */
bool simulation_read(cli_call *call, simulation *self);

/* Applies --fast-pme, between reading and creating. A System without PME stays as it is. */
bool simulation_use_fast_pme(cli_call *call, simulation *self);

/* Opens the provider as provider_open() does, and creates `md`, which has no state yet. */
bool simulation_create(cli_call *call, simulation *self);

/* Creates a simulation of any System, with its parameters' values. It prints nothing. */
cubridge_status simulation_create_md(const provider *opened, const openmm_system *system,
                                     cubridge_md *md);

/* Joins the molecules that the State splits across the box, and says so. It needs `md`. */
bool simulation_make_whole(simulation *self);

/* Warns if the State's velocities are nothing like those of that temperature. */
void simulation_check_velocities(const simulation *self, double temperature, const char *remedy);

void simulation_close(simulation *self);

/* Returns the State that was read, for cubridge_md_set_state(). It points into `self`. */
cubridge_md_state simulation_first_state(const simulation *self);

#endif
