/* A simulation of OpenMM's files, on the provider that the command line asks for. */
#ifndef CUMD_SIMULATION_H
#define CUMD_SIMULATION_H

#include "tools/cumd/common/provenance.h"
#include "tools/formats/openmm/openmm.h"

/* Zero is empty. Close it whichever step fails. Each step prints its own errors. */
typedef struct simulation {
    openmm_inputs inputs;
    provider opened;
    cubridge_md md;
    cbr_list provenance; /* "system_sha256", "state_sha256", and provenance_of_provider() */
} simulation;

/* Fills `inputs`, and the hashes in `provenance`. Starts no provider. */
bool simulation_read(cli_call *call, const char *system_path, const char *state_path,
                     simulation *self);

#define FAST_PME_OPTION                                                         \
    {                                                                           \
        "fast-pme", NULL, "replace the System's alpha and grid by quicker ones" \
    }

/* For that option, between reading and creating. A System without PME stays as it is. */
bool simulation_hasten_pme(cli_call *call, simulation *self);

/* Opens the provider as provider_open() does, and creates `md`, which has no state yet. */
bool simulation_create(cli_call *call, simulation *self);

void simulation_close(simulation *self);

/* The State that was read, for cubridge_md_set_state(). It points into `self`. */
cubridge_md_state simulation_first_state(const simulation *self);

#endif
