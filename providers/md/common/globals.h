/* The global parameters of a model, and what changes with them. */
#ifndef PROVIDERS_MD_COMMON_GLOBALS_H
#define PROVIDERS_MD_COMMON_GLOBALS_H

#include "providers/md/common/layout.h"

enum { MD_MAX_GLOBALS = 1024 };

typedef enum md_change_kind {
    CHANGED_UNIFORMS,    /* all of them */
    CHANGED_ATOMS,       /* their charges and Lennard-Jones parameters */
    CHANGED_TERMS,       /* the parameters of a term list */
    CHANGED_CUSTOM_TERMS /* those of a custom list */
} md_change_kind;

/* Entries of the model that a backend must read again. */
typedef struct md_change {
    md_change_kind kind;
    int32_t list, first, count;
} md_change;

/* An atom or a pair term, with all its offsets. */
typedef struct md_offset_target {
    double base[3];
    const cubridge_md_offset *offsets;
    int32_t offset_count;
    bool has_lennard_jones;
} md_offset_target;

typedef struct md_globals {
    int32_t count, target_count, correction_count, change_count;
    cubridge_md_parameter *given;
    double *values;
    md_offset_target *targets;  /* atoms come first */
    const int32_t *corrections; /* PME's exclusion terms whose charges have offsets */
    md_change *changes;
} md_globals;

static inline bool is_atom(const md_offset_target *target)
{
    return target->offsets->term_list == CUBRIDGE_MD_ATOMS;
}

/* The column is 0 for the charge, 1 for sigma and 2 for epsilon. */
static inline double offset_value(const md_offset_target *target, int column, const double *values)
{
    double sum = target->base[column];
    for (int32_t i = 0; i < target->offset_count; i++)
        sum += values[target->offsets[i].parameter] * target->offsets[i].scales[column];
    return sum;
}

#endif
