#include "cuda/images.h"

/* Empty. It changes when the images do, which the compiler cannot see through .incbin. */
#include "images_built.h"

#define EMBED(name)                                            \
    __asm__(".pushsection .nv_fatbin, \"a\"\n"                 \
            ".balign 8\n"                                      \
            ".globl cbr_" #name "\n"                           \
            ".hidden cbr_" #name "\n"                          \
            "cbr_" #name ":\n"                                 \
            ".incbin \"" CBR_IMAGE_DIR "/" #name ".fatbin\"\n" \
            ".popsection")

extern const char cbr_assemble_32[], cbr_assemble_64[];

/* The section is the one in which cuobjdump and other tools look for GPU code. */
EMBED(assemble_32);
EMBED(assemble_64);
EMBED(infer_32);
EMBED(infer_64);
EMBED(md_image);

const void *const cbr_images[IMAGE_COUNT] = {
    [ASSEMBLE_F32] = cbr_assemble_32,
    [ASSEMBLE_F64] = cbr_assemble_64,
};
