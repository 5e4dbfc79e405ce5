/* The fused fitting net's weights, in the order in which its lanes need them.
 *
 * A warp makes one strip of each product's columns, so it alone needs that strip's weights. They
 * lie in one stream for the whole net, there and back, which the warp can fetch ahead without
 * regard to where a layer ends. */
#ifndef PROVIDERS_INFER_CUDA_KERNELS_STREAMS_CUH
#define PROVIDERS_INFER_CUDA_KERNELS_STREAMS_CUH

#include "providers/infer/cuda/kernels/common.cuh"
#include "providers/infer/cuda/kernels/hopper.cuh"

/* Four lanes share a row of a product's input, and one load by each brings the terms of a step. */
constexpr int STEP_TERMS = 4 * LOAD_WIDTH;

CBR_INLINE int32_t own_strip()
{
    return warp_in_block() * STRIP_COLUMNS;
}

/* A lane has this column of its warp's strip, and the next. */
CBR_INLINE int32_t column_in_strip()
{
    return lane_index() / 4 * 2;
}

CBR_INLINE int32_t term_in_step()
{
    return lane_index() % 4 * LOAD_WIDTH;
}

/* A lane's weights for a step, by term and then by column. */
struct step_weights {
    loaded_reals halves[2];
};

/* A step of all the streams has every thread's first half, and then every second. */
constexpr int STEP_LOADS = 2 * FUSED_THREADS;
static_assert(STEP_LOADS * sizeof(loaded_reals) == STREAM_STEP_BYTES, "the host counts in these");

/* Returns the stream's new end. */
CBR_INLINE loaded_reals *append_product(loaded_reals *end, const real *weights, int32_t terms,
                                        int32_t columns)
{
    for (int32_t strip = own_strip(); strip < columns; strip += WIDEST_FUSED_LAYER) {
        for (int32_t first = 0; first < int32_t(padded(terms)); first += STEP_TERMS) {
            UNROLLED
            for (int i = 0; i < 2 * LOAD_WIDTH; i++) {
                size_t term = size_t(first + term_in_step() + i / 2);
                size_t at = term * padded(columns) + size_t(strip + column_in_strip() + i % 2);
                end[i / LOAD_WIDTH * FUSED_THREADS].at[i % LOAD_WIDTH] =
                    term < size_t(terms) ? weights[at] : 0;
            }
            end += STEP_LOADS;
        }
    }
    return end;
}

CBR_INLINE loaded_reals *own_stream(const infer_launch &launch, int32_t type)
{
    char *first = launch.streams.first + type * launch.streams.bytes_a_type;
    return reinterpret_cast<loaded_reals *>(first) + threadIdx.x;
}

/* A block lays out the streams of one type's net. */
INFER_KERNEL(infer_make_streams, FUSED_THREADS)
{
    const infer_net &net = *fitting_net(&launch.model, int32_t(blockIdx.x));
    const infer_layer *first = launch.model.layers + net.first_layer, *layer = first;
    const real *numbers = static_cast<const real *>(launch.model.numbers);
    loaded_reals *end = own_stream(launch, blockIdx.x);
    for (; layer < first + net.layer_count - 1; layer++)
        end = append_product(end, numbers + layer->weights, layer->inputs, layer->outputs);
    while (layer > first) {
        layer--;
        end = append_product(end, numbers + layer->transposed, layer->outputs, layer->inputs);
    }
}

/* Each thread has the next steps of its own stream on their way to a ring in shared memory. */
struct stream_reader {
    const loaded_reals *next;
    loaded_reals *ring;
    int32_t place; /* of the oldest step */
};

CBR_INLINE void fetch_step(stream_reader &reader)
{
    UNROLLED
    for (int half = 0; half < 2; half++)
        start_copy(reader.ring + reader.place + half * FUSED_THREADS,
                   reader.next + half * FUSED_THREADS, sizeof(loaded_reals));
    end_group_of_copies();
    reader.next += STEP_LOADS;
    reader.place = (reader.place + STEP_LOADS) & (RING_STEPS * STEP_LOADS - 1);
}

CBR_INLINE stream_reader open_stream(const infer_launch &launch, int32_t type, void *rings)
{
    stream_reader reader = {own_stream(launch, type),
                            static_cast<loaded_reals *>(rings) + threadIdx.x, 0};
    UNROLLED
    for (int step = 0; step < RING_STEPS; step++)
        fetch_step(reader);
    return reader;
}

CBR_INLINE step_weights read_step(stream_reader &reader)
{
    finish_all_groups_but<RING_STEPS - 1>();
    const loaded_reals *oldest = reader.ring + reader.place;
    const step_weights weights = {{oldest[0], oldest[FUSED_THREADS]}};
    fetch_step(reader);
    return weights;
}

#endif
