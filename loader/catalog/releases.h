/* The toolkit's releases, and which of them suit a driver or a GPU. */
#ifndef LOADER_CATALOG_RELEASES_H
#define LOADER_CATALOG_RELEASES_H

#include "loader/catalog/catalog.h"

/* One toolkit release. */
typedef struct cbr_release {
    int cuda;          /* 1000 * major + 10 * minor */
    int driver_branch; /* of the driver that came with it */
} cbr_release;

extern const cbr_release cbr_releases[]; /* of the catalog's majors, oldest first; ends with 0 */

/* The newest CUDA that drivers of a branch, such as 550, support. It is 0 for a branch that is
 * newer than the table, which has to be asked. */
int cbr_cuda_of_driver_branch(int branch);

/* The next release, or architecture, that is known after this one; 0 after the last. */
int cbr_next_release(int cuda);
int cbr_next_architecture(int sm);

/* The release that brought an architecture, or 0. */
int cbr_first_release_for(int sm);

/* The oldest driver that supports one of those releases, as "550" or "525.60.13". */
const char *cbr_oldest_driver_for(cbr_arena *arena, int cuda);

/* The oldest CUDA whose driver can compile a version of PTX. */
int cbr_cuda_of_ptx(int major, int minor);

/* The release that a name such as libcudart.so.10.2 or libcublas.so.14 belongs to, if its major is
 * not one of the catalog's. Otherwise, or if the name does not tell, it is 0. */
int cbr_release_outside_catalog(cbr_library_name name);

/* CUDA 10.1 and 10.2 have some of CUDA 11's sonames. Only the versions tell those files apart. */
bool cbr_is_shared_with_cuda_10(cbr_library_name name);
bool cbr_is_of_cuda_10(cbr_library_id library, cbr_version version);

/* The oldest GPU that a major supports. A later major than the table's drops at least as much. */
int cbr_oldest_sm_of(int cuda_major);

/* Whether a release has machine code that runs on a GPU. Those newer than the table are taken
 * to. */
bool cbr_release_knows_gpu(int cuda, int sm);

/* A range of versions. A bound whose count is 0 is no bound. */
typedef struct cbr_window {
    cbr_version from, below;
    bool empty; /* no version suits; the bounds then mean nothing */
} cbr_window;

/* The versions of a library, in its own numbers, that suit a driver and a range of GPUs. Any
 * argument but the library may be 0, for unknown. */
cbr_window cbr_versions_that_suit(cbr_library_id library, int cuda_major, int driver_version,
                                  int oldest_sm, int newest_sm);

/* The same in the toolkit's numbers, which apt's names and conda's cuda-version hold. cuDNN and
 * NCCL have releases of their own, so only their versions count. */
cbr_window cbr_releases_that_suit(cbr_library_id library, int cuda_major, int driver_version,
                                  int oldest_sm, int newest_sm);

typedef enum cbr_gpu_support {
    CBR_GPU_SUPPORTED,
    CBR_GPU_NEEDS_PTX, /* the library is older than the GPU, and runs as far as its PTX goes */
    CBR_GPU_TOO_NEW,   /* the library is older than the GPU, and fails on it */
    CBR_GPU_DROPPED
} cbr_gpu_support;

/* Why a version lies outside the window for one GPU. */
cbr_gpu_support cbr_support_for_gpu(cbr_library_id library, int cuda_major, cbr_version version,
                                    int sm);

/* False only if the parts of `version` that are known put it outside. */
bool cbr_window_holds(cbr_window window, cbr_version version);
cbr_window cbr_window_overlap(cbr_window one, cbr_window other);

#endif
