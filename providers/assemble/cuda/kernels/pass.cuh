/* The pass over a frame's slots. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_KERNELS_PASS_CUH
#define PROVIDERS_ASSEMBLE_CUDA_KERNELS_PASS_CUH

#include "providers/assemble/cuda/kernels/scatter.cuh"
#include "providers/assemble/cuda/launch.h"

/* A warp's part of the frame_tally. */
struct warp_tally {
    enum { HISTOGRAM = 0, TOTAL = QUANTITIES * USED_BINS, WORDS = TOTAL + LIMBS * VIRIAL_VALUES };
    cbr_word words[WORDS];
};

static_assert((int)warp_tally::WORDS <= BLOCK_THREADS, "a thread merges one word of the tallies");

/* In each round a frame's blocks take consecutive chunks, which keeps their sums in cache. A
 * block's warps change places, or one could be left with the empty end of every row. */
CBR_INLINE uint32_t chunk_in_round(uint32_t round)
{
    return (round * gridDim.x + blockIdx.x) * BLOCK_WARPS + (warp_in_block() + round) % BLOCK_WARPS;
}

CBR_INLINE void count_chunk(warp_tally &tally, const slot_terms &terms)
{
    int force = warp_max(terms.levels[FORCE]);
    int virial = warp_max(terms.levels[VIRIAL]);
    int quantity = lane_index();
    if (quantity < QUANTITIES)
        add_to_histogram(tally.words + warp_tally::HISTOGRAM + quantity * USED_BINS,
                         quantity == FORCE ? force : virial);
}

/* Terms beyond a predicted bound saturate, but the histogram then has the sums made again. */
template <assemble_outputs Outputs>
CBR_INLINE void sum_chunks(const frame_view &frame, const frame_sums &sums, pair_queue &queue,
                           warp_tally &tally, cbr_word *faulty_slot)
{
    chunk_scatter<Outputs> pairs(queue, sums);
    virial_total total;
    uint32_t per_round = gridDim.x * BLOCK_WARPS;
    uint32_t rounds = (frame.chunks + per_round - 1) / per_round;

    slot_entry entry = load_entry(frame, chunk_in_round(0));
    slot_entry next = load_entry(frame, chunk_in_round(1));
    slot_inputs inputs = load_inputs<Outputs>(frame, entry);
    for (uint32_t round = 0; round < rounds; round++) {
        slot_terms terms = evaluate(inputs);
        if (slot_is_faulty(&frame, &terms, entry.neighbour)) {
            atomicMin(faulty_slot, entry.slot);
            terms.levels[FORCE] = terms.levels[VIRIAL] = 0;
        }
        bool adds = pairs.enqueue(terms, entry.neighbour);
        uint32_t centre = entry.centre;

        entry = next;
        inputs = load_inputs<Outputs>(frame, entry);
        next = load_entry(frame, chunk_in_round(round + 2));

        if (adds) {
            count_chunk(tally, terms);
            if (Outputs == TOTAL_VIRIAL)
                total.add(terms, sums.scales[VIRIAL]);
            pairs.scatter(centre);
        }
    }
    if (Outputs == TOTAL_VIRIAL)
        total.store(tally.words + warp_tally::TOTAL);
    if (Outputs == ATOM_VIRIALS)
        pairs.store_virial(tally.words + warp_tally::TOTAL);
}

CBR_INLINE void merge_tallies(const warp_tally *tallies, frame_tally &into, bool fill_histogram)
{
    int word = threadIdx.x;
    if (word >= warp_tally::WORDS)
        return;
    cbr_word sum = 0;
    for (int warp = 0; warp < BLOCK_WARPS; warp++)
        sum += tallies[warp].words[word];
    if (sum == 0)
        return;
    if (word >= warp_tally::TOTAL)
        add_to_global(&into.virial[word - warp_tally::TOTAL], sum);
    else if (fill_histogram)
        add_to_global(&into.histogram[word / USED_BINS][word % USED_BINS], sum);
}

template <assemble_outputs Outputs>
CBR_INLINE void accumulate(const frame_view &frame, const frame_sums &sums, frame_state &state,
                           bool fill_histogram)
{
    __shared__ pair_queue queues[BLOCK_WARPS];
    __shared__ warp_tally tallies[BLOCK_WARPS];

    warp_tally &tally = tallies[warp_in_block()];
    for (int word = lane_index(); word < warp_tally::WORDS; word += WARP_SIZE)
        tally.words[word] = 0;
    __syncwarp();
    sum_chunks<Outputs>(frame, sums, queues[warp_in_block()], tally, &state.faults.slot);
    __syncthreads();
    merge_tallies(tallies, state.tally, fill_histogram);
}

#endif
