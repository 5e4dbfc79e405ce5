/* A simulation as an OpenMM Context sees it. Nothing here depends on OpenMM's release.
 *
 * OpenMM asks for one step at a time, and reads or sets any part of the state at any time. So steps
 * wait in a queue, and the state has a copy on the host; each is brought up to date only when a
 * result needs it. No bit depends on when that happens.
 *
 * A function that returns false has left the cause for omm_error(). One thread at a time. */
#ifndef TOOLS_OPENMM_SIMULATION_H
#define TOOLS_OPENMM_SIMULATION_H

#include "tools/formats/openmm/xml.h"

typedef struct omm_simulation omm_simulation;

/* Whether a GPU takes PME's fast mode, where the System leaves PME's parameters open. */
typedef enum omm_fast_pme { OMM_NEVER, OMM_WHERE_FASTER, OMM_ALWAYS } omm_fast_pme;

typedef struct omm_settings {
    const char *provider, *device; /* or NULL; they need last only until it is open */
    int threads;                   /* or 0 */
    omm_fast_pme fast_pme;
    uint64_t seed;
    void (*warn)(const char *lines);
} omm_settings;

typedef struct omm_integrator {
    cubridge_md_integrator kind;
    double time_step, temperature, friction, constraint_tolerance;
    uint32_t groups; /* bit g is set if it takes force group g */
} omm_integrator;

typedef struct omm_clock {
    double time;
    int64_t step;
} omm_clock;

typedef enum omm_part { OMM_BOX, OMM_POSITIONS, OMM_VELOCITIES } omm_part;

/* life.c and provider.c. Creation gives NULL if memory is short. The next two calls may run at the
 * same time, and omm_start() follows both. It is that which tells of a fault in the System. */
omm_simulation *omm_create(const omm_settings *settings);
bool omm_open_provider(omm_simulation *self);
void omm_read_system(omm_simulation *self, xml_file *system); /* takes the tree's `results` */
bool omm_start(omm_simulation *self);
void omm_destroy(omm_simulation *self);
const char *omm_error(const omm_simulation *self);
const cubridge_info *omm_provider(const omm_simulation *self);
bool omm_describe(omm_simulation *self, cubridge_md_facts *facts);

/* changes.c. The parameters are a list of openmm_parameter, and `values` has its order. */
const cbr_list *omm_parameters(const omm_simulation *self);
bool omm_set_parameters(omm_simulation *self, const double *values);
bool omm_update_force(omm_simulation *self, size_t index, xml_file *force);

/* steps.c. The clock counts the steps that wait too, and may be set. */
omm_clock *omm_clock_of(omm_simulation *self);
bool omm_set_integrator(omm_simulation *self, const omm_integrator *integrator);
void omm_set_barostat(omm_simulation *self, int32_t interval, const uint32_t *modes /* or NULL */);
bool omm_check_groups(omm_simulation *self, uint32_t groups);
bool omm_queue_step(omm_simulation *self, const omm_integrator *integrator);

/* queue.c. Takes the steps that wait, before a part of the state or the clock is set. A script may
 * be setting it to recover, so a failure is only a warning. */
void omm_settle(omm_simulation *self);

/* state.c. The box is three vectors, and the other parts have one for each atom. */
bool omm_get(omm_simulation *self, omm_part part, double *vectors);
bool omm_set(omm_simulation *self, omm_part part, const double *vectors);
bool omm_place_sites(omm_simulation *self);

/* compute.c. As in OpenMM, a result that is out of range is infinite or NaN, and no error. */
bool omm_potential_energy(omm_simulation *self, uint32_t groups, double *energy);
bool omm_kinetic_energy(omm_simulation *self, const omm_integrator *integrator, double *energy);
bool omm_forces(omm_simulation *self, uint32_t groups, double *forces);
bool omm_constrain(omm_simulation *self, omm_part part);
bool omm_minimise(omm_simulation *self, cubridge_md_minimisation *minimisation);

/* checkpoint.c. A checkpoint that is refused changes nothing. */
size_t omm_checkpoint_size(const omm_simulation *self);
bool omm_save(omm_simulation *self, char *checkpoint);
bool omm_load(omm_simulation *self, const char *checkpoint, size_t size);

#endif
