/* cudart's functions whose structs have changed. Each struct is copied through one of the newer
 * layout, by the tables of lists/layouts.inc. */
#include "loader/forward/stand_in.h"

#include "loader/forward/lists/layouts.inc"

#include <string.h>

typedef struct run {
    uint16_t old_offset, new_offset, bytes;
} run;

typedef struct layout {
    size_t old_size;
    const run *runs; /* ends with an empty one */
} layout;

/* Room for any of the newer structs. */
typedef struct copy {
    uint64_t words[160];
} copy;

#define LAYOUT(name)                                                        \
    _Static_assert(NEW_SIZE_##name <= sizeof(copy), "a copy is too small"); \
    static const run runs_of_##name[] = {RUNS_##name{0}};                   \
    static const layout name = {OLD_SIZE_##name, runs_of_##name};

LAYOUT(cudaDeviceProp)
LAYOUT(cudaExternalMemoryBufferDesc)
LAYOUT(cudaExternalMemoryHandleDesc)
LAYOUT(cudaExternalMemoryMipmappedArrayDesc)
LAYOUT(cudaExternalSemaphoreHandleDesc)
LAYOUT(cudaFuncAttributes)
LAYOUT(cudaPointerAttributes)
LAYOUT(cudaResourceDesc)
LAYOUT(cudaResourceViewDesc)
LAYOUT(cudaTextureDesc)

/* New members are zero. NULL stays NULL, for the runtime to judge. */
static void *renewed(const layout *shape, const void *old, copy *fresh)
{
    for (const run *each = shape->runs; old && each->bytes; each++)
        memcpy((char *)fresh + each->new_offset, (const char *)old + each->old_offset, each->bytes);
    return old ? fresh : NULL;
}

static int give_back(int status, const layout *shape, const copy *fresh, void *old)
{
    if (status != 0 || !old)
        return status;
    memset(old, 0, shape->old_size);
    for (const run *each = shape->runs; each->bytes; each++)
        memcpy((char *)old + each->old_offset, (const char *)fresh + each->new_offset, each->bytes);
    return status;
}

#define RENEWED(shape, old) renewed(&(shape), old, &(copy){{0}})

/* This adapts name(struct *result, subject). */
#define GETTER_ADAPTER(name, shape)                                                               \
    REAL(real_##name, name, int, (void *, word))                                                  \
    ADAPTER(name, int, (void *result, word subject))                                              \
    {                                                                                             \
        copy fresh = {{0}};                                                                       \
        return give_back(real_##name(result ? &fresh : NULL, subject), &(shape), &fresh, result); \
    }

/* This adapts name(result, const struct *description). */
#define MAKER_ADAPTER(name, shape)                               \
    REAL(real_##name, name, int, (word, const void *))           \
    ADAPTER(name, int, (word result, const void *description))   \
    {                                                            \
        return real_##name(result, RENEWED(shape, description)); \
    }

/* This adapts name(result, memory, const struct *description). */
#define MAPPER_ADAPTER(name, shape)                                         \
    REAL(real_##name, name, int, (word, word, const void *))                \
    ADAPTER(name, int, (word result, word memory, const void *description)) \
    {                                                                       \
        return real_##name(result, memory, RENEWED(shape, description));    \
    }

GETTER_ADAPTER(cudaFuncGetAttributes, cudaFuncAttributes)
GETTER_ADAPTER(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc)
GETTER_ADAPTER(cudaGetTextureObjectResourceDesc, cudaResourceDesc)
GETTER_ADAPTER(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc)
GETTER_ADAPTER(cudaGetTextureObjectTextureDesc, cudaTextureDesc)
GETTER_ADAPTER(cudaPointerGetAttributes, cudaPointerAttributes)
MAKER_ADAPTER(cudaChooseDevice, cudaDeviceProp)
MAKER_ADAPTER(cudaCreateSurfaceObject, cudaResourceDesc)
MAKER_ADAPTER(cudaImportExternalMemory, cudaExternalMemoryHandleDesc)
MAKER_ADAPTER(cudaImportExternalSemaphore, cudaExternalSemaphoreHandleDesc)
MAPPER_ADAPTER(cudaExternalMemoryGetMappedBuffer, cudaExternalMemoryBufferDesc)
MAPPER_ADAPTER(cudaExternalMemoryGetMappedMipmappedArray, cudaExternalMemoryMipmappedArrayDesc)

REAL(create_texture, cudaCreateTextureObject, int, (word, const void *, const void *, const void *))

ADAPTER(cudaCreateTextureObject, int,
        (word result, const void *resource, const void *texture, const void *view))
{
    return create_texture(result, RENEWED(cudaResourceDesc, resource),
                          RENEWED(cudaTextureDesc, texture), RENEWED(cudaResourceViewDesc, view));
}

#if NEW == 12
REAL(get_properties, cudaGetDeviceProperties_v2, int, (void *, int))
#else
REAL(get_properties, cudaGetDeviceProperties, int, (void *, int))
REAL(get_attribute, cudaDeviceGetAttribute, int, (void *, int, int))
#endif

/* CUDA 13 has these only as attributes. A launch on several devices is gone, so its flag stays
 * 0. */
static int add_lost_properties(char *properties, int device)
{
    int status = 0;
#if OLD < 13 && NEW >= 13
    static const struct {
        size_t offset;
        int attribute;
    } lost[] = {
        {LOST_cudaDeviceProp_clockRate, 13},
        {LOST_cudaDeviceProp_deviceOverlap, 15},
        {LOST_cudaDeviceProp_kernelExecTimeoutEnabled, 17},
        {LOST_cudaDeviceProp_computeMode, 20},
        {LOST_cudaDeviceProp_memoryClockRate, 36},
        {LOST_cudaDeviceProp_maxTexture1DLinear, 69},
        {LOST_cudaDeviceProp_singleToDoublePrecisionPerfRatio, 87},
    };
    for (size_t i = 0; status == 0 && i < sizeof lost / sizeof lost[0]; i++)
        status = get_attribute(properties + lost[i].offset, lost[i].attribute, device);
#else
    (void)properties, (void)device;
#endif
    return status;
}

ADAPTER(cudaGetDeviceProperties, int, (void *properties, int device))
{
    copy fresh = {{0}};
    int status = give_back(get_properties(properties ? &fresh : NULL, device), &cudaDeviceProp,
                           &fresh, properties);
    return status == 0 && properties ? add_lost_properties(properties, device) : status;
}

ADAPTER(cudaGetDeviceProperties_v2, int, (void *properties, int device))
{
    return cbr_adapted_cudaGetDeviceProperties(properties, device);
}
