/* A warp's centre. */
#ifndef PROVIDERS_INFER_CUDA_KERNELS_COMMON_CUH
#define PROVIDERS_INFER_CUDA_KERNELS_COMMON_CUH

#include "providers/infer/common/environment.h"
#include "providers/infer/cuda/launch.h"
#include "providers/runtime/cuda/grid.cuh"

#define INFER_KERNEL(name) \
    extern "C" __global__ void __launch_bounds__(INFER_THREADS) name(const infer_launch launch)

struct centre_view {
    size_t row;
    infer_centre centre;
    infer_atom atom;
    size_t first_slot;
    const infer_section *sections;
    int32_t *filled;
};

CBR_INLINE int32_t own_row()
{
    return int32_t(blockIdx.x) * INFER_WARPS + warp_in_block();
}

CBR_INLINE centre_view view_centre(const infer_launch &launch)
{
    centre_view own;
    own.row = size_t(own_row());
    own.centre = launch.scene.centres[launch.first_centre + own_row()];
    own.atom = launch.scene.atoms[own.centre.atom];
    own.first_slot = size_t(own.atom.index) * size_t(launch.model.slots);
    own.sections = launch.model.sections + launch.type * launch.model.type_count;
    own.filled = launch.slots.filled + size_t(own.atom.index) * size_t(launch.model.type_count);
    return own;
}

#endif
