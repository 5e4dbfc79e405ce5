/* Inference on the GPU, for one CBR_PRECISION. frame.c runs these on each chunk of centres:
 *
 *     neighbour rows -- embedding and descriptor -- fitting net -- backpropagation -- assembly
 *
 * A warp takes each centre, except in the fitting net, whose layers are cuBLASLt's products with an
 * elementwise kernel after each. Every sum has a fixed order, so the bits repeat. */
#include "providers/infer/cuda/kernels/embedding.cuh"
#include "providers/infer/cuda/kernels/fitting.cuh"
#include "providers/infer/cuda/kernels/rows.cuh"
