/* What the MD kernels share: their places in the grid, and the sums of forces. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_COMMON_CUH
#define PROVIDERS_MD_CUDA_KERNELS_COMMON_CUH

#include "providers/md/common/force.h"
#include "providers/md/cuda/launch.h"
#include "providers/runtime/cuda/lanes.cuh"

#define MD_KERNEL(name, ...) \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name(const md_launch launch)

CBR_INLINE int thread_index()
{
    return int(blockIdx.x * blockDim.x + threadIdx.x);
}

CBR_INLINE int thread_count()
{
    return int(gridDim.x * blockDim.x);
}

CBR_INLINE int warp_index()
{
    return int(blockIdx.x * (blockDim.x / WARP_SIZE) + threadIdx.x / WARP_SIZE);
}

CBR_INLINE void prefetch([[maybe_unused]] const void *address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

/* `value` must be the same in every lane. Once the compiler knows that, it can keep constants in
 * uniform registers across loops that depend on the value. */
template <typename T> CBR_INLINE T uniform(T value)
{
    return __shfl_sync(ALL_LANES, value, 0);
}

/* Hides how an index was made, so that each address from it takes one instruction and not four. */
CBR_INLINE uint32_t opaque(uint32_t index)
{
    asm("" : "+r"(index));
    return index;
}

/* Every lane gets the same bits. */
template <typename T> CBR_INLINE T warp_sum(T value)
{
    UNROLLED
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

/* Returns the maximum over each group of WIDTH lanes. A NaN loses to a number. */
template <int WIDTH = WARP_SIZE, typename T> CBR_INLINE T warp_max(T value)
{
    UNROLLED
    for (int distance = WIDTH / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

/* Combines a value from each of REDUCE_THREADS threads. All get the result. */
template <typename Combine> CBR_INLINE double block_reduce(double value, Combine combine)
{
    __shared__ double of_warps[WARP_SIZE];
    for (int level = 0; level < 2; level++) {
        for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
            value = combine(value, __shfl_xor_sync(ALL_LANES, value, distance));
        if (level == 0 && lane_index() == 0)
            of_warps[threadIdx.x / WARP_SIZE] = value;
        __syncthreads();
        if (level == 0)
            value = of_warps[lane_index()];
    }
    __syncthreads();
    return value;
}

/* A force that may be summed: the one given, unless it is out of range. */
CBR_INLINE rvec checked_force(const md_launch &launch, rvec force, const int32_t &atom)
{
    if (force_is_in_range(force))
        return force;
    if (!launch.saturate)
        atomicMax(&launch.progress->alarms.force_fault, fault_word(MD_BAD_FORCE, atom));
    return saturated_force(force);
}

CBR_INLINE void add_fixed_force(cbr_word *sums, int32_t stride, rvec force)
{
    atomicAdd(sums, force_word(force.x));
    atomicAdd(sums + stride, force_word(force.y));
    atomicAdd(sums + 2 * stride, force_word(force.z));
}

CBR_INLINE void add_to_atom(const md_launch &launch, int32_t atom, rvec force)
{
    add_fixed_force(launch.term_sums + atom, launch.atom_count, checked_force(launch, force, atom));
}

CBR_INLINE vec3 force_in_words(const cbr_word *sums, int32_t stride)
{
    return force_of_words(sums[0], sums[stride], sums[2 * stride]);
}

CBR_INLINE cbr_word *sums_of_slot(const md_launch &launch, uint32_t slot)
{
    return launch.pair_sums + (slot + 2 * (slot & ~(SUM_GROUP - 1U)));
}

CBR_INLINE md_placement placement_of(const md_launch &launch, int32_t atom)
{
    return launch.list.slot_capacity ? launch.list.placements[atom] : md_placement{};
}

/* Leaves the atom's term sums zeroed. The slot means nothing if there are no nonbonded forces. */
CBR_INLINE vec3 take_force(const md_launch &launch, int32_t atom, int32_t slot)
{
    cbr_word *sums = launch.term_sums + atom;
    const int32_t stride = launch.atom_count;
    vec3 terms = force_in_words(sums, stride);
    vec3 force = terms;
    if (launch.list.slot_capacity)
        force = vec3_add(force, force_in_words(sums_of_slot(launch, slot), SUM_GROUP));
    if (const float *mesh = launch.mesh.forces)
        force = vec3_add(force, vec3_of(mesh[3 * atom], mesh[3 * atom + 1], mesh[3 * atom + 2]));
    if (terms.x != 0 || terms.y != 0 || terms.z != 0)
        sums[0] = sums[stride] = sums[2 * stride] = 0;
    return force;
}

/* Every lane of a warp calls this, with the same energy. */
CBR_INLINE void record_energy(const md_launch &launch, int32_t segment, int32_t index,
                              double energy)
{
    if (lane_index() != 0)
        return;
    if (!launch.trial_sign)
        launch.partial_energies[launch.segment_starts[segment] + index] = energy;
    else if (!(fabs(energy) < TRIAL_ENERGY_LIMIT))
        launch.trial->is_lost = true;
    else if (energy != 0)
        atomicAdd(&launch.trial->energy_change,
                  cbr_word(llrint(launch.trial_sign * TRIAL_ENERGY_UNITS * energy)));
}

/* One thread does this in each evaluation, after the search and before the move. */
CBR_INLINE void update_progress(md_progress *progress)
{
    if (progress->alarms.motion_fault) {
        progress->alarms.halted = true;
        return;
    }
    int64_t step = progress->step = progress->next_step;
    for (int axis = 0; axis < 3; axis++)
        progress->momentum[~step & 1][axis] = 0;
    progress->must_search = false;
}

#endif
