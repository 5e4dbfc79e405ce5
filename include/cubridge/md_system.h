/* A molecular system, as plain arrays: what cubridge_md_create() takes. Units and conventions are
 * OpenMM's, and atoms are numbered from 0.
 *
 * Ownership: the caller's. The provider copies what it needs.
 * Thread safety: a system is only read.
 * Errors: CUBRIDGE_INVALID_ARGUMENT names the first entry that is wrong, and CUBRIDGE_UNSUPPORTED
 * one that is valid but beyond this capability. */
#ifndef CUBRIDGE_MD_SYSTEM_H
#define CUBRIDGE_MD_SYSTEM_H

#include <cubridge/md_custom.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUBRIDGE_MD_MAX_ATOMS 30000000

#define CUBRIDGE_MD_COULOMB 138.93545764438198    /* kJ/mol nm / e^2 */
#define CUBRIDGE_MD_BOLTZMANN 0.00831446261815324 /* kJ/mol / K */

/* Each comment gives a term's atoms, its parameters and its energy. Phi is the dihedral angle of
 * four atoms, and is 0 for cis. */
typedef enum cubridge_md_term_kind {
    CUBRIDGE_MD_BOND = 0,       /* 2; d, k; k/2 (r - d)^2 */
    CUBRIDGE_MD_ANGLE = 1,      /* 3; a, k; k/2 (theta - a)^2, at the second atom */
    CUBRIDGE_MD_TORSION = 2,    /* 4; n, phase, k; k (1 + cos(n phi - phase)) */
    CUBRIDGE_MD_RB_TORSION = 3, /* 4; c0 to c5; the sum of c_n cos^n(phi - pi) */
    CUBRIDGE_MD_IMPROPER = 4,   /* 4; a, k; k/2 (phi - a)^2, the shorter way round */
    CUBRIDGE_MD_CMAP = 5,       /* 8; the index of a map; its spline at the two dihedrals */
    CUBRIDGE_MD_RESTRAINT = 6,  /* 1; x0, y0, z0, kx, ky, kz; kx/2 (x - x0)^2 + ... */
    CUBRIDGE_MD_PAIR = 7        /* 2; q1 q2, sigma, epsilon; Coulomb and Lennard-Jones, uncut */
} cubridge_md_term_kind;

/* Expands X(kind, name, atoms, parameters) for each kind in the enum's order, with its name in
 * messages and the sizes of one term. Later releases may add rows. */
#define CUBRIDGE_MD_TERM_TABLE(X)                 \
    X(CUBRIDGE_MD_BOND, "bond", 2, 2)             \
    X(CUBRIDGE_MD_ANGLE, "angle", 3, 2)           \
    X(CUBRIDGE_MD_TORSION, "torsion", 4, 3)       \
    X(CUBRIDGE_MD_RB_TORSION, "RB torsion", 4, 6) \
    X(CUBRIDGE_MD_IMPROPER, "improper", 4, 2)     \
    X(CUBRIDGE_MD_CMAP, "CMAP term", 8, 1)        \
    X(CUBRIDGE_MD_RESTRAINT, "restraint", 1, 6)   \
    X(CUBRIDGE_MD_PAIR, "pair", 2, 3)

/* Terms of one kind, whose energy is reported as one number. This struct never grows. */
typedef struct cubridge_md_term_list {
    cubridge_md_term_kind kind;
    int32_t count;
    const int32_t *atoms;     /* [count][the kind's atoms] */
    const double *parameters; /* [count][the kind's parameters] */
    bool periodic;            /* measure to the nearest image, so molecules need not be whole */
} cubridge_md_term_list;

/* This struct never grows. */
typedef struct cubridge_md_map {
    int32_t points;         /* along each angle */
    const double *energies; /* [j * points + i] is at phi = 2 pi i / points, psi likewise with j */
} cubridge_md_map;

typedef enum cubridge_md_method {
    CUBRIDGE_MD_NO_CUTOFF = 0,
    CUBRIDGE_MD_CUTOFF = 1,          /* with a reaction field */
    CUBRIDGE_MD_CUTOFF_PERIODIC = 2, /* likewise */
    CUBRIDGE_MD_PME = 4              /* with splines of order 5 */
} cubridge_md_method;

typedef enum cubridge_md_mixing {
    CUBRIDGE_MD_LORENTZ_BERTHELOT = 0,
    CUBRIDGE_MD_GEOMETRIC = 1,
    CUBRIDGE_MD_TYPE_TABLE = 2
} cubridge_md_mixing;

