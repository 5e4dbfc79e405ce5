/* A team fills a centre's row with its nearest neighbours of each type. It gathers the atoms within
 * the cutoff, in any order, and then sorts them by counting each one's rank. If they outgrow their
 * room, those that can have no slot are dropped on the way, so no search is ever made again. */
#include "providers/infer/cuda/kernels/common.cuh"

constexpr int COARSE_BITS = 24;
static_assert(CUBRIDGE_DP_MAX_TYPES <= 1 << (32 - COARSE_BITS), "a type fits above them");

template <typename Team> struct search_commons {
    atom_range ranges[WARP_SIZE];
    int64_t ends[WARP_SIZE]; /* of those ranges, if they were laid end to end */
    uint4 tile[Team::SIZE];  /* of coarse keys */
    int32_t counts[CUBRIDGE_DP_MAX_TYPES];
    int32_t stored;
};

struct candidate_list {
    neighbour_key *keys; /* a negative type is a gap */
    real4 *found;
    int32_t length;
    double coarse_scale;
    cbr_word seen;
};

/* Candidates are ranked by a word that has the type above the square's leading bits. */
CBR_INLINE unsigned coarse_key(const candidate_list &list, neighbour_key key)
{
    return key.type < 0
               ? ~0U
               : unsigned(key.type) << COARSE_BITS | unsigned(key.square * list.coarse_scale);
}

/* Outside a crystal, few share a coarse key. Images of one atom at one distance go by their ranges,
 * and an atom that the caller has listed twice may go either way. */
CBR_INLINE int32_t rank_among_ties(const candidate_list &list, int32_t own)
{
    const neighbour_key key = list.keys[own];
    int32_t rank = 0;
    for (int32_t i = 0; i < list.length; i++) {
        const neighbour_key other = list.keys[i];
        if (coarse_key(list, other) != coarse_key(list, key))
            continue;
        if (other.square != key.square || other.index != key.index)
            rank += is_nearer(other, key);
        else if (list.found[i].at[3] != list.found[own].at[3])
            rank += list.found[i].at[3] < list.found[own].at[3];
        else
            rank += i < own;
    }
    return rank;
}

/* Fills the tile with the coarse keys from `first` on. */
template <typename Team>
CBR_INLINE void share_keys(const candidate_list &list, int32_t first, search_commons<Team> &commons)
{
    Team::sync();
    UNROLLED
    for (int32_t i = Team::rank(); i < 4 * Team::SIZE; i += Team::SIZE)
        reinterpret_cast<unsigned *>(commons.tile)[i] =
            first + i < list.length ? coarse_key(list, load_whole(list.keys + first + i)) : ~0U;
    Team::sync();
}

/* A candidate's rank is the number of its type that come before it. The whole team calls this, for
 * one candidate after another, so a list that fits the tile is there from the first. */
template <typename Team>
CBR_INLINE int32_t rank_of(const candidate_list &list, int32_t own, neighbour_key key,
                           search_commons<Team> &commons)
{
    constexpr int TILE_KEYS = 4 * Team::SIZE, KEYS_AT_ONCE = 16;
    const unsigned coarse = coarse_key(list, key), lowest = coarse >> COARSE_BITS << COARSE_BITS;
    float rank = 0, ties = 0; /* which take fewer instructions to count in than integers */
    for (int32_t from = 0; from < list.length; from += TILE_KEYS) {
        if (own < Team::SIZE || list.length > TILE_KEYS)
            share_keys(list, from, commons);
        const int32_t count = key.type >= 0 ? min(list.length - from, TILE_KEYS) : 0;
#pragma unroll 1
        for (int32_t first = 0; first < count; first += KEYS_AT_ONCE) {
            UNROLLED
            for (int i = 0; i < KEYS_AT_ONCE / 4; i++) {
                const uint4 four = commons.tile[first / 4 + i];
                const unsigned others[4] = {four.x, four.y, four.z, four.w};
                UNROLLED
                for (unsigned other : others) {
                    if (other - lowest < coarse - lowest)
                        rank++;
                    if (other == coarse)
                        ties++;
                }
            }
        }
    }
    return int32_t(rank) + (ties > 1 ? rank_among_ties(list, own) : 0);
}

