// The provider computes all forces at once. So the kernel of each force only passes on its updates.
#include "kernels.h"

#include <openmm/OpenMMException.h>

using namespace OpenMM;

namespace cubridge
{
namespace
{

struct Energy : CalcForcesAndEnergyKernel {
    using CalcForcesAndEnergyKernel::CalcForcesAndEnergyKernel;

    void initialize(const System &) override
    {
    }

    void beginComputation(ContextImpl &, bool, bool, int) override
    {
    }

    double finishComputation(ContextImpl &context, bool, bool wants_energy, int groups,
                             bool &) override
    {
        double energy = 0;
        if (wants_energy)
            PlatformData::of(context).compute(omm_potential_energy, static_cast<uint32_t>(groups),
                                              &energy);
        return energy;
    }
};

// Some updates come with the range of the terms that have changed.
template <class Base, class Kind, class... Range> struct Terms : Base {
    using Base::Base;

    void initialize(const System &, const Kind &) override
    {
    }

    double execute(ContextImpl &, bool, bool) override
    {
        return 0;
    }

    void copyParametersToContext(ContextImpl &context, const Kind &force, Range...) override
    {
        PlatformData::of(context).update(force);
    }
};

struct Nonbonded : CalcNonbondedForceKernel {
    Nonbonded(const Platform &host, PlatformData &owner)
        : CalcNonbondedForceKernel(Name(), host), data(owner)
    {
    }

    void initialize(const System &, const NonbondedForce &) override
    {
    }

    double execute(ContextImpl &, bool, bool, bool, bool) override
    {
        return 0;
    }

    void copyParametersToContext(ContextImpl &, const NonbondedForce &force, int, int, int,
                                 int) override
    {
        data.update(force);
    }

    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override
    {
        cubridge_md_facts facts{sizeof facts};
        data.call(omm_describe, &facts);
        if (facts.ewald_alpha == 0)
            throw OpenMMException("getPMEParametersInContext: this Context has no PME");
        alpha = facts.ewald_alpha;
        nx = facts.pme_grid[0];
        ny = facts.pme_grid[1];
        nz = facts.pme_grid[2];
    }

    void getLJPMEParameters(double &, int &, int &, int &) const override
    {
        throw OpenMMException("getLJPMEParametersInContext: this Context has no LJPME");
    }

    PlatformData &data;
};

// Its questions about PME come with no Context.
struct NonbondedFactory : KernelFactory {
    KernelImpl *createKernelImpl(std::string, const Platform &platform,
                                 ContextImpl &context) const override
    {
        return new Nonbonded(platform, PlatformData::of(context));
    }
};

} // namespace

void add_force_kernels(Platform &platform)
{
    platform.registerKernelFactory(Nonbonded::Name(), new NonbondedFactory);
    add_kernels<Energy, Terms<CalcHarmonicBondForceKernel, HarmonicBondForce, int, int>,
                Terms<CalcHarmonicAngleForceKernel, HarmonicAngleForce, int, int>,
                Terms<CalcPeriodicTorsionForceKernel, PeriodicTorsionForce, int, int>,
                Terms<CalcRBTorsionForceKernel, RBTorsionForce>,
                Terms<CalcCMAPTorsionForceKernel, CMAPTorsionForce>,
                Terms<CalcCustomBondForceKernel, CustomBondForce, int, int>,
                Terms<CalcCustomAngleForceKernel, CustomAngleForce, int, int>,
                Terms<CalcCustomTorsionForceKernel, CustomTorsionForce, int, int>,
                Terms<CalcCustomExternalForceKernel, CustomExternalForce, int, int>,
                Terms<CalcCustomNonbondedForceKernel, CustomNonbondedForce, int, int>,
                Terms<CalcCustomCompoundBondForceKernel, CustomCompoundBondForce>,
                Terms<CalcCustomCentroidBondForceKernel, CustomCentroidBondForce>>(platform);
}

} // namespace cubridge
