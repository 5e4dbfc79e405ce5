// The kernels that move atoms: the integrators, and the minimiser.
#include "integrators.h"
#include "kernels.h"

#include <openmm/LocalEnergyMinimizer.h>

#include <algorithm>
#include <cfloat>
#include <exception>
#include <functional>

using namespace OpenMM;

namespace cubridge
{
namespace
{

// An integrator's setters notify nobody, so it is described anew at every step.
template <class Base, class Kind> struct Step : Base {
    using Base::Base;

    void initialize(const System &, const Kind &) override
    {
    }

    void execute(ContextImpl &context, const Kind &integrator) override
    {
        omm_integrator described = describe(integrator);
        PlatformData::of(context).compute(omm_queue_step, &described);
    }

    double computeKineticEnergy(ContextImpl &context, const Kind &integrator) override
    {
        omm_integrator described = describe(integrator);
        double energy = 0;
        PlatformData::of(context).compute(omm_kinetic_energy, &described, &energy);
        return energy;
    }
};

// What the provider does within its step.
template <class Base, class Kind> struct PartOfStep : Base {
    using Base::Base;

    void initialize(const System &, const Kind &) override
    {
    }

    void execute(ContextImpl &) override
    {
    }
};

struct Progress {
    MinimizationReporter *reporter;
    size_t components;
    std::exception_ptr thrown; // It must not pass through C.
};

// OpenMM's minimiser has springs in place of constraints. Ours keeps them exactly.
bool report(void *user, const cubridge_md_minimisation *so_far)
{
    Progress &progress = *static_cast<Progress *>(user);
    try {
        std::vector<double> x(so_far->positions, so_far->positions + progress.components);
        std::vector<double> gradient(progress.components);
        std::transform(so_far->forces, so_far->forces + progress.components, gradient.begin(),
                       std::negate<>());
        std::map<std::string, double> facts = {{"system energy", so_far->final_energy},
                                               {"restraint energy", 0},
                                               {"restraint strength", 0},
                                               {"max constraint error", 0}};
        return !progress.reporter->report(so_far->iterations - 1, x, gradient, facts);
    } catch (...) {
        progress.thrown = std::current_exception();
        return false;
    }
}

struct Minimiser : MinimizeKernel {
    using MinimizeKernel::MinimizeKernel;

    void initialize(const System &system) override
    {
        components = 3 * static_cast<size_t>(system.getNumParticles());
    }

    void execute(ContextImpl &context, double tolerance, int iterations,
                 MinimizationReporter *reporter) override
    {
        PlatformData &data = PlatformData::of(context);
        context.calcForcesAndEnergy(false, false); // It throws if the positions have not been set.
        data.call(omm_check_groups,
                  static_cast<uint32_t>(context.getIntegrator().getIntegrationForceGroups()));
        Progress progress{reporter, components, nullptr};
        cubridge_md_minimisation job{sizeof job, std::max(tolerance, DBL_MIN),
                                     iterations ? iterations : INT32_MAX};
        job.proceed = reporter ? report : nullptr;
        job.user = &progress;
        data.compute(omm_minimise, &job);
        if (progress.thrown)
            std::rethrow_exception(progress.thrown);
    }

    size_t components = 0;
};

} // namespace

void add_motion_kernels(Platform &platform)
{
    add_kernels<Step<IntegrateVerletStepKernel, VerletIntegrator>,
                Step<IntegrateLangevinMiddleStepKernel, LangevinMiddleIntegrator>,
                PartOfStep<ApplyAndersenThermostatKernel, AndersenThermostat>,
                PartOfStep<RemoveCMMotionKernel, CMMotionRemover>, Minimiser>(platform);
}

} // namespace cubridge
