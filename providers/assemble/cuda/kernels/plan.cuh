/* Each block derives the frame's scales from its frame_state. As all read the same numbers, all go
 * through the same phases. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_KERNELS_PLAN_CUH
#define PROVIDERS_ASSEMBLE_CUDA_KERNELS_PLAN_CUH

#include "providers/assemble/cuda/kernels/load.cuh"
#include "providers/assemble/cuda/launch.h"

struct frame_plan {
    fixed_scale scales[QUANTITIES];
    bool mispredicted[QUANTITIES];
    fault_places faults;
};

template <assemble_outputs Outputs>
CBR_INLINE void take_sample(const frame_view &frame, frame_state &state)
{
    for (uint32_t stratum = warp_in_block() * gridDim.x + blockIdx.x; stratum < SAMPLE_SIZE;
         stratum += gridDim.x * BLOCK_WARPS) {
        slot_entry entry = load_entry(frame, sampled_chunk(stratum, frame.chunks));
        slot_terms terms = evaluate(load_inputs<Outputs>(frame, entry));
        for (int quantity = 0; quantity < QUANTITIES; quantity++) {
            int level = warp_max(terms.levels[quantity]);
            if (lane_index() == 0)
                state.sample[quantity][stratum] = level;
        }
    }
}

CBR_INLINE int predict_bound(const uint16_t *sample, uint32_t chunks)
{
    int levels[SAMPLE_SIZE / WARP_SIZE];
    int top = 0;
    for (int i = 0; i < SAMPLE_SIZE / WARP_SIZE; i++) {
        levels[i] = __ldcg(sample + i * WARP_SIZE + lane_index());
        top = max(top, levels[i]);
    }
    top = warp_max(top);
    int weight = 0;
    for (int level : levels)
        weight += sample_weight(level, top);
    return predicted_bound(top, warp_sum(weight), chunks);
}

/* Returns the bound that follows from this lane's bins of the histogram. */
CBR_INLINE int bound_of_bins(const cbr_word *histogram)
{
    int bound = 0;
    for (int first = 0; first < USED_BINS; first += WARP_SIZE)
        bound =
            max(bound, bin_bound(__ldcg(histogram + first + lane_index()), first + lane_index()));
    return bound;
}

/* Each quantity has a warp, and the faults have one more, so that their loads overlap. */
CBR_INLINE void update_plan(frame_plan &plan, const frame_view &frame, const frame_state &state,
                            bool has_histogram)
{
    int quantity = warp_in_block();
    if (quantity < QUANTITIES) {
        int counted = has_histogram ? bound_of_bins(state.tally.histogram[quantity]) : 0;
        int predicted = predict_bound(state.sample[quantity], frame.chunks);
        int bound = has_histogram ? settled_bound(predicted, warp_max(counted)) : predicted;
        if (lane_index() == 0) {
            plan.scales[quantity] = scale_for(bound, frame.slots);
            plan.mispredicted[quantity] = bound != predicted;
        }
    } else if (threadIdx.x == QUANTITIES * WARP_SIZE && has_histogram) {
        plan.faults = {__ldcg(&state.faults.slot), __ldcg(&state.faults.result)};
    }
    __syncthreads();
}

#endif
