/* Force assembly on host arrays: each batch of frames goes to the GPU, and its results return. */
#include "providers/assemble/cuda/assembler.h"

typedef struct staging {
    cuda_assembler *owner;
    array_info host[ARRAY_COUNT];
    char *device[ARRAY_COUNT];
    cubridge_assemble_args args; /* on the device's arrays */
} staging;

/* Returns the bytes that the arrays take. With no block, it only counts. */
static size_t lay_out(staging *stage, int32_t frames, char *block)
{
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    for (int i = 0; i < ARRAY_COUNT; i++) {
        char *part = next_part(&parts, stage->host[i].frame_bytes * (size_t)frames);
        stage->device[i] = stage->host[i].data ? part : NULL;
    }
    stage->args.net_deriv = stage->device[NET_DERIV];
    stage->args.in_deriv = stage->device[IN_DERIV];
    stage->args.rij = stage->device[RIJ];
    stage->args.nlist = (const int32_t *)stage->device[NLIST];
    stage->args.force = stage->device[FORCE_OUT];
    stage->args.virial = stage->device[VIRIAL_OUT];
    stage->args.atom_virial = stage->device[ATOM_VIRIAL_OUT];
    return parts.used ? parts.used : 1; /* the driver refuses 0 */
}

static void copy_array(const staging *stage, int array, int32_t first_frame)
{
    size_t frame_bytes = stage->host[array].frame_bytes;
    if (frame_bytes == 0)
        return;
    const char *host = (const char *)stage->host[array].data + (size_t)first_frame * frame_bytes;
    const char *device = stage->device[array];
    bool is_input = array < FIRST_OUTPUT;
    cbr_transfer(&stage->owner->base, is_input ? device : host, is_input ? host : device,
                 (size_t)stage->args.nframes * frame_bytes, stage->args.stream);
}

static void queue_batch(const staging *stage, int32_t first_frame)
{
    for (int input = 0; input < FIRST_OUTPUT; input++)
        copy_array(stage, input, first_frame);
    cbr_queue_frames(stage->owner, &stage->args, first_frame, stage->owner->host_faults);
    for (int output = FIRST_OUTPUT; output < ARRAY_COUNT; output++)
        copy_array(stage, output, first_frame);
}

void cbr_assemble_staged(cuda_assembler *self, const cubridge_assemble_args *args)
{
    provider_object *base = &self->base;
    staging stage = {.owner = self, .args = *args};
    int32_t batch = cbr_batch_size(self, args);
    cbr_list_arrays(args, self->config.precision, stage.host);
    char *block = cbr_allocate(base, lay_out(&stage, batch, NULL));
    if (!block)
        return;
    lay_out(&stage, batch, block);
    for (int32_t first = 0; is_ok(base) && first < args->nframes; first += stage.args.nframes) {
        stage.args.nframes = smaller(batch, args->nframes - first);
        queue_batch(&stage, first);
    }

    /* Even after a failure, the record is cleared and the work ends before its memory goes. */
    cubridge_status queued = base->status;
    reset_status(base, is_ok(base) ? base->errors.report : NULL);
    cbr_collect_fault(self, self->host_faults, args->stream);
    cbr_release(base, block);
    base->status = queued != CUBRIDGE_OK ? queued : base->status;
}
