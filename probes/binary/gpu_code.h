/* The GPU code that nvcc embeds in a program: which GPUs it is for, and which driver it needs. */
#ifndef PROBES_BINARY_GPU_CODE_H
#define PROBES_BINARY_GPU_CODE_H

#include "loader/internal.h"

/* The GPUs that an image is kept to, beyond the usual rules. The values are nvcc's suffixes. */
typedef enum gpu_scope { GPU_PORTABLE, GPU_ONE_FAMILY = 'f', GPU_ONE_ARCHITECTURE = 'a' } gpu_scope;

typedef struct gpu_image {
    bool ptx; /* else machine code */
    gpu_scope scope;
    int sm;
    int cuda; /* for PTX, the oldest CUDA whose driver can compile it: 1000 * major + 10 * minor */
} gpu_image;

/* One compiled source file, in each of its forms. */
typedef struct gpu_module {
    cbr_list images;
    const char *unread; /* why it could not be read in full, as "is damaged"; else NULL */
} gpu_module;

/* A list of gpu_module, without those that hold no function. `elf` must be open. */
cbr_list gpu_code_in(const cbr_elf *elf);

/* Why some of the code could not be read, or NULL. */
const char *gpu_code_unread(const cbr_list *modules);

/* The release that wrote the newest PTX, or 0. */
int gpu_code_release(const cbr_list *modules);

typedef enum gpu_fit { GPU_NO_CODE, GPU_PTX_TOO_NEW, GPU_NEEDS_JIT, GPU_NATIVE } gpu_fit;

/* How well most of the modules fit. Not all must: a library may hold a few for special GPUs. */
gpu_fit gpu_code_fit(const cbr_list *modules, int sm, int driver_version);

/* How well the best of them fits. NVIDIA's libraries keep modules apart for each GPU, so that most
 * are for others. */
gpu_fit gpu_code_best_fit(const cbr_list *modules, int sm, int driver_version);

/* An image as one word, in nvcc's terms: "sm_90a", or for PTX "compute_80@12.4". The second is
 * false if the word is not of that form. */
const char *gpu_image_word(cbr_arena *arena, const gpu_image *image);
bool gpu_image_from_word(const char *word, gpu_image *image);

/* A list of GPU code in words, such as "sm_70, sm_80, PTX for sm_80 (CUDA 12.4)". */
const char *gpu_code_text(cbr_arena *arena, const cbr_list *modules);

#endif
