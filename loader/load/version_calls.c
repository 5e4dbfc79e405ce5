#include "loader/load/version_calls.h"

#include "loader/catalog/cuda_abi.h"

#include <dlfcn.h>
#include <string.h>

static cbr_version ask_properties(cbr_property_call *get_property)
{
    cbr_version version = {3};
    for (int part = CBR_CU_MAJOR_VERSION; part <= CBR_CU_PATCH_LEVEL; part++)
        if (get_property(part, &version.part[part]) != 0)
            return (cbr_version){0};
    return version;
}

/* NVML answers without nvmlInit(), which would open the kernel's devices. */
static cbr_version ask_text(cbr_text_call *get_text)
{
    char text[96] = "";
    const char *dot = get_text(text, sizeof text - 1) == 0 ? strchr(text, '.') : NULL;
    return cbr_version_parse(dot ? dot + 1 : "", NULL);
}

/* NCCL 2.9 widened its encoding. */
static cbr_version unpack_nccl(int packed)
{
    int per_major = packed < 10000 ? 1000 : 10000;
    return (cbr_version){3, {packed / per_major, packed % per_major / 100, packed % 100}};
}

cbr_version cbr_ask_version(cbr_library_id library, void *handle)
{
    const cbr_library *entry = &cbr_libraries[library];
    void *function = dlsym(handle, entry->version_function);
    int first = 0;
    int second = 0;
    if (!function)
        return (cbr_version){0};
    if (entry->version_call == CBR_CALL_PROPERTY)
        return ask_properties((cbr_property_call *)function);
    if (entry->version_call == CBR_CALL_TEXT)
        return ask_text((cbr_text_call *)function);
    if (entry->version_call == CBR_CALL_TWO_PARTS) {
        bool answered = ((cbr_two_parts_call *)function)(&first, &second) == 0;
        return (cbr_version){answered ? 2 : 0, {first, second}};
    }
    if (((cbr_packed_call *)function)(&first) != 0)
        return (cbr_version){0};
    return entry->version_call == CBR_CALL_CUDA ? cbr_version_from_cuda(first) : unpack_nccl(first);
}

/* Only the major is trusted: cuBLAS 12.4.5 says that it was built with 12.3. */
int cbr_ask_cuda_major(cbr_library_id library, void *handle)
{
    const char *name = cbr_libraries[library].cuda_function;
    cbr_built_for_call *ask = name ? (cbr_built_for_call *)dlsym(handle, name) : NULL;
    int major = ask ? (int)(ask() / 1000) : 0;
    return cbr_major_numbered(major) ? major : 0;
}
