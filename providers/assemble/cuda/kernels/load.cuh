/* A lane reads one slot of a chunk. Loads are kept apart from their use, so that the next chunk is
 * in flight while this one is scattered. A register spill undoes that: check -Xptxas -v. */
#ifndef PROVIDERS_ASSEMBLE_CUDA_KERNELS_LOAD_CUH
#define PROVIDERS_ASSEMBLE_CUDA_KERNELS_LOAD_CUH

#include "providers/assemble/common/frame.h"
#include "providers/runtime/cuda/grid.cuh"

static_assert(CHUNK_SIZE == WARP_SIZE, "a lane takes one slot of a chunk");

constexpr int MAX_WIDTH = CUBRIDGE_VARIANT_A;

struct slot_entry {
    uint64_t slot;
    uint32_t centre;
    int32_t neighbour;
    bool exists; /* false past the end of the row or the frame */
};

/* Whatever is not read is zero, and so adds nothing. */
struct slot_inputs {
    real net_deriv[MAX_WIDTH];
    real in_deriv[3 * MAX_WIDTH];
    real rij[3];
};

/* Inputs are read once. Streaming loads leave the L2 cache to the sums. */
template <int Count> CBR_INLINE void load_scalars(real *to, const real *from)
{
    for (int i = 0; i < Count; i++)
        to[i] = __ldcs(from + i);
}

template <int Count> CBR_INLINE void load_vectors(float *to, const float *from)
{
    for (int i = 0; i < Count; i += 4) {
        float4 vector = __ldcs((const float4 *)(from + i));
        memcpy(to + i, &vector, sizeof vector);
    }
}

template <int Count> CBR_INLINE void load_vectors(double *to, const double *from)
{
    for (int i = 0; i < Count; i += 2) {
        double2 vector = __ldcs((const double2 *)(from + i));
        to[i] = vector.x;
        to[i + 1] = vector.y;
    }
}

CBR_INLINE slot_entry load_entry(const frame_view &frame, uint32_t chunk)
{
    slot_entry entry = {0, 0, -1, false};
    if (chunk < frame.chunks) {
        chunk_span span = locate_chunk(&frame, chunk);
        entry.slot = span.first_slot + lane_index();
        entry.centre = span.centre;
        entry.exists = lane_index() < span.length;
    }
    if (entry.exists)
        entry.neighbour = __ldcs(frame.nlist + entry.slot);
    return entry;
}

template <assemble_outputs Outputs>
CBR_INLINE slot_inputs load_inputs(const frame_view &frame, const slot_entry &entry)
{
    slot_inputs inputs = {};
    bool occupied = entry.neighbour >= 0;
    if (occupied || (entry.exists && !frame.skip_empty)) {
        const real *net_deriv = frame.net_deriv + entry.slot * frame.width;
        const real *in_deriv = frame.in_deriv + entry.slot * frame.width * 3;
        if (frame.width == CUBRIDGE_VARIANT_R) {
            load_scalars<1>(inputs.net_deriv, net_deriv);
            load_scalars<3>(inputs.in_deriv, in_deriv);
        } else if (((uintptr_t)frame.net_deriv | (uintptr_t)frame.in_deriv) % 16 == 0) {
            load_vectors<MAX_WIDTH>(inputs.net_deriv, net_deriv);
            load_vectors<3 * MAX_WIDTH>(inputs.in_deriv, in_deriv);
        } else {
            load_scalars<MAX_WIDTH>(inputs.net_deriv, net_deriv);
            load_scalars<3 * MAX_WIDTH>(inputs.in_deriv, in_deriv);
        }
    }
    if (Outputs != FORCE_ONLY && occupied)
        load_scalars<3>(inputs.rij, frame.rij + entry.slot * 3);
    return inputs;
}

CBR_INLINE slot_terms evaluate(const slot_inputs &inputs)
{
    return evaluate_slot(inputs.net_deriv, inputs.in_deriv, inputs.rij, MAX_WIDTH);
}

#endif
