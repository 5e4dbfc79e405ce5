/* The pair loop. A warp has one cluster, of which every lane holds all eight atoms in registers.
 * Each lane takes one neighbour at a time, so the inner loop touches neither memory nor another
 * lane. */
#include "common.cuh"
#include "common/md/pair.h"

/* On a multiprocessor. More would leave too few registers for the cluster and the loads ahead. */
constexpr int PAIR_BLOCKS = 6;

struct neighbour {
    uint32_t slot, mask;
    md_point point;
    md_traits traits;
};

/* Forces are in kJ/mol/nm times the quanta in a nm, until they are added to the sums. */
struct cluster_in_hand {
    md_point points[CLUSTER_ATOMS];
    md_traits traits[CLUSTER_ATOMS];
    rvec forces[CLUSTER_ATOMS];
    float nm_per_quantum;
    double lennard_jones, coulomb;
};

struct listed {
    uint32_t entry, mask;
};

/* Past the end of the row, it is slot 0 with an empty mask. */
CBR_INLINE listed read_row(const md_list_arrays &list, size_t start, int32_t index, int32_t length)
{
    if (index >= length)
        return {};
    return {__ldg(&list.entries[start + index]), __ldg(&list.masks[start + index])};
}

CBR_INLINE neighbour fetch(const md_launch &launch, listed item)
{
    uint32_t slot = item.entry & SLOT_MASK;
    neighbour other = {slot, item.mask, launch.list.points[slot], launch.list.traits[slot]};
    other.point.place =
        quanta_add(other.point.place, launch.space->images[item.entry >> SLOT_BITS].shift);
    return other;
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

/* Returns the force on the neighbour. */
template <int VARIANT, bool TABLED>
CBR_INLINE rvec meet(const md_launch &launch, cluster_in_hand &own, const neighbour &other)
{
    rvec reaction = {};
    float lennard_jones = 0;
    float coulomb = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        md_quanta from = other.point.place, to = own.points[i].place;
        rvec apart = rvec_of(float(int32_t(to.x - from.x)), float(int32_t(to.y - from.y)),
                             float(int32_t(to.z - from.z)));
        float square = rvec_dot(apart, apart) * (own.nm_per_quantum * own.nm_per_quantum);
        float per_r = rsqrtf(square);
        md_pair pair =
            interact(&launch.law, VARIANT, square, per_r, own.points[i].charge * other.point.charge,
                     dispersion_of<TABLED>(launch, own.traits[i], other.traits, per_r * per_r));
        bool counts = ((other.mask & 1U << i) != 0) & (square < launch.law.cutoff_squared);
        if (VARIANT == PAIRS_WITH_ENERGY) {
            pair.push = launch.saturate ? saturated_push(pair.push, per_r) : pair.push;
            lennard_jones += counts ? pair.lennard_jones : 0;
            coulomb += counts ? pair.coulomb : 0;
        }
        float push = counts ? pair.push : 0;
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
        add_words(launch.pair_sums + slot, launch.list.slot_capacity,
                  admitted_force(launch, force, launch.list.atoms[slot]));
}

CBR_INLINE rvec from_partner(rvec value, int distance)
{
    value.x = __shfl_xor_sync(ALL_LANES, value.x, distance);
    value.y = __shfl_xor_sync(ALL_LANES, value.y, distance);
    value.z = __shfl_xor_sync(ALL_LANES, value.z, distance);
    return value;
}

/* Leaves atom i's sum in lanes 4 i to 4 i + 3. Partners swap halves, so that each exchange also
 * halves what is left to exchange. */
CBR_INLINE rvec sum_across_lanes(rvec (&forces)[CLUSTER_ATOMS])
{
    UNROLLED
    for (int round = 0; round < 3; round++) {
        int half = CLUSTER_ATOMS / 2 >> round;
        bool upper = lane_index() & 4 * half;
        UNROLLED
        for (int i = 0; i < CLUSTER_ATOMS / 2; i++) {
            if (i >= half)
                continue;
            rvec low = forces[i], high = forces[i + half];
            forces[i] = rvec_add(upper ? high : low, from_partner(upper ? low : high, 4 * half));
        }
    }
    rvec sum = rvec_add(forces[0], from_partner(forces[0], 2));
    return rvec_add(sum, from_partner(sum, 1));
}

template <int VARIANT, bool TABLED>
CBR_INLINE void add_row(const md_launch &launch, int32_t cluster)
{
    const md_list_arrays &list = launch.list;
    int32_t first_slot = cluster * CLUSTER_ATOMS;
    int32_t length = list.lengths[cluster];
    size_t start = size_t(cluster) * size_t(list.row_capacity);
    cluster_in_hand own = {};
    own.nm_per_quantum = 1 / float(launch.space->cells.quanta_per_nm);
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        own.points[i] = list.points[first_slot + i];
        own.traits[i] = list.traits[first_slot + i];
    }

    /* An entry is read two rounds ahead and its atom one, so that neither load is waited for. */
    neighbour next = fetch(launch, read_row(list, start, lane_index(), length));
    listed after_next = read_row(list, start, WARP_LANES + lane_index(), length);
    for (int32_t done = 0; done < length; done += WARP_LANES) {
        neighbour other = next;
        next = fetch(launch, after_next);
        after_next = read_row(list, start, done + 2 * WARP_LANES + lane_index(), length);
        rvec reaction = meet<VARIANT, TABLED>(launch, own, other);
        add_to_slot(launch, other.slot, rvec_scale(reaction, own.nm_per_quantum));
    }

    rvec force = rvec_scale(sum_across_lanes(own.forces), own.nm_per_quantum);
    if (lane_index() % 4 == 0)
        add_to_slot(launch, uint32_t(first_slot + lane_index() / 4), force);
    if (VARIANT == PAIRS_WITH_ENERGY) {
        /* Unlike its slots, a cluster's first atom is the same on every run. */
        double *partial = launch.partial_energies + list.atoms[first_slot];
        double lennard_jones = warp_sum(own.lennard_jones);
        double coulomb = warp_sum(own.coulomb);
        if (lane_index() == 0) {
            partial[launch.segment_starts[LENNARD_JONES_SEGMENT]] = lennard_jones;
            partial[launch.segment_starts[COULOMB_SEGMENT]] = coulomb;
        }
    }
}