/* Ignore ewald_alpha and pme_grid, and meet ewald_tolerance by a quicker method: a prolate split on
 * a coarser grid. In a liquid its forces have under half the error of the usual choice, but
 * `coulomb` and `reciprocal` divide the energy in another way. docs/md.md has the figures. */
#define CUBRIDGE_MD_FAST_PME 1u

/* Coulomb and Lennard-Jones between all atoms. An exception, such as a scaled 1-4 interaction, is
 * an exclusion together with a CUBRIDGE_MD_PAIR term. */
typedef struct cubridge_md_nonbonded {
    size_t size;
    cubridge_md_method method;
    cubridge_md_mixing mixing;
    double cutoff;
    double switch_distance;    /* where Lennard-Jones starts to be switched off; 0 for no switch */
    double solvent_dielectric; /* of the reaction field */

    /* PME. An alpha or a grid of zero is chosen to meet the tolerance in the system's box. */
    double ewald_tolerance;
    double ewald_alpha;
    int32_t pme_grid[3];

    int32_t exclusion_count;
    const int32_t *exclusions; /* [exclusion_count][2]; a pair may be repeated */
    const double *charges;     /* [atoms] */

    const double *sigmas;   /* [atoms], for a mixing rule */
    const double *epsilons; /* [atoms] */

    const int32_t *types; /* [atoms], for a table: the energy is c12 / r^12 - c6 / r^6 */
    const double *c6;     /* [type_count][type_count], symmetric */
    const double *c12;
    int32_t type_count;

    bool dispersion_correction; /* has no effect unless the method is periodic */
    bool periodic_exclusions;   /* PME corrects for an excluded pair at its nearest image */
    uint64_t flags;

    /* Version 2: force groups, from 0 to 31. The second is that of `reciprocal` in the energies. */
    int32_t group;
    int32_t reciprocal_group;
} cubridge_md_nonbonded;

/* Each comment gives a site's parents and its weights. */
typedef enum cubridge_md_site_kind {
    /* n; n: the sum of w_i x_i. */
    CUBRIDGE_MD_AVERAGE_SITE = 0,
    /* 3; 3: x_1 + w_1 r_12 + w_2 r_13 + w_3 (r_12 x r_13). */
    CUBRIDGE_MD_OUT_OF_PLANE_SITE = 1,
    /* n; 3 n + 3: n for the origin, n for the x axis, n for the y axis, then the local position. */
    CUBRIDGE_MD_LOCAL_SITE = 2,
    /* 1; 12: the rows of R and then v, in R x + v. */
    CUBRIDGE_MD_SYMMETRY_SITE = 3,
    /* The same, in fractions of the box vectors. */
    CUBRIDGE_MD_BOX_SYMMETRY_SITE = 4
} cubridge_md_site_kind;

/* A massless atom that is placed by others, which may be sites too. This struct never grows. */
typedef struct cubridge_md_site {
    cubridge_md_site_kind kind;
    int32_t atom;
    int32_t parent_count;
    const int32_t *parents;
    const double *weights;
} cubridge_md_site;

typedef struct cubridge_md_system {
    size_t size;
    int32_t atom_count;
    int32_t term_list_count;
    int32_t map_count;
    int32_t site_count;
    int32_t constraint_count;

    /* Neighbours for each atom that the list has room for at first, or 0 to have it estimated.
     * The list grows when it must, and no result depends on this. */
    int32_t neighbour_capacity;

    /* Rows a, b and c: a along x, b in the xy plane, and reduced, so that a_x >= 2 |b_x|,
     * a_x >= 2 |c_x| and b_y >= 2 |c_y|. Each diagonal entry is at least twice the cutoff. It sizes
     * the grids, and a state may have another. Ignored if nothing is periodic. */
    double box[3][3];

    const double *masses;                   /* [atoms]; an atom of mass 0 is not integrated */
    const cubridge_md_nonbonded *nonbonded; /* or NULL */
    const cubridge_md_term_list *term_lists;
    const cubridge_md_map *maps;
    const cubridge_md_site *sites;

    /* Constraints must form rigid three-atom molecules such as water, and stars of one centre with
     * up to four other atoms, as bonds to hydrogen do. */
    const int32_t *constraints;       /* [constraint_count][2] */
    const double *constraint_lengths; /* [constraint_count] */

    /* The rest needs version 2. */
    const int32_t *term_groups; /* [term_list_count]: force groups, from 0 to 31; NULL for 0 */
    int32_t custom_count;
    int32_t parameter_count;
    int32_t offset_count;
    const cubridge_md_custom *const *customs;
    const cubridge_md_parameter *parameters;
    const cubridge_md_offset *offsets;
} cubridge_md_system;

#ifdef __cplusplus
}
#endif
#endif
