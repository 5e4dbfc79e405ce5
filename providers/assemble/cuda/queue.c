/* Putting force assembly on a stream, and learning how it went. */
#include "providers/assemble/cuda/assembler.h"

#include "providers/assemble/common/fault.h"

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

int32_t cbr_batch_size(const cuda_assembler *assembler, const cubridge_assemble_args *args)
{
    size_t frames = least((size_t)args->nframes, assembler->frame_capacity);
    return (int32_t)least(frames, assembler->kernels[outputs_of(args)].resident_blocks);
}

/* A warp for each chunk and a thread for each result, as far as all blocks stay resident. */
static unsigned team_blocks(const assemble_kernel *kernel, const cubridge_assemble_args *args,
                            unsigned frames)
{
    size_t for_chunks = (size_t)args->nloc * chunks_per_row(args->nnei) * CHUNK_SIZE;
    size_t for_results = (size_t)args->nall * ATOM_VALUES(outputs_of(args));
    size_t threads = for_chunks > for_results ? for_chunks : for_results;
    return (unsigned)least(threads / BLOCK_THREADS + 1, kernel->resident_blocks / frames);
}

static cubridge_status launch_batch(const cuda_assembler *assembler, assemble_launch launch,
                                    unsigned frames, error_sink errors)
{
    const cuda_driver *driver = &assembler->session->driver;
    const assemble_kernel *kernel = &assembler->kernels[outputs_of(&launch.args)];
    unsigned blocks = team_blocks(kernel, &launch.args, frames);
    CUstream stream = launch.args.stream;
    void *parameters[] = {&launch};

    if (assembler->session->launches_cooperatively) {
        launch.first_phase = PREPARE;
        launch.last_phase = WRITE_RESULTS;
        CUresult result = driver->cuLaunchCooperativeKernel(
            kernel->function, blocks, frames, 1, BLOCK_THREADS, 1, 1, 0, stream, parameters);
        /* Under MPS, or on a green context's stream, only part of the GPU is to be had. */
        if (result != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
            return cbr_driver_status(errors, "cuLaunchCooperativeKernel", result);
    }

    cubridge_status status = CUBRIDGE_OK;
    for (int phase = PREPARE; status == CUBRIDGE_OK && phase <= WRITE_RESULTS; phase++) {
        launch.first_phase = launch.last_phase = (assemble_phase)phase;
        status = CALL_DRIVER(driver, errors, cuLaunchKernel, kernel->function, blocks, frames, 1,
                             BLOCK_THREADS, 1, 1, 0, stream, parameters, NULL);
    }
    return status;
}

cubridge_status cbr_queue_frames(const cuda_assembler *assembler,
                                 const cubridge_assemble_args *args, int32_t frame_offset,
                                 fault_record *record, error_sink errors)
{
    assemble_launch launch = {
        .args = *args,
        .frame_offset = frame_offset,
        .sums = assembler->sums,
        .ledgers = assembler->ledgers,
        .record = record,
    };
    int32_t batch = cbr_batch_size(assembler, args);
    cubridge_status status = CUBRIDGE_OK;
    while (status == CUBRIDGE_OK && launch.first_frame < args->nframes) {
        int32_t frames = smaller(batch, args->nframes - launch.first_frame);
        status = launch_batch(assembler, launch, (unsigned)frames, errors);
        launch.first_frame += frames;
    }
    return status;
}

cubridge_status cbr_collect_fault(const cuda_assembler *assembler, fault_record *record,
                                  CUstream stream, error_sink errors)
{
    const cuda_driver *driver = &assembler->session->driver;
    CUdeviceptr first = as_address(record) + offsetof(fault_record, first);
    assemble_fault fault = {NO_FAULT};

    cubridge_status status =
        CALL_DRIVER(driver, errors, cuMemcpyAsync, as_address(&fault), first, sizeof fault, stream);
    if (status == CUBRIDGE_OK)
        status = CALL_DRIVER(driver, errors, cuMemsetD8Async, first, 0, sizeof fault, stream);

    /* Whatever failed, the caller will go on to free what the stream is using. */
    CUresult waited = driver->cuStreamSynchronize(stream);
    if (status == CUBRIDGE_OK)
        status = cbr_driver_status(errors, "cuStreamSynchronize", waited);
    if (status != CUBRIDGE_OK)
        return status;
    return cbr_report_fault(&fault, assembler->config.precision, errors);
}
