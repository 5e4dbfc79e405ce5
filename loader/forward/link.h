/* What a link library's generated source needs. */
#ifndef LOADER_FORWARD_LINK_H
#define LOADER_FORWARD_LINK_H

#include "loader/forward/forward.h"

extern forward_library cbr_link_cuda, cbr_link_cublas, cbr_link_cublasLt, cbr_link_cufft;

/* Hidden, or the real cuBLAS's calls into cuBLASLt would come here. */
#define LINKED(library, name, result) \
    TRAMPOLINE(HIDDEN, name, cbr_link_##library, #name, #name, result)

/* For a function that link_LIBRARY.c defines itself, and calls under this other name. */
#define WRAPPED(library, name, result) \
    TRAMPOLINE(HIDDEN, cbr_real_##name, cbr_link_##library, #name, #name, result)

#endif
