/* The stages that turn a system into a model. Each returns false once `status` holds an error. */
#ifndef PROVIDERS_MD_COMMON_MODEL_BUILDER_H
#define PROVIDERS_MD_COMMON_MODEL_BUILDER_H

#include "providers/md/common/model.h"

typedef struct md_builder {
    const cubridge_md_system *system;
    md_model *model;
    error_sink errors;
    cubridge_status status;
    struct md_allocation *scratch; /* freed when the building ends */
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

/* `what` names one row, as in "constraint". A row's atoms must exist, and its numbers be finite. */
bool cbr_md_check_array(md_builder *builder, const char *what, const void *array, int32_t rows);
bool cbr_md_check_atoms(md_builder *builder, const char *what, const int32_t *atoms, int32_t rows,
                        int width);
bool cbr_md_check_numbers(md_builder *builder, const char *what, const double *numbers,
                          int32_t rows, int width, double least);

/* Each atom's partners among `pairs`, once each. */
bool cbr_md_partners(md_builder *builder, const int32_t *pairs, int32_t count, md_csr *partners);

/* The stages, in their order. */
bool cbr_md_build_sites(md_builder *builder);
bool cbr_md_build_groups(md_builder *builder);
bool cbr_md_build_nonbonded(md_builder *builder);
bool cbr_md_build_maps(md_builder *builder);
bool cbr_md_build_terms(md_builder *builder);
bool cbr_md_build_molecules(md_builder *builder);

/* Parts of cbr_md_build_nonbonded(). */
bool cbr_md_build_lennard_jones(md_builder *builder, md_nonbonded *nonbonded);
bool cbr_md_build_electrostatics(md_builder *builder, md_nonbonded *nonbonded);

/* Sets alpha and the grid. */
bool cbr_md_choose_pme(md_builder *builder, md_nonbonded *nonbonded);

static inline bool wants_fast_pme(const cubridge_md_nonbonded *given)
{
    return given->flags & CUBRIDGE_MD_FAST_PME;
}

#endif
