/* The records of a prepared system, which kernels on the CPU and the GPU read alike. */
#ifndef PROVIDERS_MD_COMMON_LAYOUT_H
#define PROVIDERS_MD_COMMON_LAYOUT_H

#include "providers/md/common/box.h"
#include "providers/md/common/ranges.h"

#include <cubridge/md.h>

/* In these compressed sparse rows, row i is items[starts[i]] up to the next start, ascending. */
typedef struct md_csr {
    int32_t count;
    const int32_t *starts;
    const int32_t *items;
} md_csr;

CBR_INLINE bool row_holds(const md_csr *rows, int32_t row, int32_t item)
{
    for (int32_t begin = rows->starts[row], end = rows->starts[row + 1]; begin < end;) {
        int32_t middle = begin + (end - begin) / 2;
        int32_t found = rows->items[middle];
        if (found == item)
            return true;
        if (found < item)
            begin = middle + 1;
        else
            end = middle;
    }
    return false;
}

/* Where an energy is reported: under a custom force, or else under its own name. */
enum { NO_CUSTOM = -1, FORCE_GROUPS = 32 };

typedef struct md_booking {
    int32_t custom;
    int32_t group;
} md_booking;

CBR_INLINE bool is_skipped(uint32_t skipped_groups, int32_t group)
{
    return skipped_groups >> group & 1;
}

/* The kinds of term are the public ones, and PME's correction for an excluded pair. */
#define PUBLIC_KIND(kind, ...) PLACE_OF_##kind,
enum { CUBRIDGE_MD_TERM_TABLE(PUBLIC_KIND) MD_EXCLUSION_TERM, MD_TERM_KINDS };
enum { MD_MAX_TERM_ATOMS = 8, MD_MAX_TERM_PARAMETERS = 6 };

/* The atoms and parameters of a public list, as they were given. An exclusion has two atoms, and
 * as its parameters the product of their charges, and alpha. */
typedef struct md_term_list {
    int32_t kind;
    int32_t count;
    /* A step needs only this many. The rest act along constraints, which cancel them. */
    int32_t moving_count;
    int32_t periodic;
    md_booking booking;
    const int32_t *atoms;
    double *parameters;
} md_term_list;

/* A CMAP's bicubic patches: 16 coefficients for each of points x points. */
typedef struct md_map {
    int32_t points;
    int32_t first_coefficient;
} md_map;

typedef struct md_site {
    int32_t kind;
    int32_t atom;
    int32_t parent_count;
    int32_t first_parent;
    int32_t first_weight;
} md_site;

/* A constraint group is the atoms that constraints tie together, or one atom that has none. */
enum { MD_MAX_GROUP_ATOMS = 5 };

typedef enum md_group_kind {
    MD_STAR, /* atom 0, and a constraint from it to each other atom, if there is any */
    MD_TRIANGLE
} md_group_kind;

/* Groups with the same masses and lengths share one shape. */
typedef struct md_shape {
    int32_t kind;
    int32_t size;
    double masses[MD_MAX_GROUP_ATOMS];
    double inverse_masses[MD_MAX_GROUP_ATOMS];
    double lengths[MD_MAX_GROUP_ATOMS - 1]; /* 0-1, 0-2, ...; a triangle's third is 1-2 */
    double settle[4];                       /* a triangle's constants, for constraints.h */
} md_shape;

typedef struct md_group {
    int32_t shape;
    int32_t atoms[MD_MAX_GROUP_ATOMS];
} md_group;

/* The dynamics, as a step uses them. */
typedef struct md_motion {
    int32_t integrator;
    int32_t centre_of_mass_interval;
    double time_step;
    double damping; /* exp(-friction time_step) */
    double noise;   /* sqrt((1 - damping^2) k T) */
    double tolerance;
    double inverse_total_mass;
    uint64_t seed;
    double collision_chance; /* in one step, for the Andersen thermostat */
    double thermal_speed;    /* sqrt(k T) */
} md_motion;

/* Within the cutoff, Coulomb's energy is q1 q2 (1 / r - E(t)), and its force q1 q2 (1 / r^3 - F(t))
 * times the separation, with t = r^2 series_scale - series_shift. The polynomials are exact for a
 * reaction field and a prolate split. For Ewald's they are fitted, which spares erfc() and exp().
 */
enum { MD_BRIEF_SERIES = 7, MD_SHORT_SERIES = 11, MD_LONG_SERIES = 24 };

/* CHARMM's force switch, of Steinbach and Brooks (1994), for the term in r^-2n. Up to its start the
 * energy is r^-2n - shift, and from there to the cutoff it is scale (r^-n - at_cutoff)^2. */
typedef struct md_force_switch {
    float scale, at_cutoff, shift;
} md_force_switch;

typedef struct md_pair_law {
    float cutoff_squared;               /* infinite without a cutoff */
    float series_scale, series_shift;   /* t runs from -1 to 1, or in a brief series is r^2 */
    int32_t force_terms;                /* one of those three; later coefficients are zero */
    int32_t is_prolate;                 /* beyond the cutoff, the mesh then has all of 1 / r */
    float force_series[MD_LONG_SERIES]; /* from the constant upwards */
    float energy_series[MD_LONG_SERIES];

    /* With s = max(0, r - switch_start) switch_scale, Lennard-Jones is multiplied by
     * 1 - 10 s^3 + 15 s^4 - 6 s^5. Both are zero without a switch. */
    float switch_start;
    float switch_scale;

    md_force_switch repulsion, attraction;

    /* Each is 1, or 0 for a force group that is skipped. Only PAIRS_WITH_ENERGY heeds them. */
    float lennard_jones_weight, coulomb_weight;
} md_pair_law;

/* An atom under a mixing rule. A pair's sigma is the sum of its atoms' parts, or under the
 * geometric rule their product. The product of the other parts is 4 epsilon. Minus zero says that
 * an atom has no depth now, but that a global parameter can give it one. */
typedef struct md_mixed_atom {
    float sigma_part;
    float epsilon_part;
} md_mixed_atom;

typedef union __attribute__((aligned(8))) md_lj_params {
    md_mixed_atom mixed;
    int32_t type;
} md_lj_params;

typedef enum md_lj_form { LJ_MIXED, LJ_TABLED, LJ_FORCE_SWITCHED, LJ_FORMS } md_lj_form;

/* The last two forms have a table of these. */
typedef struct md_type_pair {
    float c6;
    float c12;
} md_type_pair;

#endif
