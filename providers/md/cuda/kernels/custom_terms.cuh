/* Terms that are expressions, and their centroids. A thread runs the evaluator for one term. */
#include "providers/md/cuda/kernels/evaluator.cuh"

/* Every thread gets the same bits. */
CBR_INLINE double block_sum(double value)
{
    __shared__ double of_warps[CENTROID_THREADS / WARP_SIZE];
    value = warp_sum(value);
    __syncthreads();
    if (lane_index() == 0)
        of_warps[warp_in_block()] = value;
    __syncthreads();
    double sum = 0;
    for (double part : of_warps)
        sum += part;
    return sum;
}

/* A block has each centroid, in this kernel and the next. */
MD_KERNEL(md_place_centroids, CENTROID_THREADS)
{
    const md_custom_arrays &arrays = *launch.custom;
    const md_csr &members = arrays.centroids.members;
    vec3 sum = {};
    for (int32_t i = members.starts[blockIdx.x] + int32_t(threadIdx.x);
         i < members.starts[blockIdx.x + 1]; i += CENTROID_THREADS)
        sum = vec3_add_scaled(sum, launch.positions[members.items[i]], arrays.centroids.weights[i]);
    sum = vec3{block_sum(sum.x), block_sum(sum.y), block_sum(sum.z)};
    if (threadIdx.x == 0)
        arrays.centroid_positions[blockIdx.x] = sum;
    if (threadIdx.x < 3)
        arrays.centroid_sums[3 * blockIdx.x + threadIdx.x] = 0;
}

MD_KERNEL(md_spread_centroid_forces, CENTROID_THREADS)
{
    const md_custom_arrays &arrays = *launch.custom;
    const md_csr &members = arrays.centroids.members;
    vec3 force = force_in_words(arrays.centroid_sums + 3 * blockIdx.x, 1);
    if (force.x == 0 && force.y == 0 && force.z == 0)
        return;
    for (int32_t i = members.starts[blockIdx.x] + int32_t(threadIdx.x);
         i < members.starts[blockIdx.x + 1]; i += CENTROID_THREADS)
        add_to_atom(launch, members.items[i],
                    to_rvec(vec3_scale(force, arrays.centroids.weights[i])));
}

CBR_INLINE void add_to_point(const md_launch &launch, int32_t point, rvec force)
{
    const md_custom_arrays &arrays = *launch.custom;
    if (point < launch.atom_count)
        add_to_atom(launch, point, force);
    else
        add_fixed_force(arrays.centroid_sums + 3 * (point - launch.atom_count), 1,
                        checked_force(launch, force,
                                      atom_to_blame(&arrays.centroids, launch.atom_count, point)));
}

CBR_INLINE double add_custom_term(const md_launch &launch, const md_custom_list &list, size_t term,
                                  md_register *stack)
{
    const md_custom_arrays &arrays = *launch.custom;
    const md_program program = list.program;
    const int32_t width = list.width, *points = list.points + term * size_t(width);
    md_program_inputs inputs = {launch.positions,
                                arrays.centroid_positions,
                                launch.atom_count,
                                &launch.space->box,
                                {points}};
    inputs.rows[0][0] = list.parameters + term * size_t(list.parameter_count);
    prefetch(inputs.rows[0][0]);
    for (int i = 0; i < width; i++)
        prefetch(&launch.positions[min(points[i], launch.atom_count - 1)]);

    md_register *registers = begin_program(launch, program, stack);
    run_program(&program, &inputs, registers);
    for (int i = 0; !launch.trial_sign && i < width; i++)
        add_to_point(launch, points[i], to_rvec(program_force(&program, registers, 0, i)));
    return checked_energy(launch, program, registers,
                          atom_to_blame(&arrays.centroids, launch.atom_count, points[0]));
}

MD_KERNEL(md_add_custom_terms, EVALUATOR_THREADS, EVALUATOR_BLOCKS)
{
    md_register stack[STACK_REGISTERS];
    for (int index = warp_index(); index < launch.count; index += thread_count() / WARP_SIZE) {
        const md_custom_batch batch = launch.custom->batches[index];
        const md_custom_list &list = launch.custom->lists[batch.list];
        if (is_skipped(launch.skipped_groups, list.booking.group))
            continue;
        int32_t term = batch.first + lane_index();
        double energy = term < list.count ? add_custom_term(launch, list, size_t(term), stack) : 0;
        if (launch.with_energy)
            record_energy(launch, launch.custom->first_list_segment, index, warp_sum(energy));
    }
}
