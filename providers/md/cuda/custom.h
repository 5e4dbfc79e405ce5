/* What the kernels of the custom forces read. Its pointers, and theirs, are the device's. */
#ifndef PROVIDERS_MD_CUDA_CUSTOM_H
#define PROVIDERS_MD_CUDA_CUSTOM_H

#include "providers/md/common/custom.h"

/* A thread has this many registers of the evaluator on its stack. More would pass the size of stack
 * that the driver sets aside anyway, and it would then take more for every thread that could run.
 */
enum { STACK_REGISTERS = 96 };

/* One warp's terms. */
typedef struct __attribute__((aligned(8))) md_custom_batch {
    int32_t list, first;
} md_custom_batch;

typedef struct md_custom_arrays {
    const md_custom_batch *batches;
    const md_custom_list *lists;
    const md_pair_force *pair_forces;
    int32_t first_list_segment, first_pair_segment; /* of the energies */

    md_centroids centroids;
    vec3 *centroid_positions;
    cbr_word *centroid_sums; /* [centroids][3] */

    /* A program that needs more has its registers here, for each thread in turn. */
    md_register *spare_registers;
    int32_t spare_stride;
} md_custom_arrays;

#endif
