/* The integrator on the CPU. Eight constraint groups at a time go through the whole step of
 * common/motion.h, since no group depends on another. Eight waters fill a vector's lanes, and any
 * other groups take their turns. */
#include "providers/runtime/common/portable.h"

/* The loop over lanes becomes vectors only if it has no loop inside it. */
#undef UNROLLED
#define UNROLLED _Pragma("GCC unroll 5")

#include "providers/md/common/groups.h"
#include "providers/md/common/motion.h"
#include "providers/md/cpu/kernels/lanes.h"
#include "providers/md/cpu/kernels/noise.h"
#include "providers/md/cpu/simulation.h"

typedef double vec3_lanes[3][LANES];

/* Each group has a lane. */
typedef struct __attribute__((aligned(64))) group_batch {
    vec3_lanes positions[MD_MAX_GROUP_ATOMS];
    vec3_lanes velocities[MD_MAX_GROUP_ATOMS];
    float normals[MD_MAX_GROUP_ATOMS][3][LANES];
    int32_t atoms[MD_MAX_GROUP_ATOMS][LANES];
    int64_t faults[LANES]; /* as wide as a double, for the sake of vectors */
} group_batch;

CBR_INLINE vec3 lane_of(const vec3_lanes all, int lane)
{
    return vec3_of(all[0][lane], all[1][lane], all[2][lane]);
}

CBR_INLINE void set_lane(vec3_lanes all, int lane, vec3 value)
{
    all[0][lane] = value.x;
    all[1][lane] = value.y;
    all[2][lane] = value.z;
}

static void gather_and_kick(const move_job *job, const md_group *group, int lane,
                            group_batch *restrict batch)
{
    const cpu_simulation *self = job->owner;
    const md_motion *motion = job->motion;
    const md_shape *shape = &self->model->shapes[group->shape];
    for (int i = 0; i < shape->size; i++) {
        int32_t atom = batch->atoms[i][lane] = group->atoms[i];
        vec3 velocity = self->velocities[atom];
        if (motion->collision_chance > 0)
            velocity = after_collision(motion, self->step, group->atoms[0], atom,
                                       shape->inverse_masses[i], velocity);
        set_lane(batch->positions[i], lane, self->positions[atom]);
        set_lane(
            batch->velocities[i], lane,
            kicked(motion, velocity, job->drift, self->forces[atom], shape->inverse_masses[i]));
    }
}

static void draw_normals(uint64_t seed, int64_t step, const int32_t *restrict atoms,
                         float (*restrict normals)[LANES])
{
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        md_random_bits bits = random_bits(seed, MD_FOR_THERMOSTAT, step, atoms[lane]);
        float spare = 0;
        series_normals(bits.a, bits.b, &normals[0][lane], &normals[1][lane]);
        series_normals(bits.c, bits.d, &normals[2][lane], &spare);
    }
}

/* This is is_within(), without a branch. */
CBR_INLINE bool all_within(vec3 v, double limit)
{
    return (fabs(v.x) <= limit) & (fabs(v.y) <= limit) & (fabs(v.z) <= limit);
}

CBR_INLINE vec3 noise_of(const md_motion *motion, double inverse_mass,
                         const float normals[3][LANES], int lane)
{
    float scale = (float)motion->noise * sqrtf((float)inverse_mass);
    return vec3_of(normals[0][lane] * scale, normals[1][lane] * scale, normals[2][lane] * scale);
}

