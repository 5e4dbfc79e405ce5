#include "providers/runtime/cuda/graph.h"

#define CALL(...) CALL_IF_OK(self->owner, self->functions, cbr_driver_status, __VA_ARGS__)

void cbr_open_graph_maker(graph_maker *self, provider_object *owner)
{
    struct graph_functions *functions = &self->functions;
    const cubridge_symbol symbols[] = {GRAPH_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request request = REQUEST_FOR("cuda", symbols);
    const cubridge_host *host = owner->errors.host;
    self->owner = owner;
    if (is_ok(owner))
        owner->status = host->load(host, &request, 1, owner->errors.report);
}

bool cbr_begin_graph(const graph_maker *self, CUstream stream)
{
    CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    return is_ok(self->owner);
}

CUgraphExec cbr_end_graph(const graph_maker *self, CUstream stream, bool with_priorities)
{
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    CUresult ended = self->functions.cuStreamEndCapture(stream, &graph);
    if (is_ok(self->owner))
        self->owner->status = cbr_driver_status(self->owner->errors, "cuStreamEndCapture", ended);
#if CUDA_VERSION >= 12000
    CALL(cuGraphInstantiateWithFlags, &executable, graph,
         with_priorities ? CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0);
#else
    (void)with_priorities;
    CALL(cuGraphInstantiate, &executable, graph, NULL, NULL, 0);
#endif
    if (graph)
        (void)self->functions.cuGraphDestroy(graph);
    return executable;
}

void cbr_launch_graph(const graph_maker *self, CUgraphExec graph, CUstream stream)
{
    CALL(cuGraphLaunch, graph, stream);
}

void cbr_destroy_graph(const graph_maker *self, CUgraphExec *graph)
{
    if (*graph)
        (void)self->functions.cuGraphExecDestroy(*graph);
    *graph = NULL;
}
