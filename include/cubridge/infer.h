/* The capability "infer": energies, forces and virials of a Deep Potential model, from coordinates.
 * docs/infer.md has the formulas and the limits. Units are the model's, usually angstrom and eV.
 *
 * In one build, on one provider and GPU model and with one version of cuBLASLt, a frame's results
 * have the same bits on every run, at any thread count, and whatever frames come before it. On the
 * CPU, the C library's version takes the place of cuBLASLt's.
 *
 * Ownership: arrays are the caller's, dense and row-major, and outputs must not overlap anything.
 * They are double in either precision. No call keeps a host array; device arrays are in use until
 * the call's work on the stream is finished. Destroy a potential before its context, once any graph
 * that captured its work is finished.
 *
 * Thread safety: one thread at a time per potential. Different potentials are independent. A call
 * on host arrays has finished its work when it returns. A potential's calls take effect in their
 * order, on whatever streams; but a graph of your own that captured one must not run beside the
 * potential's other work. All calls leave the current CUDA context as it was.
 *
 * Errors: bad arguments are refused before anything is written, and so is a potential that is NULL,
 * zeroed, destroyed or whose creation failed: see <cubridge/handle.h>. Atoms that coincide, and
 * results that are not finite, give CUBRIDGE_NOT_FINITE; the outputs of that frame and later ones
 * are NaN. The first time that `sel` drops a neighbour, the call succeeds with a warning in its
 * report. So does creating a potential in f64 on a GPU whose double precision is slow.
 *
 * With device arrays a call only queues work, and cubridge_potential_wait() gives the errors and
 * warnings that its frames meet. A bad frame's outputs are NaN, and other frames are computed. */
#ifndef CUBRIDGE_INFER_H
#define CUBRIDGE_INFER_H

#include <cubridge/assemble.h>
#include <cubridge/infer_model.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_INFER "infer"

/* The newest version. What needs version 2 says so, and a provider of version 1 refuses it with
 * CUBRIDGE_CAPABILITY_MISSING. */
#define CUBRIDGE_INFER_VERSION 2

/* In f32 on a GPU, lets the fitting net round its factors to 10 bits. Results still repeat. */
#define CUBRIDGE_INFER_TF32 1u

/* Evaluates the embedding nets themselves in place of their tables. It is many times slower. A
 * compressed model has only its tables. */
#define CUBRIDGE_INFER_NO_TABLE 2u

/* Lets a GPU replay small frames as a graph, which is faster and gives the same bits. It captures
 * one for each shape. CUDA fails any wait for the whole device, such as cudaDeviceSynchronize(),
 * that another thread makes during a capture, so pass this only if none of yours does that. A
 * provider of version 1 makes no graphs, and the functions below do not give it this flag. */
#define CUBRIDGE_INFER_GRAPHS 4u

typedef struct cubridge_infer_config {
    size_t size;
    cubridge_precision precision;
    uint32_t flags;
} cubridge_infer_config;

/* There are three ways to say who neighbours whom: cells and no ghosts; no cells, with any ghosts,
 * for the provider to search; or that and a list. Scratch memory grows as it is needed. */
typedef struct cubridge_infer_args {
    size_t size;
    int32_t nframes;
    int32_t nloc; /* atoms that have an energy; may be 0 */
    int32_t nall; /* those and then the ghosts, whose forces the caller adds to their owners' */

    const double *coordinates; /* [nframes][nall][3]; may lie outside the cell */
    const int32_t *types;      /* [nall]; an atom of a negative type is left out, and gets zeros */
    const double *cells; /* [nframes][3][3], with a vector in each row; NULL if not periodic */

    /* Or NULL. Atom i's neighbours are neighbours[starts[i]] up to neighbours[starts[i + 1]], in
     * any order, and may include atoms beyond the cutoff. All frames share the list. */
    const int64_t *neighbour_starts; /* [nloc + 1] */
    const int32_t *neighbours;

    /* Each may be NULL. The virial is minus the energy's derivative by strain, and element 3 a + b
     * has a force along a and a displacement along b. A pair's virial goes to the neighbour. */
    double *energy;      /* [nframes] */
    double *atom_energy; /* [nframes][nloc] */
    double *force;       /* [nframes][nall][3] */
    double *virial;      /* [nframes][9] */
    double *atom_virial; /* [nframes][nall][9] */

    /* The rest needs version 2, and each may be NULL. The outputs above are the first model's. The
     * other models of an ensemble run only if one of these is given. */
    double *model_energy; /* [nframes][models] */
    double *model_force;  /* [nframes][models][nall][3] */
    double *model_virial; /* [nframes][models][9] */

    /* Where the arrays are. `types` is on the host either way, since it sets the shapes of the
     * matrix products. With CUBRIDGE_DEVICE, a call that has the types, nloc and nall of the last
     * one, and no more frames, is asynchronous and can be captured in a CUDA graph. That graph is
     * good until a call has other types, nloc or nall. */
    cubridge_memory memory;
    void *stream; /* a CUstream of the primary context; NULL is the legacy default stream */
} cubridge_infer_args;

typedef struct cubridge_infer_facts {
    size_t size;
    uint64_t memory_bytes;   /* of the provider's arrays; on the device, if it has one */
    double table_error;      /* the largest relative error found in a table's values or slopes */
    int64_t table_intervals; /* of all tables together */
} cubridge_infer_facts;

