/* The stages that turn a system into a model. Each returns false once `status` holds an error. */
#ifndef PROVIDERS_MD_COMMON_MODEL_BUILDER_H
#define PROVIDERS_MD_COMMON_MODEL_BUILDER_H

#include "providers/md/common/model.h"

#include <string.h>

enum { OFFSET_ANY = 1, OFFSET_LENNARD_JONES = 2 };

typedef struct md_builder {
    const cubridge_md_system *system;
    md_model *model;
    error_sink errors;
    cubridge_status status;
    struct md_allocation *scratch; /* freed when the building ends */

    /* The system's own, or a stand-in. A custom force may become its Lennard-Jones term. */
    cubridge_md_nonbonded nonbonded;
    uint8_t *offset_marks; /* for each atom */

    struct md_draft *drafts; /* for each custom force */
    struct md_workshop *workshop;
    const char *subject; /* the force that is being checked, or NULL */
    int64_t set_members;
} md_builder;

#define FAIL_BUILD(builder, code, ...) \
    ((builder)->status = cbr_raise((builder)->errors, code, __VA_ARGS__), false)
#define REJECT(builder, ...) \
    FAIL_BUILD(builder, CUBRIDGE_INVALID_ARGUMENT, "correct the system", __VA_ARGS__)

/* These give zeroed arrays, which may be empty. Those that are kept last as long as the model. */
void *cbr_md_keep(md_builder *builder, size_t count, size_t size);
void *cbr_md_scratch(md_builder *builder, size_t count, size_t size);
void *cbr_md_keep_copy(md_builder *builder, const void *items, size_t count, size_t size);
void cbr_md_free_allocations(struct md_allocation *first);

/* checks.c. `what` names one row, as in "constraint". A row's atoms must exist, and a pair's must
 * differ. Numbers must suit single precision, unless they need only be finite. */
bool cbr_md_check_count(md_builder *builder, const char *what, const void *array, int32_t rows,
                        int32_t most);
bool cbr_md_check_array(md_builder *builder, const char *what, const void *array, int32_t rows);
bool cbr_md_check_indices(md_builder *builder, const char *what, const int32_t *indices,
                          int32_t rows, int width, const char *item, int32_t item_count);
bool cbr_md_check_atoms(md_builder *builder, const char *what, const int32_t *atoms, int32_t rows,
                        int width);
bool cbr_md_check_pairs(md_builder *builder, const char *what, const int32_t *atoms, int32_t rows);
bool cbr_md_check_numbers(md_builder *builder, const char *what, const double *numbers,
                          int32_t rows, int width, double least);
bool cbr_md_check_finite(md_builder *builder, const char *what, const double *numbers, int32_t rows,
                         int width);
bool cbr_md_check_group(md_builder *builder, int32_t group);
bool cbr_md_check_cutoff(md_builder *builder, double cutoff, double switch_distance);

/* classes.c. Classes of equal rows are numbered in the order of their first rows. */
typedef struct md_classes {
    int32_t count;
    int32_t *of_rows, *firsts, *sizes;
} md_classes;

bool cbr_md_classify(md_builder *builder, const void *rows, int32_t count, size_t row_bytes,
                     md_classes *classes);
bool cbr_md_list_members(md_builder *builder, const md_classes *classes, int32_t rows,
                         md_csr *members);

/* Each atom's partners among `pairs`, once each. */
bool cbr_md_partners(md_builder *builder, const int32_t *pairs, int32_t count, md_csr *partners);

/* The stages, in their order. */
bool cbr_md_build_sites(md_builder *builder);
bool cbr_md_build_groups(md_builder *builder);
bool cbr_md_build_globals(md_builder *builder);
bool cbr_md_draft_customs(md_builder *builder);
bool cbr_md_build_nonbonded(md_builder *builder);
bool cbr_md_build_maps(md_builder *builder);
bool cbr_md_build_terms(md_builder *builder);
bool cbr_md_build_customs(md_builder *builder);
bool cbr_md_build_corrections(md_builder *builder);
bool cbr_md_list_changes(md_builder *builder);
bool cbr_md_build_molecules(md_builder *builder);

/* Checks one of the system's term lists. */
bool cbr_md_check_terms(md_builder *builder, int32_t number);

/* The last part of cbr_md_build_customs(). */
bool cbr_md_gather_uniforms(md_builder *builder);

/* Parts of cbr_md_build_nonbonded(). The first gives sigma and epsilon their default offsets. */
bool cbr_md_offset_atoms(md_builder *builder);
bool cbr_md_build_lennard_jones(md_builder *builder, md_nonbonded *nonbonded);
bool cbr_md_adopt_lennard_jones(md_builder *builder, md_nonbonded *nonbonded);
bool cbr_md_build_electrostatics(md_builder *builder, md_nonbonded *nonbonded);
bool cbr_md_build_pme(md_builder *builder, md_nonbonded *nonbonded);

static inline bool is_periodic(const cubridge_md_nonbonded *nonbonded)
{
    return nonbonded->method == CUBRIDGE_MD_CUTOFF_PERIODIC || nonbonded->method == CUBRIDGE_MD_PME;
}

static inline bool measures_to_images(const cubridge_md_custom *custom)
{
    return custom->periodic || (custom->energy && strstr(custom->energy, "periodicdistance"));
}

static inline float kernel_charge(double charge)
{
    return (float)(charge * sqrt(CUBRIDGE_MD_COULOMB));
}

static inline void add_charge(md_charge_sums *sums, double charge)
{
    sums->net += charge;
    sums->squares += charge * charge;
    sums->largest = fmax(sums->largest, fabsf(kernel_charge(charge)));
}

/* An atom without depth gets no size, so that its zero is not multiplied by an infinity. */
static inline md_mixed_atom mixed_atom_of(double sigma, double epsilon, cubridge_md_mixing mixing)
{
    sigma = epsilon > 0 ? sigma : 0;
    return (md_mixed_atom){(float)(mixing == CUBRIDGE_MD_GEOMETRIC ? sqrt(sigma) : sigma / 2),
                           (float)(2 * sqrt(fabs(epsilon)))};
}

#endif
