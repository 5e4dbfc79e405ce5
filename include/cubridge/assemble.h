/* The capability "assemble": Deep Potential forces and virials in one pass. For each frame, with
 * p[i][k][a] = sum over c of net_deriv[i][k][c] * in_deriv[i][k][c][a]:
 *
 *     force[m][a]          = sum of p[i][k][a] over slots with nlist[i][k] == m
 *                            - sum of p[m][k][a] over all k
 *     atom_virial[m][3a+b] = sum of p[i][k][a] * rij[i][k][b] over slots with nlist[i][k] == m
 *     virial[3a+b]         = sum of atom_virial[m][3a+b] over m
 *
 * These are DeePMD-kit's prod_force and prod_virial. A frame's results have the same bits on every
 * run, thread count and provider: see docs/determinism.md.
 *
 * Ownership: arrays are the caller's, and outputs must not overlap anything. An assembler owns its
 * scratch memory. Destroy it before its context, once its work and any graph that captured it are
 * finished.
 *
 * Thread safety: one thread and one stream at a time per assembler. Different assemblers are
 * independent. The caller's current CUDA context is left as it was.
 *
 * Errors: bad arguments are refused before anything is written, and so is an assembler that is
 * NULL, zeroed, destroyed or whose creation failed: see <cubridge/handle.h>. Bad data gives
 * CUBRIDGE_NOT_FINITE, CUBRIDGE_OVERFLOW or CUBRIDGE_INDEX_OUT_OF_RANGE, and fills every output of
 * that frame with NaN; other frames are computed. With host pointers the call returns that status.
 * With device pointers the call only queues work, and cubridge_assembler_wait() returns it. */
#ifndef CUBRIDGE_ASSEMBLE_H
#define CUBRIDGE_ASSEMBLE_H

#include <cubridge/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_ASSEMBLE "assemble"
#define CUBRIDGE_ASSEMBLE_VERSION 1

typedef enum cubridge_precision { CUBRIDGE_F32 = 32, CUBRIDGE_F64 = 64 } cubridge_precision;

/* The value is W, the number of components in a slot. */
typedef enum cubridge_variant { CUBRIDGE_VARIANT_R = 1, CUBRIDGE_VARIANT_A = 4 } cubridge_variant;

/* Do not read empty slots. The results are the same if in_deriv is zero there, as DeePMD-kit
 * writes it. Without this flag, empty slots count in the second term of the force. */
#define CUBRIDGE_SKIP_EMPTY 1u

typedef struct cubridge_assembler_config {
    size_t size;
    cubridge_precision precision;
    int32_t max_nall;   /* scratch is 128 bytes an atom in f32, 192 in f64 */
    int32_t max_frames; /* only a hint: a GPU works on this many small frames at once */
} cubridge_assembler_config;

/* Arrays are dense and row-major, of the assembler's precision, and aligned for their element
 * type. nloc * nnei is at most 2^35. */
typedef struct cubridge_assemble_args {
    size_t size;
    cubridge_variant variant;
    uint32_t flags;
    int32_t nframes;
    int32_t nloc; /* atoms that have a row */
    int32_t nall; /* those and the ghosts */
    int32_t nnei; /* slots in a row */

    /* Where all the arrays are. With CUBRIDGE_DEVICE the call is asynchronous, allocates nothing,
     * and can be captured in a CUDA graph. */
    cubridge_memory memory;
    void *stream; /* a CUstream of the primary context; NULL is the legacy default stream */

    const void *net_deriv; /* [nframes][nloc][nnei][W] */
    const void *in_deriv;  /* [nframes][nloc][nnei][W][3] */
    const void *rij;       /* [nframes][nloc][nnei][3]; not read if no virial is asked for */
    const int32_t *nlist;  /* [nframes][nloc][nnei]; below nall, and negative in an empty slot */

    void *force;       /* [nframes][nall][3] */
    void *virial;      /* [nframes][9], or NULL */
    void *atom_virial; /* [nframes][nall][9], or NULL */
} cubridge_assemble_args;

/* What a provider implements. Applications use the functions below it. */
typedef struct cubridge_assemble_table {
    size_t size;
    cubridge_status (*create)(void *session, const cubridge_assembler_config *config, void **state,
                              cubridge_report *report);
    void (*destroy)(void *state);
    cubridge_status (*run)(void *state, const cubridge_assemble_args *args,
                           cubridge_report *report);
    cubridge_status (*wait)(void *state, void *stream, cubridge_report *report);
} cubridge_assemble_table;

typedef struct cubridge_assembler {
    const cubridge_assemble_table *table;
    void *state;
} cubridge_assembler;

static inline cubridge_status cubridge_assembler_create(cubridge_context *context,
                                                        const cubridge_assembler_config *config,
                                                        cubridge_assembler *assembler,
                                                        cubridge_report *report)
{
    if (!assembler)
        return cubridge_refuse_handle(__func__, assembler, report);
    assembler->table = NULL;
    assembler->state = NULL;
    cubridge_binding binding;
    cubridge_status status =
        cubridge_bind(context, CUBRIDGE_ASSEMBLE, CUBRIDGE_ASSEMBLE_VERSION, &binding, report);
    if (status != CUBRIDGE_OK)
        return status;
    const cubridge_assemble_table *table = (const cubridge_assemble_table *)binding.table;
    status = table->create(binding.session, config, &assembler->state, report);
    if (status == CUBRIDGE_OK)
        assembler->table = table;
    else
        assembler->state = NULL;
    return status;
}

/* Accepts NULL, and an assembler that is zeroed, already destroyed, or whose creation failed. */
static inline void cubridge_assembler_destroy(cubridge_assembler *assembler)
{
    if (!assembler)
        return;
    if (assembler->state)
        assembler->table->destroy(assembler->state);
    assembler->table = NULL;
    assembler->state = NULL;
}

static inline cubridge_status cubridge_assemble(const cubridge_assembler *assembler,
                                                const cubridge_assemble_args *args,
                                                cubridge_report *report)
{
    return CUBRIDGE_CALL(assembler, run, report, assembler->state, args);
}

/* Waits for `stream`. Returns the first fault that work on device pointers has met since the last
 * wait, graph replays included, and forgets it. */
static inline cubridge_status cubridge_assembler_wait(const cubridge_assembler *assembler,
                                                      void *stream, cubridge_report *report)
{
    return CUBRIDGE_CALL(assembler, wait, report, assembler->state, stream);
}

#ifdef __cplusplus
}
#endif
#endif
