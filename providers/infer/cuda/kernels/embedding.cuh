/* The embedding, fused with the descriptor on the way in and with the slots' gradients on the way
 * back, so that its outputs are never stored.
 *
 * A lane has four adjacent outputs, and the warp takes the slots one after another. Slots are
 * sorted by distance, so many in a row share an interval, whose terms then stay in registers. */
#include "providers/infer/cuda/kernels/common.cuh"

constexpr int OUTPUTS_AT_ONCE = 4 * WARP_SIZE;

/* The quintics of a lane's outputs, from `first` on. */
struct held_terms {
    real4 terms[TABLE_TERMS];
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

CBR_INLINE const dual *embed_exactly(const infer_model &model, const infer_net &net, real input,
                                     dual *scratch)
{
    dual *from = scratch, *to = scratch + model.widest_layer;
    __syncwarp();
    if (lane_index() == 0)
        from[0] = dual_of(input, 1);
    for (int32_t i = 0; i < net.layer_count; i++) {
        const infer_layer *layer = &model.layers[net.first_layer + i];
        __syncwarp();
        for (int32_t output = lane_index(); output < layer->outputs; output += WARP_SIZE)
            to[output] =
                embedding_output(static_cast<const real *>(model.numbers), layer, output, from);
        dual *done = to;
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
    dual *scratch =
        static_cast<dual *>(launch.exact) + size_t(own_row()) * 2 * size_t(model.widest_layer);
    const dual *outputs = embed_exactly(model, net, argument, scratch);
    UNROLLED
    for (int k = 0; k < 4; k++) {
        dual output = held.first + k < model.width ? outputs[held.first + k] : dual{};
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
            held.terms[term] = *reinterpret_cast<const real4 *>(terms);
    }
    held.interval = input.interval;
}

CBR_INLINE dual held_output(const held_terms &held, int k, real across)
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
    const real *rijs = static_cast<const real *>(launch.slots.rijs) + 3 * view.first_slot;
    slot_input own = {};
    if (first + lane_index() < end)
        own = input_of(&launch.model, &view.section, &view.net, first + lane_index(), view.filled,
                       rijs);
    __syncwarp();
    inputs[warp_in_block()][lane_index()] = own;
    __syncwarp();
    return {inputs[warp_in_block()], min(WARP_SIZE, end - first),
            __all_sync(ALL_LANES, own.interval != OFF_TABLE) != 0};
}

CBR_INLINE real4 *moments_of(const infer_launch &launch, const centre_view &own)
{
    return static_cast<real4 *>(launch.moments) + own.row * 2 * padded(launch.model.width);
}

CBR_INLINE real *descriptor_of(const infer_launch &launch, const centre_view &own)
{
    return static_cast<real *>(launch.descriptors) +
           own.row * padded(launch.model.width * launch.model.axis);
}

template <bool ALL_ON_TABLE>
CBR_INLINE void add_batch(const infer_launch &launch, const infer_net &net, const slot_batch &batch,
                          int32_t first_output, real4 (&sums)[4])
{
    held_terms held = hold_nothing(launch.model, net, first_output);
    for (const slot_input *next = batch.inputs; next < batch.inputs + batch.count; next++) {
        const slot_input input = *next;
        hold_terms<ALL_ON_TABLE>(launch, net, input, held);
        UNROLLED
        for (int k = 0; k < 4; k++)
            real4_add_scaled(&sums[k], input.row, held_output(held, k, input.across).value);
    }
}

CBR_INLINE void add_section(const infer_launch &launch, const section_view &view,
                            int32_t first_output, real4 (&sums)[4])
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
    real4 *moments = moments_of(launch, own);
    for (int32_t pass = 0; pass < model.width; pass += OUTPUTS_AT_ONCE) {
        int32_t first = pass + 4 * lane_index();
        real4 sums[4] = {};
        for (int32_t type = 0; type < model.type_count; type++)
            add_section(launch, view_section(launch, own, type), first, sums);
        UNROLLED
        for (int k = 0; k < 4; k++) {
            real4 mean = {};
            real4_add_scaled(&mean, sums[k], 1 / real(model.slots));
            if (first + k < model.width)
                moments[first + k] = mean;
        }
    }
    __syncwarp();

    real *descriptor = descriptor_of(launch, own);
    int32_t m = lane_index() / model.axis, n = lane_index() % model.axis;
    const int32_t m_step = WARP_SIZE / model.axis, n_step = WARP_SIZE % model.axis;
    for (int32_t i = lane_index(); m < model.width; i += WARP_SIZE) {
        descriptor[i] = real4_dot(moments[m], moments[n]);
        n += n_step;
        m += m_step + (n >= model.axis);
        n -= n >= model.axis ? model.axis : 0;
    }
}

/* Leaves the sum of component c in lanes 8 c to 8 c + 7. Partners swap halves, so that each of the
 * first exchanges also halves what is left to exchange. */
CBR_INLINE real sum_across_lanes(real4 parts)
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

CBR_INLINE void add_across_lanes(real4 parts, bool counts, real *own_component)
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
                                  const real4 *by_moments, real4 *by_rows)
{
    held_terms held = hold_nothing(launch.model, net, first_output);
    real4 by_own[4];
    UNROLLED
    for (int k = 0; k < 4; k++)
        by_own[k] = first_output + k < launch.model.width ? by_moments[first_output + k] : real4{};
    const real per_step = real(net.per_step);
    real *own_component = &by_rows->at[lane_index() / 8];
    real4 parts = {};
    for (int32_t i = 0; i < batch.count; i++) {
        const slot_input input = batch.inputs[i];
        hold_terms<ALL_ON_TABLE>(launch, net, input, held);
        add_across_lanes(parts, i > 0, own_component + 4 * max(i - 1, 0));
        parts = {};
        real by_argument = 0;
        UNROLLED
        for (int k = 0; k < 4; k++) {
            dual output = held_output(held, k, input.across);
            real4_add_scaled(&parts, by_own[k], output.value);
            by_argument += output.slope * real4_dot(by_own[k], input.row);
        }
        parts.at[0] += by_argument * per_step;
    }
    add_across_lanes(parts, true, own_component + 4 * (batch.count - 1));
}

CBR_INLINE void backpropagate_section(const infer_launch &launch, const section_view &view,
                                      const real4 *by_moments)
{
    __shared__ real4 gradients[INFER_WARPS][WARP_SIZE];
    real4 *by_rows = gradients[warp_in_block()];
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
        slot_gradient(&launch.model, statistics_of(&launch.model, &view.section, slot),
                      static_cast<const real *>(launch.slots.rijs) + 3 * at, by_rows[lane_index()],
                      static_cast<real *>(launch.slots.gradients) + 3 * at);
        static_cast<real *>(launch.slots.factors)[at] = 1;
    }
}

INFER_KERNEL(infer_backpropagate)
{
    if (own_row() >= launch.rows)
        return;
    const infer_model &model = launch.model;
    const centre_view own = view_centre(launch);
    real4 *moments = moments_of(launch, own);
    real4 *by_moments = moments + padded(model.width);
    /* The first few read a column of the descriptor's gradients, which the others have cached. */
    for (int32_t m = model.width / WARP_SIZE * WARP_SIZE + lane_index(); m >= 0; m -= WARP_SIZE)
        if (m < model.width)
            by_moments[m] = moment_gradient(&model, moments, descriptor_of(launch, own), m);
    __syncwarp();
    for (int32_t type = 0; type < model.type_count; type++)
        if (own.sections[type].pairing == CUBRIDGE_DP_PAIRED)
            backpropagate_section(launch, view_section(launch, own, type), by_moments);
}
