/* Energies that are given as text, in OpenMM's expression language, and the global parameters that
 * may change between steps. They are parts of a cubridge_md_system, and need version 2 of the
 * capability. docs/expressions.md has the language and its limits.
 *
 * Ownership: the caller's. The provider copies what it needs, names and text included.
 * Thread safety: these structs are only read.
 * Errors: as for a system. A fault in an expression is told with its place in the text. */
#ifndef CUBRIDGE_MD_CUSTOM_H
#define CUBRIDGE_MD_CUSTOM_H

#include <cubridge/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A global parameter, which every expression may use. This struct never grows. */
typedef struct cubridge_md_parameter {
    const char *name;
    double value; /* its default */

    /* A promise that it will keep that value. Only a law whose parameters are all fixed can be
     * recognised as Lennard-Jones, and so take the tuned kernels. */
    bool fixed;
} cubridge_md_parameter;

/* In place of a term list: the atoms of the system's `nonbonded`. */
#define CUBRIDGE_MD_ATOMS (-1)

/* Adds a parameter's value times `scales` to the charge, sigma and epsilon of an atom or of a
 * CUBRIDGE_MD_PAIR term. As in OpenMM, the dispersion correction keeps to the parameters'
 * defaults. This struct never grows. */
typedef struct cubridge_md_offset {
    int32_t parameter;
    int32_t term_list; /* or CUBRIDGE_MD_ATOMS */
    int32_t index;     /* of the term, or of the atom */
    double scales[3];
} cubridge_md_offset;

typedef enum cubridge_md_interpolation {
    /* Each argument is rounded to the nearest index of the table. */
    CUBRIDGE_MD_DISCRETE = 0,
    /* A natural cubic spline through even points from `least` to `most`, and zero beyond them. */
    CUBRIDGE_MD_SPLINE = 1,
    /* A periodic one. Along each axis, the last value must repeat the first. */
    CUBRIDGE_MD_PERIODIC_SPLINE = 2
} cubridge_md_interpolation;

/* A tabulated function of one to three arguments. This struct never grows. */
typedef struct cubridge_md_function {
    const char *name;
    cubridge_md_interpolation interpolation;
    int32_t arguments;
    int32_t sizes[3];
    double least[3], most[3];
    const double *values; /* the first argument's index runs fastest */
} cubridge_md_function;

/* This struct never grows. */
typedef struct cubridge_md_atom_set {
    int32_t count;
    const int32_t *atoms;
    const double *weights; /* in a centroid; NULL for the masses */
} cubridge_md_atom_set;

/* A value for each atom, from its own parameters and the global ones. This struct never grows. */
typedef struct cubridge_md_computed_value {
    const char *name;
    const char *expression;
} cubridge_md_computed_value;

/* Each comment gives a term's points, and the names that its expression has for them. */
typedef enum cubridge_md_custom_kind {
    CUBRIDGE_MD_CUSTOM_BOND = 0,     /* 2 atoms; r */
    CUBRIDGE_MD_CUSTOM_ANGLE = 1,    /* 3 atoms; theta */
    CUBRIDGE_MD_CUSTOM_TORSION = 2,  /* 4 atoms; theta, from -pi to pi */
    CUBRIDGE_MD_CUSTOM_EXTERNAL = 3, /* 1 atom; x, y, z, and periodicdistance() */
    CUBRIDGE_MD_CUSTOM_COMPOUND = 4, /* `width` atoms; p1, x1, y1, z1, p2 and so on */
    CUBRIDGE_MD_CUSTOM_CENTROID = 5, /* the centroids of `width` sets; g1, x1, y1, z1 and so on */
    /* Every pair of atoms; r. An atom's parameter `q` is q1 for the first, and q2 for the second.
     */
    CUBRIDGE_MD_CUSTOM_NONBONDED = 6
} cubridge_md_custom_kind;

/* A force whose energy is a sum of one expression, and is reported as one number. */
typedef struct cubridge_md_custom {
    size_t size;
    const char *name; /* for messages, or NULL */
    const char *energy;
    cubridge_md_custom_kind kind;
    int32_t group; /* its force group, from 0 to 31 */
    bool periodic; /* measure to the nearest image; periodicdistance() always does */

    int32_t count;         /* of terms; for a nonbonded force, of the system's atoms */
    int32_t width;         /* the points in a compound or centroid term */
    const int32_t *points; /* [count][the kind's points]; NULL for a nonbonded force */

    int32_t parameter_count;
    const char *const *parameter_names;
    const double *parameters; /* [count][parameter_count] */

    int32_t function_count;
    const cubridge_md_function *functions;

    /* A centroid force's points number these. In a nonbonded force, sets 2 i and 2 i + 1 are an
     * interaction group: if there is any, only pairs with an atom in each set of a group interact,
     * and the atom of the first set is the expression's first. */
    int32_t set_count;
    const cubridge_md_atom_set *sets;

    /* The rest is for a nonbonded force. */
    double cutoff;          /* 0 for none, unless it is periodic */
    double switch_distance; /* 0 for no switch */
    bool long_range_correction;
    int32_t exclusion_count;
    const int32_t *exclusions; /* [exclusion_count][2] */
    int32_t computed_value_count;
    const cubridge_md_computed_value *computed_values;
} cubridge_md_custom;

#ifdef __cplusplus
}
#endif
#endif
