/* From the passes' results to the caller's arrays, or to a fault. */
#include "providers/infer/cuda/kernels/common.cuh"

CBR_INLINE double sum_energies(const infer_launch &launch)
{
    __shared__ double parts[WIDE_THREADS / WARP_SIZE];
    const int32_t count = launch.frame.nloc;
    const real *energies =
        static_cast<const real *>(launch.frame.energies) + size_t(launch.model_index) * count;
    double sum = 0;
#pragma unroll 8
    for (int32_t i = threadIdx.x; i < count; i += WIDE_THREADS)
        sum += energies[i];
    sum = warp_sum(sum);
    if (lane_index() == 0)
        parts[warp_in_block()] = sum;
    __syncthreads();
    /* The biases are large and the nets' energies small, so they are summed apart. */
    return warp_sum(lane_index() < WIDE_THREADS / WARP_SIZE ? parts[lane_index()] : 0) +
           launch.bias_sum;
}

/* One block ends a model's pass. After a fault of its own, the assembler leaves every force NaN. */
INFER_KERNEL(infer_conclude, WIDE_THREADS)
{
    const frame_arrays &frame = launch.frame;
    const double energy = sum_energies(launch);
    if (threadIdx.x != 0)
        return;
    const real *forces =
        static_cast<const real *>(frame.forces) + 3 * size_t(launch.model_index) * frame.nall;
    frame.totals[launch.model_index] = energy;
    keep_first(&frame.state->outcome,
               outcome_of(&launch.model, frame.state->findings, 0,
                          !launch.with_forces || is_finite(*forces), energy));
}

template <typename Number>
CBR_INLINE void widen(const infer_launch &launch, infer_output output, const void *numbers,
                      bool is_faulty)
{
    const infer_outputs &outputs = launch.ends.outputs;
    for_own_share(outputs.lengths[output], [&](size_t i) {
        outputs.arrays[output][i] =
            is_faulty ? quiet_nan() : static_cast<const Number *>(numbers)[i];
    });
}

CBR_INLINE void write_atom_energies(const infer_launch &launch, bool is_faulty)
{
    const frame_arrays &frame = launch.frame;
    for_own_share(launch.ends.outputs.lengths[OUT_ATOM_ENERGY], [&](size_t i) {
        int32_t atom = frame.by_type[i], type = frame.types[atom];
        double energy = static_cast<const real *>(frame.energies)[i] +
                        (type >= 0 ? launch.model.energy_biases[type] : 0);
        launch.ends.outputs.arrays[OUT_ATOM_ENERGY][atom] = is_faulty ? quiet_nan() : energy;
    });
}

/* The log is the host's memory, so it is touched only if there is news. */
CBR_INLINE void log_outcome(const frame_ends &ends, infer_outcome outcome)
{
    if (!outcome.fault.kind && !outcome.truncation.found)
        return;
    outcome.fault.frame = ends.index;
    if (!ends.log->first.fault.kind)
        ends.log->fault_serial = ends.serial;
    keep_first(&ends.log->first, outcome);
}

/* The first model's results are the first row of all the models'. */
INFER_KERNEL(infer_deliver, WIDE_THREADS)
{
    const frame_arrays &frame = launch.frame;
    const bool is_faulty = frame.state->outcome.fault.kind != SOUND_FRAME;
    if (thread_in_grid() == 0)
        log_outcome(launch.ends, frame.state->outcome);
    widen<real>(launch, OUT_FORCE, frame.forces, is_faulty);
    widen<real>(launch, OUT_MODEL_FORCE, frame.forces, is_faulty);
    widen<real>(launch, OUT_ATOM_VIRIAL, frame.atom_virials, is_faulty);
    widen<real>(launch, OUT_VIRIAL, frame.virials, is_faulty);
    widen<real>(launch, OUT_MODEL_VIRIAL, frame.virials, is_faulty);
    widen<double>(launch, OUT_ENERGY, frame.totals, is_faulty);
    widen<double>(launch, OUT_MODEL_ENERGY, frame.totals, is_faulty);
    write_atom_energies(launch, is_faulty);
}
