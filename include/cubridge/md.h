/* The capability "md": molecular dynamics of a fixed-charge force field. docs/md.md has the
 * formulas and the limits. Units are nm, ps, dalton, kJ/mol, e, radian, kelvin and bar.
 *
 * In one release, on one provider and GPU model and with one version of cuFFT, a state and its
 * dynamics decide every later state, bit for bit, however the steps are divided among calls and
 * whatever is read between them. On the CPU, the C library's version takes the place of cuFFT's.
 *
 * Ownership: arrays are the caller's, dense and row-major, and no call keeps one. Destroy a
 * simulation before its context.
 *
 * Thread safety: one thread at a time per simulation. Different simulations are independent. Every
 * call has finished its work when it returns, and leaves the current CUDA context as it was.
 *
 * Errors: bad arguments are refused before anything changes, and so is a simulation that is NULL,
 * zeroed, destroyed or whose creation failed (see handle.h). A force or a motion that is out of
 * range gives CUBRIDGE_BLOWN_UP, with the step and the atom in the message. When a step fails so,
 * or an evaluation finds a position out of range, the state is lost, and calls that need one fail
 * until another is set. Positions that split a molecule across the box are used as they are, with
 * the warning CUBRIDGE_SPLIT_MOLECULE in the report. */
#ifndef CUBRIDGE_MD_H
#define CUBRIDGE_MD_H

#include <cubridge/handle.h>
#include <cubridge/md_system.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_MD "md"

/* The newest version. What needs version 2 says so, and a provider of version 1 refuses it with
 * CUBRIDGE_CAPABILITY_MISSING. */
#define CUBRIDGE_MD_VERSION 2

/* Both are leapfrog schemes: velocities are half a step behind positions. */
typedef enum cubridge_md_integrator {
    CUBRIDGE_MD_VERLET = 0,
    CUBRIDGE_MD_LANGEVIN_MIDDLE = 1
} cubridge_md_integrator;

/* Launch each kernel by itself. The results are the same. */
#define CUBRIDGE_MD_NO_GRAPH 1u

/* A Monte Carlo barostat. Each trial scales the box, and with it the centres of the molecules. */
typedef enum cubridge_md_barostat {
    CUBRIDGE_MD_ISOTROPIC = 0,
    CUBRIDGE_MD_ANISOTROPIC = 1, /* one axis at a time, against its own pressure */
    CUBRIDGE_MD_MEMBRANE = 2     /* x and y together, against the surface tension too; or z */
} cubridge_md_barostat;

/* The barostat's modes. An anisotropic one takes the first three, and a membrane the last three. */
#define CUBRIDGE_MD_FIXED_X 1u
#define CUBRIDGE_MD_FIXED_Y 2u
#define CUBRIDGE_MD_FIXED_Z 4u
#define CUBRIDGE_MD_XY_APART 8u      /* x and y are scaled one at a time */
#define CUBRIDGE_MD_FIXED_VOLUME 16u /* z makes up for each change of the area */

/* How a step is taken. An interval counts from step 0, and an interval of 0 means never. */
typedef struct cubridge_md_dynamics {
    size_t size;
    cubridge_md_integrator integrator;
    uint32_t flags;
    double time_step;
    double temperature;          /* of the thermostat and the barostat */
    double friction;             /* per ps */
    double pressure;             /* of the isotropic and membrane barostats */
    double constraint_tolerance; /* relative; 0 for 1e-8 */
    uint64_t seed;
    int32_t barostat_interval;
    int32_t centre_of_mass_interval; /* between removals of its motion */

    /* The rest needs version 2. */
    cubridge_md_barostat barostat;
    uint32_t barostat_modes;
    double axis_pressures[3];    /* of the anisotropic barostat */
    double surface_tension;      /* of the membrane barostat, in bar nm */
    double barostat_temperature; /* 0 for `temperature` */

    /* The Andersen thermostat: how often, per ps, each atom gets a new thermal velocity. Atoms that
     * are constrained to each other get theirs together. */
    double collision_frequency;
} cubridge_md_dynamics;

/* The largest change of volume that a barostat tries, in nm^3, and its record since that was last
 * tuned. This struct never grows. */
