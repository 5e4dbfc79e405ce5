/* The embedding, fused with the descriptor on the way in and with the slots' gradients on the way
 * back, so that its outputs are never stored.
 *
 * A lane has four adjacent outputs, and the warp takes the slots one after another. Slots are
 * sorted by distance, so many in a row share an interval, whose terms then stay in registers. */
#include "providers/infer/cuda/kernels/common.cuh"

constexpr int OUTPUTS_AT_ONCE = 4 * WARP_SIZE;

/* The quintics of a lane's outputs, from `first` on. */
struct held_terms {
    quartet terms[TABLE_TERMS];
    int32_t interval;
    int32_t first;
    const char *table; /* at those outputs; a lane that has none reads the last, in vain */
    unsigned term_bytes;
};

CBR_INLINE held_terms hold_nothing(const infer_model &model, const infer_net &net, int32_t first)
{
    int32_t stride = int32_t(padded(model.width));
    const real *table = table_row(&model, &net, 0) + min(first, stride - 4);
    unsigned term_bytes = unsigned(stride) * unsigned(sizeof(real));
    return {{}, OFF_TABLE, first, reinterpret_cast<const char *>(table), term_bytes};
}

CBR_INLINE const sloped *embed_exactly(const infer_model &model, const infer_net &net, real input,
                                       sloped *scratch)
{
    sloped *from = scratch, *to = scratch + model.widest_layer;
    __syncwarp();
    if (lane_index() == 0)
        from[0] = sloped_of(input, 1);
    for (int32_t i = 0; i < net.layer_count; i++) {
        const infer_layer *layer = &model.layers[net.first_layer + i];
        __syncwarp();
        for (int32_t output = lane_index(); output < layer->outputs; output += WARP_SIZE)
            to[output] =
                embedding_output(static_cast<const real *>(model.numbers), layer, output, from);
        sloped *done = to;
        to = from;
        from = done;
    }
    __syncwarp();
    return from;
}

/* Off the table, the exact outputs become a straight line that is read at its start. */
CBR_INLINE void hold_exact_terms(const infer_launch &launch, const infer_net &net, real argument,
                                 held_terms &held)
{
    const infer_model &model = launch.model;
    sloped *scratch =
        static_cast<sloped *>(launch.exact) + size_t(own_row()) * 2 * size_t(model.widest_layer);
    const sloped *outputs = embed_exactly(model, net, argument, scratch);
    UNROLLED
    for (int k = 0; k < 4; k++) {
        sloped output = held.first + k < model.width ? outputs[held.first + k] : sloped{};
        UNROLLED
        for (int term = 0; term < TABLE_TERMS; term++)
            held.terms[term].at[k] = term == 0   ? output.value
                                     : term == 1 ? output.slope / real(net.per_step)
                                                 : 0;
    }
}

/* The loops over slots are compiled twice, which keeps the rare exact path out of the usual one. */
template <bool ALL_ON_TABLE>
CBR_INLINE void hold_terms(const infer_launch &launch, const infer_net &net,
                           const slot_input &input, held_terms &held)
{
    if (!ALL_ON_TABLE && input.interval == OFF_TABLE) {
        hold_exact_terms(launch, net, input.argument, held);
    } else if (input.interval != held.interval) {
        const char *terms =
            held.table + size_t(unsigned(input.interval)) * (TABLE_TERMS * held.term_bytes);
        UNROLLED
        for (int term = 0; term < TABLE_TERMS; term++, terms += held.term_bytes)
            held.terms[term] = *reinterpret_cast<const quartet *>(terms);
    }
    held.interval = input.interval;
}

CBR_INLINE sloped held_output(const held_terms &held, int k, real across)
{
    real terms[TABLE_TERMS];
    UNROLLED
    for (int term = 0; term < TABLE_TERMS; term++)
        terms[term] = held.terms[term].at[k];
    return quintic(terms, 1, across);
}

/* One section of a centre's row. */
struct section_view {
    infer_section section;
    infer_net net;
    int32_t filled;
    size_t first_slot;
};

CBR_INLINE section_view view_section(const infer_launch &launch, const centre_view &own,
                                     int32_t type)
{
    const infer_section &section = own.sections[type];
    return {section, launch.model.nets[section.net], own.filled[type],
            own.first_slot + size_t(section.first)};
}

