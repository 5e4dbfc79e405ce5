/* The integrator. One kernel kicks, constrains and moves the atoms, as common/motion.h describes,
 * sums their momentum, and checks whether the pair list is still valid.
 *
 * A block has a batch of constraint groups, and a thread has one atom, so that neighbouring threads
 * read and write neighbouring words. Only the constraints need a whole group: the first threads
 * each solve one, in shared memory. */
#include "providers/md/common/groups.h"
#include "providers/md/cuda/kernels/positions.cuh"

/* This many blocks must fit a multiprocessor, or the largest stars would triple the registers. */
constexpr int MOVE_BLOCKS = 8;

constexpr int MOVE_WARPS = MOVE_THREADS / WARP_SIZE;

/* A batch's state is in shared memory, which leaves the registers to the constraints. */
struct batch_state {
    md_thread_atom thread_atoms[MOVE_THREADS];
    list_record record[MOVE_THREADS];
    double masses[MOVE_THREADS];
    vec3 positions[MOVE_THREADS], velocities[MOVE_THREADS];
    vec3 intended[MOVE_THREADS]; /* at first the thermostat's noise */
    vec3 moves[MOVE_THREADS];
    cbr_word momenta[MOVE_WARPS][3];
    float displacements[MOVE_WARPS];
    int64_t step;
};

/* Calls action(shape, kind, size, the first atom's thread) for each group, with a constant kind and
 * size. All threads call this. */
template <typename Action>
CBR_INLINE void for_each_group(const md_launch &launch, md_group_batch batch,
                               const batch_state &state, Action action)
{
    __syncthreads();
    int first = int(threadIdx.x) * batch.size;
#define ACT(kind, size) action(&launch.shapes[state.thread_atoms[first].shape], kind, size, first)
    if (threadIdx.x < batch.count)
        WITH_CONSTANT_SHAPE(&batch, ACT);
#undef ACT
    __syncthreads();
}

CBR_INLINE void constrain_all_velocities(const md_launch &launch, md_group_batch batch,
                                         batch_state &state)
{
    for_each_group(launch, batch, state, [&](const md_shape *shape, int kind, int size, int first) {
        constrain_velocities(shape, kind, size, state.positions + first, state.velocities + first);
    });
}

/* A group whose constraints fail stays where it is. */
CBR_INLINE void constrain_all_moves(const md_launch &launch, md_group_batch batch,
                                    batch_state &state, double tolerance)
{
    for_each_group(launch, batch, state, [&](const md_shape *shape, int kind, int size, int first) {
        if (constrain_moves(shape, kind, size, tolerance, state.positions + first,
                            state.moves + first))
            return;
        note_motion_fault(launch, MD_BAD_CONSTRAINT, state.thread_atoms[first].atom);
        for (int i = 0; i < size; i++)
            state.moves[first + i] = {};
    });
}

/* A block makes one atomic operation of each kind, since all blocks' go to the same words. */
CBR_INLINE void report_totals(const md_launch &launch, batch_state &state,
                              const cbr_word (&momentum)[3], float displacement)
{
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        cbr_word sum = warp_sum(momentum[axis]);
        if (lane_index() == 0)
            state.momenta[warp_in_block()][axis] = sum;
    }
    displacement = warp_max(displacement);
    if (lane_index() == 0)
        state.displacements[warp_in_block()] = displacement;
    __syncthreads();
    if (threadIdx.x >= 3)
        return;
    cbr_word sum = 0;
    for (int warp = 0; warp < MOVE_WARPS; warp++) {
        sum += state.momenta[warp][threadIdx.x];
        displacement = fmaxf(displacement, state.displacements[warp]);
    }
    atomicAdd(&launch.progress->momentum[~state.step & 1][threadIdx.x], sum);
    if (threadIdx.x == 0)
        note_displacement(launch, displacement);
    if (thread_index() == 0)
        launch.progress->next_step = state.step + 1;
}

/* The group's first atom may be another warp's, which may not have reached shared memory yet. */
CBR_INLINE int32_t first_of_group(const md_launch &launch, md_group_batch batch)
{
    return launch.thread_atoms[thread_index() - int(threadIdx.x % batch.size)].atom;
}

