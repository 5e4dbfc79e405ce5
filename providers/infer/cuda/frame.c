/* The kernels of one frame:
 *
 *                      +- describe -- fit -- backpropagate -+
 *     sort -- search --+- the same for each other chunk ----+-- assemble -- conclude -- deliver
 *                      +- and for the models of those rows -+
 *
 * Only the two ends are given the caller's arrays; the sort leaves a list's address for the search.
 * A small frame's time is that of the launches, so all between the ends may be replayed as a graph.
 */
#include "providers/assemble/common/args.h"
#include "providers/infer/cuda/potential.h"

enum { MOST_ATOMS_IN_ONE_BLOCK = 2048, MOST_WIDE_BLOCKS = 1024 };

/* Making a graph costs several frames' launches, and an MD code's ghosts change every few steps. */
enum { USES_BEFORE_A_GRAPH = 3, MOST_REPLAYED_CENTRES = 16384 };

static size_t wide_blocks(size_t threads)
{
    return smaller_word(threads / WIDE_THREADS + 1, MOST_WIDE_BLOCKS);
}

static void queue_sort(frame_work *self)
{
    infer_launch *launch = &self->launch;
    sort_phase last = launch->ends.list_starts ? PLAN_CELLS : PLACE_ATOMS;
    size_t atoms = (size_t)launch->frame.nall;
    if (atoms <= MOST_ATOMS_IN_ONE_BLOCK) {
        launch->first_phase = CLEAR_FRAME;
        launch->last_phase = last;
        queue_kernel(self, ID_infer_sort, 1, WIDE_THREADS);
        return;
    }
    for (sort_phase phase = CLEAR_FRAME; phase <= last; phase++) {
        launch->first_phase = launch->last_phase = phase;
        queue_kernel(self, ID_infer_sort, phase == PLAN_CELLS ? 1 : wide_blocks(atoms),
                     WIDE_THREADS);
    }
}

static frame_work start_pass(cuda_potential *self, const frame_track *track, CUstream stream,
                             int32_t model, infer_depth depth)
{
    frame_work work = {self, stream, track->launch};
    work.launch.model = self->models[model].model;
    work.launch.streams = self->models[model].streams;
    work.launch.model_index = model;
    work.launch.with_forces = depth >= TO_FORCES;
    work.launch.slots.gradients = track->gradients[model % MOST_MODELS_AT_ONCE];
    return work;
}

/* The first branch is the frame's own stream. Returns how many chunks have been dealt. */
static int32_t deal_chunks(frame_work pass, const frame_track *track, int32_t dealt)
{
    int32_t most_rows = cbr_chunk_rows(pass.owner, pass.launch.model_index);
    CUstream own = pass.stream;
    pass.launch.rows = 0;
    while (cbr_next_chunk(pass.owner, most_rows, &pass.launch)) {
        const track_branch *branch = &track->branches[dealt++ % track->branch_count];
        pass.stream = branch == track->branches ? own : branch->stream;
        if (branch != track->branches && dealt <= track->branch_count)
            INFER_DRIVER(pass.owner, cuStreamWaitEvent, pass.stream, track->branches->event, 0);
        cbr_queue_chunk(&pass, branch);
    }
    return dealt;
}

static void queue_assembly(const frame_work *pass, const frame_track *track, infer_depth depth)
{
    cuda_potential *self = pass->owner;
    const frame_arrays *frame = &pass->launch.frame;
    size_t row = (size_t)pass->launch.model_index * real_bytes(self->ensemble->networks);
    assembled_arrays results = {(char *)frame->forces + row * FORCE_VALUES * (size_t)frame->nall,
                                (char *)frame->virials + row * VIRIAL_VALUES, frame->atom_virials};
    cubridge_assemble_args args = cbr_assembly_of(self->ensemble, pass->launch.model_index, depth,
                                                  pass->launch.slots, results);
    args.nloc = frame->nloc;
    args.nall = frame->nall;
    args.memory = CUBRIDGE_DEVICE;
    args.stream = pass->stream;
    if (is_ok(&self->base))
        self->base.status =
            cbr_assemble_table.run(track->assembler.handle.state, &args, self->base.errors.report);
}

