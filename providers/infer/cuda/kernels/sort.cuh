/* Checks a frame's input, and sorts its atoms into cells.
 *
 * Atomics decide where a cell's range lies and the order within it, so both differ from run to run.
 * No result does, since the search ranks what it finds. */
#include "providers/infer/cuda/kernels/common.cuh"

CBR_INLINE void clear_frame(const frame_arrays &frame)
{
    for_own_share(sizeof(frame_state) / sizeof(cbr_word),
                  [&](size_t i) { reinterpret_cast<cbr_word *>(frame.state)[i] = 0; });
    for_own_share(most_cells(frame.nall), [&](size_t i) { frame.cells[i] = {{NO_PLACE}, 0, 0}; });
}

/* Words that sort as the numbers do, and all above 0. */
constexpr cbr_word SIGN_BIT = 1ULL << 63;

CBR_INLINE cbr_word ordered_word(double x)
{
    cbr_word bits = cbr_word(__double_as_longlong(x));
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

CBR_INLINE double from_ordered(cbr_word word)
{
    return word ? __longlong_as_double(word & SIGN_BIT ? word ^ SIGN_BIT : ~word) : -INFINITY;
}

CBR_INLINE void keep_extreme(cbr_word *extreme, double own)
{
    for (int distance = 1; distance < WARP_SIZE; distance *= 2)
        own = fmax(own, __shfl_xor_sync(ALL_LANES, own, distance));
    if (lane_index() == 0)
        atomicMax(extreme, ordered_word(own));
}

CBR_INLINE void load_atoms(const frame_arrays &frame, const frame_ends &ends)
{
    frame_state &state = *frame.state;
    /* The last threads are the likeliest to have no atom. */
    unsigned from_last = threads_in_grid() - 1 - thread_in_grid();
    if (ends.cell && from_last < 9)
        state.scene.vectors[from_last / 3][from_last % 3] = ends.cell[from_last];

    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for_own_share(size_t(frame.nall), [&](size_t atom) {
        const double *given = ends.coordinates + 3 * atom;
        const double x[3] = {given[0], given[1], given[2]};
        int32_t type = frame.types[atom];
        frame.given_atoms[atom] = {x[0], x[1], x[2], int32_t(atom), type};
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            if (type >= 0 && !is_usable_coordinate(x[axis]))
                atomicMax(&state.bad_coordinate, ~cbr_word(3 * atom + axis));
            low[axis] = type >= 0 ? fmin(low[axis], x[axis]) : low[axis];
            high[axis] = type >= 0 ? fmax(high[axis], x[axis]) : high[axis];
        }
    });
    if (ends.cell)
        return;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        keep_extreme(&state.extremes[axis][0], -low[axis]);
        keep_extreme(&state.extremes[axis][1], high[axis]);
    }
}

/* With the caller's list, the atoms keep their order. */
CBR_INLINE void take_list(const frame_arrays &frame, const frame_ends &ends)
{
    for_own_share(size_t(frame.nloc), [&](size_t i) {
        int32_t atom = int32_t(i);
        frame.centres[atom] = {atom, 0};
        if (!ends.is_list_checked &&
            row_fault(ends.list_starts, ends.list, atom, frame.nloc, frame.nall).kind)
            atomicMax(&frame.state->bad_row, ~cbr_word(atom));
    });
}

CBR_INLINE infer_fault input_fault(const frame_arrays &frame, const frame_ends &ends)
{
    cbr_word row = ~frame.state->bad_row, number = ~frame.state->bad_coordinate;
    if (~row)
        return row_fault(ends.list_starts, ends.list, int32_t(row), frame.nloc, frame.nall);
    if (~number)
        return infer_fault_of(BAD_COORDINATE, 0, int32_t(number / 3), ends.coordinates[number], 0);
    return {};
}