typedef struct cubridge_md_volume_record {
    double step;
    int32_t trials;
    int32_t accepted;
} cubridge_md_volume_record;

/* All that a simulation remembers, on the host. To resume with the same bits, set everything that
 * cubridge_md_get_state() gave. To start, zero what you do not have. */
typedef struct cubridge_md_state {
    size_t size;
    int64_t step;
    double box[3][3];
    double *positions;  /* [atoms][3]; never wrapped into the box */
    double *velocities; /* [atoms][3]; NULL sets them to zero */

    /* [atoms][3]: the positions at the last neighbour search, which decide the order of the sums.
     * NULL sets them to `positions`. */
    double *anchors;

    /* The isotropic barostat's cubridge_md_volume_record. */
    double volume_step;
    int32_t volume_trials;
    int32_t volume_accepted;

    /* The rest is version 2's. */
    cubridge_md_volume_record axis_records[3]; /* of the other barostats */
    double *parameters; /* [the system's parameter_count]; NULL leaves them as they are */
} cubridge_md_state;

typedef struct cubridge_md_energies {
    size_t size;
    double potential;     /* the sum of the next four, of `terms` and of `customs` */
    double lennard_jones; /* of the pairs that are not excluded */
    double dispersion;    /* the correction for what the cutoff leaves out */
    double coulomb;    /* of the pairs that are not excluded, and PME's correction for the rest */
    double reciprocal; /* PME's mesh, self and background terms */
    double *terms;     /* yours: [term_list_count], or NULL */
    double *customs;   /* likewise: [custom_count], each with its long-range correction */
} cubridge_md_energies;

/* Forces and energies alone, for an application that integrates for itself. */
typedef struct cubridge_md_evaluation {
    size_t size;
    cubridge_memory memory; /* of `positions` and `forces` */
    void *stream; /* with CUBRIDGE_DEVICE, the call follows this CUstream's earlier work */

    /* These replace the state's own, unless they are NULL. The first state may be set this way. */
    const double *positions; /* [atoms][3] */
    const double *box;       /* [3][3], on the host */

    /* [atoms][3], or NULL. A virtual site's force goes to its parents, and its row is zero. */
    double *forces;
    cubridge_md_energies *energies; /* on the host; NULL is faster */

    /* Version 2: bit g leaves force group g out of the forces and the energies. */
    uint64_t skipped_groups;
} cubridge_md_evaluation;

typedef struct cubridge_md_minimisation {
    size_t size;
    double tolerance;       /* on the root mean square of the force's components; 0 for 10 */
    int32_t max_iterations; /* 0 for 10,000 */

    /* Results. Stopping short of the tolerance is no error. */
    int32_t iterations;
    double initial_energy;
    double final_energy;
    double final_force;

    /* If not NULL, called after each iteration with the results so far. False stops it. */
    bool (*proceed)(void *user, const struct cubridge_md_minimisation *so_far);
    void *user;

    /* Version 2, and only during that call: [atoms][3], for the best point so far. The forces are
     * without what the constraints cancel. */
    const double *positions;
    const double *forces;
} cubridge_md_minimisation;

typedef struct cubridge_md_facts {
    size_t size;

    /* These are as given, or as chosen. The fast mode has no alpha, and gives the one that has its
     * self energy. Do not pin PME with that or with its grid, which is far too coarse for PME. */
    double ewald_alpha;
    int32_t pme_grid[3];
    int32_t molecules;
    int64_t degrees_of_freedom; /* three fewer while centre-of-mass motion is being removed */
    int64_t step;
    uint64_t memory_bytes; /* of the provider's arrays; on the device, if it has one */
    int64_t searches;      /* neighbour searches so far */
    int64_t list_growths;  /* how often a search had to enlarge its list */
    int64_t graph_builds;
    int64_t tuned_customs; /* the custom forces that tuned kernels compute, and not the evaluator */
} cubridge_md_facts;

/* What cubridge_md_constrain() corrects. */
#define CUBRIDGE_MD_POSITIONS 1u
#define CUBRIDGE_MD_VELOCITIES 2u

