/* A system, checked and prepared for a backend. It is on the host, and does not change. */
#ifndef PROVIDERS_MD_COMMON_MODEL_H
#define PROVIDERS_MD_COMMON_MODEL_H

#include "providers/md/common/layout.h"
#include "providers/runtime/common/session.h"

typedef struct md_nonbonded {
    cubridge_md_method method;
    cubridge_md_mixing mixing;
    bool periodic;
    double cutoff; /* infinite for CUBRIDGE_MD_NO_CUTOFF */
    md_pair_law law;
    md_csr exclusions; /* for each atom, all its partners */

    const float *charges; /* times the root of Coulomb's constant */
    const md_lj_params *lj;
    const md_type_pair *type_pairs; /* NULL under a mixing rule */
    int32_t type_count;

    double alpha;
    int32_t grid[3];
    const float *inverse_moduli[3]; /* 1 / B(k) of the splines, along each axis */

    /* Energies that need no kernel. */
    double self_energy;
    double background_by_volume; /* divide by the volume */
    double dispersion_by_volume;
} md_nonbonded;

typedef struct md_model {
    int32_t atom_count;
    int32_t neighbour_capacity;
    bool uses_box;
    md_box box;             /* a unit cube unless it is used */
    double periodic_cutoff; /* which a box must hold twice; 0 if pairs ignore the box */
    const double *masses;
    double total_mass;

    const md_nonbonded *nonbonded; /* or NULL */

    /* The public lists in their order, and after them, for PME, one of MD_EXCLUSION_TERM. */
    int32_t term_list_count;
    int32_t public_list_count;
    const md_term_list *term_lists;
    int32_t map_count;
    int32_t map_coefficient_count;
    const md_map *maps;
    const double *map_coefficients;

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

/* Checks a box that the application gave. */
cubridge_status cbr_md_take_box(const double rows[3][3], double cutoff, md_box *box,
                                error_sink errors);

cubridge_status cbr_md_build_model(const cubridge_md_system *system, md_model *model,
                                   error_sink errors);

/* Accepts a model that is zeroed, or whose building failed. */
void cbr_md_free_model(md_model *model);

#endif
