/* What the files of a simulation share. */
#ifndef TOOLS_OPENMM_INTERNAL_H
#define TOOLS_OPENMM_INTERNAL_H

#include "tools/openmm/core/simulation.h"

struct omm_simulation {
    omm_settings settings;
    cubridge_report *report;
    cubridge_context *context;
    cubridge_md md;
    char error[2048];
    uint64_t warned; /* a bit for each status */

    cbr_arena arena; /* holds the System as it was first read, and the arrays below */
    openmm_system system;
    const char *system_fault;
    cbr_arena *updates;                /* for each force, what holds its latest parameters */
    cubridge_md_parameter *parameters; /* those of system.md */
    double *values;                    /* in force, for each of system.parameters */
    cubridge_md_energies energies;
    uint32_t used_groups;

    /* The provider's step only ever rises, since it picks the random numbers and times the
     * barostat. A script may set the clock's back, and must not get the same numbers again. */
    cubridge_md_state state;
    omm_clock clock;
    bool host_is_stale, provider_is_stale;

    omm_integrator integrator;
    bool dynamics_are_set;
    int64_t waiting; /* steps */
};

static inline size_t omm_vector_bytes(const omm_simulation *self)
{
    return (size_t)self->system.md.atom_count * sizeof(double[3]);
}

/* errors.c */
bool omm_fail(omm_simulation *self, const char *format, ...) CBR_PRINTF(2, 3);
void omm_warn(omm_simulation *self, cubridge_status topic, const char *lines);

/* Takes the error and the warnings out of the report, after a call that was given it. */
bool omm_check(omm_simulation *self, cubridge_status status);

/* queue.c */
bool omm_flush(omm_simulation *self);     /* takes the steps that wait */
bool omm_prepare(omm_simulation *self);   /* also gives the provider the state */
bool omm_fetch(omm_simulation *self);     /* also gives the host the state */
void omm_note_loss(omm_simulation *self); /* after a failure that may have lost the state */

/* state.c */
bool omm_forget_anchors(omm_simulation *self);

/* changes.c */
bool omm_create_md(omm_simulation *self);

#endif