/* The loads come before the first store, so that they are in flight together. */
CBR_INLINE void kick(const md_launch &launch, md_group_batch batch, md_thread_atom own,
                     batch_state &state)
{
    const md_motion *motion = launch.motion;
    const md_shape &shape = launch.shapes[own.shape];
    const list_record record = list_record_of(launch, own.atom);
    double mass = shape.masses[threadIdx.x % batch.size];
    double inverse_mass = shape.inverse_masses[threadIdx.x % batch.size];
    vec3 position = launch.positions[own.atom];
    vec3 velocity = launch.velocities[own.atom];
    int64_t step = launch.progress->step;
    vec3 drift = {};
    if (removes_drift(motion, step))
        drift = drift_of(launch.progress->momentum[step & 1], motion);
    vec3 force = take_force(launch, own.atom, record.placement.slot);

    state.record[threadIdx.x] = record;
    state.masses[threadIdx.x] = mass;
    state.positions[threadIdx.x] = position;
    state.velocities[threadIdx.x] = kicked(motion, velocity, drift, force, inverse_mass);
    state.intended[threadIdx.x] = thermal_noise(motion, step, own.atom, inverse_mass);
}

CBR_INLINE void note_group_fault(const md_launch &launch, md_fault_kind kind, md_group_batch batch)
{
    note_motion_fault(launch, kind, first_of_group(launch, batch));
}

CBR_INLINE void plan_move(const md_launch &launch, md_group_batch batch, batch_state &state)
{
    vec3 move =
        free_move(launch.motion, state.intended[threadIdx.x], &state.velocities[threadIdx.x]);
    if (!is_within(move, MD_MAX_MOVE)) {
        note_group_fault(launch, MD_BAD_MOVE, batch);
        move = {};
    }
    state.intended[threadIdx.x] = state.moves[threadIdx.x] = move;
}

/* Returns what update_posq() does. An atom that would leave the range stays where it is. */
CBR_INLINE float make_move(const md_launch &launch, md_group_batch batch, batch_state &state,
                           cbr_word (&momentum)[3])
{
    vec3 move = state.moves[threadIdx.x];
    vec3 position = vec3_add(state.positions[threadIdx.x], move);
    if (!is_within(position, MD_MAX_COORDINATE)) {
        note_group_fault(launch, MD_BAD_POSITION, batch);
        return 0;
    }
    vec3 &velocity = state.velocities[threadIdx.x];
    velocity = corrected(launch.motion, velocity, state.intended[threadIdx.x], move);
    state.positions[threadIdx.x] = position;
    add_momentum(momentum, state.masses[threadIdx.x], velocity);
    return update_posq(launch, state.record[threadIdx.x], position);
}

/* A warp stores its atoms' vectors a component to a lane, which fills whole sectors. */
CBR_INLINE void store_vectors(const md_launch &launch, const batch_state &state)
{
    __syncwarp();
    UNROLLED
    for (int round = 0; round < 3; round++) {
        int component = (3 * warp_in_block() + round) * WARP_SIZE + lane_index();
        int32_t atom = state.thread_atoms[component / 3].atom;
        if (atom == NO_ATOM)
            continue;
        int32_t to = 3 * atom + component % 3;
        reinterpret_cast<double *>(launch.positions)[to] =
            reinterpret_cast<const double *>(state.positions)[component];
        reinterpret_cast<double *>(launch.velocities)[to] =
            reinterpret_cast<const double *>(state.velocities)[component];
    }
}

CBR_INLINE bool step_is_held(const md_progress *progress)
{
    return progress->alarms.force_fault | progress->alarms.halted | progress->alarms.needed_row;
}

/* The Andersen thermostat comes just before the integrator, with the same threads. */
MD_KERNEL(md_collide, MOVE_THREADS)
{
    const md_group_batch batch = launch.group_batches[blockIdx.x];
    const md_thread_atom own = launch.thread_atoms[thread_index()];
    if (own.atom == NO_ATOM || step_is_held(launch.progress))
        return;
    launch.velocities[own.atom] =
        after_collision(launch.motion, launch.progress->step, first_of_group(launch, batch),
                        own.atom, launch.shapes[own.shape].inverse_masses[threadIdx.x % batch.size],
                        launch.velocities[own.atom]);
}

MD_KERNEL(md_integrate, MOVE_THREADS, MOVE_BLOCKS)
{
    __shared__ batch_state state;
    md_progress *progress = launch.progress;
    const md_group_batch batch = launch.group_batches[blockIdx.x];
    const md_thread_atom own = launch.thread_atoms[thread_index()];
    int64_t step = progress->step;
    if (step_is_held(progress))
        return;
    state.thread_atoms[threadIdx.x] = own;
    if (threadIdx.x == 0)
        state.step = step;

    bool moves = own.atom != NO_ATOM;
    if (moves)
        kick(launch, batch, own, state);
    if (is_langevin(launch.motion))
        constrain_all_velocities(launch, batch, state);
    if (moves)
        plan_move(launch, batch, state);
    constrain_all_moves(launch, batch, state, launch.motion->tolerance);

    cbr_word momentum[3] = {};
    float displacement = moves ? make_move(launch, batch, state, momentum) : 0;
    store_vectors(launch, state);
    report_totals(launch, state, momentum, displacement);
}
