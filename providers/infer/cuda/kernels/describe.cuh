/* From a centre's row to its descriptor. The embedding's outputs are never stored. */
#include "providers/infer/cuda/kernels/tables.cuh"

/* The first warp gets the sum of what the lanes of one index have. */
template <typename Team> CBR_INLINE real4 sum_across_warps(real4 own)
{
    if (Team::WARPS == 1)
        return own;
    __shared__ real4 parts[Team::WARPS][WARP_SIZE];
    Team::sync();
    parts[Team::warp()][lane_index()] = own;
    Team::sync();
    for (int warp = 1; Team::warp() == 0 && warp < Team::WARPS; warp++)
        real4_add_scaled(&own, parts[warp][lane_index()], 1);
    return own;
}

template <typename Team>
CBR_INLINE void sum_moments(const infer_launch &launch, const centre_view &own,
                            int32_t first_output)
{
    const infer_model &model = launch.model;
    real4 sums[4] = {};
    for (int32_t first = 0, count = 1; first < count; first += Team::SIZE) {
        slot_place place = locate_slot<false>(model, own.row, first + Team::rank());
        count = place.count;
        slot_share share = share_slots<Team, false>(launch, own.row, first, place);
        for_each_slot(model, share, first_output,
                      [&](const shared_slot &slot, const dual *outputs) {
                          const real4 row = slot.row;
                          UNROLLED
                          for (int k = 0; k < 4; k++)
                              real4_add_scaled(&sums[k], row, outputs[k].value);
                      });
    }
    UNROLLED
    for (int k = 0; k < 4; k++) {
        real4 mean = {};
        real4_add_scaled(&mean, sum_across_warps<Team>(sums[k]), 1 / real(model.slots));
        if (Team::warp() == 0 && own_output(first_output, k) < model.width)
            own.moments[own_output(first_output, k)] = mean;
    }
}

template <typename Team> CBR_INLINE void describe(const infer_launch &launch)
{
    const infer_model &model = launch.model;
    const centre_view own = view_centre<Team>(launch);
    for (int32_t first = 0; first < model.width; first += OUTPUTS_AT_ONCE)
        sum_moments<Team>(launch, own, first);
    Team::sync();
    if (Team::warp() == 0)
        write_descriptor(view_descriptor<Team>(model, own), own.descriptor);
}

TEAM_KERNELS(infer_describe, describe, CBR_PRECISION == 32 ? 6 : 4)
