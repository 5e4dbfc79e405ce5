/* The newer cudart's changed functions, with the prototypes and structs of its real header. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#include "members.h"

#include <stdio.h>
#include <string.h>

static char record[200];

const char *last_call(void)
{
    return record;
}

#define RECORD(...) (snprintf(record, sizeof record, __VA_ARGS__), cudaSuccess)
#define VERDICT(good) ((good) ? cudaSuccess : cudaErrorInvalidValue)

/* Writes all of the struct, as the real one does. */
#define GIVE(result, members)                                                             \
    ((result) ? (memset(result, 0, sizeof *(result)), FILL(result, members), cudaSuccess) \
              : cudaErrorInvalidValue)

/* Reads all of the struct, whose last bytes are new or reserved. */
#define TAKE(given, members) (HOLDS(given, members) && ((const char *)((given) + 1))[-1] == 0)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    return device == 3 ? GIVE(prop, PROPERTIES) : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    *value = 1000 * device + (int)attr;
    return cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    *device = 3;
    return VERDICT(TAKE(prop, PROPERTIES));
}

#define GETTER(function, type, subject, members)                   \
    cudaError_t function(struct type *result, subject of)          \
    {                                                              \
        return of ? GIVE(result, members) : cudaErrorInvalidValue; \
    }

#define MAKER(function, made, type, members)                          \
    cudaError_t function(made result, const struct type *description) \
    {                                                                 \
        return VERDICT(result && TAKE(description, members));         \
    }

#define MAPPER(function, made, type, members)                                                      \
    cudaError_t function(made result, cudaExternalMemory_t memory, const struct type *description) \
    {                                                                                              \
        return VERDICT(result && memory && TAKE(description, members));                            \
    }

GETTER(cudaFuncGetAttributes, cudaFuncAttributes, const void *, FUNCTION_ATTRIBUTES)
GETTER(cudaPointerGetAttributes, cudaPointerAttributes, const void *, POINTER_ATTRIBUTES)
GETTER(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc, cudaSurfaceObject_t, RESOURCE)
GETTER(cudaGetTextureObjectResourceDesc, cudaResourceDesc, cudaTextureObject_t, RESOURCE)
GETTER(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc, cudaTextureObject_t, VIEW)
GETTER(cudaGetTextureObjectTextureDesc, cudaTextureDesc, cudaTextureObject_t, TEXTURE)
MAKER(cudaCreateSurfaceObject, cudaSurfaceObject_t *, cudaResourceDesc, RESOURCE)
MAKER(cudaImportExternalMemory, cudaExternalMemory_t *, cudaExternalMemoryHandleDesc, MEMORY_HANDLE)
MAKER(cudaImportExternalSemaphore, cudaExternalSemaphore_t *, cudaExternalSemaphoreHandleDesc,
      SEMAPHORE_HANDLE)
MAPPER(cudaExternalMemoryGetMappedBuffer, void **, cudaExternalMemoryBufferDesc, BUFFER)
MAPPER(cudaExternalMemoryGetMappedMipmappedArray, cudaMipmappedArray_t *,
       cudaExternalMemoryMipmappedArrayDesc, MIPMAP)

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *pTexObject,
                                    const struct cudaResourceDesc *pResDesc,
                                    const struct cudaTextureDesc *pTexDesc,
                                    const struct cudaResourceViewDesc *pResViewDesc)
{
    *pTexObject = pResViewDesc != NULL;
    return VERDICT(TAKE(pResDesc, RESOURCE) && TAKE(pTexDesc, TEXTURE) &&
                   (!pResViewDesc || TAKE(pResViewDesc, VIEW)));
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus)
{
    *funcPtr = NULL;
    if (driverStatus)
        *driverStatus = *symbol ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return RECORD("%s of %u, flags %llu", symbol, cudaVersion, flags);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    *pGraphExec = (cudaGraphExec_t)graph;
    return VERDICT(flags == 0);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo *resultInfo)
{
    *resultInfo =
        (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateErrorTopologyChanged,
                                        (cudaGraphNode_t)hGraph, (cudaGraphNode_t)hGraphExec};
    return cudaErrorGraphExecUpdateFailure;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return RECORD("synchronize");
}

/* From here on, a test passes strings for handles and arrays, so that the record shows their order.
 */
#define S(pointer) ((pointer) ? (const char *)(pointer) : "NULL")

#if CUDART_VERSION < 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
                                     size_t *numDependencies_out)
{
    return RECORD("%s %s %s %s %s NULL %s", S(stream), S(captureStatus_out), S(id_out),
                  S(graph_out), S(dependencies_out), S(numDependencies_out));
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     enum cudaStreamCaptureStatus *captureStatus_out,
                                     unsigned long long *id_out, cudaGraph_t *graph_out,
                                     const cudaGraphNode_t **dependencies_out,
                                     const cudaGraphEdgeData **edgeData_out,
                                     size_t *numDependencies_out)
{
    return RECORD("%s %s %s %s %s %s %s", S(stream), S(captureStatus_out), S(id_out), S(graph_out),
                  S(dependencies_out), S(edgeData_out), S(numDependencies_out));
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *dependencyData,
                                                size_t numDependencies, unsigned flags)
{
    return RECORD("%s %s %s %zu %u", S(stream), S(dependencies), S(dependencyData), numDependencies,
                  flags);
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                             const cudaGraphNode_t *pDependencies,
                             const cudaGraphEdgeData *dependencyData, size_t numDependencies,
                             struct cudaGraphNodeParams *nodeParams)
{
    return RECORD("%s %s %s %s %zu %s", S(pGraphNode), S(graph), S(pDependencies),
                  S(dependencyData), numDependencies, S(nodeParams));
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edgeData, size_t *numEdges)
{
    return RECORD("%s %s %s %s %s", S(graph), S(from), S(to), S(edgeData), S(numEdges));
}

#define EDGES(function)                                                                          \
    cudaError_t function(cudaGraph_t graph, const cudaGraphNode_t *from,                         \
                         const cudaGraphNode_t *to, const cudaGraphEdgeData *data, size_t count) \
    {                                                                                            \
        return RECORD(#function " %s %s %s %s %zu", S(graph), S(from), S(to), S(data), count);   \
    }
#define NEIGHBOURS(function)                                                                    \
    cudaError_t function(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, \
                         size_t *count)                                                         \
    {                                                                                           \
        return RECORD(#function " %s %s %s %s", S(node), S(nodes), S(data), S(count));          \
    }

EDGES(cudaGraphAddDependencies)
EDGES(cudaGraphRemoveDependencies)
NEIGHBOURS(cudaGraphNodeGetDependencies)
NEIGHBOURS(cudaGraphNodeGetDependentNodes)

static const char *kind_of(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeHost     ? "host"
           : location.type == cudaMemLocationTypeDevice ? "device"
                                                        : "?";
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    return RECORD("%s %zu %s %d %u %s", S(devPtr), count, kind_of(location), location.id, flags,
                  S(stream));
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    return RECORD("%s %zu %d %s %d", S(devPtr), count, (int)advice, kind_of(location), location.id);
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
