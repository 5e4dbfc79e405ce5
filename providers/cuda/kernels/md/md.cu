/* The kernels of molecular dynamics. md/step.c says in which order they run. */
#include "energies.cuh"
#include "mesh.cuh"
#include "motion.cuh"
#include "pairs.cuh"
#include "search.cuh"
#include "terms.cuh"
