/* The pair loop. A warp has one cluster, whose eight i-atoms every lane reads from shared memory,
 * and whose forces every lane sums in registers. Each lane takes one j-atom at a time. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_PAIR_LOOP_CUH
#define PROVIDERS_MD_CUDA_KERNELS_PAIR_LOOP_CUH

#include "providers/md/cuda/kernels/cluster.cuh"

struct alignas(16) i_atom {
    rvec position; /* in nm from the pass's origin */
    float charge;
    md_lj_params lj;
    int32_t slot;
    bool in_pass;
};

struct j_atom {
    uint32_t slot, mask;
    md_posq point;
    md_lj_params lj;
};

struct i_cluster {
    size_t start; /* of the row */
    int32_t length;
    float nm_per_fixed;
    md_fixed3 origin;
    uint32_t i_mask; /* the i-atoms of this pass */
    i_atom *atoms;   /* in the order of order_i_atoms() */
    rvec forces[CLUSTER_ATOMS];
    double lennard_jones, coulomb;
};

CBR_INLINE j_atom fetch(const md_launch &launch, uint32_t entry, uint32_t mask)
{
    uint32_t slot = entry & SLOT_MASK;
    md_posq point = launch.list.posq[slot];
    point.position = fixed3_add(point.position, launch.space->images[entry >> SLOT_BITS].shift);
    return {slot, mask, point, launch.list.lj[slot]};
}

template <int FORM>
CBR_INLINE md_lj_pair lj_of(const md_launch &launch, md_lj_params own, md_lj_params other,
                            float inv_r)
{
    if (FORM != LJ_MIXED) {
        const float2 *row = reinterpret_cast<const float2 *>(launch.type_pairs);
        float2 pair = __ldg(&row[other.type * launch.type_count + own.type]);
        return tabled_lj(&launch.law, FORM, pair.x, pair.y, inv_r);
    }
    float sigma = sigma_slope(other.mixed.sigma_part, launch.geometric) * own.mixed.sigma_part +
                  sigma_offset(other.mixed.sigma_part, launch.geometric);
    return mixed_lj(sigma, own.mixed.epsilon_part * other.mixed.epsilon_part, inv_r * inv_r);
}

/* Returns `value` if the i-atom is in the mask and within the cutoff, and otherwise zero. */
CBR_INLINE float masked(float value, uint32_t mask, int i_index, float r2, float limit)
{
#ifdef __CUDA_ARCH__
    /* The compiler would spend five instructions on what follows. */
    asm("{ .reg .pred listed, counts; .reg .b32 bit;"
        "  and.b32 bit, %1, %2; setp.ne.u32 listed, bit, 0;"
        "  setp.lt.and.ftz.f32 counts, %3, %4, listed; selp.f32 %0, %0, 0f00000000, counts; }"
        : "+f"(value)
        : "r"(mask), "r"(1U << i_index), "f"(r2), "f"(limit));
    return value;
#else
    return (mask >> i_index & 1) && r2 < limit ? value : 0;
#endif
}

/* Returns the force on the j-atom. Only the first WITH_LJ i-atoms feel Lennard-Jones. */
template <int VARIANT, int FORM, int WITH_LJ>
CBR_INLINE rvec compute_pairs(const md_launch &launch, i_cluster &own, const j_atom &other)
{
    rvec position = fixed3_difference(own.origin, other.point.position, own.nm_per_fixed);
    rvec j_force = {};
    float lennard_jones = 0;
    float coulomb = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        const i_atom atom = own.atoms[i];
        rvec dr = rvec_sub(atom.position, position);
        float r2 = rvec_dot(dr, dr);
        float inv_r = rsqrtf(r2);
        md_pair pair =
            i < WITH_LJ
                ? interact(&launch.law, VARIANT, r2, inv_r, atom.charge, other.point.charge,
                           lj_of<FORM>(launch, atom.lj, other.lj, inv_r))
                : coulomb_alone(&launch.law, VARIANT, r2, inv_r, atom.charge, other.point.charge);
        auto counted = [&](float value) {
            return masked(value, other.mask, i, r2, launch.law.cutoff_squared);
        };
        if (VARIANT == PAIRS_WITH_ENERGY && launch.saturate)
            pair.f_over_r = saturated_f_over_r(pair.f_over_r, inv_r);
        if (VARIANT & WITH_ENERGY) {
            lennard_jones += counted(pair.lennard_jones);
            coulomb += counted(pair.coulomb);
        }
        float f_over_r = counted(pair.f_over_r);
        own.forces[i] = rvec_add_scaled(own.forces[i], dr, f_over_r);
        j_force = rvec_add_scaled(j_force, dr, -f_over_r);
    }
    if (VARIANT & WITH_ENERGY) {
        own.lennard_jones += lennard_jones;
        own.coulomb += coulomb;
    }
    return j_force;
}

template <int VARIANT, int FORM, int WITH_LJ>
CBR_INLINE void walk_row(const md_launch &launch, i_cluster &own)
{
    const md_list_arrays &list = launch.list;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        own.forces[i] = {};

    /* The next j-atom is asked for before the atomics, so that its loads do not queue behind them.
     */
    const uint32_t *entries = list.entries + own.start + lane_index();
    const uint8_t *masks = list.masks + own.start + lane_index();
    j_atom other = fetch(launch, __ldcs(entries), __ldcs(masks) & own.i_mask);
    for (int32_t left = own.length; left > 0; left -= WARP_SIZE) {
        uint32_t entry = __ldcs(entries += WARP_SIZE), mask = __ldcs(masks += WARP_SIZE);
        /* This keeps the compiler from holding the i-atoms in 48 more registers. */
        __syncwarp();
        rvec j_force = compute_pairs<VARIANT, FORM, WITH_LJ>(launch, own, other);
        uint32_t slot = other.slot;
        other = fetch(launch, left > WARP_SIZE ? entry : 0, mask & own.i_mask);
        if (!(VARIANT & WITHOUT_FORCES))
            add_to_slot(launch, slot, j_force);
    }
}

#endif
