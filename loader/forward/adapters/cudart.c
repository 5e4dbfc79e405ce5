/* cudart's functions whose arguments have changed. Each has a twin, NAME_ptsz, if it takes a
 * stream. */
#include "loader/forward/adapters/versions.h"

enum { INVALID_VALUE = 1, SYMBOL_NOT_FOUND = 500, NOT_SUPPORTED = 801 };

STAND_IN(NOT_SUPPORTED)

OVERRIDE(cudaRuntimeGetVersion, int, (int *version))
{
    return give_number(version, OLD_CUDA, INVALID_VALUE);
}

/* `body` may call real(), which is `target` or its twin. */
#define SHORT_ADAPTER(name, target, real_parameters, parameters, body) \
    REAL(real_##name, target, int, real_parameters)                    \
    ADAPTER(name, int, parameters)                                     \
    {                                                                  \
        __typeof__(real_##name) *real = real_##name;                   \
        return body;                                                   \
    }
#define ADAPTER_AND_TWIN(name, target, ...)  \
    SHORT_ADAPTER(name, target, __VA_ARGS__) \
    SHORT_ADAPTER(name##_ptsz, target##_ptsz, __VA_ARGS__)
#define OVERRIDE_AND_TWIN ADAPTER_AND_TWIN

/* The newer runtime would hand out the driver's functions with its own release's prototypes. */
typedef int entry_point_finder(const char *, void **, unsigned, unsigned long long, int *);

#if OLD == 11
static int find_entry_point(entry_point_finder *real, const char *symbol, void **function,
                            unsigned long long flags)
{
    int outcome = 0;
    int status = real(symbol, function, OLD_CUDA, flags, &outcome);
    return status == 0 && outcome != 0 ? SYMBOL_NOT_FOUND : status;
}

OVERRIDE_AND_TWIN(cudaGetDriverEntryPoint, cudaGetDriverEntryPointByVersion,
                  (const char *, void **, unsigned, unsigned long long, int *),
                  (const char *symbol, void **function, unsigned long long flags),
                  find_entry_point(real, symbol, function, flags))
#else
OVERRIDE_AND_TWIN(cudaGetDriverEntryPoint, cudaGetDriverEntryPointByVersion,
                  (const char *, void **, unsigned, unsigned long long, int *),
                  (const char *symbol, void **function, unsigned long long flags, int *outcome),
                  real(symbol, function, OLD_CUDA, flags, outcome))
#endif

/* From CUDA 12 on, there is no log, and the outcome of an update is a struct. */

REAL(instantiate, cudaGraphInstantiate, int, (void **, void *, unsigned long long))

ADAPTER(cudaGraphInstantiate, int,
        (void **executable, void *graph, void **bad_node, char *log, size_t room))
{
    if (bad_node)
        *bad_node = NULL;
    if (log && room)
        *log = '\0';
    return instantiate(executable, graph, 0);
}

typedef struct update_outcome {
    int result;
    void *bad_node, *bad_dependency;
} update_outcome;

REAL(update, cudaGraphExecUpdate, int, (void *, void *, update_outcome *))

ADAPTER(cudaGraphExecUpdate, int, (void *executable, void *graph, void **bad_node, int *result))
{
    enum { UPDATE_ERROR = 1 };
    update_outcome outcome = {UPDATE_ERROR};
    int status = update(executable, graph, &outcome);
    if (bad_node)
        *bad_node = outcome.bad_node;
    if (result)
        *result = outcome.result;
    return status;
}

#if NEW == 12
ADAPTER_AND_TWIN(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v2,
                 (word, word, word, void *, void *, void *), (word stream, word state, word id),
                 real(stream, state, id, NULL, NULL, NULL))
#else
/* From CUDA 13 on, a graph's edges have data, for which NULL stands for the default. */

ADAPTER_AND_TWIN(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo,
                 (word, word, word, void *, void *, void *, void *),
                 (word stream, word state, word id),
                 real(stream, state, id, NULL, NULL, NULL, NULL))
ADAPTER_AND_TWIN(cudaStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo,
                 (word, word, word, word, word, void *, word),
                 (word stream, word state, word id, word graph, word nodes, word count),
                 real(stream, state, id, graph, nodes, NULL, count))
ADAPTER_AND_TWIN(cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies,
                 (word, word, void *, word, word),
                 (word stream, word nodes, word count, word flags),
                 real(stream, nodes, NULL, count, flags))
SHORT_ADAPTER(cudaGraphAddNode, cudaGraphAddNode, (word, word, word, void *, word, word),
              (word node, word graph, word nodes, word count, word settings),
              real(node, graph, nodes, NULL, count, settings))

#define EDGES_ADAPTER(name)                                     \
    SHORT_ADAPTER(name, name, (word, word, word, void *, word), \
                  (word graph, word from, word to, word count), \
                  real(graph, from, to, NULL, count))
#define NEIGHBOURS_ADAPTER(name)                                                               \
    SHORT_ADAPTER(name, name, (word, word, void *, word), (word node, word nodes, word count), \
                  real(node, nodes, NULL, count))

EDGES_ADAPTER(cudaGraphAddDependencies)
EDGES_ADAPTER(cudaGraphGetEdges)
EDGES_ADAPTER(cudaGraphRemoveDependencies)
NEIGHBOURS_ADAPTER(cudaGraphNodeGetDependencies)
NEIGHBOURS_ADAPTER(cudaGraphNodeGetDependentNodes)

/* From CUDA 13 on, managed memory goes to a location, in place of a device that is -1 for the
 * host. */

typedef struct location {
    int kind, id;
} location;

static location location_of(int device)
{
    enum { CPU_DEVICE = -1, ON_DEVICE = 1, ON_HOST = 2 };
    return device == CPU_DEVICE ? (location){ON_HOST, 0} : (location){ON_DEVICE, device};
}

ADAPTER_AND_TWIN(cudaMemPrefetchAsync, cudaMemPrefetchAsync, (word, word, location, unsigned, word),
                 (word memory, word bytes, int device, word stream),
                 real(memory, bytes, location_of(device), 0, stream))
SHORT_ADAPTER(cudaMemAdvise, cudaMemAdvise, (word, word, word, location),
              (word memory, word bytes, word advice, int device),
              real(memory, bytes, advice, location_of(device)))
#endif
