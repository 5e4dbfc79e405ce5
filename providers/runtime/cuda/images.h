/* The GPU code that is built into the provider: a fat binary for each source and precision. */
#ifndef PROVIDERS_CUDA_IMAGES_H
#define PROVIDERS_CUDA_IMAGES_H

typedef enum gpu_image { ASSEMBLE_F32, ASSEMBLE_F64 } gpu_image;
enum { IMAGE_COUNT = ASSEMBLE_F64 + 1 };

/* A session loads these, and each simulation or potential one of the others. */
extern const void *const cbr_images[IMAGE_COUNT];
extern const char cbr_md_image[], cbr_infer_32[], cbr_infer_64[];

#endif
