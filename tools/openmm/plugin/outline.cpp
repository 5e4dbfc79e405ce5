#include "outline.h"

#include <openmm/OpenMMException.h>
#include <openmm/VirtualSite.h>

#include <typeinfo>

using namespace OpenMM;

namespace cubridge
{
namespace
{

template <class Kind, class... Others> VirtualSite *copy_as_one_of(const VirtualSite &site)
{
    if (typeid(site) == typeid(Kind))
        return new Kind(static_cast<const Kind &>(site));
    if constexpr (sizeof...(Others) > 0)
        return copy_as_one_of<Others...>(site);
    throw OpenMMException("a virtual site of an application's own class is not supported");
}

void copy_offsets(const NonbondedForce &force, NonbondedForce &outline)
{
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        outline.addGlobalParameter(force.getGlobalParameterName(i),
                                   force.getGlobalParameterDefaultValue(i));
    std::string parameter;
    int index = 0;
    double charge = 0, sigma = 0, epsilon = 0;
    for (int i = 0; i < force.getNumParticleParameterOffsets(); i++) {
        force.getParticleParameterOffset(i, parameter, index, charge, sigma, epsilon);
        outline.addParticleParameterOffset(parameter, index, charge, sigma, epsilon);
    }
    for (int i = 0; i < force.getNumExceptionParameterOffsets(); i++) {
        force.getExceptionParameterOffset(i, parameter, index, charge, sigma, epsilon);
        outline.addExceptionParameterOffset(parameter, index, charge, sigma, epsilon);
    }
}

} // namespace

std::unique_ptr<System> outline_of(const System &system)
{
    auto outline = std::make_unique<System>();
    Vec3 a, b, c;
    system.getDefaultPeriodicBoxVectors(a, b, c);
    outline->setDefaultPeriodicBoxVectors(a, b, c);
    for (int i = 0; i < system.getNumParticles(); i++) {
        outline->addParticle(system.getParticleMass(i));
        if (system.isVirtualSite(i))
            outline->setVirtualSite(
                i, copy_as_one_of<TwoParticleAverageSite, ThreeParticleAverageSite, OutOfPlaneSite,
                                  LocalCoordinatesSite, SymmetrySite>(system.getVirtualSite(i)));
    }
    return outline;
}

std::unique_ptr<NonbondedForce> outline_of(const NonbondedForce &force)
{
    auto outline = std::make_unique<NonbondedForce>();
    outline->setName(force.getName());
    outline->setForceGroup(force.getForceGroup());
    outline->setReciprocalSpaceForceGroup(force.getReciprocalSpaceForceGroup());
    outline->setNonbondedMethod(force.getNonbondedMethod());
    outline->setCutoffDistance(force.getCutoffDistance());
    outline->setUseSwitchingFunction(force.getUseSwitchingFunction());
    outline->setSwitchingDistance(force.getSwitchingDistance());
    outline->setEwaldErrorTolerance(force.getEwaldErrorTolerance());
    outline->setReactionFieldDielectric(force.getReactionFieldDielectric());
    outline->setUseDispersionCorrection(force.getUseDispersionCorrection());
    outline->setExceptionsUsePeriodicBoundaryConditions(
        force.getExceptionsUsePeriodicBoundaryConditions());
    outline->setIncludeDirectSpace(force.getIncludeDirectSpace());
    double alpha = 0;
    int nx = 0, ny = 0, nz = 0;
    force.getPMEParameters(alpha, nx, ny, nz);
    outline->setPMEParameters(alpha, nx, ny, nz);
    copy_offsets(force, *outline);
    return outline;
}

} // namespace cubridge
