/* Finds the module's GPU code. Each file that nvcc has compiled registers its fat binary with the
 * runtime when the module is loaded, and the linker's --wrap sends those calls through here. */
#include "loader/module/module.h"

/* This is how __fatBinC_Wrapper_t begins, in the toolkit's fatbinary_section.h. */
typedef struct fatbin_wrapper {
    int magic, version;
    const void *data;
} fatbin_wrapper;

void **__real___cudaRegisterFatBinary(fatbin_wrapper *wrapper);
void **__wrap___cudaRegisterFatBinary(fatbin_wrapper *wrapper);

void **__wrap___cudaRegisterFatBinary(fatbin_wrapper *wrapper)
{
    if (!cbr_module_gpu_code)
        cbr_module_gpu_code = wrapper->data;
    return __real___cudaRegisterFatBinary(wrapper);
}