/* What cubridge_md_update() reads again. */
typedef enum cubridge_md_part {
    CUBRIDGE_MD_WHOLE_SYSTEM = 0,
    CUBRIDGE_MD_ONE_TERM_LIST = 1,
    CUBRIDGE_MD_ONE_CUSTOM = 2
} cubridge_md_part;

/* One simulation of a set that is stepped together. This struct never grows. */
typedef struct cubridge_md_member {
    const struct cubridge_md *md;
    int64_t steps;
    cubridge_report *report; /* its own, or NULL */
    cubridge_status status;  /* the result */
} cubridge_md_member;

/* What a provider implements. Applications use the functions below it. */
typedef struct cubridge_md_table {
    size_t size;
    cubridge_status (*create)(void *session, const cubridge_md_system *system, void **simulation,
                              cubridge_report *report);
    void (*destroy)(void *simulation);
    cubridge_status (*set_state)(void *simulation, const cubridge_md_state *state,
                                 cubridge_report *report);
    cubridge_status (*get_state)(void *simulation, cubridge_md_state *state,
                                 cubridge_report *report);
    cubridge_status (*set_dynamics)(void *simulation, const cubridge_md_dynamics *dynamics,
                                    cubridge_report *report);
    cubridge_status (*evaluate)(void *simulation, const cubridge_md_evaluation *evaluation,
                                cubridge_report *report);
    cubridge_status (*step)(void *simulation, int64_t steps, cubridge_report *report);
    cubridge_status (*measure)(void *simulation, cubridge_md_energies *energies, double *kinetic,
                               cubridge_report *report);
    cubridge_status (*minimise)(void *simulation, cubridge_md_minimisation *minimisation,
                                cubridge_report *report);
    cubridge_status (*draw_velocities)(void *simulation, double temperature, uint64_t seed,
                                       cubridge_report *report);
    cubridge_status (*describe)(void *simulation, cubridge_md_facts *facts,
                                cubridge_report *report);

    /* A provider of release 0.2.0 has a table that ends here. */
    cubridge_status (*make_whole)(void *simulation, const double *box, double *positions,
                                  int32_t *moved, cubridge_report *report);

    /* Version 2. */
    cubridge_status (*set_parameters)(void *simulation, const double *values,
                                      cubridge_report *report);
    cubridge_status (*update)(void *simulation, const cubridge_md_system *system,
                              cubridge_md_part part, int32_t index, cubridge_report *report);
    cubridge_status (*constrain)(void *simulation, uint32_t what, cubridge_report *report);

    /* Steps the members whose status is CUBRIDGE_OK, each through its own table, and sets their
     * statuses. `simulation` is the first of them. */
    void (*step_together)(void *simulation, cubridge_md_member *members, size_t count);
} cubridge_md_table;

typedef struct cubridge_md {
    const cubridge_md_table *table;
    void *simulation;
} cubridge_md;

/* These serve the inline functions. */
#define CUBRIDGE_MD_LACKS(md, function) CUBRIDGE_LACKS(cubridge_md_table, md, function)
#define CUBRIDGE_MD_CALL_NEWER(md, function, report, ...)                           \
    (CUBRIDGE_MD_LACKS(md, function) ? cubridge_refuse_handle(__func__, md, report) \
                                     : CUBRIDGE_CALL(md, function, report, __VA_ARGS__))

/* The oldest version that computes this system: what to put in cubridge_needs. */
static inline uint32_t cubridge_md_version_for(const cubridge_md_system *system)
{
    bool is_newer = CUBRIDGE_HAS(cubridge_md_system, system, offsets) &&
                    (system->custom_count || system->parameter_count || system->offset_count);
    return is_newer ? 2 : 1;
}

static inline cubridge_status cubridge_md_create(cubridge_context *context,
                                                 const cubridge_md_system *system, cubridge_md *md,
                                                 cubridge_report *report)
{
    if (!md)
        return cubridge_refuse_handle(__func__, md, report);
    md->table = NULL;
    md->simulation = NULL;
    cubridge_binding binding;
    cubridge_status status =
        cubridge_bind(context, CUBRIDGE_MD, cubridge_md_version_for(system), &binding, report);
    if (status != CUBRIDGE_OK)
        return status;
    const cubridge_md_table *table = (const cubridge_md_table *)binding.table;
    md->table = table;
    status = cubridge_md_version_for(system) > 1 && CUBRIDGE_MD_LACKS(md, set_parameters)
                 ? cubridge_refuse_handle("expressions and global parameters", md, report)
                 : table->create(binding.session, system, &md->simulation, report);
    if (status != CUBRIDGE_OK) {
        md->table = NULL;
        md->simulation = NULL;
    }
    return status;
}

