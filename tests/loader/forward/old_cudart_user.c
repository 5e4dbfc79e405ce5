/* A program built with an old real header, on the stand-in, in front of newer_cudart.c. */
#include "members.h"
#include "tests/support/check.h"

#include <stdalign.h>

enum { GUARD = 0xA5, GUARD_BYTES = 512 };

#define assert_success(call) assert_int_equal(call, cudaSuccess)
#define assert_records(call, record)              \
    do {                                          \
        assert_success(call);                     \
        assert_string_equal(last_call(), record); \
    } while (0)

/* Any handle or array. */
#define H(text) ((void *)(text))

static alignas(16) unsigned char memory[2048 + 2 * GUARD_BYTES];

/* A zeroed struct, with guard bytes on both sides. */
static void *guarded(size_t size)
{
    memset(memory, GUARD, sizeof memory);
    return memset(memory + GUARD_BYTES, 0, size);
}

static void assert_guards_stand(size_t size)
{
    for (size_t i = 0; i < sizeof memory; i++)
        if (i < GUARD_BYTES || i >= GUARD_BYTES + size)
            assert_int_equal(memory[i], GUARD);
}

#define assert_gets(function, type, subject, members)                     \
    do {                                                                  \
        struct type *result = guarded(sizeof *result);                    \
        assert_success(function(result, subject));                        \
        assert_true(HOLDS(result, members));                              \
        assert_guards_stand(sizeof *result);                              \
        assert_int_equal(function(NULL, subject), cudaErrorInvalidValue); \
    } while (0)

/* The guard bytes after it would reach the newer side, were it passed as it is. */
#define GIVEN(type, members)                           \
    __extension__({                                    \
        struct type *given_ = guarded(sizeof *given_); \
        FILL(given_, members);                         \
        given_;                                        \
    })

TEST(device_properties_are_copied_by_name)
{
    assert_gets(cudaGetDeviceProperties, cudaDeviceProp, 3, PROPERTIES);
    struct cudaDeviceProp properties;
    assert_int_equal(cudaGetDeviceProperties(&properties, 4), cudaErrorInvalidDevice);
    assert_success(cudaChooseDevice(&(int){0}, GIVEN(cudaDeviceProp, PROPERTIES)));
#if NEW == 13
    assert_success(cudaGetDeviceProperties(&properties, 3));
    assert_int_equal(properties.clockRate, 3000 + cudaDevAttrClockRate);
    assert_int_equal(properties.deviceOverlap, 3000 + cudaDevAttrGpuOverlap);
    assert_int_equal(properties.kernelExecTimeoutEnabled, 3000 + cudaDevAttrKernelExecTimeout);
    assert_int_equal(properties.computeMode, 3000 + cudaDevAttrComputeMode);
    assert_int_equal(properties.maxTexture1DLinear, 3000 + cudaDevAttrMaxTexture1DLinearWidth);
    assert_int_equal(properties.memoryClockRate, 3000 + cudaDevAttrMemoryClockRate);
    assert_int_equal(properties.singleToDoublePrecisionPerfRatio,
                     3000 + cudaDevAttrSingleToDoublePrecisionPerfRatio);
    assert_int_equal(properties.cooperativeMultiDeviceLaunch, 0);
#endif
}

TEST(results_stay_within_the_old_structs)
{
    assert_gets(cudaFuncGetAttributes, cudaFuncAttributes, H("kernel"), FUNCTION_ATTRIBUTES);
    assert_gets(cudaPointerGetAttributes, cudaPointerAttributes, H("memory"), POINTER_ATTRIBUTES);
    assert_gets(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc, 1, RESOURCE);
    assert_gets(cudaGetTextureObjectResourceDesc, cudaResourceDesc, 1, RESOURCE);
    assert_gets(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc, 1, VIEW);
    assert_gets(cudaGetTextureObjectTextureDesc, cudaTextureDesc, 1, TEXTURE);
}

