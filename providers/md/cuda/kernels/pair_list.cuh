/* The end of the search: a warp lists the row of one cluster at a time. */
#include "providers/md/cuda/kernels/cluster.cuh"

/* Entries beyond the first shell wait to be sorted. Any that find no room join the first. */
constexpr int WAITING_ROOM = 384;

struct alignas(8) waiting_entry {
    uint32_t entry;
    uint16_t mask, shell;
};

/* In shared memory. */
struct row_notes {
    md_anchor anchors[CLUSTER_ATOMS]; /* by seat, as are the next two */
    md_window windows[CLUSTER_ATOMS];
    uint32_t members[CLUSTER_ATOMS];
    waiting_entry waiting[WAITING_ROOM];
};

/* Every lane holds all of it. */
struct row_search {
    row_notes *notes;
    md_cluster cluster;
    rvec places[CLUSTER_ATOMS];
    uint32_t span_starts[CLUSTER_ATOMS];
    uint32_t longest_span;
    uint32_t seats; /* that hold an atom */
    bool is_wide;
    float reach, buffer;
    size_t start;
    int32_t length, waiting;
};

CBR_INLINE md_cluster bounds_of(const md_cells &cells, md_anchor own, int32_t first_slot)
{
    md_cluster cluster;
    const float place[3] = {own.x, own.y, own.z};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        cluster.low[axis] = -warp_max<CLUSTER_ATOMS>(-place[axis]);
        cluster.high[axis] = warp_max<CLUSTER_ATOMS>(place[axis]);
    }
    cluster.column[0] = cell_within(&cells, 0, cluster.low[0]);
    cluster.column[1] = cell_within(&cells, 1, cluster.low[1]);
    cluster.first_slot = first_slot;
    return cluster;
}

CBR_INLINE row_search begin_row(const md_launch &launch, int32_t cluster, row_notes &notes)
{
    const md_list_arrays &list = launch.list;
    const md_cells &cells = launch.space->cells;
    int32_t first_slot = cluster * CLUSTER_ATOMS;
    md_anchor own = list.anchors[first_slot + own_member()];
    md_window window = own.atom == NO_ATOM ? md_window{} : list.windows[own.atom];
    int seat = take_seats(launch, list.traits[first_slot + own_member()]).seat;
    __syncwarp();
    if (lane_index() < CLUSTER_ATOMS) {
        notes.anchors[seat] = own;
        notes.windows[seat] = window;
        notes.members[seat] = uint32_t(own_member());
    }
    __syncwarp();

    row_search row = {&notes, bounds_of(cells, own, first_slot)};
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        row.places[i] = rvec_of(notes.anchors[i].x, notes.anchors[i].y, notes.anchors[i].z);
        row.span_starts[i] = notes.windows[i].span.first;
    }
    row.longest_span = warp_max<CLUSTER_ATOMS>(window.span.length);
    row.seats = __ballot_sync(ALL_LANES, own.atom != NO_ATOM) & WHOLE_CLUSTER; /* padding is last */
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        row.is_wide |= row.cluster.high[axis] - row.cluster.low[axis] > cells.reach;
    row.is_wide = __any_sync(ALL_LANES, row.is_wide);
    row.reach = cells.reach;
    row.buffer = cells.buffer;
    row.start = size_t(cluster) * size_t(list.row_capacity);
    return row;
}

struct candidate {
    uint32_t entry;
    int32_t atom;
    rvec place; /* NaN if there is none */
};

CBR_INLINE float square_to_seat(const row_search &row, int seat, rvec place)
{
    rvec apart = rvec_sub(place, row.places[seat]);
    return rvec_dot(apart, apart);
}

/* False for most, which then meet every seat. */
CBR_INLINE bool needs_mask(const row_search &row, const candidate &other)
{
    uint32_t into_span = ~0U;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        into_span = min(into_span, uint32_t(other.atom) - row.span_starts[i]);
    return into_span < row.longest_span ||
           rank_in_cluster(row.cluster.first_slot, other.entry) < CLUSTER_ATOMS;
}

