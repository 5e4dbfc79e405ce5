/* What several calls do first: check their arguments, and make room to work in. */
#include "providers/md/common/engine/engine.h"

#include <stdlib.h>

cubridge_status cbr_md_require_state(const md_engine *self, error_sink errors)
{
    if (self->has_state)
        return CUBRIDGE_OK;
    return REFUSE(errors, "call cubridge_md_set_state() first",
                  "the simulation has no state, or has lost it in an error");
}

cubridge_status cbr_md_check_vectors(const md_engine *self, const char *what, const double *vectors,
                                     error_sink errors)
{
    for (size_t i = 0; vectors && i < 3 * (size_t)self->model.atom_count; i++)
        if (!(fabs(vectors[i]) <= MD_MAX_COORDINATE))
            return REFUSE(errors, "give finite numbers of at most a million, in nm and ps",
                          "the %s of atom %zu has the component %g", what, i / 3, vectors[i]);
    return CUBRIDGE_OK;
}

cubridge_status cbr_md_check_box(const md_engine *self, const double *rows, md_box *box,
                                 error_sink errors)
{
    *box = self->model.box;
    if (!self->model.uses_box)
        return CUBRIDGE_OK;
    return cbr_md_take_box((const double(*)[3])rows, self->model.periodic_cutoff, box, errors);
}

cubridge_status cbr_md_make_vectors(const md_engine *self, size_t arrays, vec3 **vectors,
                                    error_sink errors)
{
    size_t count = arrays * (size_t)self->model.atom_count;
    *vectors = calloc(count, sizeof **vectors);
    return *vectors ? CUBRIDGE_OK
                    : cbr_fail_to_allocate(errors, count * sizeof **vectors, CUBRIDGE_HOST);
}
