/* The kernels of inference, for one CBR_PRECISION. infer/frame.c says in which order they run. */
#include "embedding.cuh"
#include "fitting.cuh"
#include "rows.cuh"
