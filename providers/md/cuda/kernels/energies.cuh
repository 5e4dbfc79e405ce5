/* The results of an evaluation that is not part of a step. */
#include "providers/md/cuda/kernels/common.cuh"

MD_KERNEL(md_collect_forces, DEFAULT_THREADS)
{
    const md_alarms alarms = launch.progress->alarms;
    int32_t atom = thread_index();
    if (atom >= launch.atom_count)
        return;
    vec3 force = take_force(launch, atom, placement_of(launch, atom).slot);
    if (launch.is_site && launch.is_site[atom])
        force = vec3_of(0, 0, 0);
    if (launch.work)
        static_cast<vec3 *>(launch.work)[atom] =
            alarms.force_fault | alarms.motion_fault ? vec3_of(NAN, NAN, NAN) : force;
}

/* A block sums each segment, and leaves it zeroed. */
MD_KERNEL(md_sum_energies, REDUCE_THREADS)
{
    double *partials = launch.partial_energies;
    int32_t end = launch.segment_starts[blockIdx.x + 1];
    double sum = 0;
    int32_t first = launch.segment_starts[blockIdx.x] + int32_t(threadIdx.x);
    for (int32_t i = first; i < end; i += REDUCE_THREADS)
        sum += partials[i];
    for (int32_t i = first; i < end; i += REDUCE_THREADS)
        partials[i] = 0;
    sum = block_reduce(sum, [](double a, double b) { return a + b; });
    if (threadIdx.x == 0)
        static_cast<double *>(launch.work)[blockIdx.x] = sum;
}