/* Accepts NULL, and a simulation that is zeroed, already destroyed, or whose creation failed. */
static inline void cubridge_md_destroy(cubridge_md *md)
{
    if (!md)
        return;
    if (md->simulation)
        md->table->destroy(md->simulation);
    md->table = NULL;
    md->simulation = NULL;
}

/* Puts virtual sites where their parents say. Constraints are left to the first step. */
static inline cubridge_status cubridge_md_set_state(const cubridge_md *md,
                                                    const cubridge_md_state *state,
                                                    cubridge_report *report)
{
    return CUBRIDGE_CALL(md, set_state, report, md->simulation, state);
}

/* Fills the numbers, and those of your arrays that are not NULL. */
static inline cubridge_status cubridge_md_get_state(const cubridge_md *md, cubridge_md_state *state,
                                                    cubridge_report *report)
{
    return CUBRIDGE_CALL(md, get_state, report, md->simulation, state);
}

/* Needed before the first step, and allowed between any two. */
static inline cubridge_status cubridge_md_set_dynamics(const cubridge_md *md,
                                                       const cubridge_md_dynamics *dynamics,
                                                       cubridge_report *report)
{
    if (CUBRIDGE_MD_LACKS(md, set_parameters) &&
        CUBRIDGE_HAS(cubridge_md_dynamics, dynamics, collision_frequency) &&
        (dynamics->barostat != CUBRIDGE_MD_ISOTROPIC || dynamics->barostat_temperature != 0 ||
         dynamics->collision_frequency != 0))
        return cubridge_refuse_handle("this barostat or thermostat", md, report);
    return CUBRIDGE_CALL(md, set_dynamics, report, md->simulation, dynamics);
}

/* Keeps the neighbour list for as long as it serves, so the last bits depend on earlier positions.
 * If the forces are out of range they are NaN, and other positions may be tried. */
static inline cubridge_status cubridge_md_evaluate(const cubridge_md *md,
                                                   const cubridge_md_evaluation *evaluation,
                                                   cubridge_report *report)
{
    if (CUBRIDGE_MD_LACKS(md, set_parameters) &&
        CUBRIDGE_HAS(cubridge_md_evaluation, evaluation, skipped_groups) &&
        evaluation->skipped_groups)
        return cubridge_refuse_handle("force groups", md, report);
    return CUBRIDGE_CALL(md, evaluate, report, md->simulation, evaluation);
}

static inline cubridge_status cubridge_md_step(const cubridge_md *md, int64_t steps,
                                               cubridge_report *report)
{
    return CUBRIDGE_CALL(md, step, report, md->simulation, steps);
}

/* The energies of the state. Under Verlet, the kinetic energy is that at the time of the
 * positions, so that the sum is conserved. Otherwise it is that of the stored velocities. */
static inline cubridge_status cubridge_md_measure(const cubridge_md *md,
                                                  cubridge_md_energies *energies, double *kinetic,
                                                  cubridge_report *report)
{
    return CUBRIDGE_CALL(md, measure, report, md->simulation, energies, kinetic);
}

/* Moves the positions downhill, with the constraints satisfied. Atoms may start out overlapping. */
static inline cubridge_status cubridge_md_minimise(const cubridge_md *md,
                                                   cubridge_md_minimisation *minimisation,
                                                   cubridge_report *report)
{
    return CUBRIDGE_CALL(md, minimise, report, md->simulation, minimisation);
}

/* Replaces the velocities with thermal ones that keep the constraints. */
static inline cubridge_status cubridge_md_draw_velocities(const cubridge_md *md, double temperature,
                                                          uint64_t seed, cubridge_report *report)
{
    return CUBRIDGE_CALL(md, draw_velocities, report, md->simulation, temperature, seed);
}

