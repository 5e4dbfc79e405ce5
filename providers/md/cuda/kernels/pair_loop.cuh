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
    uint32_t slot = opaque(entry & SLOT_MASK);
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

/* Adds a pair's force to both its atoms, if it is in the mask and within the cutoff. */
CBR_INLINE void push_if_counted(uint32_t mask, int i_index, float r2, float limit, float f_over_r,
                                rvec dr, rvec &i_force, rvec &j_force)
{
#ifdef __CUDA_ARCH__
    /* The compiler would spend three more instructions on what follows. */
    asm("{ .reg .pred listed, counts; .reg .b32 bit; .reg .f32 minus;"
        "  and.b32 bit, %6, %7; setp.ne.u32 listed, bit, 0;"
        "  setp.lt.and.ftz.f32 counts, %8, %9, listed; neg.ftz.f32 minus, %10;"
        "  @counts fma.rn.ftz.f32 %0, %11, %10, %0; @counts fma.rn.ftz.f32 %3, %11, minus, %3;"
        "  @counts fma.rn.ftz.f32 %1, %12, %10, %1; @counts fma.rn.ftz.f32 %4, %12, minus, %4;"
        "  @counts fma.rn.ftz.f32 %2, %13, %10, %2; @counts fma.rn.ftz.f32 %5, %13, minus, %5; }"
        : "+f"(i_force.x), "+f"(i_force.y), "+f"(i_force.z), "+f"(j_force.x), "+f"(j_force.y),
          "+f"(j_force.z)
        : "r"(mask), "r"(1U << i_index), "f"(r2), "f"(limit), "f"(f_over_r), "f"(dr.x), "f"(dr.y),
          "f"(dr.z));
#else
    if ((mask >> i_index & 1) && r2 < limit) {
        i_force = rvec_add_scaled(i_force, dr, f_over_r);
        j_force = rvec_add_scaled(j_force, dr, -f_over_r);
    }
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
        float limit = launch.law.cutoff_squared;
        if (VARIANT == PAIRS_WITH_ENERGY && launch.saturate)
            pair.f_over_r = saturated_f_over_r(pair.f_over_r, inv_r);
        if (VARIANT & WITH_ENERGY) {
            bool counts = bool(other.mask & 1U << i) & (r2 < limit);
            lennard_jones += counts ? pair.lennard_jones : 0;
            coulomb += counts ? pair.coulomb : 0;
        }
        push_if_counted(other.mask, i, r2, limit, pair.f_over_r, dr, own.forces[i], j_force);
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
    for (uint32_t next = WARP_SIZE; next < uint32_t(own.length) + WARP_SIZE; next += WARP_SIZE) {
        uint32_t entry = __ldcs(entries + opaque(next)), mask = __ldcs(masks + opaque(next));
        /* This keeps the compiler from holding the i-atoms in 48 more registers. */
        __syncwarp();
        rvec j_force = compute_pairs<VARIANT, FORM, WITH_LJ>(launch, own, other);
        uint32_t slot = other.slot;
        other = fetch(launch, entry, mask & own.i_mask);
        if (!(VARIANT & WITHOUT_FORCES))
            add_to_slot(launch, slot, j_force);
    }
}

#endif