TEST(nothing_past_an_old_struct_is_read)
{
    unsigned long long object = 0;
    assert_success(cudaCreateSurfaceObject(&object, GIVEN(cudaResourceDesc, RESOURCE)));
    assert_success(
        cudaImportExternalMemory(H("out"), GIVEN(cudaExternalMemoryHandleDesc, MEMORY_HANDLE)));
    assert_success(cudaImportExternalSemaphore(
        H("out"), GIVEN(cudaExternalSemaphoreHandleDesc, SEMAPHORE_HANDLE)));
    assert_success(cudaExternalMemoryGetMappedBuffer(H("out"), H("memory"),
                                                     GIVEN(cudaExternalMemoryBufferDesc, BUFFER)));
    assert_success(cudaExternalMemoryGetMappedMipmappedArray(
        H("out"), H("memory"), GIVEN(cudaExternalMemoryMipmappedArrayDesc, MIPMAP)));

    struct cudaResourceDesc resource = *GIVEN(cudaResourceDesc, RESOURCE);
    struct cudaTextureDesc texture = *GIVEN(cudaTextureDesc, TEXTURE);
    assert_success(
        cudaCreateTextureObject(&object, &resource, &texture, GIVEN(cudaResourceViewDesc, VIEW)));
    assert_int_equal(object, 1);
    assert_success(
        cudaCreateTextureObject(&object, &resource, GIVEN(cudaTextureDesc, TEXTURE), NULL));
    assert_int_equal(object, 0);
}

TEST(versions_are_the_old_headers)
{
    int version = 0;
    void *function = NULL;
    assert_success(cudaRuntimeGetVersion(&version));
    assert_int_equal(version / 1000, CUDART_VERSION / 1000);
#if CUDART_VERSION < 12000
    assert_records(cudaGetDriverEntryPoint("cuInit", &function, 2), "cuInit of 11080, flags 2");
    assert_int_equal(cudaGetDriverEntryPoint("", &function, 0), cudaErrorSymbolNotFound);
#else
    assert_records(cudaGetDriverEntryPoint("cuInit", &function, 2, NULL),
                   "cuInit of 12090, flags 2");
#endif
}

TEST(changed_arguments_reach_their_new_places)
{
#if CUDART_VERSION < 12000
    cudaGraphExec_t executable = NULL;
    cudaGraphNode_t node = H("stale");
    enum cudaGraphExecUpdateResult result = cudaGraphExecUpdateSuccess;
    char log[] = "stale";
    assert_success(cudaGraphInstantiate(&executable, H("graph"), &node, log, sizeof log));
    assert_string_equal((char *)executable, "graph");
    assert_true(!node && !*log);
    assert_int_equal(cudaGraphExecUpdate(executable, H("other"), &node, &result),
                     cudaErrorGraphExecUpdateFailure);
    assert_int_equal(result, cudaGraphExecUpdateErrorTopologyChanged);
    assert_string_equal((char *)node, "other");
    assert_records(cudaStreamGetCaptureInfo(H("a"), H("b"), H("c")), "a b c NULL NULL NULL NULL");
    assert_int_equal(cudaUnbindTexture(NULL), cudaErrorNotSupported);
#endif
    assert_records(cudaStreamGetCaptureInfo_v2(H("a"), H("b"), H("c"), H("d"), H("e"), H("f")),
                   "a b c d e NULL f");
#if NEW == 13
    assert_records(cudaThreadSynchronize(), "synchronize");
    assert_records(cudaStreamUpdateCaptureDependencies(H("a"), H("b"), 3, 1), "a b NULL 3 1");
    assert_records(cudaGraphGetEdges(H("a"), H("b"), H("c"), H("d")), "a b c NULL d");
    assert_records(cudaGraphAddDependencies(H("a"), H("b"), H("c"), 4),
                   "cudaGraphAddDependencies a b c NULL 4");
    assert_records(cudaGraphRemoveDependencies(H("a"), H("b"), H("c"), 4),
                   "cudaGraphRemoveDependencies a b c NULL 4");
    assert_records(cudaGraphNodeGetDependencies(H("a"), H("b"), H("c")),
                   "cudaGraphNodeGetDependencies a b NULL c");
    assert_records(cudaGraphNodeGetDependentNodes(H("a"), H("b"), H("c")),
                   "cudaGraphNodeGetDependentNodes a b NULL c");
    assert_records(cudaMemPrefetchAsync(H("a"), 9, cudaCpuDeviceId, H("b")), "a 9 host 0 0 b");
    assert_records(cudaMemAdvise(H("a"), 9, cudaMemAdviseSetAccessedBy, 2), "a 9 5 device 2");
#endif
#if CUDART_VERSION >= 12020
    assert_records(cudaGraphAddNode(H("a"), H("b"), H("c"), 4, H("d")), "a b c NULL 4 d");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_properties_are_copied_by_name),
        cmocka_unit_test(results_stay_within_the_old_structs),
        cmocka_unit_test(nothing_past_an_old_struct_is_read),
        cmocka_unit_test(versions_are_the_old_headers),
        cmocka_unit_test(changed_arguments_reach_their_new_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
