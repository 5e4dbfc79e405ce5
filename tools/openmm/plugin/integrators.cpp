#include "integrators.h"

#include "tree.h"

#include <openmm/AndersenThermostat.h>
#include <openmm/CompoundIntegrator.h>
#include <openmm/MonteCarloAnisotropicBarostat.h>
#include <openmm/MonteCarloBarostat.h>
#include <openmm/MonteCarloMembraneBarostat.h>
#include <openmm/OpenMMException.h>

#include <algorithm>

using namespace OpenMM;

namespace cubridge
{
namespace
{

std::vector<const Integrator *> members_of(const Integrator &integrator)
{
    const auto *compound = dynamic_cast<const CompoundIntegrator *>(&integrator);
    if (!compound)
        return {&integrator};
    std::vector<const Integrator *> members(static_cast<size_t>(compound->getNumIntegrators()));
    for (size_t i = 0; i < members.size(); i++)
        members[i] = &compound->getIntegrator(static_cast<int>(i));
    return members;
}

omm_integrator describe(const Integrator &integrator, cubridge_md_integrator kind,
                        double temperature, double friction)
{
    return {kind,
            integrator.getStepSize(),
            temperature,
            friction,
            integrator.getConstraintTolerance(),
            static_cast<uint32_t>(integrator.getIntegrationForceGroups())};
}

template <class Random, class Base> void add_seed(std::vector<int> &seeds, const Base &object)
{
    if (const auto *random = dynamic_cast<const Random *>(&object))
        seeds.push_back(random->getRandomNumberSeed());
}

} // namespace

omm_integrator describe(const VerletIntegrator &integrator)
{
    return describe(integrator, CUBRIDGE_MD_VERLET, 0, 0);
}

omm_integrator describe(const LangevinMiddleIntegrator &integrator)
{
    return describe(integrator, CUBRIDGE_MD_LANGEVIN_MIDDLE, integrator.getTemperature(),
                    integrator.getFriction());
}

std::vector<omm_integrator> describe_all(const Integrator &integrator)
{
    std::vector<omm_integrator> all;
    for (const Integrator *member : members_of(integrator)) {
        if (const auto *verlet = dynamic_cast<const VerletIntegrator *>(member))
            all.push_back(describe(*verlet));
        else if (const auto *langevin = dynamic_cast<const LangevinMiddleIntegrator *>(member))
            all.push_back(describe(*langevin));
        else
            throw OpenMMException(type_name(typeid(*member)) + " is not supported");
    }
    return all;
}

// A seed of 0 asks for a fresh one. Scripts that seed their thermostat seldom think of the
// barostat, so its 0 counts only where nothing else is random.
uint64_t choose_seed(const System &system, const Integrator &integrator, uint64_t fresh)
{
    std::vector<int> thermostats, barostats;
    for (const Integrator *member : members_of(integrator))
        add_seed<LangevinMiddleIntegrator>(thermostats, *member);
    for (int i = 0; i < system.getNumForces(); i++) {
        add_seed<AndersenThermostat>(thermostats, system.getForce(i));
        add_seed<MonteCarloBarostat>(barostats, system.getForce(i));
        add_seed<MonteCarloAnisotropicBarostat>(barostats, system.getForce(i));
        add_seed<MonteCarloMembraneBarostat>(barostats, system.getForce(i));
    }
    const std::vector<int> &leading = thermostats.empty() ? barostats : thermostats;
    bool is_open = std::count(leading.begin(), leading.end(), 0) > 0;
    uint64_t seed = is_open ? fresh : 0;
    for (const std::vector<int> &seeds : {thermostats, barostats})
        for (int each : seeds)
            seed = seed * 0x9e3779b97f4a7c15 + static_cast<uint32_t>(each);
    return seed;
}

} // namespace cubridge