CBR_INLINE uint32_t seats_allowed(const md_list_arrays &list, const row_search &row,
                                  const candidate &other)
{
    uint32_t barred = 0;
    uint32_t in_doubt = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++) {
        const md_window window = row.notes->windows[i];
        uint32_t into = uint32_t(other.atom) - window.span.first;
        bool is_partner = into < WINDOW_BITS && (window.bits >> into & 1);
        barred |= is_partner || row.notes->members[i] >=
                                    rank_in_cluster(row.cluster.first_slot, other.entry)
                      ? 1U << i
                      : 0;
        in_doubt |= into >= WINDOW_BITS && into < window.span.length ? 1U << i : 0;
    }
    for (; in_doubt; in_doubt &= in_doubt - 1) {
        int i = __ffs(int(in_doubt)) - 1;
        barred |= uint32_t(row_holds(&list.exclusions, row.notes->anchors[i].atom, other.atom))
                  << i;
    }
    return ~barred;
}

/* The pair loop's coordinates wrap round, so a very distant seat could seem near to it. */
CBR_INLINE uint32_t seats_in_reach(const row_search &row, rvec place)
{
    uint32_t near = 0;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        near |= square_to_seat(row, i, place) < row.reach * row.reach ? 1U << i : 0;
    return near;
}

/* Every lane calls this. Those that say so add an entry. */
CBR_INLINE void append(const md_list_arrays &list, row_search &row, bool adds, uint32_t entry,
                       uint32_t mask)
{
    unsigned adders = __ballot_sync(ALL_LANES, adds);
    int32_t place = row.length + count_before(adders);
    if (adds && place < list.row_capacity) {
        list.entries[row.start + place] = entry;
        list.masks[row.start + place] = uint8_t(mask);
    }
    row.length += __popc(adders);
}

CBR_INLINE void consider(const md_list_arrays &list, row_search &row, const candidate &other)
{
    float square = INFINITY;
    UNROLLED
    for (int i = 0; i < CLUSTER_ATOMS; i++)
        square = fminf(square, square_to_seat(row, i, other.place));
    uint32_t mask = square < row.reach * row.reach ? row.seats : 0;
    if (row.is_wide)
        mask &= seats_in_reach(row, other.place);
    if (mask && needs_mask(row, other))
        mask &= seats_allowed(list, row, other);

    int shell = shell_at(sqrtf(square) - (row.reach - row.buffer), row.buffer);
    bool waits = mask && shell > 0 && row.waiting <= WAITING_ROOM - WARP_SIZE;
    unsigned waiters = __ballot_sync(ALL_LANES, waits);
    if (waits)
        row.notes->waiting[row.waiting + count_before(waiters)] = {other.entry, uint16_t(mask),
                                                                   uint16_t(shell)};
    row.waiting += __popc(waiters);
    append(list, row, mask && !waits, other.entry, mask);
}

/* The strips of a warp's lanes, end to end. */
struct strip_run {
    int32_t through; /* the slots up to the end of this lane's */
    int32_t total;
    uint32_t base; /* plus an index into the run, an entry of this lane's */
};

CBR_INLINE uint32_t entry_at(const strip_run &run, int32_t index)
{
    int owner = 0;
    UNROLLED
    for (int stride = WARP_SIZE / 2; stride > 0; stride /= 2)
        owner += __shfl_sync(ALL_LANES, run.through, owner + stride - 1) <= index ? stride : 0;
    uint32_t entry = __shfl_sync(ALL_LANES, run.base, owner) + uint32_t(index);
    return index < run.total ? entry : 0;
}

CBR_INLINE candidate candidate_of(const md_launch &launch, uint32_t entry, bool exists)
{
    const md_image &image = launch.space->images[entry >> SLOT_BITS];
    md_anchor anchor = launch.list.anchors[entry & SLOT_MASK];
    return {entry,
            anchor.atom,
            {exists ? anchor.x + image.x : NAN, anchor.y + image.y, anchor.z + image.z}};
}

