/* The pair loop. A warp has one cluster, whose eight i-atoms every lane reads from shared memory,
 * and whose forces every lane sums in registers. Each lane takes one j-atom at a time. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_PAIR_LOOP_CUH
#define PROVIDERS_MD_CUDA_KERNELS_PAIR_LOOP_CUH

#include "providers/md/common/pair.h"
#include "providers/md/cuda/kernels/cluster.cuh"

struct alignas(16) i_atom {
    rvec place; /* in nm from the pass's origin */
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
    point.place = fixed3_add(point.place, launch.space->images[entry >> SLOT_BITS].shift);
    return {slot, mask, point, launch.list.lj[slot]};
}

CBR_INLINE rvec fixed3_difference(md_fixed3 from, md_fixed3 to, float nm_per_fixed)
{
    return rvec_scale(rvec_of(float(int32_t(to.x - from.x)), float(int32_t(to.y - from.y)),
                              float(int32_t(to.z - from.z))),
                      nm_per_fixed);
}

template <bool TABLED>
CBR_INLINE md_lj_pair lj_of(const md_launch &launch, md_lj_params own, md_lj_params other,
                            float per_square)
{
    if (TABLED) {
        const float2 *row = reinterpret_cast<const float2 *>(launch.type_pairs);
        float2 pair = __ldg(&row[other.type * launch.type_count + own.type]);
        return tabled_lj(pair.x, pair.y, per_square);
    }
    float sigma = sigma_slope(other.mixed.size, launch.geometric) * own.mixed.size +
                  sigma_offset(other.mixed.size, launch.geometric);
    return mixed_lj(sigma, own.mixed.depth * other.mixed.depth, per_square);
}

/* Returns `value` if the i-atom is in the mask and within the cutoff, and otherwise zero. */
CBR_INLINE float if_it_counts(float value, uint32_t mask, int i_index, float square, float limit)
{
#ifdef __CUDA_ARCH__
    /* The compiler would spend five instructions on what follows. */
    asm("{ .reg .pred listed, counts; .reg .b32 bit;"
        "  and.b32 bit, %1, %2; setp.ne.u32 listed, bit, 0;"
        "  setp.lt.and.ftz.f32 counts, %3, %4, listed; selp.f32 %0, %0, 0f00000000, counts; }"
        : "+f"(value)
        : "r"(mask), "r"(1U << i_index), "f"(square), "f"(limit));
    return value;
#else
    return (mask >> i_index & 1) && square < limit ? value : 0;
#endif
}

/* Returns the force on the j-atom. Only the first WITH_LJ i-atoms feel Lennard-Jones. */
template <int VARIANT, bool TABLED, int WITH_LJ>
CBR_INLINE rvec compute_pairs(const md_launch &launch, i_cluster &own, const j_atom &other)
{
    rvec place = fixed3_difference(own.origin, other.point.place, own.nm_per_fixed);
    rvec reaction = {};
    float lennard_jones = 0;
    float coulomb = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        const i_atom atom = own.atoms[i];
        rvec apart = rvec_sub(atom.place, place);
        float square = rvec_dot(apart, apart);
        float per_r = rsqrtf(square);
        float charges = atom.charge * other.point.charge;
        md_pair pair = i < WITH_LJ
                           ? interact(&launch.law, VARIANT, square, per_r, charges,
                                      lj_of<TABLED>(launch, atom.lj, other.lj, per_r * per_r))
                           : coulomb_alone(&launch.law, VARIANT, square, per_r, charges);
        auto counted = [&](float value) {
            return if_it_counts(value, other.mask, i, square, launch.law.cutoff_squared);
        };
        if (VARIANT == PAIRS_WITH_ENERGY) {
            pair.f_over_r =
                launch.saturate ? saturated_f_over_r(pair.f_over_r, per_r) : pair.f_over_r;
            lennard_jones += counted(pair.lennard_jones);
            coulomb += counted(pair.coulomb);
        }
        float f_over_r = counted(pair.f_over_r);
        own.forces[i] = rvec_add_scaled(own.forces[i], apart, f_over_r);
        reaction = rvec_add_scaled(reaction, apart, -f_over_r);
    }
    if (VARIANT == PAIRS_WITH_ENERGY) {
        own.lennard_jones += lennard_jones;
        own.coulomb += coulomb;
    }
    return reaction;
}

CBR_INLINE void add_to_slot(const md_launch &launch, uint32_t slot, rvec force)
{
    if (force_size(force) != 0)
        add_words(sums_of_slot(launch, slot), SUM_GROUP,
                  checked_force(launch, force, launch.list.atoms[slot]));
}

template <int VARIANT, bool TABLED, int WITH_LJ>
CBR_INLINE void walk_row(const md_launch &launch, i_cluster &own)
{
    const md_list_arrays &list = launch.list;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        own.forces[i] = {};

    /* Entries are read a round ahead. Their atoms need not be: other warps hide that wait. */
    const uint32_t *entries = list.entries + own.start + lane_index();
    const uint8_t *masks = list.masks + own.start + lane_index();
    uint32_t entry = __ldcs(entries), mask = __ldcs(masks);
    for (int32_t left = own.length; left > 0; left -= WARP_SIZE) {
        j_atom other = fetch(launch, entry, mask & own.i_mask);
        entry = __ldcs(entries += WARP_SIZE);
        mask = __ldcs(masks += WARP_SIZE);
        /* This keeps the compiler from holding the i-atoms in 48 more registers. */
        __syncwarp();
        add_to_slot(launch, other.slot,
                    compute_pairs<VARIANT, TABLED, WITH_LJ>(launch, own, other));
    }
}

#endif