/* Calls keep(slot, key, found) for each candidate that has a slot in the row. */
template <typename Team, typename Keeper>
CBR_INLINE void rank_candidates(const row_view &row, const candidate_list &list,
                                search_commons<Team> &commons, Keeper keep)
{
    for (int32_t first = 0; first < list.length; first += Team::SIZE) {
        const int32_t own = first + Team::rank();
        const neighbour_key key =
            own < list.length ? load_whole(list.keys + own) : neighbour_key{0, 0, -1};
        const int32_t rank = rank_of(list, own, key, commons);
        const infer_section &section = row.sections[max(key.type, 0)];
        if (key.type >= 0 && section.pairing == CUBRIDGE_DP_PAIRED && rank < section.size)
            keep(section.first + rank, key, load_whole(list.found + own));
    }
    Team::sync();
}

/* Leaves a list that is the row so far, with gaps for its empty slots. */
template <typename Team>
CBR_INLINE void prune(int32_t slots, const row_view &row, candidate_list &list,
                      search_commons<Team> &commons)
{
    neighbour_key *kept_keys = list.keys + candidate_capacity(slots);
    real4 *kept = list.found + candidate_capacity(slots);
    for (int32_t slot = Team::rank(); slot < slots; slot += Team::SIZE)
        kept_keys[slot] = {0, 0, -1};
    rank_candidates(row, list, commons, [&](int32_t slot, neighbour_key key, real4 found) {
        kept_keys[slot] = key;
        kept[slot] = found;
    });
    for (int32_t slot = Team::rank(); slot < slots; slot += Team::SIZE) {
        list.keys[slot] = kept_keys[slot];
        if (kept_keys[slot].type >= 0)
            list.found[slot] = kept[slot];
    }
    list.length = slots;
    if (Team::rank() == 0)
        commons.stored = slots;
    Team::sync();
}

/* Each lane of one warp works out a range, from `first` on. */
template <typename Team>
CBR_INLINE void share_ranges(const infer_scene &scene, infer_centre centre, int32_t first,
                             search_commons<Team> &commons)
{
    Team::sync();
    if (Team::warp() == 0) {
        atom_range range = {};
        if (first + lane_index() < range_count(&scene))
            range = range_around(&scene, centre, first + lane_index());
        int64_t end = warp_running_sum(range.end - range.begin);
        commons.ranges[lane_index()] = range;
        commons.ends[lane_index()] = end;
    }
    Team::sync();
}

/* Looks at one atom of the shared ranges, moving `range` on to the one that it is in. The key's
 * type is negative unless it is a neighbour. */
template <typename Team>
CBR_INLINE neighbour_key examine(const infer_launch &launch, const infer_scene &scene,
                                 const infer_atom &centre, const search_commons<Team> &commons,
                                 int64_t place, int32_t &range, real4 &found)
{
    int64_t end = commons.ends[range];
    while (end <= place)
        end = commons.ends[++range];
    const infer_atom other = load_whole(atom_at(&scene, commons.ranges[range].end - end + place));
    double rij[3];
    neighbour_key key =
        examine_atom(launch.model.cutoff, &centre, &commons.ranges[range], other, rij);
    found = {{real(rij[0]), real(rij[1]), real(rij[2]), real(range)}};
    if (key.type >= 0 && key.square == 0) {
        atomicMax(&launch.frame.state->findings.coincidence,
                  coincidence_word(centre.index, key.index));
        key.type = -1;
    }
    return key;
}

/* Where in the list this thread's candidate goes, if it has one. */
template <typename Team>
CBR_INLINE int32_t claim_place(const candidate_list &list, bool has_one,
                               search_commons<Team> &commons)
{
    if (Team::WARPS > 1)
        return has_one ? atomicAdd(&commons.stored, 1) : 0;
    return list.length + __popc(__ballot_sync(ALL_LANES, has_one) & ((1U << lane_index()) - 1));
}