struct slot_batch {
    const slot_input *inputs;
    int32_t count;
    bool all_on_table;
};

/* Each lane prepares one slot from `first` on, for all to read. */
CBR_INLINE slot_batch share_inputs(const infer_launch &launch, const section_view &view,
                                   int32_t first, int32_t end)
{
    __shared__ slot_input inputs[INFER_WARPS][WARP_SIZE];
    const real *ways = static_cast<const real *>(launch.slots.ways) + 3 * view.first_slot;
    slot_input own = {};
    if (first + lane_index() < end)
        own = input_of(&launch.model, &view.section, &view.net, first + lane_index(), view.filled,
                       ways);
    __syncwarp();
    inputs[warp_in_block()][lane_index()] = own;
    __syncwarp();
    return {inputs[warp_in_block()], min(WARP_SIZE, end - first),
            __all_sync(ALL_LANES, own.interval != OFF_TABLE) != 0};
}

CBR_INLINE quartet *moments_of(const infer_launch &launch, const centre_view &own)
{
    return static_cast<quartet *>(launch.moments) + own.row * 2 * padded(launch.model.width);
}

CBR_INLINE real *descriptor_of(const infer_launch &launch, const centre_view &own)
{
    return static_cast<real *>(launch.descriptors) +
           own.row * padded(launch.model.width * launch.model.axis);
}

template <bool ALL_ON_TABLE>
CBR_INLINE void add_batch(const infer_launch &launch, const infer_net &net, const slot_batch &batch,
                          int32_t first_output, quartet (&sums)[4])
{
    held_terms held = hold_nothing(launch.model, net, first_output);
    for (const slot_input *next = batch.inputs; next < batch.inputs + batch.count; next++) {
        const slot_input input = *next;
        hold_terms<ALL_ON_TABLE>(launch, net, input, held);
        UNROLLED
        for (int k = 0; k < 4; k++)
            quartet_add_scaled(&sums[k], input.row, held_output(held, k, input.across).value);
    }
}

CBR_INLINE void add_section(const infer_launch &launch, const section_view &view,
                            int32_t first_output, quartet (&sums)[4])
{
    slot_range range = slots_that_count(&view.section, view.filled);
    for (int32_t first = range.begin; first < range.end; first += WARP_SIZE) {
        slot_batch batch = share_inputs(launch, view, first, range.end);
        if (batch.all_on_table)
            add_batch<true>(launch, view.net, batch, first_output, sums);
        else
            add_batch<false>(launch, view.net, batch, first_output, sums);
    }
}

INFER_KERNEL(infer_describe)
{
    if (own_row() >= launch.rows)
        return;
    const infer_model &model = launch.model;
    const centre_view own = view_centre(launch);
    quartet *moments = moments_of(launch, own);
    for (int32_t pass = 0; pass < model.width; pass += OUTPUTS_AT_ONCE) {
        int32_t first = pass + 4 * lane_index();
        quartet sums[4] = {};
        for (int32_t type = 0; type < model.type_count; type++)
            add_section(launch, view_section(launch, own, type), first, sums);
        UNROLLED
        for (int k = 0; k < 4; k++) {
            quartet mean = {};
            quartet_add_scaled(&mean, sums[k], 1 / real(model.slots));
            if (first + k < model.width)
                moments[first + k] = mean;
        }
    }
    __syncwarp();

    real *descriptor = descriptor_of(launch, own);
    int32_t m = lane_index() / model.axis, n = lane_index() % model.axis;
    const int32_t m_step = WARP_SIZE / model.axis, n_step = WARP_SIZE % model.axis;
    for (int32_t i = lane_index(); m < model.width; i += WARP_SIZE) {
        descriptor[i] = quartet_dot(moments[m], moments[n]);
        n += n_step;
        m += m_step + (n >= model.axis);
        n -= n >= model.axis ? model.axis : 0;
    }
}

/* Leaves the sum of component c in lanes 8 c to 8 c + 7. Partners swap halves, so that each of the
 * first exchanges also halves what is left to exchange. */
