/* A system, checked and prepared for a backend. It is on the host. Only its parameters change,
 * and never while a backend is at work. */
#ifndef PROVIDERS_MD_COMMON_MODEL_H
#define PROVIDERS_MD_COMMON_MODEL_H

#include "providers/md/common/custom.h"
#include "providers/md/common/globals.h"
#include "providers/md/common/mesh.h"
#include "providers/runtime/common/session.h"

typedef struct md_charge_sums {
    double net, squares, largest;
} md_charge_sums;

/* The pair list, and the forces that the tuned kernels compute over it. */
typedef struct md_nonbonded {
    cubridge_md_method method;
    cubridge_md_mixing mixing;
    md_lj_form form;
    bool periodic;
    bool is_idle;  /* only custom forces use the list */
    double cutoff; /* of the list: the longest of its forces', and infinite if one has none */
    md_pair_law law;
    float trial_series[MD_LONG_SERIES]; /* for the energy, with law.force_terms terms */
    md_csr exclusions;                  /* for each atom, all its partners */
    md_booking lennard_jones_booking, coulomb_booking, reciprocal_booking;

    float *charges;                             /* times the root of Coulomb's constant */
    double *exact_charges;                      /* in e */
    md_charge_sums all_charges, steady_charges; /* the second are those without offsets */
    md_lj_params *lj;
    const md_type_pair *type_pairs; /* NULL under a mixing rule */
    int32_t type_count;
    double dispersion_by_volume; /* divide by the volume */

    double alpha;                /* of Ewald's split, or of one with the same self energy */
    double short_range_integral; /* over space, of the pairs' share of 1 / r */
    md_spectrum spectrum;
    md_window window;
    int32_t grid[3];
    const float *inverse_moduli[3]; /* 1 / B(k) of the window, along each axis */
} md_nonbonded;

/* So many pairs of atoms have these parameters. */
typedef struct md_tail_pair {
    const double *rows[2];
    double count;
} md_tail_pair;

/* A custom force's long-range correction. It is integrated anew only when an energy needs it. */
typedef struct md_tail {
    md_program program;
    md_booking booking;
    const char *label;
    double switch_start, cutoff;
    int32_t pair_count;
    const md_tail_pair *pairs;
    bool is_stale;
    double by_volume;
} md_tail;

/* The standard terms that a custom list is like, for making molecules whole. */
typedef struct md_rest_list {
    md_term_list terms;
    const md_custom_list *source;
    bool is_stale;
} md_rest_list;

typedef struct md_model {
    int32_t atom_count;
    int32_t neighbour_capacity;
    bool uses_box;
    md_box box;             /* a unit cube unless it is used */
    double periodic_cutoff; /* which a box must hold twice; 0 if pairs ignore the box */
    const double *masses;
    double total_mass;

    md_nonbonded *nonbonded; /* or NULL */

    /* The public lists in their order, then the custom bonds that are Lennard-Jones, and last, for
     * PME, one of MD_EXCLUSION_TERM. */
    int32_t term_list_count;
    int32_t public_list_count;
    md_term_list *term_lists;
    int32_t map_count;
    int32_t map_coefficient_count;
    const md_map *maps;
    const double *map_coefficients;

    md_globals globals;
    int32_t custom_count, tuned_count, custom_list_count, pair_force_count, tail_count,
        rest_list_count;
    md_custom_list *custom_lists;
    md_custom_list **lists_of_customs; /* NULL for one whose terms are not a list as they stand */
    md_pair_force *pair_forces;
    md_tail *tails;
    md_rest_list *rest_lists;
    md_centroids centroids;

    md_program *programs; /* all of them, in a chain */
    int32_t uniform_count, register_count;
    const double *uniforms; /* of all programs */
    md_register *registers; /* enough for any of them, for the host's own use */
    double *energies;       /* room for those that a backend sums */

    /* Level i is sites[level_starts[i]] up to the next start. It depends only on earlier levels. */
    int32_t site_count;
    int32_t site_level_count;
    int32_t site_parent_count;
    int32_t site_weight_count;
    const md_site *sites;
    const int32_t *level_starts;
    const int32_t *site_parents;
    const double *site_weights;

    /* Every atom with mass is in one constraint group. Groups of a kind and size are adjacent. */
    int32_t group_count;
    int32_t shape_count;
    const md_group *groups;
    const md_shape *shapes;
    int64_t degrees_of_freedom;
    md_csr constrained; /* for each atom, its partners */

    md_csr molecules; /* every atom is in one */

    struct md_allocation *allocations;
} md_model;

static inline bool has_mesh(const md_model *model)
{
    return model->nonbonded && model->nonbonded->method == CUBRIDGE_MD_PME;
}

/* A backend sums an energy for each term list, then each custom list, then each pair force. */
static inline int32_t summed_energy_count(const md_model *model)
{
    return model->term_list_count + model->custom_list_count + model->pair_force_count;
}

/* The law for an evaluation that leaves out these force groups. */
static inline md_pair_law law_without(const md_nonbonded *nonbonded, uint32_t skipped_groups)
{
    md_pair_law law = nonbonded->law;
    law.lennard_jones_weight =
        is_skipped(skipped_groups, nonbonded->lennard_jones_booking.group) ? 0 : 1;
    law.coulomb_weight = is_skipped(skipped_groups, nonbonded->coulomb_booking.group) ? 0 : 1;
    return law;
}

static inline bool needs_pairs(const md_model *model, uint32_t skipped_groups)
{
    const md_nonbonded *nonbonded = model->nonbonded;
    return nonbonded && !nonbonded->is_idle &&
           !(is_skipped(skipped_groups, nonbonded->lennard_jones_booking.group) &&
             is_skipped(skipped_groups, nonbonded->coulomb_booking.group));
}

static inline bool needs_mesh(const md_model *model, uint32_t skipped_groups)
{
    return has_mesh(model) &&
           !is_skipped(skipped_groups, model->nonbonded->reciprocal_booking.group);
}

/* Checks a box that the application gave. */
cubridge_status cbr_md_take_box(const double rows[3][3], double cutoff, md_box *box,
                                error_sink errors);

cubridge_status cbr_md_build_model(const cubridge_md_system *system, md_model *model,
                                   error_sink errors);

/* Accepts a model that is zeroed, or whose building failed. */
void cbr_md_free_model(md_model *model);

/* After the second, a backend must read the globals' `changes`. */
cubridge_status cbr_md_check_globals(const md_model *model, const double *values,
                                     error_sink errors);
void cbr_md_set_globals(md_model *model, const double *values);

/* Reads the parameters of one term list or custom force again, and says what has changed. If that
 * needs more than a copy, it changes nothing, and the change has a count of -1. */
cubridge_status cbr_md_read_again(md_model *model, const cubridge_md_system *system,
                                  cubridge_md_part part, int32_t index, md_change *change,
                                  error_sink errors);

/* These bring up to date what is stale. */
cubridge_status cbr_md_refresh_tails(md_model *model, error_sink errors);
void cbr_md_refresh_rest_points(md_model *model);

#endif
