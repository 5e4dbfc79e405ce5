/* The end of a step. A block has a squad of units.
 *
 * A thread has one atom, so that neighbouring threads read and write neighbouring words. Only the
 * constraints need a whole unit: the first threads each solve one, in shared memory. */
#include "common/md/units.h"
#include "positions.cuh"

/* On a multiprocessor. The largest stars would take three times the registers of the rest. */
constexpr int MOVE_BLOCKS = 8;

constexpr int MOVE_WARPS = MOVE_THREADS / WARP_LANES;

struct squad_in_hand {
    md_mover movers[MOVE_THREADS];
    vec3 positions[MOVE_THREADS], velocities[MOVE_THREADS];
    vec3 intended[MOVE_THREADS], moves[MOVE_THREADS];
    cbr_word momenta[MOVE_WARPS][3];
    float strays[MOVE_WARPS];
};

/* Calls action(shape, kind, size, the first atom's thread) for each unit, with a constant kind and
 * size. All threads call this. */
template <typename Action>
CBR_INLINE void for_each_unit(const md_launch &launch, md_squad squad, const squad_in_hand &hand,
                              Action action)
{
    __syncthreads();
    int first = int(threadIdx.x) * squad.size;
#define ACT(kind, size) action(&launch.shapes[hand.movers[first].shape], kind, size, first)
    if (threadIdx.x < squad.count)
        WITH_CONSTANT_SHAPE(&squad, ACT);
#undef ACT
    __syncthreads();
}

CBR_INLINE void constrain_all_velocities(const md_launch &launch, md_squad squad,
                                         squad_in_hand &hand)
{
    for_each_unit(launch, squad, hand, [&](const md_shape *shape, int kind, int size, int first) {
        constrain_velocities(shape, kind, size, hand.positions + first, hand.velocities + first);
    });
}

/* A unit whose constraints fail stays where it is. */
CBR_INLINE void constrain_all_moves(const md_launch &launch, md_squad squad, squad_in_hand &hand,
                                    double tolerance)
{
    for_each_unit(launch, squad, hand, [&](const md_shape *shape, int kind, int size, int first) {
        if (constrain_moves(shape, kind, size, tolerance, hand.positions + first,
                            hand.moves + first))
            return;
        note_motion_fault(launch, MD_BAD_CONSTRAINT, hand.movers[first].atom);
        for (int i = 0; i < size; i++)
            hand.moves[first + i] = {};
    });
}

/* One atomic operation of each kind for the block, since all blocks' go to the same words. */
CBR_INLINE void report_totals(const md_launch &launch, squad_in_hand &hand, int64_t step,
                              const cbr_word (&momentum)[3], float stray)
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        cbr_word sum = warp_sum(momentum[axis]);
        if (lane_index() == 0)
            hand.momenta[warp_in_block()][axis] = sum;
    }
    stray = warp_max(stray);
    if (lane_index() == 0)
        hand.strays[warp_in_block()] = stray;
    __syncthreads();
    if (threadIdx.x >= 3)
        return;
    cbr_word sum = 0;
    for (int warp = 0; warp < MOVE_WARPS; warp++) {
        sum += hand.momenta[warp][threadIdx.x];
        stray = fmaxf(stray, hand.strays[warp]);
    }
    atomicAdd(&launch.progress->momentum[~step & 1][threadIdx.x], sum);
    if (threadIdx.x == 0)
        note_stray(launch, stray);
}

/* What a thread keeps of its atom, beside what is in shared memory. */
struct atom_in_hand {
    int32_t index;
    int member; /* of its unit */
    double mass;
    md_placement placement;
    vec3 anchor, noise;
};

/* All loads come before the first store, so that they are in flight together. */
CBR_INLINE void kick(const md_launch &launch, const md_motion &motion, int64_t step,
                     const md_shape &shape, atom_in_hand &atom, squad_in_hand &hand)
{
    atom.placement = placement_of(launch, atom.index);
    atom.anchor = launch.anchors[atom.index];
    atom.mass = shape.masses[atom.member];
    double inverse_mass = shape.inverse_masses[atom.member];
    vec3 position = launch.positions[atom.index];
    vec3 velocity = launch.velocities[atom.index];
    vec3 force = total_force(launch, atom.index, atom.placement.slot);
    vec3 drift = {};
    if (removes_drift(&motion, step))
        drift = drift_of(launch.progress->momentum[step & 1], &motion);
    atom.noise = thermal_noise(&motion, step, atom.index, inverse_mass);

    hand.positions[threadIdx.x] = position;
    hand.velocities[threadIdx.x] = kicked(&motion, velocity, drift, force, inverse_mass);
    clear_sums(launch, atom.index, atom.placement.slot);
}

CBR_INLINE void note_unit_fault(const md_launch &launch, md_fault_kind kind,
                                const atom_in_hand &atom, const squad_in_hand &hand)
{
    note_motion_fault(launch, kind, hand.movers[int(threadIdx.x) - atom.member].atom);
}

CBR_INLINE void plan_move(const md_launch &launch, const md_motion &motion,
                          const atom_in_hand &atom, squad_in_hand &hand)
{
    vec3 move = free_move(&motion, atom.noise, &hand.velocities[threadIdx.x]);
    if (!is_within(move, MD_MAX_MOVE)) {
        note_unit_fault(launch, MD_BAD_MOVE, atom, hand);
        move = {};
    }
    hand.intended[threadIdx.x] = hand.moves[threadIdx.x] = move;
}

/* Returns what set_position() does. A position that is out of range is not stored. */
CBR_INLINE float make_move(const md_launch &launch, const md_motion &motion,
                           const atom_in_hand &atom, const squad_in_hand &hand,
                           cbr_word (&momentum)[3])
{
    const md_cells cells = scales_of(launch);
    vec3 move = hand.moves[threadIdx.x];
    vec3 position = vec3_add(hand.positions[threadIdx.x], move);
    if (!is_within(position, MD_MAX_COORDINATE)) {
        note_unit_fault(launch, MD_BAD_POSITION, atom, hand);
        return 0;
    }
    vec3 velocity =
        corrected(&motion, hand.velocities[threadIdx.x], hand.intended[threadIdx.x], move);
    launch.velocities[atom.index] = velocity;
    add_momentum(momentum, atom.mass, velocity);
    return set_position(launch, atom.index, atom.placement, atom.anchor, cells, position);
}

MD_KERNEL(md_move_units, MOVE_THREADS, MOVE_BLOCKS)
{
    __shared__ squad_in_hand hand;
    md_progress *progress = launch.progress;
    const md_squad squad = launch.squads[blockIdx.x];
    const md_mover mover = launch.movers[thread_index()];
    const md_motion &motion = *launch.motion;
    int64_t step = progress->step;
    if (progress->alarms.force_fault | progress->alarms.halted | progress->alarms.needed_row)
        return;
    hand.movers[threadIdx.x] = mover;

    bool moves = mover.atom != NO_ATOM;
    atom_in_hand atom = {mover.atom, int(threadIdx.x % squad.size)};
    if (moves)
        kick(launch, motion, step, launch.shapes[mover.shape], atom, hand);
    if (is_langevin(&motion))
        constrain_all_velocities(launch, squad, hand);
    else
        __syncthreads();
    if (moves)
        plan_move(launch, motion, atom, hand);
    constrain_all_moves(launch, squad, hand, motion.tolerance);

    cbr_word momentum[3] = {};
    float stray = moves ? make_move(launch, motion, atom, hand, momentum) : 0;
    report_totals(launch, hand, step, momentum, stray);
    if (thread_index() == 0)
        progress->next_step = step + 1;
}
