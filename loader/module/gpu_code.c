/* Finds the module's GPU code. Each file that nvcc has compiled registers its fat binary with the
 * runtime when the module is loaded, and the linker's --wrap sends those calls through here. */
#include "loader/module/module.h"

/* This is how __fatBinC_Wrapper_t begins, in the toolkit's fatbinary_section.h. */
typedef struct fatbin_wrapper {
    int magic, version;
    const void *data;
} fatbin_wrapper;

/* The other version is for separately compiled files, whose PTX only the runtime can link. */
enum { WHOLE_PROGRAM = 1 };

void **__real___cudaRegisterFatBinary(fatbin_wrapper *wrapper);
void **__wrap___cudaRegisterFatBinary(fatbin_wrapper *wrapper);

void **__wrap___cudaRegisterFatBinary(fatbin_wrapper *wrapper)
{
    if (!cbr_module_gpu_code && wrapper->version == WHOLE_PROGRAM)
        cbr_module_gpu_code = wrapper->data;
    return __real___cudaRegisterFatBinary(wrapper);
}
