/* What the parts of the upload share. */
#ifndef PROVIDERS_MD_CUDA_UPLOAD_H
#define PROVIDERS_MD_CUDA_UPLOAD_H

#include "providers/md/cuda/simulation.h"

#include <stdlib.h>

#define COPY_OF(items, count) cbr_md_device_array(self, items, (size_t)(count), sizeof *(items))
#define ZEROS(array, count) \
    ((array) = cbr_md_device_array(self, NULL, (size_t)(count), sizeof *(array)))

/* The array is zeroed and never empty. It is NULL after an error. */
static inline void *host_array(cuda_simulation *self, size_t count, size_t size)
{
    void *items = is_ok(&self->base) ? calloc(count + 1, size) : NULL;
    if (is_ok(&self->base) && !items)
        self->base.status = cbr_fail_to_allocate(self->base.errors, count * size, CUBRIDGE_HOST);
    return items;
}

/* upload_terms.c: the batches, and the segments of the energies. The mesh comes before. */
void cbr_md_upload_terms(cuda_simulation *self);

#endif
