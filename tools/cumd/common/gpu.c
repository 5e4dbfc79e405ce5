#include "tools/cumd/common/gpu.h"

#include <stdlib.h>

enum { CU_CTX_SCHED_BLOCKING_SYNC = 4 };

static bool load(const cubridge_symbol *symbols, size_t count)
{
    cubridge_request request = {
        .size = sizeof request, .library = "cuda", .symbols = symbols, .symbol_count = count};
    return cubridge_load(NULL, &request, 1, NULL) == CUBRIDGE_OK;
}

void gpu_ask_for_queues(void)
{
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", /* overwrite */ 0);
}

/* Only the speed depends on this, so a failure is passed over. */
void gpu_expect_threads(const provider *opened, size_t threads)
{
    int (*get_device)(int *device, int ordinal) = NULL;
    int (*set_flags)(int device, unsigned flags) = NULL;
    const cubridge_symbol symbols[] = {{"cuDeviceGet", (void *)&get_device},
                                       {"cuDevicePrimaryCtxSetFlags_v2", (void *)&set_flags}};
    int device = 0;
    if (opened->info->cuda_major && threads > (size_t)opened->info->threads &&
        load(symbols, CBR_COUNT(symbols)) && get_device(&device, opened->info->device) == 0)
        set_flags(device, CU_CTX_SCHED_BLOCKING_SYNC);
}

int gpu_count(void)
{
    int (*start)(unsigned flags) = NULL;
    int (*get_count)(int *count) = NULL;
    const cubridge_symbol symbols[] = {{"cuInit", (void *)&start},
                                       {"cuDeviceGetCount", (void *)&get_count}};
    int count = 0;
    return load(symbols, CBR_COUNT(symbols)) && start(0) == 0 && get_count(&count) == 0 ? count : 0;
}