template <int VARIANT, bool TABLED> CBR_INLINE void add_pairs(const md_launch &launch)
{
    const md_progress *progress = launch.progress;
    bool list_is_whole = !(progress->alarms.needed_row | progress->alarms.motion_fault);
    if (list_is_whole && warp_index() * CLUSTER_ATOMS < progress->slot_count)
        add_row<VARIANT, TABLED>(launch, warp_index());
    if (thread_index() == thread_count() - 1)
        keep_books(launch.progress);
}

#define PAIR_KERNELS(name, variant)                                \
    MD_KERNEL(md_pairs_##name, PAIR_THREADS, PAIR_BLOCKS)          \
    {                                                              \
        add_pairs<variant, false>(launch);                         \
    }                                                              \
    MD_KERNEL(md_pairs_##name##_tabled, PAIR_THREADS, PAIR_BLOCKS) \
    {                                                              \
        add_pairs<variant, true>(launch);                          \
    }

PAIR_KERNELS(plain, PAIRS_PLAIN)
PAIR_KERNELS(switched, PAIRS_SWITCHED)
PAIR_KERNELS(precise, PAIRS_PRECISE)
PAIR_KERNELS(with_energy, PAIRS_WITH_ENERGY)

/* For a system that has no pair kernel to do it. */
MD_KERNEL(md_keep_books, USUAL_THREADS)
{
    if (thread_index() == 0)
        keep_books(launch.progress);
}
