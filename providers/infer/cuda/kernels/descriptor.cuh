/* One warp's pass over a descriptor, which is D[m][n] = moments[m] . moments[n], for n < axis.
 *
 * A few adjacent lanes share a row, and each keeps to four columns, so the warp reads or writes
 * whole lines. The moments pass through shared memory, since the tables have driven them out of the
 * cache. */
#ifndef PROVIDERS_INFER_CUDA_KERNELS_DESCRIPTOR_CUH
#define PROVIDERS_INFER_CUDA_KERNELS_DESCRIPTOR_CUH

#include "providers/infer/cuda/kernels/common.cuh"

/* This takes the usual embedding of 100 at once, and still leaves most of the cache to the tables.
 */
constexpr int MOMENT_TILE = 112;

/* With no more columns than this, a warp has four rows or more in hand. */
constexpr int COLUMNS_AT_ONCE = WARP_SIZE;

struct descriptor_view {
    int32_t width, axis;
    const real4 *moments;
    real4 *tile;
};

struct own_columns {
    int32_t lanes; /* that share a row; a power of two */
    int32_t first, count;
    real4 moments[4];
};

CBR_INLINE own_columns take_columns(const descriptor_view &view, int32_t from)
{
    own_columns own = {1, 0, 0, {}};
    while (4 * own.lanes < min(view.axis, COLUMNS_AT_ONCE))
        own.lanes *= 2;
    own.first = from + 4 * (lane_index() & (own.lanes - 1));
    own.count = view.axis - own.first;
    UNROLLED
    for (int k = 0; k < 4; k++)
        if (k < own.count)
            own.moments[k] = view.moments[own.first + k];
    return own;
}

/* Calls visit(first, end) with the moments from `first` up to `end` in the tile. */
template <typename Visitor>
CBR_INLINE void for_each_tile(const descriptor_view &view, Visitor visit)
{
    for (int32_t first = 0; first < view.width; first += MOMENT_TILE) {
        const int32_t end = min(first + MOMENT_TILE, view.width);
        __syncwarp();
        UNROLLED
        for (int32_t i = 0; i < MOMENT_TILE; i += WARP_SIZE)
            if (first + i + lane_index() < end)
                view.tile[i + lane_index()] = view.moments[first + i + lane_index()];
        __syncwarp();
        visit(first, end);
    }
}

/* A row is aligned for one access only if its length is a multiple of four. */
CBR_INLINE real4 read_columns(const descriptor_view &view, const real *row, const own_columns &own)
{
    if (view.axis % 4 == 0 && own.count > 0)
        return *reinterpret_cast<const real4 *>(row + own.first);
    real4 values = {};
    UNROLLED
    for (int k = 0; k < 4; k++)
        if (k < own.count)
            values.at[k] = row[own.first + k];
    return values;
}

CBR_INLINE void write_columns(const descriptor_view &view, real *row, const own_columns &own,
                              real4 values)
{
    if (view.axis % 4 == 0 && own.count > 0) {
        *reinterpret_cast<real4 *>(row + own.first) = values;
        return;
    }
    UNROLLED
    for (int k = 0; k < 4; k++)
        if (k < own.count)
            row[own.first + k] = values.at[k];
}

CBR_INLINE void write_descriptor(const descriptor_view &view, real *descriptor)
{
    for (int32_t from = 0; from < view.axis; from += COLUMNS_AT_ONCE) {
        const own_columns own = take_columns(view, from);
        for_each_tile(view, [&](int32_t first, int32_t end) {
            for (int32_t m = first + lane_index() / own.lanes; m < end;
                 m += WARP_SIZE / own.lanes) {
                const real4 moment = view.tile[m - first];
                real4 values;
                UNROLLED
                for (int k = 0; k < 4; k++)
                    values.at[k] = real4_dot(moment, own.moments[k]);
                write_columns(view, descriptor + m * view.axis, own, values);
            }
        });
    }
}

/* Every lane gets the sum of those whose indices differ from its own in bits `lowest` up to `end`.
 */
CBR_INLINE real4 sum_of_lanes(real4 own, int32_t lowest, int32_t end)
{
    for (int32_t distance = lowest; distance < end; distance *= 2) {
        UNROLLED
        for (int c = 0; c < 4; c++)
            own.at[c] += __shfl_xor_sync(ALL_LANES, own.at[c], distance);
    }
    return own;
}

/* The energy's gradients by the sums whose means are the moments. Each component has a row. */
struct moment_gradients {
    real *rows;
    size_t stride;
    real scale;
};

CBR_INLINE void add_to_gradient(const moment_gradients &gradients, int32_t m, real4 part,
                                bool is_first)
{
    real *first = gradients.rows + m;
    UNROLLED
    for (int c = 0; c < 4; c++) {
        if (is_first)
            first[c * gradients.stride] = part.at[c] * gradients.scale;
        else
            first[c * gradients.stride] += part.at[c] * gradients.scale;
    }
}

/* The gradient by moments[m] has a part from row m of that by D, and for the first few a part from
 * column m. This adds the rows' parts of one tile, and sums those of the lane's columns. */
CBR_INLINE void reverse_rows(const descriptor_view &view, const real *by_descriptor,
                             const own_columns &own, int32_t first, int32_t end,
                             const moment_gradients &gradients, real4 (&column_parts)[4])
{
    constexpr int IN_FLIGHT = CBR_PRECISION == 32 ? 7 : 4; /* loads, as registers allow */
    const int32_t step = WARP_SIZE / own.lanes, own_row = lane_index() / own.lanes;
    for (int32_t from = first; from < end; from += IN_FLIGHT * step) {
        real4 by_columns[IN_FLIGHT];
        UNROLLED
        for (int i = 0; i < IN_FLIGHT; i++) {
            const int32_t m = min(from + i * step + own_row, end - 1);
            by_columns[i] = read_columns(view, by_descriptor + m * view.axis, own);
        }
        UNROLLED
        for (int i = 0; i < IN_FLIGHT; i++) {
            const int32_t m = from + i * step + own_row;
            const real4 moment = m < end ? view.tile[m - first] : real4{};
            real4 part = {};
            UNROLLED
            for (int k = 0; k < 4; k++) {
                real4_add_scaled(&part, own.moments[k], by_columns[i].at[k]);
                real4_add_scaled(&column_parts[k], moment, by_columns[i].at[k]);
            }
            part = sum_of_lanes(part, 1, own.lanes);
            if (m < end && own.first % COLUMNS_AT_ONCE == 0)
                add_to_gradient(gradients, m, part, own.first == 0);
        }
    }
}

CBR_INLINE void reverse_descriptor(const descriptor_view &view, const real *by_descriptor,
                                   const moment_gradients &gradients)
{
    for (int32_t from = 0; from < view.axis; from += COLUMNS_AT_ONCE) {
        const own_columns own = take_columns(view, from);
        real4 column_parts[4] = {};
        for_each_tile(view, [&](int32_t first, int32_t end) {
            reverse_rows(view, by_descriptor, own, first, end, gradients, column_parts);
        });
        /* The lanes of the first four rows finish a column each. */
        const int32_t own_row = lane_index() / own.lanes;
        real4 part = {};
        UNROLLED
        for (int k = 0; k < 4; k++) {
            const real4 sum = sum_of_lanes(column_parts[k], own.lanes, WARP_SIZE);
            part = k == own_row ? sum : part;
        }
        __syncwarp();
        if (own_row < min(own.count, 4))
            add_to_gradient(gradients, own.first + own_row, part, false);
    }
}

#endif
