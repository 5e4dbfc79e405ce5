// What the integrators and the seeds of a Context say.
#ifndef CUBRIDGE_OPENMM_INTEGRATORS_H
#define CUBRIDGE_OPENMM_INTEGRATORS_H

#include "core.h"

#include <openmm/LangevinMiddleIntegrator.h>
#include <openmm/System.h>
#include <openmm/VerletIntegrator.h>

#include <vector>

namespace cubridge
{

omm_integrator describe(const OpenMM::VerletIntegrator &integrator);
omm_integrator describe(const OpenMM::LangevinMiddleIntegrator &integrator);

// The integrator, or each member of a compound one. Throws if one is not supported.
std::vector<omm_integrator> describe_all(const OpenMM::Integrator &integrator);

// One seed for all of a Context's random numbers. `fresh` serves if the script has left them open.
uint64_t choose_seed(const OpenMM::System &system, const OpenMM::Integrator &integrator,
                     uint64_t fresh);

} // namespace cubridge
#endif