/* What a provider implements. Applications use the functions below it. */
typedef struct cubridge_infer_table {
    size_t size;
    cubridge_status (*create)(void *session, const cubridge_dp_model *model,
                              const cubridge_infer_config *config, void **state,
                              cubridge_report *report);
    void (*destroy)(void *state);
    cubridge_status (*run)(void *state, const cubridge_infer_args *args, cubridge_report *report);
    cubridge_status (*describe)(void *state, cubridge_infer_facts *facts, cubridge_report *report);

    /* Version 2. */
    cubridge_status (*create_ensemble)(void *session, const cubridge_dp_model *const *models,
                                       int32_t count, const cubridge_infer_config *config,
                                       void **state, cubridge_report *report);
    cubridge_status (*wait)(void *state, void *stream, cubridge_report *report);
} cubridge_infer_table;

typedef struct cubridge_potential {
    const cubridge_infer_table *table;
    void *state;
} cubridge_potential;

/* The oldest version that computes these models: what to put in cubridge_needs. */
static inline uint32_t cubridge_infer_version_for(const cubridge_dp_model *const *models,
                                                  int32_t count)
{
    bool is_plain = models && count == 1 &&
                    !(CUBRIDGE_HAS(cubridge_dp_model, models[0], tables) && models[0]->tables);
    return is_plain ? 1 : 2;
}

/* An ensemble is several models of the same types, such as those whose deviation guides active
 * learning: see <cubridge/deviation.h>. Each gives the bits that it gives alone. Consecutive ones
 * with the same cutoff, `sel` and excluded types share the search for neighbours. */
static inline cubridge_status cubridge_potential_create_ensemble(
    cubridge_context *context, const cubridge_dp_model *const *models, int32_t count,
    const cubridge_infer_config *config, cubridge_potential *potential, cubridge_report *report)
{
    if (!potential)
        return cubridge_refuse_handle(__func__, potential, report);
    potential->table = NULL;
    potential->state = NULL;
    cubridge_binding binding;
    uint32_t version = cubridge_infer_version_for(models, count);
    cubridge_status status = cubridge_bind(context, CUBRIDGE_INFER, version, &binding, report);
    if (status != CUBRIDGE_OK)
        return status;
    const cubridge_infer_table *table = (const cubridge_infer_table *)binding.table;
    potential->table = table;
    cubridge_infer_config older;
    if (CUBRIDGE_LACKS(cubridge_infer_table, potential, create_ensemble) &&
        CUBRIDGE_HAS(cubridge_infer_config, config, flags)) {
        older = *config;
        older.size = sizeof older;
        older.flags &= ~CUBRIDGE_INFER_GRAPHS;
        config = &older;
    }
    if (version == 1)
        status = table->create(binding.session, models[0], config, &potential->state, report);
    else if (CUBRIDGE_LACKS(cubridge_infer_table, potential, create_ensemble))
        status = cubridge_refuse_handle("ensembles and compressed models", potential, report);
    else
        status = table->create_ensemble(binding.session, models, count, config, &potential->state,
                                        report);
    if (status != CUBRIDGE_OK) {
        potential->table = NULL;
        potential->state = NULL;
    }
    return status;
}

static inline cubridge_status cubridge_potential_create(cubridge_context *context,
                                                        const cubridge_dp_model *model,
                                                        const cubridge_infer_config *config,
                                                        cubridge_potential *potential,
                                                        cubridge_report *report)
{
    if (!potential)
        return cubridge_refuse_handle(__func__, potential, report);
    return cubridge_potential_create_ensemble(context, &model, 1, config, potential, report);
}

/* Accepts NULL, and a potential that is zeroed, already destroyed, or whose creation failed. */
static inline void cubridge_potential_destroy(cubridge_potential *potential)
{
    if (!potential)
        return;
    if (potential->state)
        potential->table->destroy(potential->state);
    potential->table = NULL;
    potential->state = NULL;
}

static inline cubridge_status cubridge_infer(const cubridge_potential *potential,
                                             const cubridge_infer_args *args,
                                             cubridge_report *report)
{
    if (CUBRIDGE_LACKS(cubridge_infer_table, potential, create_ensemble) &&
        CUBRIDGE_HAS(cubridge_infer_args, args, model_virial) &&
        (args->model_energy || args->model_force || args->model_virial))
        return cubridge_refuse_handle("each model's results", potential, report);
    if (CUBRIDGE_LACKS(cubridge_infer_table, potential, wait) &&
        CUBRIDGE_HAS(cubridge_infer_args, args, memory) && args->memory != CUBRIDGE_HOST)
        return cubridge_refuse_handle("device arrays", potential, report);
    return CUBRIDGE_CALL(potential, run, report, potential->state, args);
}

/* Version 2. Waits for `stream`. Returns the first fault that work on device arrays has met since
 * the last wait, and forgets it. All replays of a graph count as the call that it captured. */
static inline cubridge_status cubridge_potential_wait(const cubridge_potential *potential,
                                                      void *stream, cubridge_report *report)
{
    if (CUBRIDGE_LACKS(cubridge_infer_table, potential, wait))
        return cubridge_refuse_handle(__func__, potential, report);
    return CUBRIDGE_CALL(potential, wait, report, potential->state, stream);
}

static inline cubridge_status cubridge_potential_describe(const cubridge_potential *potential,
                                                          cubridge_infer_facts *facts,
                                                          cubridge_report *report)
{
    return CUBRIDGE_CALL(potential, describe, report, potential->state, facts);
}

#ifdef __cplusplus
}
#endif
#endif