CBR_INLINE real sum_across_lanes(quartet parts)
{
    bool upper = lane_index() & 16;
    real even = (upper ? parts.at[2] : parts.at[0]) +
                __shfl_xor_sync(ALL_LANES, upper ? parts.at[0] : parts.at[2], 16);
    real odd = (upper ? parts.at[3] : parts.at[1]) +
               __shfl_xor_sync(ALL_LANES, upper ? parts.at[1] : parts.at[3], 16);
    upper = lane_index() & 8;
    real sum = (upper ? odd : even) + __shfl_xor_sync(ALL_LANES, upper ? even : odd, 8);
    UNROLLED
    for (int distance = 4; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, distance);
    return sum;
}

CBR_INLINE void add_across_lanes(quartet parts, bool counts, real *own_component)
{
    real sum = sum_across_lanes(parts);
    if (counts && lane_index() % 8 == 0)
        *own_component += sum;
}

/* Adds one pass of outputs to the gradients of the batch's rows. A slot's parts are summed while
 * the next slot's terms are on their way. */
template <bool ALL_ON_TABLE>
CBR_INLINE void add_row_gradients(const infer_launch &launch, const infer_net &net,
                                  const slot_batch &batch, int32_t first_output,
                                  const quartet *by_moments, quartet *by_rows)
{
    held_terms held = hold_nothing(launch.model, net, first_output);
    quartet by_own[4];
    UNROLLED
    for (int k = 0; k < 4; k++)
        by_own[k] =
            first_output + k < launch.model.width ? by_moments[first_output + k] : quartet{};
    const real per_step = real(net.per_step);
    real *own_component = &by_rows->at[lane_index() / 8];
    quartet parts = {};
    for (int32_t i = 0; i < batch.count; i++) {
        const slot_input input = batch.inputs[i];
        hold_terms<ALL_ON_TABLE>(launch, net, input, held);
        add_across_lanes(parts, i > 0, own_component + 4 * max(i - 1, 0));
        parts = {};
        real by_argument = 0;
        UNROLLED
        for (int k = 0; k < 4; k++) {
            sloped output = held_output(held, k, input.across);
            quartet_add_scaled(&parts, by_own[k], output.value);
            by_argument += output.slope * quartet_dot(by_own[k], input.row);
        }
        parts.at[0] += by_argument * per_step;
    }
    add_across_lanes(parts, true, own_component + 4 * (batch.count - 1));
}

CBR_INLINE void pull_back_section(const infer_launch &launch, const section_view &view,
                                  const quartet *by_moments)
{
    __shared__ quartet gradients[INFER_WARPS][WARP_SIZE];
    quartet *by_rows = gradients[warp_in_block()];
    for (int32_t first = 0; first < view.filled; first += WARP_SIZE) {
        by_rows[lane_index()] = {};
        slot_batch batch = share_inputs(launch, view, first, view.filled);
        for (int32_t pass = 0; pass < launch.model.width; pass += OUTPUTS_AT_ONCE) {
            int32_t output = pass + 4 * lane_index();
            if (batch.all_on_table)
                add_row_gradients<true>(launch, view.net, batch, output, by_moments, by_rows);
            else
                add_row_gradients<false>(launch, view.net, batch, output, by_moments, by_rows);
        }
        __syncwarp();
        if (lane_index() >= batch.count)
            continue;
        int32_t slot = first + lane_index();
        size_t at = view.first_slot + size_t(slot);
        pull_on_centre(&launch.model, statistics_of(&launch.model, &view.section, slot),
                       static_cast<const real *>(launch.slots.ways) + 3 * at, by_rows[lane_index()],
                       static_cast<real *>(launch.slots.pulls) + 3 * at);
        static_cast<real *>(launch.slots.factors)[at] = 1;
    }
}

INFER_KERNEL(infer_pull_back)
{
    if (own_row() >= launch.rows)
        return;
    const infer_model &model = launch.model;
    const centre_view own = view_centre(launch);
    quartet *moments = moments_of(launch, own);
    quartet *by_moments = moments + padded(model.width);
    /* The first few read a column of the descriptor's gradients, which the others bring to cache.
     */
    for (int32_t m = model.width / WARP_SIZE * WARP_SIZE + lane_index(); m >= 0; m -= WARP_SIZE)
        if (m < model.width)
            by_moments[m] = moment_gradient(&model, moments, descriptor_of(launch, own), m);
    __syncwarp();
    for (int32_t type = 0; type < model.type_count; type++)
        if (own.sections[type].pairing == CUBRIDGE_DP_PAIRED)
            pull_back_section(launch, view_section(launch, own, type), by_moments);
}
