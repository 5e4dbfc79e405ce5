/* Force assembly on the GPU: a scatter-add in fixed point, as the phases of one cooperative launch.
 * A sample of the input predicts the scales. Then each warp takes a chunk of 32 slots at a time,
 * and adds its terms to the atoms' 64-bit sums with atomics, whose order leaves no trace in
 * integers. If the prediction was bad the sum is made again. Last, the sums become floats. */
#include "providers/assemble/cuda/kernels/pass.cuh"
#include "providers/assemble/cuda/kernels/plan.cuh"
#include "providers/assemble/cuda/kernels/results.cuh"

template <assemble_outputs Outputs>
CBR_INLINE void clear_sums(const frame_view &frame, const frame_sums &sums)
{
    size_t pairs = (size_t)frame.nall * ATOM_STRIDE(Outputs, LIMBS) / 2;
    for (size_t i = thread_in_grid(); i < pairs; i += threads_in_grid())
        ((ulonglong2 *)sums.atoms)[i] = {0, 0};
    if (thread_in_grid() < LIMBS * VIRIAL_VALUES)
        sums.virial[thread_in_grid()] = 0;
}

CBR_INLINE void clear_findings(frame_state &state)
{
    unsigned i = thread_in_grid();
    if (i < QUANTITIES * HISTOGRAM_BINS)
        state.tally.histogram[i / HISTOGRAM_BINS][i % HISTOGRAM_BINS] = 0;
    if (i == 0)
        state.faults = {NOWHERE, NOWHERE};
}

/* This must not look at faults.result, which faster blocks may be writing already. */
CBR_INLINE bool is_needed(int phase, const frame_plan &plan)
{
    switch (phase) {
    case CLEAR_AGAIN:
    case ACCUMULATE_AGAIN:
        return plan.faults.slot == NOWHERE &&
               (plan.mispredicted[FORCE] || plan.mispredicted[VIRIAL]);
    case CHECK_RANGE:
        return plan.faults.slot == NOWHERE && results_may_overflow(plan.scales);
    default:
        return true;
    }
}

template <assemble_outputs Outputs>
CBR_INLINE void run_phase(int phase, const assemble_launch &launch, const frame_view &frame,
                          frame_state &state, const frame_plan &plan)
{
    size_t frame_words = (size_t)frame.nall * ATOM_STRIDE(Outputs, LIMBS);
    frame_sums sums = {launch.sums + blockIdx.y * frame_words, state.tally.virial, plan.scales};
    switch (phase) {
    case PREPARE:
        clear_findings(state);
        clear_sums<Outputs>(frame, sums);
        take_sample<Outputs>(frame, state);
        break;
    case CLEAR_AGAIN:
        clear_sums<Outputs>(frame, sums);
        break;
    case ACCUMULATE:
    case ACCUMULATE_AGAIN:
        accumulate<Outputs>(frame, sums, state, phase == ACCUMULATE);
        break;
    case CHECK_RANGE:
        check_range<Outputs>(frame, sums, &state.faults.result);
        break;
    default:
        write_results<Outputs>(frame, sums, any_fault(plan.faults));
        if (thread_in_grid() == 0) {
            int32_t index = launch.frame_offset + launch.first_frame + blockIdx.y;
            record_fault(launch, explain_fault(&frame, index, plan.faults));
        }
    }
}

template <assemble_outputs Outputs> CBR_INLINE void assemble(const assemble_launch &launch)
{
    __shared__ frame_plan plan;
    frame_view frame = view_frame(&launch.args, launch.first_frame + blockIdx.y);
    frame_state &state = launch.states[blockIdx.y];

    bool plan_is_stale = launch.first_phase != PREPARE;
    for (int phase = launch.first_phase; phase <= launch.last_phase; phase++) {
        if (plan_is_stale)
            update_plan(plan, frame, state, phase > ACCUMULATE);
        plan_is_stale = false;
        if (!is_needed(phase, plan))
            continue;
        run_phase<Outputs>(phase, launch, frame, state, plan);
        if (phase < launch.last_phase)
            barrier_along_x(&state.barrier);
        plan_is_stale = true;
    }
}

/* The blocks that should fit a multiprocessor, which sets how many registers a thread gets. */
constexpr int RESIDENT_BLOCKS = LIMBS == 1 ? 3 : 2;

#define ASSEMBLE_KERNEL(name, outputs)                                           \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS) \
        name(const assemble_launch launch)                                       \
    {                                                                            \
        assemble<outputs>(launch);                                               \
    }

ASSEMBLE_KERNEL(assemble_force_only, FORCE_ONLY)
ASSEMBLE_KERNEL(assemble_total_virial, TOTAL_VIRIAL)
ASSEMBLE_KERNEL(assemble_atom_virials, ATOM_VIRIALS)