static void queue_conclusion(frame_work pass, const frame_track *track, infer_depth depth)
{
    const infer_model *model = &pass.owner->ensemble->networks[pass.launch.model_index].model;
    const int32_t *starts = pass.owner->shape.type_starts;
    if (depth >= TO_FORCES)
        queue_assembly(&pass, track, depth);
    for (int32_t type = 0; type < model->type_count; type++)
        pass.launch.bias_sum += model->energy_biases[type] * (starts[type + 1] - starts[type]);
    queue_kernel(&pass, ID_infer_conclude, 1, WIDE_THREADS);
}

static void queue_passes(cuda_potential *self, const frame_track *track, CUstream stream,
                         infer_goal goal)
{
    for (int32_t first = 0, end = 0; first < goal.models; first = end) {
        frame_work search = start_pass(self, track, stream, first, goal.depth);
        if (!has_rows(self->ensemble, first))
            queue_teams(&search, ID_infer_fill_rows, ID_infer_fill_rows_by_block);
        INFER_DRIVER(self, cuEventRecord, track->branches->event, stream);
        int32_t dealt = 0;
        do
            dealt = deal_chunks(start_pass(self, track, stream, end++, goal.depth), track, dealt);
        while (end < smaller(goal.models, first + MOST_MODELS_AT_ONCE) &&
               has_rows(self->ensemble, end));
        for (int32_t i = 1; i < smaller(dealt, track->branch_count); i++)
            follow(self, stream, track->branches[i].stream, track->branches[i].event);
        for (int32_t model = first; model < end; model++)
            queue_conclusion(start_pass(self, track, stream, model, goal.depth), track, goal.depth);
    }
}

/* Another thread can spoil a capture, and the launches work without one. So a failure is no error
 * here, and only ends the making of graphs. A fault of the GPU's own shows in the next call or
 * wait. */
static CUgraphExec make_graph(cuda_potential *self, const frame_track *track, infer_goal goal)
{
    cubridge_report *report = self->base.errors.report;
    CUstream own = track->branches->stream;
    CUgraphExec graph = NULL;
    reset_status(&self->base, NULL);
    if (cbr_begin_graph(&self->graph_maker, own)) {
        queue_passes(self, track, own, goal);
        graph = cbr_end_graph(&self->graph_maker, own, false);
    }
    self->makes_graphs = is_ok(&self->base);
    reset_status(&self->base, report);
    return self->makes_graphs ? graph : NULL;
}

void cbr_queue_frame(cuda_potential *self, frame_track *track, CUstream stream, frame_ends ends,
                     infer_goal goal, bool may_replay)
{
    frame_work work = start_pass(self, track, stream, 0, goal.depth);
    work.launch.ends = ends;
    work.launch.ends.serial = self->frames_queued++;
    queue_sort(&work);
    frame_replay *replay = &track->replays[goal.models > 1][goal.depth];
    if (may_replay && replay->graph)
        cbr_launch_graph(&self->graph_maker, replay->graph, stream);
    else
        queue_passes(self, track, stream, goal);
    size_t longest = 0;
    for (int output = 0; output < OUTPUT_COUNT; output++)
        longest = larger_word(longest, ends.outputs.lengths[output]);
    queue_kernel(&work, ID_infer_deliver, wide_blocks(longest), WIDE_THREADS);

    /* The graph is for the next frame, and is made while the GPU works on this one. */
    if (may_replay && !replay->graph && self->makes_graphs && is_ok(&self->base) &&
        self->shape.nloc <= MOST_REPLAYED_CENTRES && ++replay->uses >= USES_BEFORE_A_GRAPH)
        replay->graph = make_graph(self, track, goal);
}
