/* The embedding, fused with the descriptor on the way in and with the slots' gradients on the way
 * back, so that its outputs are never stored.
 *
 * A lane has four adjacent outputs, and the warp takes the slots one after another. Slots are
 * sorted by distance, so many in a row share an interval, whose terms then stay in registers. */
#include "common.cuh"

constexpr int OUTPUTS_AT_ONCE = 4 * WARP_SIZE;

/* The quintics of a lane's outputs, from `first` on. */
struct held_terms {
    quartet terms[TABLE_TERMS];
    int32_t interval;
    int32_t first;
};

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

CBR_INLINE void hold_terms(const infer_launch &launch, const infer_net &net,
                           const slot_input &input, held_terms &held)
{
    size_t stride = padded(launch.model.width);
    if (input.interval == OFF_TABLE) {
        hold_exact_terms(launch, net, input.argument, held);
    } else if (input.interval != held.interval && size_t(held.first) < stride) {
        const real *terms = table_row(&launch.model, &net, input.interval) + held.first;
        UNROLLED
        for (int term = 0; term < TABLE_TERMS; term++)
            held.terms[term] = *reinterpret_cast<const quartet *>(terms + term * stride);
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

/* Each lane prepares one slot from `first` on, for all to read. */
CBR_INLINE const slot_input *share_inputs(const infer_launch &launch, const section_view &view,
                                          int32_t first, int32_t count)
{
    __shared__ slot_input inputs[INFER_WARPS][WARP_SIZE];
    const real *ways = static_cast<const real *>(launch.ways) + 3 * view.first_slot;
    __syncwarp();
    if (lane_index() < count)
        inputs[warp_index()][lane_index()] = input_of(&launch.model, &view.section, &view.net,
                                                      first + lane_index(), view.filled, ways);
    __syncwarp();
    return inputs[warp_index()];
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

CBR_INLINE void add_section(const infer_launch &launch, const section_view &view,
                            int32_t first_output, quartet (&sums)[4])
{
    slot_range range = slots_that_count(&view.section, view.filled);
    held_terms held = {{}, OFF_TABLE, first_output};
    for (int32_t first = range.begin; first < range.end; first += WARP_SIZE) {
        int32_t count = min(WARP_SIZE, range.end - first);
        const slot_input *inputs = share_inputs(launch, view, first, count);
        for (int32_t i = 0; i < count; i++) {
            const slot_input input = inputs[i];
            hold_terms(launch, view.net, input, held);
            UNROLLED
            for (int k = 0; k < 4; k++)
                quartet_add_scaled(&sums[k], input.row, held_output(held, k, input.across).value);
        }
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

/* Adds one pass of outputs to the gradients of `count` slots' rows. */
CBR_INLINE void add_row_gradients(const infer_launch &launch, const section_view &view,
                                  const slot_input *inputs, int32_t count, int32_t first_output,
                                  const quartet *by_moments, quartet *by_rows)
{
    held_terms held = {{}, OFF_TABLE, first_output};
    quartet by_own[4];
    UNROLLED
    for (int k = 0; k < 4; k++)
        by_own[k] =
            first_output + k < launch.model.width ? by_moments[first_output + k] : quartet{};
    const real per_step = real(view.net.per_step);
    for (int32_t i = 0; i < count; i++) {
        const slot_input input = inputs[i];
        hold_terms(launch, view.net, input, held);
        quartet parts = {};
        real by_argument = 0;
        UNROLLED
        for (int k = 0; k < 4; k++) {
            sloped output = held_output(held, k, input.across);
            quartet_add_scaled(&parts, by_own[k], output.value);
            by_argument += output.slope * quartet_dot(by_own[k], input.row);
        }
        parts.at[0] += by_argument * per_step;
        real sum = sum_across_lanes(parts);
        if (lane_index() % 8 == 0)
            by_rows[i].at[lane_index() / 8] += sum;
    }
}

CBR_INLINE void pull_back_section(const infer_launch &launch, const section_view &view,
                                  const quartet *by_moments)
{
    __shared__ quartet gradients[INFER_WARPS][WARP_SIZE];
    quartet *by_rows = gradients[warp_index()];
    for (int32_t first = 0; first < view.filled; first += WARP_SIZE) {
        int32_t count = min(WARP_SIZE, view.filled - first);
        by_rows[lane_index()] = {};
        const slot_input *inputs = share_inputs(launch, view, first, count);
        for (int32_t pass = 0; pass < launch.model.width; pass += OUTPUTS_AT_ONCE)
            add_row_gradients(launch, view, inputs, count, pass + 4 * lane_index(), by_moments,
                              by_rows);
        __syncwarp();
        if (lane_index() >= count)
            continue;
        int32_t slot = first + lane_index();
        size_t at = view.first_slot + size_t(slot);
        pull_on_centre(&launch.model, statistics_of(&launch.model, &view.section, slot),
                       static_cast<const real *>(launch.ways) + 3 * at, by_rows[lane_index()],
                       static_cast<real *>(launch.pulls) + 3 * at);
        static_cast<real *>(launch.factors)[at] = 1;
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
    for (int32_t m = lane_index(); m < model.width; m += WARP_SIZE)
        by_moments[m] = moment_gradient(&model, moments, descriptor_of(launch, own), m);
    __syncwarp();
    for (int32_t type = 0; type < model.type_count; type++)
        if (own.sections[type].pairing == CUBRIDGE_DP_PAIRED)
            pull_back_section(launch, view_section(launch, own, type), by_moments);
}
