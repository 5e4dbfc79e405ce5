/* A frame's sums become the caller's arrays, or a fault. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_KERNELS_RESULTS_CUH
#define PROVIDERS_ASSEMBLE_CUDA_KERNELS_RESULTS_CUH

#include "providers/assemble/common/frame.h"
#include "providers/assemble/cuda/launch.h"
#include "providers/runtime/cuda/grid.cuh"

/* Calls visit(result, output, place) for this thread's share of the results. */
template <assemble_outputs Outputs, typename Visitor>
CBR_INLINE void for_each_result(const frame_view &frame, const frame_sums &sums, Visitor visit)
{
    constexpr int VALUES = ATOM_VALUES(Outputs);
    for (size_t i = thread_in_grid(); i < (size_t)frame.nall * VALUES; i += threads_in_grid()) {
        size_t atom = i / VALUES;
        int value = i % VALUES;
        visit(atom_result(&sums, Outputs, atom, value), atom_output(&frame, atom, value),
              result_place(atom, value));
    }
    /* The last threads are the likeliest to have had nothing to do. */
    unsigned value = threads_in_grid() - 1 - thread_in_grid();
    if (frame.virial && value < VIRIAL_VALUES)
        visit(virial_result(&sums, value), frame.virial + value, result_place(frame.nall, value));
}

template <assemble_outputs Outputs>
CBR_INLINE void check_range(const frame_view &frame, const frame_sums &sums, cbr_word *first_place)
{
    for_each_result<Outputs>(frame, sums, [=](real result, real *, cbr_word place) {
        if (!is_finite(result))
            atomicMin(first_place, place);
    });
}

template <assemble_outputs Outputs>
CBR_INLINE void write_results(const frame_view &frame, const frame_sums &sums, bool faulty)
{
    for_each_result<Outputs>(frame, sums, [=](real result, real *output, cbr_word) {
        *output = faulty ? quiet_nan() : result;
    });
}

/* One thread calls this for each frame. Frames finish in any order, so the last to do so picks the
 * batch's earliest fault. */
CBR_INLINE void record_fault(const assemble_launch &launch, assemble_fault fault)
{
    fault_record &record = *launch.record;
    if (gridDim.y > 1) {
        if (fault.kind != NO_FAULT) {
            launch.states[blockIdx.y].fault = fault;
            atomicMax(&record.best_rank, gridDim.y - blockIdx.y);
        }
        __threadfence();
        if (atomicInc(&record.frames_finished, gridDim.y - 1) != gridDim.y - 1)
            return;
        __threadfence();
        if (unsigned rank = atomicExch(&record.best_rank, 0))
            fault = launch.states[gridDim.y - rank].fault;
    }
    if (fault.kind != NO_FAULT && record.first.kind == NO_FAULT)
        record.first = fault;
}

#endif
