/* The libraries that a program can link without a soname. link.c defines them. */
#ifndef LOADER_FORWARD_LINK_H
#define LOADER_FORWARD_LINK_H

#include "loader/forward/forward.h"

extern forward_library cbr_link_cuda, cbr_link_cublas, cbr_link_cublasLt, cbr_link_cufft;

#endif
