/* The toolkit's releases, and which of them suit a driver or a GPU. */
#ifndef LOADER_CATALOG_RELEASES_H
#define LOADER_CATALOG_RELEASES_H

#include "loader/catalog/catalog.h"

/* One toolkit release. */
typedef struct cbr_release {
    int cuda;          /* 1000 * major + 10 * minor */
    int driver_branch; /* of the driver that came with it */
    int oldest_sm, newest_sm;
} cbr_release;

extern const cbr_release cbr_releases[]; /* oldest first; ends with cuda 0 */

/* The newest known release of `cuda_major` that is no newer than `cuda`, else its first. */
const cbr_release *cbr_release_at_most(int cuda_major, int cuda);

/* The newest CUDA that drivers of a branch, such as 550, support. */
int cbr_cuda_of_driver_branch(int branch);

/* Whether a release has code for a GPU. Those newer than the table are taken to. */
bool cbr_release_knows_gpu(int cuda, int sm);

#endif
