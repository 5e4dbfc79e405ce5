/* Steps as CUDA graphs. Every step is the same, so a graph is never updated: one that is stale is
 * captured anew. */
#include "providers/md/cuda/simulation.h"

/* A long graph spares the gap between two launches. */
enum { LONG_STEPS = 24 };

static void build(cuda_simulation *self, step_graph *built, int steps)
{
    CUstream stream = self->streams[MAIN_BRANCH];
    cbr_destroy_graph(&self->graph_maker, &built->executable);
    *built = (step_graph){.generation = self->generation, .steps = steps};
    if (!cbr_begin_graph(&self->graph_maker, stream))
        return;
    for (int step = 0; step < steps; step++)
        cbr_md_queue_step(self);
    if (steps == 0)
        cbr_md_queue_trial(self);
    /* Among several simulations, priorities would only starve each other's pair loops. */
    built->executable = cbr_end_graph(&self->graph_maker, stream, !self->has_company);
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
    cbr_launch_graph(&self->graph_maker, graph->executable, self->streams[MAIN_BRANCH]);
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
