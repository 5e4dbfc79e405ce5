#include "providers/assemble/cuda/assembler.h"

#include <stdlib.h>

/* Beyond these, a larger batch would cost memory and keep the GPU no busier. */
enum { MAX_BATCH_FRAMES = 256, MAX_BATCH_ATOMS = 1 << 17 };

static const char *const kernel_names[OUTPUT_CHOICES] = {
    [FORCE_ONLY] = "assemble_force_only",
    [TOTAL_VIRIAL] = "assemble_total_virial",
    [ATOM_VIRIALS] = "assemble_atom_virials",
};

static cubridge_status find_kernel(cuda_assembler *assembler, int outputs, error_sink errors)
{
    const cuda_session *session = assembler->session;
    assemble_kernel *kernel = &assembler->kernels[outputs];
    gpu_image image = assembler->config.precision == CUBRIDGE_F32 ? ASSEMBLE_F32 : ASSEMBLE_F64;
    int blocks = 0;
    cubridge_status status =
        CALL_DRIVER(&session->driver, errors, cuModuleGetFunction, &kernel->function,
                    session->modules[image], kernel_names[outputs]);
    if (status == CUBRIDGE_OK)
        status = CALL_DRIVER(&session->driver, errors, cuOccupancyMaxActiveBlocksPerMultiprocessor,
                             &blocks, kernel->function, BLOCK_THREADS, 0);
    kernel->resident_blocks = (unsigned)larger(blocks * session->multiprocessors, 1);
    return status;
}

static size_t frame_capacity(const cubridge_assembler_config *config)
{
    int frames = smaller(config->max_frames, MAX_BATCH_FRAMES);
    return (size_t)larger(smaller(frames, MAX_BATCH_ATOMS / larger(config->max_nall, 1)), 1);
}

static cubridge_status make_scratch(cuda_assembler *assembler, error_sink errors)
{
    size_t records = aligned_size(2 * sizeof(fault_record));
    size_t ledgers = aligned_size(assembler->frame_capacity * sizeof(frame_ledger));
    size_t atoms = assembler->frame_capacity * (size_t)assembler->config.max_nall;
    size_t sums = atoms * atom_bytes(ATOM_VIRIALS, assembler->config.precision);
    cubridge_status status = cbr_allocate(assembler->session, records + ledgers + sums,
                                          &assembler->scratch, errors.report);
    if (status != CUBRIDGE_OK)
        return status;

    char *scratch = assembler->scratch;
    assembler->device_faults = assembler->scratch;
    assembler->host_faults = assembler->device_faults + 1;
    assembler->ledgers = (frame_ledger *)(scratch + records);
    assembler->sums = (cbr_word *)(scratch + records + ledgers);

    /* The wait lets the first call come on any stream. */
    const cuda_driver *driver = &assembler->session->driver;
    status = CALL_DRIVER(driver, errors, cuMemsetD8Async, as_address(scratch), 0, records + ledgers,
                         CU_STREAM_LEGACY);
    if (status != CUBRIDGE_OK)
        return status;
    return CALL_DRIVER(driver, errors, cuStreamSynchronize, CU_STREAM_LEGACY);
}

static cubridge_status set_up(cuda_assembler *assembler, error_sink errors)
{
    cubridge_status status = cbr_enter(assembler->session, errors.report);
    if (status != CUBRIDGE_OK)
        return status;
    for (int outputs = 0; status == CUBRIDGE_OK && outputs < OUTPUT_CHOICES; outputs++)
        status = find_kernel(assembler, outputs, errors);
    if (status == CUBRIDGE_OK)
        status = make_scratch(assembler, errors);
    cbr_leave(assembler->session);
    return status;
}

static void destroy(void *state)
{
    cuda_assembler *assembler = state;
    if (assembler->scratch && cbr_enter(assembler->session, NULL) == CUBRIDGE_OK) {
        cbr_release(assembler->session, assembler->scratch);
        cbr_leave(assembler->session);
    }
    free(assembler);
}

static cubridge_status create(void *opened, const cubridge_assembler_config *config, void **state,
                              cubridge_report *report)
{
    const cuda_session *session = opened;
    error_sink errors = {session->host, report};
    cubridge_status status = cbr_check_config(config, errors);
    if (status != CUBRIDGE_OK)
        return status;

    cuda_assembler *assembler = calloc(1, sizeof *assembler);
    if (!assembler)
        return cbr_fail_to_allocate(errors, sizeof *assembler, CUBRIDGE_HOST);
    assembler->session = session;
    assembler->config = *config;
    assembler->frame_capacity = frame_capacity(config);
    status = set_up(assembler, errors);
    if (status == CUBRIDGE_OK)
        *state = assembler;
    else
        destroy(assembler);
    return status;
}

/* Asking the driver adds to a small call's latency, so an array that has not moved is asked about
 * once. */
static cubridge_status check_device_arrays(cuda_assembler *assembler,
                                           const cubridge_assemble_args *args, error_sink errors)
{
    array_info arrays[ARRAY_COUNT];
    cbr_list_arrays(args, assembler->config.precision, arrays);
    for (int i = 0; i < ARRAY_COUNT; i++) {
        if (arrays[i].frame_bytes == 0 || arrays[i].data == assembler->reachable[i])
            continue;
        cubridge_status status =
            cbr_check_reachable(assembler->session, arrays[i].name, arrays[i].data, errors);
        if (status != CUBRIDGE_OK)
            return status;
        assembler->reachable[i] = arrays[i].data;
    }
    return CUBRIDGE_OK;
}

static cubridge_status assemble_in_place(cuda_assembler *assembler,
                                         const cubridge_assemble_args *args, error_sink errors)
{
    cubridge_status status = check_device_arrays(assembler, args, errors);
    if (status != CUBRIDGE_OK)
        return status;
    return cbr_queue_frames(assembler, args, 0, assembler->device_faults, errors);
}

static cubridge_status run(void *state, const cubridge_assemble_args *args, cubridge_report *report)
{
    cuda_assembler *assembler = state;
    error_sink errors = {assembler->session->host, report};
    cubridge_status status = cbr_check_args(&assembler->config, args, errors);
    if (status != CUBRIDGE_OK || args->nframes == 0)
        return status;
    status = cbr_enter(assembler->session, report);
    if (status != CUBRIDGE_OK)
        return status;
    status = args->memory == CUBRIDGE_DEVICE ? assemble_in_place(assembler, args, errors)
                                             : cbr_assemble_staged(assembler, args, errors);
    cbr_leave(assembler->session);
    return status;
}

static cubridge_status wait_for(void *state, void *stream, cubridge_report *report)
{
    const cuda_assembler *assembler = state;
    error_sink errors = {assembler->session->host, report};
    cubridge_status status = cbr_enter(assembler->session, report);
    if (status != CUBRIDGE_OK)
        return status;
    status = cbr_collect_fault(assembler, assembler->device_faults, stream, errors);
    cbr_leave(assembler->session);
    return status;
}

const cubridge_assemble_table cbr_assemble_table = {
    .size = sizeof cbr_assemble_table,
    .create = create,
    .destroy = destroy,
    .run = run,
    .wait = wait_for,
};
