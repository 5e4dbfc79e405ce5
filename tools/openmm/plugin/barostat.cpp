// OpenMM makes a barostat's trials on the host, with one generator for the whole process. That
// would stop the GPU every few steps, and tie each Context's bits to the others'. So the provider
// makes them, and OpenMM's part is replaced with one that only watches the settings.
#include "kernels.h"

#include <openmm/internal/MonteCarloAnisotropicBarostatImpl.h>
#include <openmm/internal/MonteCarloBarostatImpl.h>
#include <openmm/internal/MonteCarloMembraneBarostatImpl.h>

using namespace OpenMM;

namespace cubridge
{
namespace
{

void pass_on(PlatformData &data, const MonteCarloBarostat &barostat)
{
    omm_set_barostat(data.simulation(), barostat.getFrequency(), nullptr);
}

void pass_on(PlatformData &data, const MonteCarloAnisotropicBarostat &barostat)
{
    if (barostat.getScaleX() || barostat.getScaleY() || barostat.getScaleZ())
        omm_set_barostat(data.simulation(), barostat.getFrequency(), nullptr);
}

void pass_on(PlatformData &data, const MonteCarloMembraneBarostat &barostat)
{
    uint32_t modes = openmm_membrane_modes(barostat.getXYMode(), barostat.getZMode());
    omm_set_barostat(data.simulation(), barostat.getFrequency(), &modes);
}

// A script may change a barostat's frequency and modes at any time, and tells no Context.
template <class Impl> struct Watcher : Impl {
    using ForceImpl::updateContextState;
    using Impl::Impl;

    void updateContextState(ContextImpl &context, bool &) override
    {
        pass_on(PlatformData::of(context), this->getOwner());
    }
};

template <class Impl> void replace(ForceImpl *&force)
{
    if (const auto *original = dynamic_cast<const Impl *>(force)) {
        force = new Watcher<Impl>(original->getOwner());
        delete original;
    }
}

// What is left for the kernel is computeCurrentPressure(), which strains the box and puts it back.
struct Strain : ApplyMonteCarloBarostatKernel {
    using ApplyMonteCarloBarostatKernel::ApplyMonteCarloBarostatKernel;

    void initialize(const System &, const Force &, int count, bool) override
    {
        is_by_axis = count > 1;
    }

    void saveCoordinates(ContextImpl &context) override
    {
        saved = PlatformData::of(context).save();
    }

    void restoreCoordinates(ContextImpl &context) override
    {
        PlatformData::of(context).load(saved);
    }

    // Only the flexible barostat shears the box, and it is refused.
#if CUBRIDGE_OPENMM_RELEASE >= 806
    void scaleCoordinates(ContextImpl &context, double x, double y, double z, double, double,
                          double) override
#else
    void scaleCoordinates(ContextImpl &context, double x, double y, double z) override
#endif
    {
        std::vector<Vec3> positions = PlatformData::of(context).get(OMM_POSITIONS);
        for (const std::vector<int> &molecule : context.getMolecules()) {
            Vec3 centre;
            for (int atom : molecule)
                centre +=
                    positions[static_cast<size_t>(atom)] / static_cast<double>(molecule.size());
            Vec3 shift(centre[0] * (x - 1), centre[1] * (y - 1), centre[2] * (z - 1));
            for (int atom : molecule)
                positions[static_cast<size_t>(atom)] += shift;
        }
        PlatformData::of(context).set(OMM_POSITIONS, positions);
    }

    // That of the molecules' centres of mass.
    void computeKineticEnergy(ContextImpl &context, std::vector<double> &energies) override
    {
        std::vector<Vec3> velocities = PlatformData::of(context).get(OMM_VELOCITIES);
        energies.assign(is_by_axis ? 3 : 1, 0);
        for (const std::vector<int> &molecule : context.getMolecules()) {
            Vec3 momentum;
            double total = 0;
            for (int atom : molecule) {
                double mass = context.getSystem().getParticleMass(atom);
                momentum += velocities[static_cast<size_t>(atom)] * mass;
                total += mass;
            }
            for (int axis = 0; total > 0 && axis < 3; axis++)
                energies[is_by_axis ? static_cast<size_t>(axis) : 0] +=
                    momentum[axis] * momentum[axis] / (2 * total);
        }
    }

    bool is_by_axis = false;
    std::string saved;
};

} // namespace

void add_barostat_kernel(Platform &platform)
{
    add_kernels<Strain>(platform);
}

void take_over_barostat(ContextImpl &context)
{
    for (ForceImpl *&force : context.getForceImpls()) {
        replace<MonteCarloBarostatImpl>(force);
        replace<MonteCarloAnisotropicBarostatImpl>(force);
        replace<MonteCarloMembraneBarostatImpl>(force);
    }
}

} // namespace cubridge
