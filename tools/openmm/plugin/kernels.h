// OpenMM asks a platform for a kernel, by name, for each thing that it does.
#ifndef CUBRIDGE_OPENMM_KERNELS_H
#define CUBRIDGE_OPENMM_KERNELS_H

#include "platform_data.h"

#include <openmm/KernelFactory.h>
#include <openmm/Platform.h>
#include <openmm/kernels.h>

namespace cubridge
{

template <class Kernel> struct Factory : OpenMM::KernelFactory {
    OpenMM::KernelImpl *createKernelImpl(std::string name, const OpenMM::Platform &platform,
                                         OpenMM::ContextImpl &) const override
    {
        return new Kernel(name, platform);
    }
};

template <class... Kernels> void add_kernels(OpenMM::Platform &platform)
{
    (platform.registerKernelFactory(Kernels::Name(), new Factory<Kernels>), ...);
}

void add_state_kernels(OpenMM::Platform &platform);
void add_force_kernels(OpenMM::Platform &platform);
void add_motion_kernels(OpenMM::Platform &platform);
void add_barostat_kernel(OpenMM::Platform &platform);

// Leaves the barostat's trials to the provider.
void take_over_barostat(OpenMM::ContextImpl &context);

} // namespace cubridge
#endif