static inline cubridge_status cubridge_md_describe(const cubridge_md *md, cubridge_md_facts *facts,
                                                   cubridge_report *report)
{
    return CUBRIDGE_CALL(md, describe, report, md->simulation, facts);
}

/* Moves your `positions` by whole vectors of `box`, so that no bond or constraint is split across
 * it, and sets `*moved` to the number of atoms that it moved. It needs no state, and changes none.
 * CUBRIDGE_SPLIT_MOLECULE means that it cannot be done, and that nothing was moved. A provider of
 * release 0.2.0 gives CUBRIDGE_CAPABILITY_MISSING. */
static inline cubridge_status cubridge_md_make_whole(const cubridge_md *md, const double *box,
                                                     double *positions, int32_t *moved,
                                                     cubridge_report *report)
{
    return CUBRIDGE_MD_CALL_NEWER(md, make_whole, report, md->simulation, box, positions, moved);
}

/* The rest needs version 2. */

/* Gives every global parameter its value, in the system's order. Nothing is rebuilt, so this may
 * come between any two steps. It needs no state. */
static inline cubridge_status
cubridge_md_set_parameters(const cubridge_md *md, const double *values, cubridge_report *report)
{
    return CUBRIDGE_MD_CALL_NEWER(md, set_parameters, report, md->simulation, values);
}

/* Reads the system again after you have changed it, and keeps the state, the dynamics and the
 * values of the global parameters. Steps then have the bits that a new simulation of it would give.
 * Its atoms and global parameters must be as many as before, with the same cutoff and PME grid.
 *
 * If only the `parameters` of one term list or custom force have changed, say which by `part` and
 * `index`. That is much quicker, since the rest need not be read. */
static inline cubridge_status cubridge_md_update(const cubridge_md *md,
                                                 const cubridge_md_system *system,
                                                 cubridge_md_part part, int32_t index,
                                                 cubridge_report *report)
{
    return CUBRIDGE_MD_CALL_NEWER(md, update, report, md->simulation, system, part, index);
}

/* Makes the state satisfy the constraints, without a step. `what` is CUBRIDGE_MD_POSITIONS,
 * CUBRIDGE_MD_VELOCITIES or both. If that cannot be done, the state is unchanged. */
static inline cubridge_status cubridge_md_constrain(const cubridge_md *md, uint32_t what,
                                                    cubridge_report *report)
{
    return CUBRIDGE_MD_CALL_NEWER(md, constrain, report, md->simulation, what);
}

/* Has each member take its steps, at the same time, and returns when all have ended. Small systems
 * then fill a GPU that one would leave mostly idle. Each gets the bits, the status and the report
 * that cubridge_md_step() would give it, so one that fails stops only itself. So does one that
 * repeats an earlier member's simulation or report, which is refused. The result is the first
 * status that is not CUBRIDGE_OK. `members` may be NULL only if `count` is 0.
 *
 * The call starts threads, and ends them before it returns. They call the contexts' allocators, so
 * those must be thread-safe. Members may be of any contexts, but the first decides the threads: on
 * the CPU they share its context's, and a GPU gets up to 32. For several GPUs, make a call for each
 * from threads of your own.
 *
 * Two settings of the process are left to you. Set CUDA_DEVICE_MAX_CONNECTIONS=32 before the driver
 * starts, or the members share 8 of the GPU's queues. With more members than processors, give the
 * primary context the flag CU_CTX_SCHED_BLOCKING_SYNC, or their threads spin while they wait. */
static inline cubridge_status cubridge_md_step_together(cubridge_md_member *members, size_t count)
{
    if (count && !members)
        return CUBRIDGE_INVALID_ARGUMENT;
    const cubridge_md *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const cubridge_md *md = members[i].md;
        bool is_able = md && md->table && !CUBRIDGE_MD_LACKS(md, step_together);
        members[i].status =
            is_able ? CUBRIDGE_OK : cubridge_refuse_handle(__func__, md, members[i].report);
        if (is_able && !first)
            first = md;
    }
    if (first)
        first->table->step_together(first->simulation, members, count);
    for (size_t i = 0; i < count; i++)
        if (members[i].status != CUBRIDGE_OK)
            return members[i].status;
    return CUBRIDGE_OK;
}

#ifdef __cplusplus
}
#endif
#endif
