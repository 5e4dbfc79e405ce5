/* The forces that are expressions, as kernels on the CPU and the GPU read them alike. */
#ifndef PROVIDERS_MD_COMMON_CUSTOM_H
#define PROVIDERS_MD_COMMON_CUSTOM_H

#include "providers/md/common/layout.h"
#include "providers/md/common/program.h"

/* Terms of one expression. Their points number the atoms, and after those the centroids. */
typedef struct md_custom_list {
    md_program program;
    md_booking booking;
    int32_t count, width, parameter_count;
    const int32_t *points;
    double *parameters;
} md_custom_list;

/* Row i has the atoms of centroid i, in any order. Their weights add up to 1. */
typedef struct md_centroids {
    md_csr members;
    const double *weights;
} md_centroids;

CBR_INLINE int32_t atom_to_blame(const md_centroids *centroids, int32_t atom_count, int32_t point)
{
    const md_csr *members = &centroids->members;
    return point < atom_count ? point : members->items[members->starts[point - atom_count]];
}

/* How often a pair counts with the atom of lower index as the expression's first, and as its
 * second. Interaction groups may overlap, and each counts. */
typedef struct __attribute__((aligned(4))) md_pair_counts {
    uint16_t times[2];
} md_pair_counts;

/* An expression for the pairs of the pair list. Atoms of one kind interact with the same others. */
typedef struct md_pair_force {
    md_program program;
    md_booking booking;
    double cutoff_squared;
    int32_t parameter_count, kind_count;
    const double *parameters;
    const int32_t *kinds;
    const md_pair_counts *counts; /* [the lower atom's kind][the higher's] */

    /* Each pair that counts has an atom with this mark, so most of a list may need no look. */
    const uint8_t *is_sought;
    md_csr exclusions; /* it has no rows if the pair list leaves them all out */
} md_pair_force;

CBR_INLINE md_pair_counts counts_of_pair(const md_pair_force *force, int32_t lower, int32_t higher)
{
    const md_pair_counts none = {{0, 0}};
    md_pair_counts counts =
        force->counts[force->kinds[lower] * force->kind_count + force->kinds[higher]];
    bool is_excluded = force->exclusions.count && (counts.times[0] | counts.times[1]) &&
                       row_holds(&force->exclusions, lower, higher);
    return is_excluded ? none : counts;
}

CBR_INLINE void set_pair_inputs(const md_pair_force *force, int32_t first, int32_t second,
                                double distance, int lane, md_program_inputs *inputs)
{
    inputs->rows[lane][0] = force->parameters + (size_t)first * (size_t)force->parameter_count;
    inputs->rows[lane][1] = force->parameters + (size_t)second * (size_t)force->parameter_count;
    inputs->distances[lane] = distance;
}

/* The force on an atom, over its separation from the other. Soft cores may coincide. */
CBR_INLINE double pair_f_over_r(const md_program *program, md_register *registers, int lane,
                                double distance)
{
    double slope = program_result(program, registers, lane, FIRST_GRADIENT, 0);
    return slope == 0 ? 0 : -slope / distance;
}

#endif
