/* A warp fills a centre's row with its nearest neighbours of each type. It compacts the atoms
 * within the cutoff by ballots, and then sorts them by counting each one's rank. */
#include "providers/infer/cuda/kernels/common.cuh"

struct candidate_list {
    neighbour_key *keys;
    real *rijs;
    cbr_word count;
};

CBR_INLINE void search_range(const infer_launch &launch, const centre_view &own,
                             const atom_range &range, candidate_list &found)
{
    for (int64_t first = range.begin; first < range.end; first += WARP_SIZE) {
        double rij[3] = {};
        neighbour_key key = {0, 0, -1};
        if (first + lane_index() < range.end)
            key = examine_atom(&launch.scene, launch.model.cutoff, &own.atom, &range,
                               first + lane_index(), rij);
        if (key.type >= 0 && key.square == 0)
            atomicMax(&launch.findings->coincidence, coincidence_word(own.atom.index, key.index));
        bool is_near = key.type >= 0 && key.square > 0;
        unsigned keepers = __ballot_sync(ALL_LANES, is_near);
        cbr_word place = found.count + count_before(keepers);
        if (is_near && place < cbr_word(launch.candidates)) {
            found.keys[place] = key;
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                found.rijs[3 * place + axis] = real(rij[axis]);
        }
        found.count += __popc(keepers);
    }
}

/* The lanes work out a range each, and then all search one range after another. */
CBR_INLINE void find_candidates(const infer_launch &launch, const centre_view &own,
                                candidate_list &found)
{
    int32_t ranges = range_count(&launch.scene);
    for (int32_t first = 0; first < ranges; first += WARP_SIZE) {
        atom_range mine =
            range_around(&launch.scene, own.centre, min(first + lane_index(), ranges - 1));
        for (int lane = 0; lane < min(WARP_SIZE, ranges - first); lane++) {
            atom_range range;
            range.begin = __shfl_sync(ALL_LANES, mine.begin, lane);
            range.end = __shfl_sync(ALL_LANES, mine.end, lane);
            range.is_home = __shfl_sync(ALL_LANES, int(mine.is_home), lane);
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                range.shift[axis] = __shfl_sync(ALL_LANES, mine.shift[axis], lane);
            search_range(launch, own, range, found);
        }
    }
}

/* A candidate's slot is the number of its type that come before it. */
CBR_INLINE void place_candidate(const infer_launch &launch, const centre_view &own,
                                const candidate_list &found, int32_t index)
{
    neighbour_key key = found.keys[index];
    int32_t rank = 0;
    int32_t alike = 0;
    for (int32_t i = 0; i < int32_t(found.count); i++) {
        neighbour_key other = found.keys[i];
        bool is_alike = other.type == key.type;
        alike += is_alike;
        rank += is_alike && (i < index ? !is_nearer(key, other) : is_nearer(other, key));
    }
    const infer_section section = own.sections[key.type];
    if (rank == 0 && section.pairing != CUBRIDGE_DP_UNSEEN)
        own.filled[key.type] = min(alike, section.size);
    if (section.pairing != CUBRIDGE_DP_PAIRED)
        return;
    if (rank == section.size)
        atomicMax(&launch.findings->truncation, pair_word(alike, key.type));
    if (rank >= section.size)
        return;
    size_t slot = own.first_slot + size_t(section.first + rank);
    launch.slots.neighbours[slot] = key.index;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        static_cast<real *>(launch.slots.rijs)[3 * slot + axis] = found.rijs[3 * index + axis];
}

INFER_KERNEL(infer_fill_rows)
{
    if (own_row() >= launch.rows)
        return;
    const centre_view own = view_centre(launch);
    size_t first = own.row * size_t(launch.candidates);
    candidate_list found = {launch.keys + first, static_cast<real *>(launch.found_rijs) + 3 * first,
                            0};
    for (int32_t type = lane_index(); type < launch.model.type_count; type += WARP_SIZE)
        own.filled[type] = 0;
    find_candidates(launch, own, found);
    __syncwarp();
    if (found.count > cbr_word(launch.candidates)) {
        atomicMax(&launch.findings->candidates, found.count);
        return;
    }
    for (int32_t index = lane_index(); index < int32_t(found.count); index += WARP_SIZE)
        place_candidate(launch, own, found, index);
}
