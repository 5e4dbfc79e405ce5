/* The end of a step. A block has a squad of units.
 *
 * A thread has one atom, so that neighbouring threads read and write neighbouring words. Only the
 * constraints need a whole unit: the first threads each solve one, in shared memory. */
#include "providers/md/common/groups.h"
#include "providers/md/cuda/kernels/positions.cuh"

/* On a multiprocessor. The largest stars would take three times the registers of the rest. */
constexpr int MOVE_BLOCKS = 8;

constexpr int MOVE_WARPS = MOVE_THREADS / WARP_SIZE;

/* In shared memory, which leaves the registers to the constraints. */
struct squad_in_hand {
    md_mover movers[MOVE_THREADS];
    whereabouts known[MOVE_THREADS];
    double masses[MOVE_THREADS];
    vec3 positions[MOVE_THREADS], velocities[MOVE_THREADS];
    vec3 intended[MOVE_THREADS]; /* at first the thermostat's noise */
    vec3 moves[MOVE_THREADS];
    cbr_word momenta[MOVE_WARPS][3];
    float strays[MOVE_WARPS];
    int64_t step;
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
CBR_INLINE void report_totals(const md_launch &launch, squad_in_hand &hand,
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
    atomicAdd(&launch.progress->momentum[~hand.step & 1][threadIdx.x], sum);
    if (threadIdx.x == 0)
        note_stray(launch, stray);
    if (thread_index() == 0)
        launch.progress->next_step = hand.step + 1;
}

/* The loads come before the first store, so that they are in flight together. */
CBR_INLINE void kick(const md_launch &launch, md_squad squad, md_mover mover, squad_in_hand &hand)
{
    const md_motion *motion = launch.motion;
    const md_shape &shape = launch.shapes[mover.shape];
    const whereabouts known = whereabouts_of(launch, mover.atom);
    double mass = shape.masses[threadIdx.x % squad.size];
    double inverse_mass = shape.inverse_masses[threadIdx.x % squad.size];
    vec3 position = launch.positions[mover.atom];
    vec3 velocity = launch.velocities[mover.atom];
    int64_t step = launch.progress->step;
    vec3 drift = {};
    if (removes_drift(motion, step))
        drift = drift_of(launch.progress->momentum[step & 1], motion);
    vec3 force = take_force(launch, mover.atom, known.placement.slot);

    hand.known[threadIdx.x] = known;
    hand.masses[threadIdx.x] = mass;
    hand.positions[threadIdx.x] = position;
    hand.velocities[threadIdx.x] = kicked(motion, velocity, drift, force, inverse_mass);
    hand.intended[threadIdx.x] = thermal_noise(motion, step, mover.atom, inverse_mass);
}

/* The unit's first atom may be another warp's, which may not have reached shared memory yet. */
CBR_INLINE void note_unit_fault(const md_launch &launch, md_fault_kind kind, md_squad squad)
{
    int first = thread_index() - int(threadIdx.x % squad.size);
    note_motion_fault(launch, kind, launch.movers[first].atom);
}

CBR_INLINE void plan_move(const md_launch &launch, md_squad squad, squad_in_hand &hand)
{
    vec3 move = free_move(launch.motion, hand.intended[threadIdx.x], &hand.velocities[threadIdx.x]);
    if (!is_within(move, MD_MAX_MOVE)) {
        note_unit_fault(launch, MD_BAD_MOVE, squad);
        move = {};
    }
    hand.intended[threadIdx.x] = hand.moves[threadIdx.x] = move;
}

/* Returns what follow_position() does. An atom that would leave the range stays where it is. */
CBR_INLINE float make_move(const md_launch &launch, md_squad squad, squad_in_hand &hand,
                           cbr_word (&momentum)[3])
{
    vec3 move = hand.moves[threadIdx.x];
    vec3 position = vec3_add(hand.positions[threadIdx.x], move);
    if (!is_within(position, MD_MAX_COORDINATE)) {
        note_unit_fault(launch, MD_BAD_POSITION, squad);
        return 0;
    }
    vec3 &velocity = hand.velocities[threadIdx.x];
    velocity = corrected(launch.motion, velocity, hand.intended[threadIdx.x], move);
    hand.positions[threadIdx.x] = position;
    add_momentum(momentum, hand.masses[threadIdx.x], velocity);
    return follow_position(launch, hand.known[threadIdx.x], position);
}

/* A warp stores its atoms' vectors a component to a lane, which fills whole sectors. */
CBR_INLINE void store_vectors(const md_launch &launch, const squad_in_hand &hand)
{
    __syncwarp();
    UNROLLED
    for (int round = 0; round < 3; round++) {
        int component = (3 * warp_in_block() + round) * WARP_SIZE + lane_index();
        int32_t atom = hand.movers[component / 3].atom;
        if (atom == NO_ATOM)
            continue;
        int32_t to = 3 * atom + component % 3;
        reinterpret_cast<double *>(launch.positions)[to] =
            reinterpret_cast<const double *>(hand.positions)[component];
        reinterpret_cast<double *>(launch.velocities)[to] =
            reinterpret_cast<const double *>(hand.velocities)[component];
    }
}

MD_KERNEL(md_move_units, MOVE_THREADS, MOVE_BLOCKS)
{
    __shared__ squad_in_hand hand;
    md_progress *progress = launch.progress;
    const md_squad squad = launch.squads[blockIdx.x];
    const md_mover mover = launch.movers[thread_index()];
    int64_t step = progress->step;
    if (progress->alarms.force_fault | progress->alarms.halted | progress->alarms.needed_row)
        return;
    hand.movers[threadIdx.x] = mover;
    if (threadIdx.x == 0)
        hand.step = step;

    bool moves = mover.atom != NO_ATOM;
    if (moves)
        kick(launch, squad, mover, hand);
    if (is_langevin(launch.motion))
        constrain_all_velocities(launch, squad, hand);
    if (moves)
        plan_move(launch, squad, hand);
    constrain_all_moves(launch, squad, hand, launch.motion->tolerance);

    cbr_word momentum[3] = {};
    float stray = moves ? make_move(launch, squad, hand, momentum) : 0;
    store_vectors(launch, hand);
    report_totals(launch, hand, momentum, stray);
}
