/* An expression over the pair list. Often few pairs count, as round a ligand, and to evaluate one
 * takes microseconds. So one kernel finds them, and another shares them evenly among its warps.
 *
 * A chunk is 32 entries of a row. Its pairs that count, in the order of their i-atoms and entries,
 * fill up to eight rounds of a warp. The first kernel lists the rounds, in any order. */
#include "providers/md/cuda/kernels/cluster.cuh"
#include "providers/md/cuda/kernels/evaluator.cuh"

/* Each lane has one entry of the chunk, and lanes hold the cluster's slots in turn. */
struct chunk {
    int32_t cluster, atom;
    md_fixed3 position;
    uint32_t entry;
    unsigned
        counting[CLUSTER_ATOMS]; /* for each slot of the cluster, the lanes that it pairs with */
};

CBR_INLINE md_fixed3 position_of_entry(const md_launch &launch, uint32_t entry)
{
    return fixed3_add(launch.list.posq[entry & SLOT_MASK].position,
                      launch.space->images[entry >> SLOT_BITS].shift);
}

CBR_INLINE bool pair_counts(const md_launch &launch, const md_pair_force &force, int32_t a,
                            int32_t b, md_fixed3 from, md_fixed3 to)
{
    vec3 separation = fixed3_separation(&launch.space->cells, from, to);
    if (vec3_dot(separation, separation) >= force.cutoff_squared)
        return false;
    md_pair_counts counts = counts_of_pair(&force, min(a, b), max(a, b));
    return counts.times[0] | counts.times[1];
}

/* `first` is the index of its first entry in the list. */
CBR_INLINE chunk read_chunk(const md_launch &launch, const md_pair_force &force, int32_t cluster,
                            size_t first)
{
    const md_list_arrays &list = launch.list;
    int32_t slot = cluster * CLUSTER_ATOMS + atom_in_cluster();
    chunk own = {cluster, list.atoms[slot], list.posq[slot].position,
                 list.entries[first + lane_index()]};
    uint32_t mask = list.masks[first + lane_index()];
    int i_index = order_i_atoms(launch, list.lj[slot]).i_index;
    int32_t other = list.atoms[own.entry & SLOT_MASK];
    unsigned sought = __ballot_sync(ALL_LANES, own.atom != NO_ATOM && force.is_sought[own.atom]);
    sought = mask && force.is_sought[other] ? WHOLE_CLUSTER : sought;
    if (!__any_sync(ALL_LANES, mask && sought))
        return own;
    md_fixed3 position = position_of_entry(launch, own.entry);
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        int32_t atom = __shfl_sync(ALL_LANES, own.atom, i);
        md_fixed3 from = from_lane(own.position, i);
        bool is_listed = mask >> __shfl_sync(ALL_LANES, i_index, i) & sought >> i & 1;
        own.counting[i] = __ballot_sync(
            ALL_LANES, is_listed && pair_counts(launch, force, atom, other, from, position));
    }
    return own;
}

/* The list's words are their count, and then each round's number: its chunk's, times eight, plus
 * its own. The rounds' energies are by that number. */
CBR_INLINE uint32_t *listed_rounds(const md_launch &launch)
{
    return reinterpret_cast<uint32_t *>(static_cast<double *>(launch.work) +
                                        most_rounds(&launch.list));
}

CBR_INLINE double *round_energies(const md_launch &launch)
{
    return static_cast<double *>(launch.work);
}

CBR_INLINE int32_t row_length(const md_list_arrays &list, int32_t cluster)
{
    return list.shell_ends[cluster * ROW_SHELLS + ROW_SHELLS - 1];
}

/* A block has each row. */
MD_KERNEL(md_find_custom_pairs, DEFAULT_THREADS)
{
    const md_pair_force &force = launch.custom->pair_forces[launch.first];
    int32_t cluster = int32_t(blockIdx.x);
    int32_t length = cluster < listed_clusters(launch) ? row_length(launch.list, cluster) : 0;
    for (int32_t at = warp_in_block() * WARP_SIZE; at < length; at += DEFAULT_THREADS) {
        size_t first = size_t(cluster) * size_t(launch.list.row_capacity) + size_t(at);
        const chunk own = read_chunk(launch, force, cluster, first);
        uint32_t pairs = 0,
                 round = uint32_t(first / WARP_SIZE * CLUSTER_ATOMS) + uint32_t(lane_index());
        for (unsigned lanes : own.counting)
            pairs += uint32_t(__popc(lanes));
        if (launch.with_energy && lane_index() < CLUSTER_ATOMS)
            round_energies(launch)[round] = 0;
        if (!pairs)
            continue;
        uint32_t rounds = (pairs + WARP_SIZE - 1) / WARP_SIZE;
        uint32_t before = uniform(lane_index() == 0 ? atomicAdd(listed_rounds(launch), rounds) : 0);
        if (uint32_t(lane_index()) < rounds)
            listed_rounds(launch)[1 + before + uint32_t(lane_index())] = round;
    }
}

