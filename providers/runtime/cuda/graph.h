/* Capturing work as a CUDA graph, to launch it many times. */
#ifndef PROVIDERS_RUNTIME_CUDA_GRAPH_H
#define PROVIDERS_RUNTIME_CUDA_GRAPH_H

#include "providers/runtime/cuda/call.h"

/* The oldest drivers of CUDA 11 lack the call that takes flags. */
#if CUDA_VERSION >= 12000
#define INSTANTIATE_FUNCTION(X) X(cuGraphInstantiateWithFlags)
#else
#define INSTANTIATE_FUNCTION(X) X(cuGraphInstantiate)
#endif

#define GRAPH_FUNCTIONS(X)  \
    X(cuGraphDestroy)       \
    X(cuGraphExecDestroy)   \
    INSTANTIATE_FUNCTION(X) \
    X(cuGraphLaunch)        \
    X(cuStreamBeginCapture) \
    X(cuStreamEndCapture)

typedef struct graph_maker {
    provider_object *owner; /* whose call this is, and whose status takes the errors */
    struct graph_functions {
        GRAPH_FUNCTIONS(DRIVER_FIELD)
    } functions;
} graph_maker;

void cbr_open_graph_maker(graph_maker *self, provider_object *owner);

/* What is queued on `stream` between these two becomes the graph. If the first returns true, the
 * second must follow, even after an error. Kernels may keep their streams' priorities. */
bool cbr_begin_graph(const graph_maker *self, CUstream stream);
CUgraphExec cbr_end_graph(const graph_maker *self, CUstream stream, bool with_priorities);

void cbr_launch_graph(const graph_maker *self, CUgraphExec graph, CUstream stream);

/* Sets `*graph` to NULL, which it may be already. */
void cbr_destroy_graph(const graph_maker *self, CUgraphExec *graph);

#endif
