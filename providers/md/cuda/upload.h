/* What the parts of the upload share. */
#ifndef PROVIDERS_MD_CUDA_UPLOAD_H
#define PROVIDERS_MD_CUDA_UPLOAD_H

#include "providers/md/cuda/simulation.h"

#include <stdlib.h>

#define FILL(array, items, count) \
    ((array) = cbr_md_fill_array(self, array, items, (size_t)(count), sizeof *(array)))
#define ZEROS(array, count) FILL(array, NULL, count)

/* The array is zeroed and never empty. It is NULL after an error. */
static inline void *host_array(cuda_simulation *self, size_t count, size_t size)
{
    void *items = is_ok(&self->base) ? calloc(count + 1, size) : NULL;
    if (is_ok(&self->base) && !items)
        self->base.status = cbr_fail_to_allocate(self->base.errors, count * size, CUBRIDGE_HOST);
    return items;
}

static inline size_t custom_batches_of(const md_custom_list *list)
{
    return divide_up((size_t)list->count, WARP_SIZE);
}

/* upload_terms.c: the batches, and the segments of the energies. */
void cbr_md_upload_terms(cuda_simulation *self);

/* upload_custom.c. The terms come before. */
void cbr_md_upload_customs(cuda_simulation *self);

#endif
