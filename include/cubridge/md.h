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
#define CUBRIDGE_MD_VERSION 1

/* Both are leapfrog schemes: velocities are half a step behind positions. */
typedef enum cubridge_md_integrator {
    CUBRIDGE_MD_VERLET = 0,
    CUBRIDGE_MD_LANGEVIN_MIDDLE = 1
} cubridge_md_integrator;

/* Launch each kernel by itself. The results are the same. */
#define CUBRIDGE_MD_NO_GRAPH 1u

/* How a step is taken. An interval counts from step 0, and an interval of 0 means never. */
typedef struct cubridge_md_dynamics {
    size_t size;
    cubridge_md_integrator integrator;
    uint32_t flags;
    double time_step;
    double temperature;          /* of the thermostat and the barostat */
    double friction;             /* per ps */
    double pressure;             /* of the isotropic Monte Carlo barostat */
    double constraint_tolerance; /* relative; 0 for 1e-8 */
    uint64_t seed;
    int32_t barostat_interval;
    int32_t centre_of_mass_interval; /* between removals of its motion */
} cubridge_md_dynamics;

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

    /* The barostat's largest change of volume, in nm^3, and its record since that was last tuned.
     */
    double volume_step;
    int32_t volume_trials;
    int32_t volume_accepted;
} cubridge_md_state;

typedef struct cubridge_md_energies {
    size_t size;
    double potential;     /* the sum of the next four and of `terms` */
    double lennard_jones; /* of the pairs that are not excluded */
    double dispersion;    /* the correction for what the cutoff leaves out */
    double coulomb;    /* of the pairs that are not excluded, and PME's correction for the rest */
    double reciprocal; /* PME's mesh, self and background terms */
    double *terms;     /* yours: [term_list_count], or NULL */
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
} cubridge_md_minimisation;

typedef struct cubridge_md_facts {
    size_t size;
    double ewald_alpha; /* as given, or as chosen */
    int32_t pme_grid[3];
    int32_t molecules;
    int64_t degrees_of_freedom; /* three fewer while centre-of-mass motion is being removed */
    int64_t step;
    uint64_t memory_bytes; /* of the provider's arrays; on the device, if it has one */
    int64_t searches;      /* neighbour searches so far */
    int64_t list_growths;  /* how often a search had to enlarge its list */
    int64_t graph_builds;
} cubridge_md_facts;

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
} cubridge_md_table;

typedef struct cubridge_md {
    const cubridge_md_table *table;
    void *simulation;
} cubridge_md;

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
        cubridge_bind(context, CUBRIDGE_MD, CUBRIDGE_MD_VERSION, &binding, report);
    if (status != CUBRIDGE_OK)
        return status;
    const cubridge_md_table *table = (const cubridge_md_table *)binding.table;
    status = table->create(binding.session, system, &md->simulation, report);
    if (status == CUBRIDGE_OK)
        md->table = table;
    else
        md->simulation = NULL;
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

/* Fills the numbers, and those of your three arrays that are not NULL. */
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
    return CUBRIDGE_CALL(md, set_dynamics, report, md->simulation, dynamics);
}

/* Keeps the neighbour list for as long as it serves, so the last bits depend on earlier positions.
 * If the forces are out of range they are NaN, and other positions may be tried. */
static inline cubridge_status cubridge_md_evaluate(const cubridge_md *md,
                                                   const cubridge_md_evaluation *evaluation,
                                                   cubridge_report *report)
{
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
    if (md && md->table &&
        (md->table->size <= offsetof(cubridge_md_table, make_whole) || !md->table->make_whole))
        return cubridge_refuse_handle(__func__, md, report);
    return CUBRIDGE_CALL(md, make_whole, report, md->simulation, box, positions, moved);
}

#ifdef __cplusplus
}
#endif
#endif
