/* The GPU code that nvcc embeds in a program: which GPUs it is for, and which driver it needs. */
#ifndef PROBES_BINARY_GPU_CODE_H
#define PROBES_BINARY_GPU_CODE_H

#include "loader/internal.h"

typedef struct gpu_image {
    bool ptx;   /* else machine code */
    bool exact; /* built for one GPU alone, as sm_90a is */
    int sm;
    int cuda; /* for PTX, the oldest CUDA whose driver can compile it: 1000 * major + 10 * minor */
} gpu_image;

/* One compiled source file, in each of its forms. */
typedef struct gpu_module {
    cbr_list images;
} gpu_module;

/* A list of gpu_module. It ends early at any damage. `elf` must be open. */
cbr_list gpu_code_in(const cbr_elf *elf);

typedef enum gpu_fit { GPU_NO_CODE, GPU_PTX_TOO_NEW, GPU_NEEDS_JIT, GPU_NATIVE } gpu_fit;

/* How well most of the modules fit. Not all must: a library may hold a few for special GPUs. */
gpu_fit gpu_code_fit(const cbr_list *modules, int sm, int driver_version);

/* A list of GPU code in words, such as "sm_70, sm_80, PTX for sm_80 (CUDA 12.4)". */
const char *gpu_code_text(cbr_arena *arena, const cbr_list *modules);

#endif
