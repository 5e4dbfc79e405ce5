/* Opens the provider, and tells what it has chosen. */
#include "tools/openmm/core/internal.h"

#include <string.h>

/* Any warning stays in the report. It is of no interest unless the System is accepted. */
static bool open_device(omm_simulation *self, const char *device)
{
    cubridge_options options = {.size = sizeof options,
                                .provider = self->settings.provider,
                                .device = device,
                                .threads = self->settings.threads};
    cubridge_needs needs = {sizeof needs, CUBRIDGE_MD, 2};
    cubridge_binding binding;
    cubridge_status status = cubridge_open(&options, &needs, &self->context, self->report);
    if (status == CUBRIDGE_OK)
        status = cubridge_bind(self->context, CUBRIDGE_MD, 2, &binding, self->report);
    return status == CUBRIDGE_OK || omm_check(self, status);
}

/* Scripts name the first GPU as a matter of course. That should not keep them from the CPU
 * provider, on a machine where they would get it otherwise. */
bool omm_open_provider(omm_simulation *self)
{
    const char *device = self->settings.device;
    if (open_device(self, device))
        return true;
    return device && strcmp(device, "0") == 0 && !self->context && open_device(self, NULL) &&
           !omm_provider(self)->cuda_major;
}

const cubridge_info *omm_provider(const omm_simulation *self)
{
    return cubridge_context_info(self->context);
}

/* Scripts give PME's parameters back to OpenMM, where the fast mode's would be far too coarse. So
 * in that mode they are told those that OpenMM would choose. */
bool omm_describe(omm_simulation *self, cubridge_md_facts *facts)
{
    if (!omm_check(self, cubridge_md_describe(&self->md, facts, self->report)))
        return false;
    const cubridge_md_nonbonded *nonbonded = self->system.md.nonbonded;
    if (nonbonded && (nonbonded->flags & CUBRIDGE_MD_FAST_PME)) {
        facts->ewald_alpha = self->system.reference_alpha;
        memcpy(facts->pme_grid, self->system.reference_grid, sizeof facts->pme_grid);
    }
    return true;
}