/* Returns the lane that has this many of `lanes` before it, and is one of them. */
CBR_INLINE int lane_of_rank(unsigned lanes, int rank)
{
    int lane = 0;
    UNROLLED
    for (int stride = WARP_SIZE / 2; stride > 0; stride /= 2)
        lane += __popc(lanes & ((1U << (lane + stride)) - 1)) <= rank ? stride : 0;
    return lane;
}

/* Returns the energy. */
CBR_INLINE double add_custom_pair(const md_launch &launch, const md_pair_force &force,
                                  md_register *registers, uint32_t slot, uint32_t entry)
{
    const md_list_arrays &list = launch.list;
    const md_program program = force.program;
    vec3 separation = fixed3_separation(&launch.space->cells, position_of_entry(launch, entry),
                                        list.posq[slot].position);
    int32_t own = list.atoms[slot], other = list.atoms[entry & SLOT_MASK];
    int32_t lower = min(own, other), higher = max(own, other);
    md_pair_counts counts = counts_of_pair(&force, lower, higher);
    double distance = sqrt(vec3_dot(separation, separation)), f_over_r = 0, energy = 0;
    /* Lanes go round once, together, unless a pair counts both ways. */
    for (int swaps = counts.times[0] ? 0 : 1; swaps < (counts.times[1] ? 2 : 1); swaps++) {
        int times = swaps ? counts.times[1] : counts.times[0];
        md_program_inputs inputs = {};
        set_pair_inputs(&force, swaps ? higher : lower, swaps ? lower : higher, distance, 0,
                        &inputs);
        run_program(&program, &inputs, registers);
        f_over_r += times * pair_f_over_r(&program, registers, 0, distance);
        energy += times * checked_energy(launch, program, registers, lower);
    }
    if (!launch.trial_sign) {
        rvec pull = checked_force(launch, to_rvec(vec3_scale(separation, f_over_r)), lower);
        add_to_slot(launch, slot, pull);
        add_to_slot(launch, entry & SLOT_MASK, rvec_scale(pull, -1));
    }
    return energy;
}

CBR_INLINE double add_round(const md_launch &launch, const md_pair_force &force,
                            md_register *registers, uint32_t round)
{
    size_t first = size_t(round / CLUSTER_ATOMS) * WARP_SIZE;
    const chunk own =
        read_chunk(launch, force, int32_t(first / size_t(launch.list.row_capacity)), first);
    int rank = int(round % CLUSTER_ATOMS) * WARP_SIZE + lane_index(), i_atom = 0;
    unsigned partners = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        bool is_later = !partners && rank >= __popc(own.counting[i]);
        partners = partners || is_later ? partners : own.counting[i];
        rank -= is_later ? __popc(own.counting[i]) : 0;
        i_atom += is_later;
    }
    uint32_t entry = __shfl_sync(ALL_LANES, own.entry, lane_of_rank(partners, rank));
    return partners ? add_custom_pair(launch, force, registers,
                                      uint32_t(own.cluster * CLUSTER_ATOMS + i_atom), entry)
                    : 0;
}

MD_KERNEL(md_add_custom_pairs, EVALUATOR_THREADS, EVALUATOR_BLOCKS)
{
    const md_pair_force &force = launch.custom->pair_forces[launch.first];
    const uint32_t *rounds = listed_rounds(launch);
    if (uint32_t(warp_index()) >= rounds[0])
        return;
    md_register stack[STACK_REGISTERS];
    md_register *registers = begin_program(launch, force.program, stack);
    for (uint32_t at = uint32_t(warp_index()); at < rounds[0];
         at += uint32_t(thread_count() / WARP_SIZE)) {
        double energy = warp_sum(add_round(launch, force, registers, rounds[1 + at]));
        if (launch.with_energy && lane_index() == 0)
            round_energies(launch)[rounds[1 + at]] = energy;
    }
}

/* A warp has each row. */
MD_KERNEL(md_sum_custom_pairs, DEFAULT_THREADS)
{
    const md_list_arrays &list = launch.list;
    int32_t cluster = warp_index();
    if (cluster >= listed_clusters(launch))
        return;
    const double *energies =
        round_energies(launch) +
        size_t(cluster) * size_t(list.row_capacity / WARP_SIZE * CLUSTER_ATOMS);
    int32_t rounds = (row_length(list, cluster) + WARP_SIZE - 1) / WARP_SIZE * CLUSTER_ATOMS;
    double sum = 0;
    for (int32_t round = lane_index(); round < rounds; round += WARP_SIZE)
        sum += energies[round];
    record_energy(launch, launch.custom->first_pair_segment + launch.first,
                  list.atoms[cluster * CLUSTER_ATOMS], warp_sum(sum));
}
