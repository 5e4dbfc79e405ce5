/* Makes a simulation of a System, or says why the System cannot run. */
#include "tools/openmm/core/internal.h"

#include "tools/formats/openmm/live.h"

#include <stdlib.h>
#include <string.h>

omm_simulation *omm_create(const omm_settings *settings)
{
    omm_simulation *self = calloc(1, sizeof *self);
    if (self && (self->report = cubridge_report_create())) {
        self->settings = *settings;
        return self;
    }
    free(self);
    return NULL;
}

void omm_destroy(omm_simulation *self)
{
    cubridge_md_destroy(&self->md);
    cubridge_close(self->context);
    cubridge_report_destroy(self->report);
    for (size_t i = 0; self->updates && i < self->system.forces.count; i++)
        cbr_arena_free(&self->updates[i]);
    cbr_arena_free(&self->arena);
    free(self);
}

void omm_read_system(omm_simulation *self, xml_file *system)
{
    self->system_fault = openmm_read_live(system, &self->system);
    self->arena = *system->results;
    *system->results = (cbr_arena){0};
}

static bool check_system(omm_simulation *self)
{
    if (self->system_fault)
        return omm_fail(self, "%s", self->system_fault);
    CBR_FOR_EACH (const openmm_force, force, self->system.forces)
        if (force->has_derivatives)
            return omm_fail(self, "%s is not supported with energy parameter derivatives",
                            force->type);
    return true;
}

static uint32_t groups_of(const cubridge_md_system *md)
{
    uint32_t groups = 0;
    for (int32_t i = 0; i < md->term_list_count; i++)
        groups |= 1u << md->term_groups[i];
    for (int32_t i = 0; i < md->custom_count; i++)
        groups |= 1u << md->customs[i]->group;
    if (md->nonbonded && md->nonbonded->method == CUBRIDGE_MD_PME)
        groups |= 1u << md->nonbonded->reciprocal_group;
    return groups;
}

static double *make_numbers(omm_simulation *self, size_t count)
{
    return cbr_alloc(&self->arena, count + 1, sizeof(double));
}

static bool make_arrays(omm_simulation *self)
{
    const openmm_system *system = &self->system;
    size_t components = 3 * (size_t)system->md.atom_count;
    self->updates = cbr_alloc(&self->arena, system->forces.count + 1, sizeof *self->updates);
    self->parameters =
        cbr_alloc(&self->arena, system->parameters.count + 1, sizeof *self->parameters);
    self->values = make_numbers(self, system->parameters.count);
    self->energies =
        (cubridge_md_energies){.size = sizeof self->energies,
                               .terms = make_numbers(self, (size_t)system->md.term_list_count),
                               .customs = make_numbers(self, (size_t)system->md.custom_count)};
    self->state = (cubridge_md_state){.size = sizeof self->state,
                                      .positions = make_numbers(self, components),
                                      .velocities = make_numbers(self, components),
                                      .anchors = make_numbers(self, components)};
    self->provider_is_stale = true;
    self->used_groups = groups_of(&system->md);
    return !self->arena.failed || omm_fail(self, "out of memory");
}

/* Small systems and the CPU are where people compare platforms, so unasked they keep OpenMM's PME.
 */
static bool takes_fast_pme(const omm_simulation *self)
{
    const int32_t least_atoms = 10000;
    return self->settings.fast_pme == OMM_ALWAYS ||
           (self->settings.fast_pme == OMM_WHERE_FASTER && omm_provider(self)->cuda_major &&
            self->system.md.atom_count >= least_atoms);
}

/* The CPU takes the grid of OpenMM's Reference platform, with which it then agrees to rounding. */
static bool choose_pme(omm_simulation *self)
{
    openmm_system *system = &self->system;
    if (!system->reference_grid[0])
        return true;
    cubridge_md_nonbonded *nonbonded = cbr_alloc(&self->arena, 1, sizeof *nonbonded);
    if (!nonbonded)
        return omm_fail(self, "out of memory");
    *nonbonded = *system->md.nonbonded;
    if (takes_fast_pme(self))
        nonbonded->flags |= CUBRIDGE_MD_FAST_PME;
    else if (!omm_provider(self)->cuda_major)
        memcpy(nonbonded->pme_grid, system->reference_grid, sizeof nonbonded->pme_grid);
    system->md.nonbonded = nonbonded;
    return true;
}

bool omm_start(omm_simulation *self)
{
    return check_system(self) && make_arrays(self) && choose_pme(self) && omm_create_md(self);
}
