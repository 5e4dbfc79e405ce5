/* A tiled system and room for its results, in the provider's memory. Failures set the device's
 * `failed`. */
#ifndef CUMD_BENCH_WORKLOAD_H
#define CUMD_BENCH_WORKLOAD_H

#include "tools/cumd/common/device.h"
#include "tools/workloads/tiling.h"

typedef struct workload {
    dp_system system; /* its list is the caller's, since one list serves both precisions */
    dp_results results;
    size_t filled_slots;
} workload;

/* Free the list with device_release(). */
int32_t *workload_list(device *on, const dp_system *cell, int tiles, tile_order order);

workload workload_create(device *on, const dp_system *cell, int tiles);
void workload_destroy(device *on, workload *load);

#endif
