#include "providers/assemble/cuda/assembler.h"

/* Beyond these, a larger batch would cost memory and keep the GPU no busier. */
enum { MAX_BATCH_FRAMES = 256, MAX_BATCH_ATOMS = 1 << 17 };

static const char *const kernel_names[OUTPUT_CHOICES] = {
    [FORCE_ONLY] = "assemble_force_only",
    [TOTAL_VIRIAL] = "assemble_total_virial",
    [ATOM_VIRIALS] = "assemble_atom_virials",
};

static void find_kernels(cuda_assembler *self)
{
    const void *image = self->config.precision == CUBRIDGE_F32 ? cbr_assemble_32 : cbr_assemble_64;
    (void)cbr_load_kernels(&self->base, image, kernel_names, OUTPUT_CHOICES, self->kernels);
    for (int i = 0; i < OUTPUT_CHOICES; i++) {
        int blocks = 0;
        DRIVER(self, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, self->kernels[i],
               BLOCK_THREADS, 0);
        self->resident_blocks[i] =
            (unsigned)larger(blocks * self->base.session->multiprocessors, 1);
    }
}

static size_t frame_capacity(const cubridge_assembler_config *config)
{
    int frames = smaller(config->max_frames, MAX_BATCH_FRAMES);
    return (size_t)larger(smaller(frames, MAX_BATCH_ATOMS / larger(config->max_nall, 1)), 1);
}

/* Returns where the sums begin. With no block, it only counts. */
static size_t lay_out_scratch(cuda_assembler *self, char *block)
{
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    self->device_faults = next_part(&parts, 2 * sizeof(fault_record));
    self->states = next_part(&parts, self->frame_capacity * sizeof(frame_state));
    self->sums = next_part(&parts, 0);
    return parts.used;
}

static void make_scratch(cuda_assembler *self)
{
    size_t atoms = self->frame_capacity * (size_t)self->config.max_nall;
    size_t sums = atoms * atom_bytes(ATOM_VIRIALS, self->config.precision);
    char *block = cbr_allocate(&self->base, lay_out_scratch(self, NULL) + sums);
    if (!block)
        return;
    cbr_transfer(&self->base, block, NULL, lay_out_scratch(self, block), CU_STREAM_LEGACY);
    self->host_faults = self->device_faults + 1;
    /* The wait lets the first call come on any stream. */
    DRIVER(self, cuStreamSynchronize, CU_STREAM_LEGACY);
}

static void destroy(void *state)
{
    cuda_assembler *self = state;
    if (self->base.blocks && cbr_begin_call(&self->base, NULL))
        cbr_end_last_call(&self->base, NULL);
    cbr_free_object(&self->base);
}

static cubridge_status create(void *opened, const cubridge_assembler_config *config, void **state,
                              cubridge_report *report)
{
    const cuda_session *session = opened;
    error_sink errors = {session->host, report};
    cuda_assembler *self = cbr_new_object(session, sizeof *self, errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->config = *config;
    self->frame_capacity = frame_capacity(config);
    if (cbr_begin_call(&self->base, report)) {
        find_kernels(self);
        make_scratch(self);
        (void)cbr_end_call(&self->base);
    }
    cubridge_status status = self->base.status;
    if (status == CUBRIDGE_OK)
        *state = self;
    else
        destroy(self);
    return status;
}

/* Asking the driver adds to a small call's latency, so an array that has not moved is asked about
 * once. */
static void check_device_arrays(cuda_assembler *self, const cubridge_assemble_args *args)
{
    provider_object *base = &self->base;
    array_info arrays[ARRAY_COUNT];
    cbr_list_arrays(args, self->config.precision, arrays);
    for (int i = 0; is_ok(base) && i < ARRAY_COUNT; i++) {
        if (arrays[i].frame_bytes == 0 || arrays[i].data == self->reachable[i])
            continue;
        base->status =
            cbr_check_reachable(base->session, arrays[i].name, arrays[i].data, base->errors);
        if (is_ok(base))
            self->reachable[i] = arrays[i].data;
    }
}

static cubridge_status run(void *state, const cubridge_assemble_args *args, cubridge_report *report)
{
    cuda_assembler *self = state;
    error_sink errors = {self->base.session->host, report};
    cubridge_status status = cbr_check_args(&self->config, args, errors);
    if (status != CUBRIDGE_OK || args->nframes == 0)
        return status;
    if (!cbr_begin_call(&self->base, report))
        return self->base.status;
    if (args->memory == CUBRIDGE_DEVICE) {
        check_device_arrays(self, args);
        cbr_queue_frames(self, args, 0, self->device_faults);
    } else {
        cbr_assemble_staged(self, args);
    }
    return cbr_end_call(&self->base);
}

static cubridge_status wait_for(void *state, void *stream, cubridge_report *report)
{
    cuda_assembler *self = state;
    if (!cbr_begin_call(&self->base, report))
        return self->base.status;
    cbr_collect_fault(self, self->device_faults, stream);
    return cbr_end_call(&self->base);
}

const cubridge_assemble_table cbr_assemble_backend = {
    .size = sizeof cbr_assemble_backend,
    .create = create,
    .destroy = destroy,
    .run = run,
    .wait = wait_for,
};
