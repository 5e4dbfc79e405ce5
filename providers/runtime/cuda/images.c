#include "providers/runtime/cuda/images.h"

extern const char cbr_assemble_32[], cbr_assemble_64[];

const void *const cbr_images[IMAGE_COUNT] = {
    [ASSEMBLE_F32] = cbr_assemble_32,
    [ASSEMBLE_F64] = cbr_assemble_64,
};
