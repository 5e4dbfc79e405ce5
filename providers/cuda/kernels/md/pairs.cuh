/* The pair loop. A warp has one cluster, of which every lane holds all eight atoms in registers.
 * Each lane takes one neighbour at a time, so the inner loop touches neither memory nor another
 * lane.
 *
 * Coordinates become floats only as differences from one of the cluster's atoms. That costs no
 * digits while the others are near it. A cluster that is not so compact takes more than one pass.
 */
#include "cluster.cuh"
#include "common/md/pair.h"

/* On a multiprocessor. More would leave too few registers for the cluster and the loads ahead. */
constexpr int PAIR_BLOCKS = 8;

/* In quanta, along each axis: the reach of one pass. It is 1 nm as a rule. */
constexpr uint32_t PASS_REACH = 1 << 26;

struct __align__(16) seated_atom
{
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
    uint32_t seats; /* in this pass */
    const seated_atom *atoms;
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
CBR_INLINE rvec meet(const md_launch &launch, cluster_in_hand &own,
                     const seated_atom (&atoms)[CLUSTER_ATOMS], const neighbour &other)
{
    rvec place = way_between(own.origin, other.point.place, own.nm_per_quantum);
    rvec reaction = {};
    float lennard_jones = 0;
    float coulomb = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        rvec apart = rvec_sub(atoms[i].place, place);
        float square = rvec_dot(apart, apart);
        float per_r = rsqrtf(square);
        float charges = atoms[i].charge * other.point.charge;
        md_pair pair = i < DISPERSIVE ? interact(&launch.law, VARIANT, square, per_r, charges,
                                                 dispersion_of<TABLED>(launch, atoms[i].traits,
                                                                       other.traits, per_r * per_r))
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

template <int VARIANT, bool TABLED, int DISPERSIVE>
CBR_INLINE void walk_row(const md_launch &launch, cluster_in_hand &own)
{
    const md_list_arrays &list = launch.list;
    seated_atom atoms[CLUSTER_ATOMS];
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        atoms[i] = own.atoms[i];
        own.forces[i] = {};
    }

    /* Entries are read a round ahead. Other warps hide the wait for their atoms. */
    const uint32_t *entries = list.entries + own.start + lane_index();
    const uint8_t *masks = list.masks + own.start + lane_index();
    uint32_t entry = __ldg(entries), mask = __ldg(masks);
    for (int32_t left = own.length; left > 0; left -= WARP_LANES) {
        neighbour other = fetch(launch, entry, mask & own.seats);
        entry = __ldg(entries += WARP_LANES);
        mask = __ldg(masks += WARP_LANES);
#ifdef RELOAD
        asm volatile("" ::: "memory");
        UNROLLED
        for (int i = 0; i < CLUSTER_ATOMS; i++)
            atoms[i] = own.atoms[i];
#endif
        add_to_slot(launch, other.slot,
                    meet<VARIANT, TABLED, DISPERSIVE>(launch, own, atoms, other));
    }
}

/* Two atoms have come closer by no more than the sum of their ways from their anchors, so the outer
 * shells are still beyond the cutoff. To leave them out changes no bit: they would add zeros. */
CBR_INLINE int32_t length_in_reach(const md_launch &launch, int32_t cluster, md_quanta place,
                                   const md_anchor &anchor)
{
    const md_cells &cells = launch.space->cells;
    int32_t end = launch.list.shell_ends[cluster * ROW_SHELLS + lane_index() % ROW_SHELLS];
    rvec way = way_between(quanta_of(&cells, vec3_of(anchor.x, anchor.y, anchor.z)), place,
                           1 / float(cells.quanta_per_nm));
    float own = warp_max<CLUSTER_ATOMS>(anchor.atom == NO_ATOM ? 0 : rvec_dot(way, way));
    float closer = sqrtf(own) + sqrtf(__uint_as_float(launch.progress->farthest_stray));
    return __shfl_sync(ALL_LANES, end, shell_at(closer, cells.buffer));
}

CBR_INLINE md_quanta from_lane(md_quanta value, int lane)
{
    return {__shfl_sync(ALL_LANES, value.x, lane), __shfl_sync(ALL_LANES, value.y, lane),
            __shfl_sync(ALL_LANES, value.z, lane)};
}

CBR_INLINE bool is_in_pass(md_quanta origin, md_quanta place)
{
    return max(max(place.x - origin.x + PASS_REACH, place.y - origin.y + PASS_REACH),
               place.z - origin.z + PASS_REACH) <= 2 * PASS_REACH;
}

template <int VARIANT, bool TABLED>
CBR_INLINE void add_row(const md_launch &launch, int32_t cluster, seated_atom *seated)
{
    const md_list_arrays &list = launch.list;
    int32_t first_slot = cluster * CLUSTER_ATOMS;
    int32_t slot = first_slot + own_member();
    const md_point point = list.points[slot];
    const md_anchor anchor = list.anchors[slot];
    const md_traits traits = list.traits[slot];
    const seating seats = take_seats(launch, traits);
    cluster_in_hand own = {size_t(cluster) * size_t(list.row_capacity),
                           length_in_reach(launch, cluster, point.place, anchor),
                           1 / float(launch.space->cells.quanta_per_nm)};
    own.atoms = seated;

    unsigned left = __ballot_sync(ALL_LANES, anchor.atom != NO_ATOM) & WHOLE_CLUSTER;
    while (left) {
        const int middle = CLUSTER_ATOMS / 2;
        own.origin = from_lane(point.place, left >> middle & 1 ? middle : __ffs(int(left)) - 1);
        bool in_pass = (left >> own_member() & 1) && is_in_pass(own.origin, point.place);
        left &= ~__ballot_sync(ALL_LANES, in_pass);
        if (lane_index() < CLUSTER_ATOMS)
            seated[seats.seat] = {way_between(own.origin, point.place, own.nm_per_quantum),
                                  point.charge, traits, slot, in_pass};
        __syncwarp();
        own.seats = __ballot_sync(ALL_LANES, seated[own_member()].in_pass);

        constexpr bool skips = !TABLED && VARIANT < PAIRS_PRECISE;
        if (skips && seats.dispersive <= CLUSTER_ATOMS / 2)
            walk_row<VARIANT, TABLED, CLUSTER_ATOMS / 2>(launch, own);
        else
            walk_row<VARIANT, TABLED, CLUSTER_ATOMS>(launch, own);
        rvec force = sum_across_lanes(own.forces);
        if (lane_index() % 4 == 0)
            add_to_slot(launch, uint32_t(seated[lane_index() / 4].slot), force);
        __syncwarp();
    }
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
    __shared__ seated_atom seated[PAIR_THREADS / WARP_LANES][CLUSTER_ATOMS];
    const md_progress *progress = launch.progress;
    bool list_is_whole = !(progress->alarms.needed_row | progress->alarms.motion_fault);
    if (list_is_whole && warp_index() * CLUSTER_ATOMS < progress->slot_count)
        add_row<VARIANT, TABLED>(launch, warp_index(), seated[warp_in_block()]);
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
