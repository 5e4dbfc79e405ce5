/* The kernels of inference, for one CBR_PRECISION. infer/frame.c says in which order they run. */
#include "providers/infer/cuda/kernels/embedding.cuh"
#include "providers/infer/cuda/kernels/fitting.cuh"
#include "providers/infer/cuda/kernels/rows.cuh"
