/* A whole fitting net in one kernel, from the descriptors to the energies and back. A block keeps
 * its rows' activations in a tile of shared memory, and only the slopes go through global memory.
 *
 * The rows that fill up the last slab have descriptors of zero, and their results are dropped. The
 * padding's columns have scales of zero, which makes their activations and slopes zero. launch.h
 * names the parts. */
#include "providers/infer/cuda/kernels/strips.cuh"

/* The descriptors pass through the two halves of the tile in turn. Each half is fetched in parts,
 * between which the products go on, so that no step's weights wait behind a whole half. */
constexpr int HALF_COLUMNS = WIDEST_FUSED_LAYER / 2, PART_COLUMNS = HALF_COLUMNS / 2;

struct fused_block {
    const infer_launch &launch;
    const infer_layer *layers;
    int32_t hidden;
    int32_t first_row, rows, slabs;
    real *tile;
    stream_reader stream;
};

CBR_INLINE real *descriptors_of(const fused_block &block)
{
    return static_cast<real *>(block.launch.descriptors) +
           block.first_row * padded(block.layers->inputs);
}

CBR_INLINE own_pairs own_in_tile(const fused_block &block)
{
    return pairs_at(block.tile + own_strip() + column_in_strip(), TILE_STRIDE);
}

/* This lane's two of the model's numbers from `first` on, which are one for each column. */
CBR_INLINE real2 own_numbers(const fused_block &block, size_t first)
{
    const real *numbers = static_cast<const real *>(block.launch.model.numbers) + first;
    return *reinterpret_cast<const real2 *>(numbers + own_strip() + column_in_strip());
}

/* Only the lane that stores a slope reads it, so the slopes lie in the lanes' order. A lane's pairs
 * are FUSED_THREADS apart. */
CBR_INLINE real2 *own_slopes(const fused_block &block, int32_t index)
{
    const size_t tile = size_t(index) * gridDim.x + blockIdx.x;
    return static_cast<real2 *>(block.launch.slopes) +
           tile * block.launch.slabs * SLAB_PAIRS * FUSED_THREADS + threadIdx.x;
}

CBR_INLINE void fetch_part(const fused_block &block, int32_t first)
{
    constexpr int LOADS = PART_COLUMNS / LOAD_WIDTH;
    const int32_t inputs = block.layers->inputs, column = first + threadIdx.x % LOADS * LOAD_WIDTH;
    if (column >= int32_t(padded(inputs)))
        return;
    const int32_t bytes = max(min(inputs - column, LOAD_WIDTH), 0) * int32_t(sizeof(real));
#pragma unroll 1
    for (int32_t row = threadIdx.x / LOADS; row < block.slabs * SLAB_ROWS;
         row += FUSED_THREADS / LOADS)
        start_copy(block.tile + row * TILE_STRIDE + column % WIDEST_FUSED_LAYER,
                   descriptors_of(block) + row * padded(inputs) + column,
                   row < block.rows ? bytes : 0);
}

/* The fetching is a half ahead of the products, so the loop starts a half early. */
CBR_INLINE void multiply_descriptors(fused_block &block, strip &sums)
{
    const int32_t inputs = block.layers->inputs;
    const bool has_strip = own_strip() < block.layers->outputs;
    for (int32_t first = -HALF_COLUMNS; first < inputs; first += PART_COLUMNS) {
        if (first % HALF_COLUMNS == 0) {
            finish_copies();
            __syncthreads();
        }
        fetch_part(block, first + HALF_COLUMNS);
        if (first >= 0 && has_strip)
            add_to_strip(block.tile + first % WIDEST_FUSED_LAYER, block.slabs,
                         min(inputs - first, PART_COLUMNS), block.stream, sums);
    }
}

/* An unrolled loop over a strip would have dozens of copies of every activation. */
static __device__ __noinline__ dual activate_out_of_line(int activation, real z)
{
    return activate(activation, z);
}

CBR_INLINE void activate_strip(const fused_block &block, int32_t index, const strip &sums)
{
    const infer_layer layer = block.layers[index];
    if (own_strip() >= layer.outputs)
        return;
    const own_pairs values = own_in_tile(block);
    real2 *slopes = own_slopes(block, index);
    const real2 biases = own_numbers(block, layer.biases);
    const real2 scales = own_numbers(block, layer.scales);
    for_each_pair(block.slabs, [&](int i) {
        const dual x = activate_out_of_line(layer.activation, sums.pairs[i].x + biases.x);
        const dual y = activate_out_of_line(layer.activation, sums.pairs[i].y + biases.y);
        const real2 skipped = layer.skips ? pair_of(values, i) : real2{};
        pair_of(values, i) = {skipped.x + x.value * scales.x, skipped.y + y.value * scales.y};
        slopes[i * FUSED_THREADS] = {x.slope * scales.x, y.slope * scales.y};
    });
}

CBR_INLINE void run_forward(fused_block &block)
{
    for (int32_t index = 0; index < block.hidden; index++) {
        const infer_layer &layer = block.layers[index];
        strip sums = {};
        if (index == 0)
            multiply_descriptors(block, sums);
        else if (own_strip() < layer.outputs)
            add_to_strip(block.tile, block.slabs, layer.inputs, block.stream, sums);
        __syncthreads();
        activate_strip(block, index, sums);
        __syncthreads();
    }
}