/* The rest of the step, after the kick. */
CBR_INLINE void advance_lane(const md_motion *motion, const md_shape *shape, int kind, int size,
                             bool is_water, group_batch *restrict batch, int lane)
{
    vec3 positions[MD_MAX_GROUP_ATOMS], velocities[MD_MAX_GROUP_ATOMS];
    vec3 intended[MD_MAX_GROUP_ATOMS], moves[MD_MAX_GROUP_ATOMS];
    UNROLLED
    for (int i = 0; i < size; i++) {
        positions[i] = lane_of(batch->positions[i], lane);
        velocities[i] = lane_of(batch->velocities[i], lane);
    }
    if (is_langevin(motion))
        constrain_velocities(shape, kind, size, positions, velocities);
    bool is_slow = true, is_near = true;
    UNROLLED
    for (int i = 0; i < size; i++) {
        vec3 noise = is_langevin(motion)
                         ? noise_of(motion, shape->inverse_masses[i], batch->normals[i], lane)
                         : vec3_of(0, 0, 0);
        moves[i] = intended[i] = free_move(motion, noise, &velocities[i]);
        is_slow &= all_within(moves[i], MD_MAX_MOVE);
    }
    bool is_held = is_water
                       ? settle_moves(shape, positions, moves)
                       : constrain_moves(shape, kind, size, motion->tolerance, positions, moves);
    UNROLLED
    for (int i = 0; i < size; i++) {
        vec3 position = vec3_add(positions[i], moves[i]);
        set_lane(batch->positions[i], lane, position);
        set_lane(batch->velocities[i], lane,
                 corrected(motion, velocities[i], intended[i], moves[i]));
        is_near &= all_within(position, MD_MAX_COORDINATE);
    }
    int64_t fault = is_near ? MD_NO_FAULT : MD_BAD_POSITION;
    fault = is_held ? fault : MD_BAD_CONSTRAINT;
    batch->faults[lane] = is_slow ? fault : MD_BAD_MOVE;
}

/* The integrator is a constant here, so that the loop has no branch. */
CBR_INLINE void advance_waters(md_motion motion, int integrator, md_shape shape,
                               group_batch *restrict batch)
{
    motion.integrator = integrator;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        advance_lane(&motion, &shape, MD_TRIANGLE, 3, true, batch, lane);
}

static bool are_like_waters(const md_shape *shapes, const md_group *groups, int count)
{
    const md_shape *shape = &shapes[groups->shape];
    bool are_like =
        count == LANES && shape->kind == MD_TRIANGLE && shape->settle[SETTLE_APEX_HEIGHT] > 0;
    for (int lane = 1; lane < count; lane++)
        are_like &= groups[lane].shape == groups->shape;
    return are_like;
}

static void advance(const md_motion *motion, const md_shape *shapes, const md_group *groups,
                    int count, group_batch *restrict batch)
{
    if (!are_like_waters(shapes, groups, count)) {
        for (int lane = 0; lane < count; lane++) {
            const md_shape *shape = &shapes[groups[lane].shape];
#define ADVANCE(kind, size) advance_lane(motion, shape, kind, size, false, batch, lane)
            WITH_CONSTANT_SHAPE(shape, ADVANCE);
        }
    } else if (is_langevin(motion)) {
        advance_waters(*motion, CUBRIDGE_MD_LANGEVIN_MIDDLE, shapes[groups->shape], batch);
    } else {
        advance_waters(*motion, CUBRIDGE_MD_VERLET, shapes[groups->shape], batch);
    }
}

/* After a fault the velocities mean nothing, but the positions are still finite. */
static void scatter(cpu_simulation *self, const md_group *group, const group_batch *batch, int lane)
{
    md_fault_kind fault = (md_fault_kind)batch->faults[lane];
    if (fault != MD_NO_FAULT)
        note_fault(self, fault, group->atoms[0]);
    if (fault == MD_BAD_MOVE || fault == MD_BAD_CONSTRAINT)
        return;
    for (int i = 0; i < self->model->shapes[group->shape].size; i++) {
        self->positions[group->atoms[i]] = lane_of(batch->positions[i], lane);
        self->velocities[group->atoms[i]] = lane_of(batch->velocities[i], lane);
    }
}

void KERNEL_NAME(move_groups)(const move_job *job, work_share share)
{
    cpu_simulation *self = job->owner;
    const md_model *model = self->model;
    group_batch batch = {{{{0}}}};
    for (size_t first = share.begin; first < share.end; first += LANES) {
        const md_group *groups = model->groups + first;
        int count = smaller((int)(share.end - first), LANES), size = 0;
        for (int lane = 0; lane < count; lane++) {
            gather_and_kick(job, &groups[lane], lane, &batch);
            size = larger(size, model->shapes[groups[lane].shape].size);
        }
        for (int i = 0; is_langevin(job->motion) && i < size; i++)
            draw_normals(job->motion->seed, self->step, batch.atoms[i], batch.normals[i]);
        advance(job->motion, model->shapes, groups, count, &batch);
        for (int lane = 0; lane < count; lane++)
            scatter(self, &groups[lane], &batch, lane);
    }
}
