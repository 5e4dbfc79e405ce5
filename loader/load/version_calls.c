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

/* NCCL 2.9 and TensorRT 10 widened their encoding. */
static cbr_version unpack(int packed)
{
    int per_major = packed < 10000 ? 1000 : 10000;
    return (cbr_version){packed > 0 ? 3 : 0,
                         {packed / per_major, packed % per_major / 100, packed % 100}};
}

static cbr_version from_parts(const cbr_three_parts *parts)
{
    return parts ? (cbr_version){3, {parts->part[0], parts->part[1], parts->part[2]}}
                 : (cbr_version){0};
}

static cbr_version call(void *function, cbr_version_call shape)
{
    static const cbr_version none = {0};
    int out[3] = {0};
    switch (shape) {
    case CBR_CALL_PROPERTY:
        return ask_properties((cbr_property_call *)function);
    case CBR_CALL_CUDA:
        return ((cbr_packed_call *)function)(out) ? none : cbr_version_from_cuda(*out);
    case CBR_CALL_CUDA_PAIR:
        return ((cbr_pair_call *)function)(out).own ? none : cbr_version_from_cuda(*out);
    case CBR_CALL_TWO_PARTS:
        return ((cbr_two_parts_call *)function)(&out[0], &out[1])
                   ? none
                   : (cbr_version){2, {out[0], out[1]}};
    case CBR_CALL_THREE_PARTS:
        ((cbr_three_parts_call *)function)(&out[0], &out[1], &out[2]);
        return (cbr_version){3, {out[0], out[1], out[2]}};
    case CBR_CALL_TEXT:
        return ask_text((cbr_text_call *)function);
    case CBR_CALL_PACKED:
        return ((cbr_packed_call *)function)(out) ? none : unpack(*out);
    case CBR_CALL_RETURNS_INT:
        return unpack(((cbr_int_call *)function)());
    case CBR_CALL_RETURNS_SIZE:
        return unpack((int)((cbr_size_call *)function)());
    case CBR_CALL_RETURNS_PARTS:
        return from_parts(((cbr_parts_call *)function)());
    }
    return none;
}

cbr_version cbr_ask_version(cbr_library_id library, void *handle)
{
    const cbr_library *entry = &cbr_libraries[library];
    void *function = dlsym(handle, entry->version_function);
    return function ? call(function, entry->version_call) : (cbr_version){0};
}

cbr_version cbr_version_meant(cbr_library_id library, cbr_version answer, cbr_version believed)
{
    const cbr_interface *row = cbr_libraries[library].interfaces;
    if (!row || !answer.count)
        return answer;
    while (row[1].from && cbr_version_compare(answer, cbr_version_parse(row[1].from, NULL)) >= 0)
        row++;
    /* The third part of such an answer counts updates, which the release's own number does not. */
    if (!row->first)
        return (cbr_version){2, {answer.part[0], answer.part[1]}};
    cbr_version first = cbr_version_parse(row->first, NULL);
    cbr_version last = cbr_version_parse(row->last, NULL);
    if (cbr_version_compare(first, last) == 0 || cbr_version_compare(believed, first) < 0)
        return first;
    return cbr_version_compare(believed, last) > 0 ? last : believed;
}

/* Only the major is trusted: cuBLAS 12.4.5 says that it was built with 12.3. */
int cbr_ask_cuda_major(cbr_library_id library, void *handle)
{
    const char *name = cbr_libraries[library].cuda_function;
    cbr_size_call *ask = name ? (cbr_size_call *)dlsym(handle, name) : NULL;
    int major = ask ? (int)(ask() / 1000) : 0;
    return cbr_major_numbered(major) ? major : 0;
}