CBR_INLINE void plan_cells(const infer_launch &launch)
{
    const frame_arrays &frame = launch.frame;
    const frame_ends &ends = launch.ends;
    frame_state &state = *frame.state;
    infer_scene scene = state.scene;
    infer_box box = {};
    scene.atoms = ends.list_starts ? frame.given_atoms : frame.sorted_atoms;
    scene.centres = frame.centres;
    scene.list_starts = ends.list_starts;
    scene.list = ends.list;
    scene.cells = frame.cells;
    scene.periodic = ends.cell != nullptr;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        if (!scene.periodic)
            enclose_axis(axis, -from_ordered(state.extremes[axis][0]),
                         from_ordered(state.extremes[axis][1]), launch.longest_cutoff, &box,
                         &scene);
    invert_box(reinterpret_cast<const double *>(scene.vectors), &box);
    infer_fault fault = input_fault(frame, ends);
    if (!fault.kind && scene.periodic)
        fault = box_fault(&box, launch.longest_cutoff, 0);
    if (!fault.kind)
        choose_cells(&box, launch.longest_cutoff, frame.nall, &scene);
    state.scene = scene;
    state.box = box;
    state.outcome.fault = fault;
}

/* The first atom to reach a cell claims an entry, by leaving its own index plus one in `start`. A
 * place is too wide for one atomic, so the others find it on that atom's ticket. */
CBR_INLINE void count_in_cell(const frame_arrays &frame, int32_t atom)
{
    const infer_scene &scene = frame.state->scene;
    cell_ticket own = {};
    frame.given_atoms[atom] =
        locate_atom(&frame.state->box, &scene, frame.given_atoms[atom], own.place);
    cell_ticket &ticket = frame.tickets[atom];
    ticket = own;
    if (scene.sparse)
        __threadfence();
    for (own.entry = first_probe(&scene, own.place);;
         own.entry = next_probe(own.entry, scene.cell_count)) {
        int32_t claim = atomicCAS(&frame.cells[own.entry].start, 0, atom + 1);
        own.is_first = claim == 0;
        if (own.is_first || !scene.sparse)
            break;
        __threadfence();
        const volatile int32_t *theirs = frame.tickets[claim - 1].place;
        const int32_t place[3] = {theirs[0], theirs[1], theirs[2]};
        if (is_same_place(place, own.place))
            break;
    }
    ticket.entry = own.entry;
    ticket.is_first = own.is_first;
    atomicAdd(&frame.cells[own.entry].end, 1);
}

CBR_INLINE void allot_range(const frame_arrays &frame, int32_t atom)
{
    const cell_ticket ticket = frame.tickets[atom];
    if (!ticket.is_first)
        return;
    infer_cell &cell = frame.cells[ticket.entry];
    int32_t start = atomicAdd(&frame.state->allotted, cell.end);
    cell = {{ticket.place[0], ticket.place[1], ticket.place[2]}, start, start};
}

CBR_INLINE void place_atom(const frame_arrays &frame, int32_t atom)
{
    int32_t entry = frame.tickets[atom].entry;
    int32_t place = atomicAdd(&frame.cells[entry].end, 1);
    frame.sorted_atoms[place] = frame.given_atoms[atom];
    if (atom < frame.nloc)
        frame.centres[atom] = {place, entry};
}

CBR_INLINE void run_phase(const infer_launch &launch, int phase)
{
    const frame_arrays &frame = launch.frame;
    if (phase == CLEAR_FRAME) {
        clear_frame(frame);
    } else if (phase == LOAD_ATOMS) {
        load_atoms(frame, launch.ends);
        if (launch.ends.list_starts)
            take_list(frame, launch.ends);
    } else if (phase == PLAN_CELLS) {
        if (thread_in_grid() == 0)
            plan_cells(launch);
    } else if (!frame.state->outcome.fault.kind) {
        for_own_share(size_t(frame.nall), [&](size_t atom) {
            if (frame.types[atom] < 0)
                return;
            if (phase == COUNT_ATOMS)
                count_in_cell(frame, int32_t(atom));
            else if (phase == ALLOT_RANGES)
                allot_range(frame, int32_t(atom));
            else
                place_atom(frame, int32_t(atom));
        });
    }
}

INFER_KERNEL(infer_sort, WIDE_THREADS)
{
    for (int phase = launch.first_phase; phase <= launch.last_phase; phase++) {
        run_phase(launch, phase);
        __syncthreads();
    }
}
