/* Steps as CUDA graphs. Every step is the same, so a graph is never updated: one that is stale is
 * captured anew. */
#include "providers/md/cuda/simulation.h"

/* A long graph spares the gap between two launches. */
enum { LONG_STEPS = 24 };

static CUgraph capture(cuda_simulation *self, int steps)
{
    CUstream stream = self->streams[MAIN_BRANCH];
    CUgraph graph = NULL;
    MD_DRIVER(self, cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    if (!is_ok(&self->base))
        return NULL;
    for (int step = 0; step < steps; step++)
        cbr_md_queue_step(self);
    if (steps == 0)
        cbr_md_queue_trial(self);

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
    *built = (step_graph){.generation = self->generation, .steps = steps};
    CUgraph graph = capture(self, steps);
#if CUDA_VERSION >= 12000
    /* Among several simulations, priorities would only starve each other's pair loops. */
    MD_DRIVER(self, cuGraphInstantiateWithFlags, &built->executable, graph,
              self->has_company ? 0 : CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
#else
    MD_DRIVER(self, cuGraphInstantiate, &built->executable, graph, NULL, NULL, 0);
#endif
    if (graph)
        (void)self->functions.cuGraphDestroy(graph);
    self->graph_builds += is_ok(&self->base);
}

/* A graph is stale only if the host has waited since its last launch. */
static void replay(cuda_simulation *self, int which, int steps)
{
    step_graph *graph = &self->graphs[which];
    if (!is_ok(&self->base))
        return;
    if (!graph->executable || graph->generation != self->generation || graph->steps != steps)
        build(self, graph, steps);
    if (steps)
        cbr_md_sort_if_due(self, steps);
    MD_DRIVER(self, cuGraphLaunch, graph->executable, self->streams[MAIN_BRANCH]);
}

void cbr_md_replay_steps(cuda_simulation *self, int64_t steps, int32_t interval)
{
    for (; steps >= LONG_STEPS; steps -= LONG_STEPS)
        replay(self, LONG_GRAPH, LONG_STEPS);
    if (steps > 1 && steps == interval % LONG_STEPS) {
        replay(self, REST_GRAPH, (int)steps);
        return;
    }
    for (; steps > 0; steps--)
        replay(self, SHORT_GRAPH, 1);
}

void cbr_md_replay_trial(cuda_simulation *self)
{
    replay(self, TRIAL_GRAPH, 0);
}