/* Beyond the limit on candidates, they are only counted. */
template <typename Team>
CBR_INLINE void find_candidates(const infer_launch &launch, int32_t atom, const row_view &row,
                                candidate_list &list, search_commons<Team> &commons)
{
    const infer_scene &scene = launch.frame.state->scene;
    const infer_centre centre = launch.frame.centres[atom];
    const infer_atom own = scene.atoms[centre.atom];
    const infer_scene in_registers = scene; /* as far as examine() reads it */
    for (int32_t first = 0; first < range_count(&scene); first += WARP_SIZE) {
        share_ranges(scene, centre, first, commons);
        int32_t range = 0;
        for (int64_t from = 0, end = commons.ends[WARP_SIZE - 1]; from < end; from += Team::SIZE) {
            if (list.length > 2 * launch.model.slots)
                prune(launch.model.slots, row, list, commons);
            neighbour_key key = {0, 0, -1};
            real4 found;
            if (from + Team::rank() < end)
                key =
                    examine(launch, in_registers, own, commons, from + Team::rank(), range, found);
            bool stores = list.seen <= MAX_CANDIDATES;
            int32_t place = claim_place(list, key.type >= 0 && stores, commons);
            if (key.type >= 0 && stores) {
                atomicAdd(&commons.counts[key.type], 1);
                found.at[3] += real(first);
                store_whole(list.keys + place, key);
                store_whole(list.found + place, found);
            }
            int32_t added = Team::count(key.type >= 0);
            list.seen += added;
            list.length += stores ? added : 0;
        }
    }
}

template <typename Team>
CBR_INLINE void count_sections(const infer_launch &launch, const row_view &row,
                               const search_commons<Team> &commons)
{
    for (int32_t type = Team::rank(); type < launch.model.type_count; type += Team::SIZE) {
        const infer_section &section = row.sections[type];
        int32_t count = commons.counts[type];
        row.filled[type] = section.pairing == CUBRIDGE_DP_UNSEEN ? 0 : min(count, section.size);
        if (section.pairing == CUBRIDGE_DP_PAIRED && count > section.size)
            atomicMax(&launch.frame.state->findings.truncation, pair_word(count, type));
    }
}

/* After a fault in the input, or a row that was too crowded, rows are left empty. The refusal is
 * then quick, and the later kernels need not know. */
template <typename Team> CBR_INLINE void fill_row(const infer_launch &launch, int32_t atom)
{
    __shared__ search_commons<Team> all_commons[Team::IN_BLOCK];
    search_commons<Team> &commons = all_commons[Team::in_block()];
    const infer_model &model = launch.model;
    const int32_t type = launch.frame.types[atom];
    const row_view row = view_row(launch, atom, max(type, 0));
    for (int32_t slot = Team::rank(); slot < model.slots; slot += Team::SIZE)
        launch.slots.neighbours[row.first_slot + slot] = -1;
    if (type < 0 || fitting_net(&model, type)->layer_count == 0)
        return;
    for (int32_t other = Team::rank(); other < model.type_count; other += Team::SIZE)
        commons.counts[other] = 0;
    if (Team::rank() == 0)
        commons.stored = 0;

    size_t first = size_t(Team::row()) * (candidate_capacity(model.slots) + size_t(model.slots));
    candidate_list list = {launch.keys + first, static_cast<real4 *>(launch.found) + first, 0,
                           ((1 << COARSE_BITS) - 2) / (model.cutoff * model.cutoff), 0};
    frame_state &state = *launch.frame.state;
    const volatile cbr_word &crowding = state.findings.candidates;
    if (Team::count(state.outcome.fault.kind || crowding) == 0)
        find_candidates(launch, atom, row, list, commons);
    if (list.seen > MAX_CANDIDATES)
        atomicMax(&state.findings.candidates, list.seen);
    count_sections(launch, row, commons);
    rank_candidates(row, list, commons, [&](int32_t slot, neighbour_key key, real4 found) {
        size_t at = row.first_slot + size_t(slot);
        launch.slots.neighbours[at] = key.index;
        static_cast<real *>(launch.slots.factors)[at] = 1;
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            static_cast<real *>(launch.slots.rijs)[3 * at + axis] = found.at[axis];
    });
}

template <typename Team> CBR_INLINE void fill_rows(const infer_launch &launch)
{
    for (int32_t atom = Team::row(); atom < launch.frame.nloc; atom += launch.rows)
        fill_row<Team>(launch, atom);
}

TEAM_KERNELS(infer_fill_rows, fill_rows, CBR_PRECISION == 32 ? 8 : 6)
