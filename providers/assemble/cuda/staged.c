/* Force assembly on host arrays: each batch of frames goes to the GPU, and its results come back.
 */
#include "providers/assemble/cuda/assembler.h"

typedef struct staging {
    const cuda_assembler *assembler;
    array_info host[ARRAY_COUNT];
    char *device[ARRAY_COUNT];
    cubridge_assemble_args args; /* on the device's arrays */
    void *block;
} staging;

static cubridge_status allocate_arrays(staging *stage, int32_t frames, cubridge_report *report)
{
    size_t offsets[ARRAY_COUNT + 1] = {0};
    for (int i = 0; i < ARRAY_COUNT; i++)
        offsets[i + 1] = offsets[i] + aligned_size(stage->host[i].frame_bytes * (size_t)frames);
    size_t bytes = offsets[ARRAY_COUNT] ? offsets[ARRAY_COUNT] : 1; /* the driver refuses 0 */
    cubridge_status status = cbr_allocate(stage->assembler->session, bytes, &stage->block, report);
    if (status != CUBRIDGE_OK)
        return status;

    for (int i = 0; i < ARRAY_COUNT; i++)
        stage->device[i] = stage->host[i].data ? (char *)stage->block + offsets[i] : NULL;
    stage->args.net_deriv = stage->device[NET_DERIV];
    stage->args.in_deriv = stage->device[IN_DERIV];
    stage->args.rij = stage->device[RIJ];
    stage->args.nlist = (const int32_t *)stage->device[NLIST];
    stage->args.force = stage->device[FORCE_OUT];
    stage->args.virial = stage->device[VIRIAL_OUT];
    stage->args.atom_virial = stage->device[ATOM_VIRIAL_OUT];
    return CUBRIDGE_OK;
}

static cubridge_status copy_array(const staging *stage, int array, int32_t first_frame,
                                  error_sink errors)
{
    size_t frame_bytes = stage->host[array].frame_bytes;
    if (frame_bytes == 0)
        return CUBRIDGE_OK;
    CUdeviceptr host = as_address(stage->host[array].data) + (size_t)first_frame * frame_bytes;
    CUdeviceptr device = as_address(stage->device[array]);
    bool is_input = array < FIRST_OUTPUT;
    return CALL_DRIVER(&stage->assembler->session->driver, errors, cuMemcpyAsync,
                       is_input ? device : host, is_input ? host : device,
                       (size_t)stage->args.nframes * frame_bytes, stage->args.stream);
}

static cubridge_status queue_batch(const staging *stage, int32_t first_frame, error_sink errors)
{
    cubridge_status status = CUBRIDGE_OK;
    for (int input = 0; status == CUBRIDGE_OK && input < FIRST_OUTPUT; input++)
        status = copy_array(stage, input, first_frame, errors);
    if (status == CUBRIDGE_OK)
        status = cbr_queue_frames(stage->assembler, &stage->args, first_frame,
                                  stage->assembler->host_faults, errors);
    for (int output = FIRST_OUTPUT; status == CUBRIDGE_OK && output < ARRAY_COUNT; output++)
        status = copy_array(stage, output, first_frame, errors);
    return status;
}

cubridge_status cbr_assemble_staged(const cuda_assembler *assembler,
                                    const cubridge_assemble_args *args, error_sink errors)
{
    staging stage = {.assembler = assembler, .args = *args};
    int32_t batch = cbr_batch_size(assembler, args);
    cbr_list_arrays(args, assembler->config.precision, stage.host);
    cubridge_status status = allocate_arrays(&stage, batch, errors.report);
    if (status != CUBRIDGE_OK)
        return status;

    for (int32_t first = 0; status == CUBRIDGE_OK && first < args->nframes;
         first += stage.args.nframes) {
        stage.args.nframes = smaller(batch, args->nframes - first);
        status = queue_batch(&stage, first, errors);
    }

    /* Even after a failure, what was queued must end before its memory is released. */
    if (status != CUBRIDGE_OK)
        errors.report = NULL;
    cubridge_status fault =
        cbr_collect_fault(assembler, assembler->host_faults, args->stream, errors);
    cbr_release(assembler->session, stage.block);
    return status != CUBRIDGE_OK ? status : fault;
}
