/* Steps as CUDA graphs. Every step is the same, so a graph is never updated: one that is stale is
 * captured anew. */
#include "providers/md/cuda/simulation.h"

/* A long graph spares the gap between two launches, and the short one takes what is left over. */
static const int graph_steps[GRAPH_SIZES] = {24, 1};

static CUgraph capture(cuda_simulation *self, int steps)
{
    CUstream stream = self->streams[MAIN_BRANCH];
    CUgraph graph = NULL;
    MD_DRIVER(self, cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    if (!is_ok(&self->base))
        return NULL;
    for (int step = 0; step < steps; step++)
        cbr_md_queue_step(self);

    /* The capture must end even after an error, which stays the one that is reported. */
    CUresult ended = self->functions.cuStreamEndCapture(stream, &graph);
    if (is_ok(&self->base))
        self->base.status = cbr_driver_status(self->base.errors, "cuStreamEndCapture", ended);
    return graph;
}

static void build(cuda_simulation *self, step_graph *built, int steps)
{
    if (built->executable)
        (void)self->functions.cuGraphExecDestroy(built->executable);
    *built = (step_graph){NULL, self->generation};
    CUgraph graph = capture(self, steps);
#if CUDA_VERSION >= 12000
    MD_DRIVER(self, cuGraphInstantiateWithFlags, &built->executable, graph,
              CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
#else
    MD_DRIVER(self, cuGraphInstantiate, &built->executable, graph, NULL, NULL, 0);
#endif
    if (graph)
        (void)self->functions.cuGraphDestroy(graph);
    self->graph_builds += is_ok(&self->base);
}

/* No earlier launch of a graph is still running. */
void cbr_md_replay_steps(cuda_simulation *self, int64_t steps)
{
    for (int size = 0; size < GRAPH_SIZES; size++) {
        step_graph *graph = &self->graphs[size];
        for (; is_ok(&self->base) && steps >= graph_steps[size]; steps -= graph_steps[size]) {
            if (!graph->executable || graph->generation != self->generation)
                build(self, graph, graph_steps[size]);
            cbr_md_sort_if_due(self, graph_steps[size]);
            MD_DRIVER(self, cuGraphLaunch, graph->executable, self->streams[MAIN_BRANCH]);
        }
    }
}
