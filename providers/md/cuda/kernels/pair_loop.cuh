/* The pair loop. A warp has one cluster, whose eight atoms every lane reads from shared memory, and
 * whose forces every lane sums in registers. Each lane takes one neighbour at a time. */
#ifndef PROVIDERS_CUDA_KERNELS_MD_PAIR_LOOP_CUH
#define PROVIDERS_CUDA_KERNELS_MD_PAIR_LOOP_CUH

#include "providers/md/common/pair.h"
#include "providers/md/cuda/kernels/cluster.cuh"

struct alignas(16) seated_atom {
    rvec place; /* in nm from the pass's origin */
    float charge;
    md_traits traits;
    int32_t slot;
    bool in_pass;
};

struct neighbour {
    uint32_t slot, mask;
    md_point point;
    md_traits traits;
};

struct cluster_in_hand {
    size_t start; /* of the row */
    int32_t length;
    float nm_per_quantum;
    md_quanta origin;
    uint32_t seats;     /* in this pass */
    seated_atom *atoms; /* by seat */
    rvec forces[CLUSTER_ATOMS];
    double lennard_jones, coulomb;
};

CBR_INLINE neighbour fetch(const md_launch &launch, uint32_t entry, uint32_t mask)
{
    uint32_t slot = entry & SLOT_MASK;
    md_point point = launch.list.points[slot];
    point.place = quanta_add(point.place, launch.space->images[entry >> SLOT_BITS].shift);
    return {slot, mask, point, launch.list.traits[slot]};
}

CBR_INLINE rvec way_between(md_quanta from, md_quanta to, float nm_per_quantum)
{
    return rvec_scale(rvec_of(float(int32_t(to.x - from.x)), float(int32_t(to.y - from.y)),
                              float(int32_t(to.z - from.z))),
                      nm_per_quantum);
}

template <bool TABLED>
CBR_INLINE md_dispersion dispersion_of(const md_launch &launch, md_traits own, md_traits other,
                                       float per_square)
{
    if (TABLED) {
        const float2 *row = reinterpret_cast<const float2 *>(launch.type_pairs);
        float2 pair = __ldg(&row[other.type * launch.type_count + own.type]);
        return tabled_dispersion(pair.x, pair.y, per_square);
    }
    float sigma = sigma_slope(other.mixed.size, launch.geometric) * own.mixed.size +
                  sigma_offset(other.mixed.size, launch.geometric);
    return mixed_dispersion(sigma, own.mixed.depth * other.mixed.depth, per_square);
}

/* `value` if the seat is in the mask and the pair within the cutoff, and otherwise zero. */
CBR_INLINE float if_it_counts(float value, uint32_t mask, int seat, float square, float limit)
{
#ifdef __CUDA_ARCH__
    /* The compiler would spend five instructions on what follows. */
    asm("{ .reg .pred listed, counts; .reg .b32 bit;"
        "  and.b32 bit, %1, %2; setp.ne.u32 listed, bit, 0;"
        "  setp.lt.and.ftz.f32 counts, %3, %4, listed; selp.f32 %0, %0, 0f00000000, counts; }"
        : "+f"(value)
        : "r"(mask), "r"(1U << seat), "f"(square), "f"(limit));
    return value;
#else
    return (mask >> seat & 1) && square < limit ? value : 0;
#endif
}

/* Returns the force on the neighbour. Only the first DISPERSIVE seats feel Lennard-Jones. */
template <int VARIANT, bool TABLED, int DISPERSIVE>
CBR_INLINE rvec meet(const md_launch &launch, cluster_in_hand &own, const neighbour &other)
{
    rvec place = way_between(own.origin, other.point.place, own.nm_per_quantum);
    rvec reaction = {};
    float lennard_jones = 0;
    float coulomb = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        const seated_atom atom = own.atoms[i];
        rvec apart = rvec_sub(atom.place, place);
        float square = rvec_dot(apart, apart);
        float per_r = rsqrtf(square);
        float charges = atom.charge * other.point.charge;
        md_pair pair =
            i < DISPERSIVE
                ? interact(&launch.law, VARIANT, square, per_r, charges,
                           dispersion_of<TABLED>(launch, atom.traits, other.traits, per_r * per_r))
                : coulomb_alone(&launch.law, VARIANT, square, per_r, charges);
        auto counted = [&](float value) {
            return if_it_counts(value, other.mask, i, square, launch.law.cutoff_squared);
        };
        if (VARIANT == PAIRS_WITH_ENERGY) {
            pair.push = launch.saturate ? saturated_push(pair.push, per_r) : pair.push;
            lennard_jones += counted(pair.lennard_jones);
            coulomb += counted(pair.coulomb);
        }
        float push = counted(pair.push);
        own.forces[i] = rvec_add_scaled(own.forces[i], apart, push);
        reaction = rvec_add_scaled(reaction, apart, -push);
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
                  admitted_force(launch, force, launch.list.atoms[slot]));
}

template <int VARIANT, bool TABLED, int DISPERSIVE>
CBR_INLINE void walk_row(const md_launch &launch, cluster_in_hand &own)
{
    const md_list_arrays &list = launch.list;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        own.forces[i] = {};

    /* Entries are read a round ahead. Other warps hide the wait for their atoms. */
    const uint32_t *entries = list.entries + own.start + lane_index();
    const uint8_t *masks = list.masks + own.start + lane_index();
    uint32_t entry = __ldcs(entries), mask = __ldcs(masks);
    for (int32_t left = own.length; left > 0; left -= WARP_SIZE) {
        neighbour other = fetch(launch, entry, mask & own.seats);
        entry = __ldcs(entries += WARP_SIZE);
        mask = __ldcs(masks += WARP_SIZE);
        /* Keeps the compiler from holding the seats in 48 more registers. */
        __syncwarp();
        add_to_slot(launch, other.slot, meet<VARIANT, TABLED, DISPERSIVE>(launch, own, other));
    }
}

#endif
