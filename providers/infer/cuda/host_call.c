/* A call on host arrays. Each frame is copied to its track's pinned memory, where the first kernel
 * reads it and the last one leaves the results. That spares a small frame the latency of copies. */
#include "providers/infer/cuda/potential.h"

#include <string.h>

/* Takes the next part of a block, and copies `items` there unless the block is only counted. */
static void *stage(divider *parts, const void *items, size_t bytes)
{
    void *part = items ? next_part(parts, bytes) : NULL;
    return part ? memcpy(part, items, bytes) : NULL;
}

static size_t stage_list(const cubridge_infer_args *args, char *block, frame_ends *ends)
{
    const int64_t *starts = args->neighbour_starts;
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    ends->list_starts = stage(&parts, starts, ((size_t)args->nloc + 1) * sizeof *starts);
    ends->list = stage(&parts, args->neighbours,
                       starts ? (size_t)starts[args->nloc] * sizeof *args->neighbours : 0);
    return parts.used;
}

static size_t stage_frame(const cuda_potential *self, const cubridge_infer_args *args, char *block,
                          frame_ends *ends)
{
    size_t frame = (size_t)ends->index, count = 3 * (size_t)args->nall;
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    ends->coordinates = stage(&parts, args->coordinates + frame * count, count * sizeof(double));
    ends->cell = stage(&parts, args->cells ? args->cells + 9 * frame : NULL, 9 * sizeof(double));
    ends->outputs = cbr_frame_outputs(args, self->ensemble->count, ends->index);
    for (int i = 0; i < OUTPUT_COUNT; i++)
        ends->outputs.arrays[i] = next_part(&parts, ends->outputs.lengths[i] * sizeof(double));
    return parts.used;
}

static void start_frame(cuda_potential *self, const cubridge_infer_args *args, int32_t on_track,
                        frame_ends ends)
{
    frame_track *track = &self->tracks[on_track];
    cbr_reserve_pinned(self, &track->staging, stage_frame(self, args, NULL, &ends));
    if (!is_ok(&self->base))
        return;
    stage_frame(self, args, track->staging.start, &ends);
    ends.log = &logs_for(self, CUBRIDGE_HOST)[on_track];
    *ends.log = (outcome_log){0};
    track->staged = ends;
    cbr_queue_frame(self, track, track->branches->stream, ends,
                    cbr_goal_of(args, self->ensemble->count), true);
}

static bool finish_frame(cuda_potential *self, const cubridge_infer_args *args,
                         const frame_track *track, infer_outcome *outcome)
{
    const frame_ends *staged = &track->staged;
    cbr_drain(&self->base, track->branches->stream);
    if (!is_ok(&self->base))
        return false;
    keep_first(outcome, staged->log->first);
    infer_outputs outputs = cbr_frame_outputs(args, self->ensemble->count, staged->index);
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (outputs.arrays[i])
            memcpy(outputs.arrays[i], staged->outputs.arrays[i],
                   outputs.lengths[i] * sizeof(double));
    return outcome->fault.kind == SOUND_FRAME;
}

cubridge_status cbr_infer_staged(void *state, const cubridge_infer_args *args, int32_t *done,
                                 infer_outcome *outcome, error_sink errors)
{
    cuda_potential *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_prepare_tracks(self, args);
    frame_ends ends = {.is_list_checked = true};
    cbr_reserve_pinned(self, &self->list, stage_list(args, NULL, &ends));
    if (is_ok(&self->base))
        stage_list(args, self->list.start, &ends);
    for (int32_t tracks = cbr_tracks_for(self, args); *done < args->nframes; ++*done) {
        for (; ends.index < args->nframes && ends.index - *done < tracks; ends.index++)
            start_frame(self, args, ends.index % tracks, ends);
        if (!is_ok(&self->base) ||
            !finish_frame(self, args, &self->tracks[*done % tracks], outcome))
            break;
    }
    if (*done < args->nframes)
        cbr_drain_tracks(self);
    return cbr_end_call(&self->base);
}