/* Four lanes take a row through the last layer, and leave its slope in the row's spare bytes. */
CBR_INLINE void find_energies(const fused_block &block)
{
    static_assert(MOST_TILE_ROWS <= FUSED_THREADS / 4, "all rows are taken at once");
    const infer_layer &last = block.layers[block.hidden];
    const real *numbers = static_cast<const real *>(block.launch.model.numbers);
    const int32_t row = threadIdx.x / 4;
    if (row >= block.slabs * SLAB_ROWS)
        return;
    real *values = block.tile + row * TILE_STRIDE, sum = 0;
    for (int32_t column = lane_index() % 4; column < last.inputs; column += 4)
        sum += values[column] * numbers[last.transposed + column];
    sum += __shfl_xor_sync(ALL_LANES, sum, 1);
    sum += __shfl_xor_sync(ALL_LANES, sum, 2);
    const dual energy = finish_output(numbers, &last, 0, sum);
    if (lane_index() % 4 == 0)
        values[WIDEST_FUSED_LAYER] = energy.slope;
    if (lane_index() % 4 == 0 && row < block.rows)
        energy_of(block.launch, block.first_row + row) = energy.value;
}

CBR_INLINE strip last_gradients(const fused_block &block)
{
    const infer_layer &last = block.layers[block.hidden];
    strip gradients = {};
    if (own_strip() >= last.inputs)
        return gradients;
    const real2 weights = own_numbers(block, last.transposed);
    const own_pairs slopes = pairs_at(block.tile + WIDEST_FUSED_LAYER, TILE_STRIDE);
    for_each_pair(block.slabs, [&](int i) {
        const real slope = pair_of(slopes, i).x;
        gradients.pairs[i] = {weights.x * slope, weights.y * slope};
    });
    return gradients;
}

/* Takes the gradients by a layer's outputs through its activation, into the tile. */
CBR_INLINE void reverse_strip(const fused_block &block, int32_t index, const strip &gradients)
{
    if (own_strip() >= block.layers[index].outputs)
        return;
    const own_pairs by_sums = own_in_tile(block);
    const real2 *slopes = own_slopes(block, index);
    for_each_pair(block.slabs, [&](int i) {
        const real2 slope = slopes[i * FUSED_THREADS], gradient = gradients.pairs[i];
        pair_of(by_sums, i) = {slope.x * gradient.x, slope.y * gradient.y};
    });
}

/* The strip keeps the gradients by a layer's outputs, which are what a skip adds to its inputs'. */
CBR_INLINE void run_backward(fused_block &block)
{
    strip gradients = last_gradients(block);
    for (int32_t index = block.hidden - 1;; index--) {
        const infer_layer &layer = block.layers[index];
        reverse_strip(block, index, gradients);
        __syncthreads();
        if (index == 0)
            return;
        if (!layer.skips)
            gradients = {};
        if (own_strip() < layer.inputs)
            add_to_strip(block.tile, block.slabs, layer.outputs, block.stream, gradients);
        __syncthreads();
    }
}

CBR_INLINE void write_descriptor_gradients(fused_block &block)
{
    const int32_t inputs = block.layers->inputs, outputs = block.layers->outputs;
    for (int32_t column = own_strip(); column < inputs; column += WIDEST_FUSED_LAYER) {
        strip sums = {};
        add_to_strip(block.tile, block.slabs, outputs, block.stream, sums);
        const own_pairs gradients =
            pairs_at(descriptors_of(block) + column + column_in_strip(), int32_t(padded(inputs)));
        /* nvcc would make two stores of an assignment. */
        for_each_pair(block.slabs, [&](int i) {
            if (row_of_pair(i) < block.rows)
                __stcs(&pair_of(gradients, i), sums.pairs[i]);
        });
    }
}

/* Each type's rows of the chunk are divided into tiles, and the blocks take those in order. */
CBR_INLINE fused_block open_block(const infer_launch &launch)
{
    int32_t type = launch.type, tile = blockIdx.x;
    row_range of_type = rows_of_type(&launch, launch.frame.type_starts, type);
    while (tile >= tiles_of(&launch, of_type)) {
        tile -= tiles_of(&launch, of_type);
        of_type = rows_of_type(&launch, launch.frame.type_starts, ++type);
    }
    const infer_net &net = *fitting_net(&launch.model, type);
    const int32_t most_rows = launch.slabs * SLAB_ROWS,
                  first_row = of_type.begin + tile * most_rows;
    const int32_t rows = min(of_type.end - first_row, most_rows);
    char *rings = static_cast<char *>(dynamic_shared_memory());
    return {launch,
            launch.model.layers + net.first_layer,
            net.layer_count - 1,
            first_row,
            rows,
            (rows + SLAB_ROWS - 1) / SLAB_ROWS,
            reinterpret_cast<real *>(rings + RING_STEPS * STREAM_STEP_BYTES),
            open_stream(launch, type, rings)};
}

INFER_KERNEL(infer_fit, FUSED_THREADS, 1)
{
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
    fused_block block = open_block(launch);
    run_forward(block);
    find_energies(block);
    __syncthreads();
    if (launch.with_forces) {
        run_backward(block);
        write_descriptor_gradients(block);
    }
    finish_copies();
#endif
}
