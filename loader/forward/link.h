/* The libraries that a program can link without a soname. link.c defines them. */
#ifndef LOADER_FORWARD_LINK_H
#define LOADER_FORWARD_LINK_H

#include "loader/forward/forward.h"

extern forward_library cbr_link_cuda, cbr_link_cublas, cbr_link_cublasLt, cbr_link_cufft,
    cbr_link_curand, cbr_link_cusolver, cbr_link_cusparse, cbr_link_nvrtc, cbr_link_nvml,
    cbr_link_nccl;

/* A major in which a function has another name. NULL means that its own name must not be used. */
typedef struct link_detour {
    int cuda_major;
    const char *target;
} link_detour;

/* For a function that not every release has, or that two declare differently. */
typedef struct link_limits {
    const char *releases;       /* those that have it, or those two */
    const link_detour *detours; /* ended by zeros */
} link_limits;

/* Loads the library. Returns 0 if it is missing, or if its major is not known. */
int cbr_link_cuda_major(forward_library *library);

/* The diagnosis behind a status that the link library itself has returned, or else NULL. */
const char *cbr_link_explain(forward_library *library, int status);

#endif
