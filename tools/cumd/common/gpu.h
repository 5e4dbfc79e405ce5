/* The driver's settings that hold for a whole process, and that a library so leaves alone. */
#ifndef CUMD_GPU_H
#define CUMD_GPU_H

#include "tools/cumd/common/provider.h"

/* Asks for all of a GPU's queues, unless the user has chosen. Call it before the driver starts. */
void gpu_ask_for_queues(void);

/* If that many threads are more than the processors, has them sleep while they wait for the GPU.
 * Otherwise they spin, and take turns with those that have work to queue. */
void gpu_expect_threads(const provider *opened, size_t threads);

/* Starts the driver, and returns how many GPUs it shows. It is 0 if CUDA cannot be used. */
int gpu_count(void);

#endif
