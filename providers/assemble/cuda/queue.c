/* Putting force assembly on a stream, and learning how it went. */
#include "providers/assemble/cuda/assembler.h"

int32_t cbr_batch_size(const cuda_assembler *self, const cubridge_assemble_args *args)
{
    int32_t frames = smaller(args->nframes, (int32_t)self->frame_capacity);
    return smaller(frames, (int32_t)self->resident_blocks[outputs_of(args)]);
}

/* A frame gets a warp for each chunk and a thread for each result, as far as all stay resident. */
static unsigned blocks_per_frame(const cuda_assembler *self, const cubridge_assemble_args *args,
                                 unsigned frames)
{
    size_t for_chunks = (size_t)args->nloc * chunks_per_row(args->nnei) * CHUNK_SIZE;
    size_t for_results = (size_t)args->nall * ATOM_VALUES(outputs_of(args));
    return (unsigned)smaller_word(larger_word(for_chunks, for_results) / BLOCK_THREADS + 1,
                                  self->resident_blocks[outputs_of(args)] / frames);
}

static void launch_batch(cuda_assembler *self, assemble_launch launch, unsigned frames)
{
    const cuda_session *session = self->base.session;
    CUfunction kernel = self->kernels[outputs_of(&launch.args)];
    unsigned blocks = blocks_per_frame(self, &launch.args, frames);
    CUstream stream = launch.args.stream;
    void *parameters[] = {&launch};

    if (session->launches_cooperatively && !self->was_refused) {
        launch.first_phase = PREPARE;
        launch.last_phase = WRITE_RESULTS;
        CUresult result = session->driver.cuLaunchCooperativeKernel(
            kernel, blocks, frames, 1, BLOCK_THREADS, 1, 1, 0, stream, parameters);
        /* Under MPS, or on a green context's stream, only part of the GPU is to be had. */
        if (result != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) {
            self->base.status =
                cbr_driver_status(self->base.errors, "cuLaunchCooperativeKernel", result);
            return;
        }
        self->was_refused = true;
    }
    for (int phase = PREPARE; phase <= WRITE_RESULTS; phase++) {
        launch.first_phase = launch.last_phase = (assemble_phase)phase;
        DRIVER(self, cuLaunchKernel, kernel, blocks, frames, 1, BLOCK_THREADS, 1, 1, 0, stream,
               parameters, NULL);
    }
}

void cbr_queue_frames(cuda_assembler *self, const cubridge_assemble_args *args,
                      int32_t frame_offset, fault_record *record)
{
    assemble_launch launch = {
        .args = *args,
        .frame_offset = frame_offset,
        .sums = self->sums,
        .states = self->states,
        .record = record,
    };
    int32_t batch = cbr_batch_size(self, args);
    while (is_ok(&self->base) && launch.first_frame < args->nframes) {
        int32_t frames = smaller(batch, args->nframes - launch.first_frame);
        launch_batch(self, launch, (unsigned)frames);
        launch.first_frame += frames;
    }
}

void cbr_collect_fault(cuda_assembler *self, fault_record *record, CUstream stream)
{
    assemble_fault fault = {NO_FAULT};
    cbr_transfer(&self->base, &fault, &record->first, sizeof fault, stream);
    cbr_transfer(&self->base, &record->first, NULL, sizeof fault, stream);
    cbr_drain(&self->base, stream);
    if (is_ok(&self->base))
        self->base.status = cbr_report_fault(&fault, self->config.precision, self->base.errors);
}