/* Each lane brings a strip. Their slots are then dealt out evenly. */
CBR_INLINE void search_strips(const md_launch &launch, row_search &row, md_strip strip)
{
    int32_t size = max(strip.end - strip.begin, 0);
    strip_run run = {warp_running_sum(size)};
    run.total = __shfl_sync(ALL_LANES, run.through, WARP_SIZE - 1);
    run.base = (strip.code << SLOT_BITS) + uint32_t(strip.begin - (run.through - size));

    /* The next entry is found while this one's anchor is on its way. */
    uint32_t entry = entry_at(run, lane_index());
    for (int32_t done = 0; done < run.total; done += WARP_SIZE) {
        candidate other = candidate_of(launch, entry, done + lane_index() < run.total);
        entry = entry_at(run, done + WARP_SIZE + lane_index());
        consider(launch.list, row, other);
    }
}

CBR_INLINE unsigned lanes_in_shell(const unsigned (&bits)[4], int shell)
{
    return bits[3] & (shell & 1 ? bits[0] : ~bits[0]) & (shell & 2 ? bits[1] : ~bits[1]) &
           (shell & 4 ? bits[2] : ~bits[2]);
}

/* A stable counting sort of the entries that wait, in which lane s counts shell s. One pass finds
 * the shells' sizes, and the next the entries' places. Returns `count` plus those of the shell. */
template <bool PLACES>
CBR_INLINE int32_t count_shells(const md_list_arrays &list, const row_search &row, int32_t count)
{
    static_assert(ROW_SHELLS == 8, "a shell has three bits");
    for (int32_t done = 0; done < row.waiting; done += WARP_SIZE) {
        int32_t index = done + lane_index();
        const waiting_entry own = index < row.waiting ? row.notes->waiting[index] : waiting_entry{};
        int shell = own.shell;
        const unsigned bits[4] = {
            __ballot_sync(ALL_LANES, shell & 1), __ballot_sync(ALL_LANES, shell & 2),
            __ballot_sync(ALL_LANES, shell & 4), __ballot_sync(ALL_LANES, shell)};
        if (PLACES) {
            int32_t place =
                __shfl_sync(ALL_LANES, count, shell) + count_before(lanes_in_shell(bits, shell));
            if (shell && place < list.row_capacity) {
                list.entries[row.start + place] = own.entry;
                list.masks[row.start + place] = uint8_t(own.mask);
            }
        }
        count += __popc(lanes_in_shell(bits, lane_index()));
    }
    return count;
}

CBR_INLINE void finish_row(const md_launch &launch, row_search &row, int32_t cluster)
{
    const md_list_arrays &list = launch.list;
    __syncwarp();
    int32_t size = count_shells<false>(list, row, 0);
    int32_t end = row.length + warp_running_sum(size);
    count_shells<true>(list, row, end - size);
    if (lane_index() < ROW_SHELLS)
        list.shell_ends[cluster * ROW_SHELLS + lane_index()] = end;

    row.length = __shfl_sync(ALL_LANES, end, ROW_SHELLS - 1);
    if (lane_index() == 0 && row.length > list.row_capacity)
        atomicMax(&launch.progress->alarms.needed_row, row.length);
    append(list, row, lane_index() < (-row.length & (WARP_SIZE - 1)), 0, 0);
}

MD_KERNEL(md_list_rows, USUAL_THREADS, SEARCH_BLOCKS)
{
    __shared__ row_notes notes[USUAL_THREADS / WARP_SIZE];
    if (!search_is_due(launch))
        return;
    const md_cells &cells = launch.space->cells;
    int32_t clusters = launch.progress->slot_count / CLUSTER_ATOMS;
    for (int cluster = uniform(warp_index()); cluster < clusters;
         cluster += thread_count() / WARP_SIZE) {
        row_search row = begin_row(launch, cluster, notes[warp_in_block()]);
        for (int c = -1; c <= 1; c++) {
            md_layer layer = layer_around(&cells, &row.cluster, c);
            layer.strips = uniform(layer.strips);
            for (int32_t done = 0; done < layer.strips; done += WARP_SIZE) {
                int32_t index = done + lane_index();
                search_strips(launch, row,
                              index < layer.strips ? strip_of(&cells, &row.cluster, &layer, index,
                                                              launch.list.cell_starts)
                                                   : md_strip{});
            }
        }
        finish_row(launch, row, cluster);
    }
}
