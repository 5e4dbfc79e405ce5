/* The inputs and the results of a force assembly, in host memory. <cubridge/assemble.h> defines
 * the arrays. Functions that return false have run out of memory, and leave nothing to free. */
#ifndef TOOLS_SYSTEM_H
#define TOOLS_SYSTEM_H

#include <cubridge/assemble.h>

typedef struct dp_system {
    cubridge_precision precision;
    cubridge_variant variant;
    int32_t nframes, nloc, nall, nnei;
    void *net_deriv, *in_deriv, *rij;
    int32_t *nlist;
    int8_t *image; /* [nloc][nnei][3], the cell that each neighbour is in; NULL if unknown */
} dp_system;

typedef struct dp_results {
    void *force, *virial, *atom_virial;
} dp_results;

/* The size in bytes of each array. */
typedef struct dp_sizes {
    size_t net_deriv, in_deriv, rij, nlist;
    size_t force, virial, atom_virial;
} dp_sizes;

size_t dp_slot_count(const dp_system *system);
dp_sizes dp_sizes_of(const dp_system *system);

/* Linux grants more memory than it has, and kills the process that touches it. Ask first. */
bool dp_machine_holds(double bytes);

/* Gives zeroed arrays, other than `image`, to a system that has only its shape. */
bool dp_system_allocate(dp_system *system);
void dp_system_free(dp_system *system);

bool dp_results_allocate(dp_results *results, const dp_system *system, bool with_atom_virial);
void dp_results_free(dp_results *results);

/* What the library needs in order to compute `results` from `system`. */
cubridge_assembler_config dp_config(const dp_system *system);
cubridge_assemble_args dp_args(const dp_system *system, const dp_results *results);

static inline size_t dp_real_size(cubridge_precision precision)
{
    return precision == CUBRIDGE_F32 ? sizeof(float) : sizeof(double);
}

static inline const char *dp_precision_name(cubridge_precision precision)
{
    return precision == CUBRIDGE_F32 ? "f32" : "f64";
}

static inline double dp_get(cubridge_precision precision, const void *array, size_t index)
{
    return precision == CUBRIDGE_F32 ? ((const float *)array)[index]
                                     : ((const double *)array)[index];
}

static inline void dp_set(cubridge_precision precision, void *array, size_t index, double value)
{
    if (precision == CUBRIDGE_F32)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

#endif
