// The kernels that read and set the state.
#include "kernels.h"

#include <openmm/OpenMMException.h>

#include <istream>
#include <ostream>

using namespace OpenMM;

namespace cubridge
{
namespace
{

omm_clock &clock_of(const ContextImpl &context)
{
    return *omm_clock_of(PlatformData::of(context).simulation());
}

struct StateData : UpdateStateDataKernel {
    using UpdateStateDataKernel::UpdateStateDataKernel;

    void initialize(const System &system) override
    {
        atoms = static_cast<size_t>(system.getNumParticles());
    }

    double getTime(const ContextImpl &context) const override
    {
        return clock_of(context).time;
    }

    void setTime(ContextImpl &context, double time) override
    {
        omm_settle(PlatformData::of(context).simulation());
        clock_of(context).time = time;
    }

    long long getStepCount(const ContextImpl &context) const override
    {
        return clock_of(context).step;
    }

    void setStepCount(const ContextImpl &context, long long count) override
    {
        omm_settle(PlatformData::of(context).simulation());
        clock_of(context).step = count;
    }

    void getPositions(ContextImpl &context, std::vector<Vec3> &positions, bool) override
    {
        positions = PlatformData::of(context).get(OMM_POSITIONS);
    }

    void setPositions(ContextImpl &context, const std::vector<Vec3> &positions) override
    {
        PlatformData::of(context).set(OMM_POSITIONS, positions);
    }

    void getVelocities(ContextImpl &context, std::vector<Vec3> &velocities) override
    {
        velocities = PlatformData::of(context).get(OMM_VELOCITIES);
    }

    void setVelocities(ContextImpl &context, const std::vector<Vec3> &velocities) override
    {
        PlatformData::of(context).set(OMM_VELOCITIES, velocities);
    }

    // Only the kernels of other platforms call this.
    void computeShiftedVelocities(ContextImpl &, double, std::vector<Vec3> &) override
    {
        throw OpenMMException("shifted velocities are not supported");
    }

    // A step asks for forces just as a State does, so they are computed only once they are read.
    void getForces(ContextImpl &context, std::vector<Vec3> &forces) override
    {
        forces.resize(atoms);
        PlatformData::of(context).compute(
            omm_forces, static_cast<uint32_t>(context.getLastForceGroups()), components(forces));
    }

    // A force that has any is refused.
    void getEnergyParameterDerivatives(ContextImpl &, std::map<std::string, double> &) override
    {
    }

    void getPeriodicBoxVectors(ContextImpl &context, Vec3 &a, Vec3 &b, Vec3 &c) const override
    {
        std::vector<Vec3> box = PlatformData::of(context).get(OMM_BOX);
        a = box[0];
        b = box[1];
        c = box[2];
    }

    void setPeriodicBoxVectors(ContextImpl &context, const Vec3 &a, const Vec3 &b,
                               const Vec3 &c) override
    {
        PlatformData::of(context).set(OMM_BOX, {a, b, c});
    }

    void createCheckpoint(ContextImpl &context, std::ostream &stream) override
    {
        stream << PlatformData::of(context).save();
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override
    {
        PlatformData &data = PlatformData::of(context);
        std::string checkpoint(omm_checkpoint_size(data.simulation()), 0);
        stream.read(checkpoint.data(), static_cast<std::streamsize>(checkpoint.size()));
        checkpoint.resize(static_cast<size_t>(stream.gcount()));
        data.load(checkpoint);
    }

    size_t atoms = 0;
};

// The provider solves constraints to rounding, whatever the tolerance.
struct Constraints : ApplyConstraintsKernel {
    using ApplyConstraintsKernel::ApplyConstraintsKernel;

    void initialize(const System &) override
    {
    }

    void apply(ContextImpl &context, double) override
    {
        PlatformData::of(context).call(omm_constrain, OMM_POSITIONS);
    }

    void applyToVelocities(ContextImpl &context, double) override
    {
        PlatformData::of(context).call(omm_constrain, OMM_VELOCITIES);
    }
};

struct Sites : VirtualSitesKernel {
    using VirtualSitesKernel::VirtualSitesKernel;

    void initialize(const System &) override
    {
    }

    void computePositions(ContextImpl &context) override
    {
        PlatformData::of(context).call(omm_place_sites);
    }
};

} // namespace

void add_state_kernels(Platform &platform)
{
    add_kernels<StateData, Constraints, Sites>(platform);
}

} // namespace cubridge
