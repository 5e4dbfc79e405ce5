/* The provider's MD kernels, unchanged, for the emulator to run. */
#include "dialect.hpp"

#include "cuda/kernels/md/md.cu"

KERNELS_TAKE(md_launch)
