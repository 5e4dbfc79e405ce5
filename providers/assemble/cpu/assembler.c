#include "providers/assemble/cpu/assembler.h"

#include "providers/assemble/common/args.h"
#include "providers/assemble/common/fault.h"
#include "providers/runtime/cpu/session.h"

#include <stdlib.h>

typedef struct cpu_assembler {
    const cpu_session *session;
    cubridge_assembler_config config;
    frame_kernel *kernel;
    assemble_scratch scratch;
    void *block;
} cpu_assembler;

static frame_kernel *choose_kernel(cpu_isa isa, cubridge_precision precision)
{
    static frame_kernel *const kernels[ISA_COUNT][2] = {
        [ISA_BASELINE] = {cbr_assemble_frame_32_baseline, cbr_assemble_frame_64_baseline},
#ifdef __x86_64__
        [ISA_AVX2] = {cbr_assemble_frame_32_avx2, cbr_assemble_frame_64_avx2},
        [ISA_AVX512] = {cbr_assemble_frame_32_avx512, cbr_assemble_frame_64_avx512},
#endif
    };
    return kernels[isa][precision == CUBRIDGE_F64];
}

/* One block holds the workers, their caches, and the sums. */
static cubridge_status make_scratch(cpu_assembler *assembler, error_sink errors)
{
    assemble_scratch *scratch = &assembler->scratch;
    scratch->max_workers = larger(errors.host->info->threads, 1);
    size_t workers = (size_t)scratch->max_workers;
    size_t atom = atom_bytes(ATOM_VIRIALS, assembler->config.precision);
    size_t lines = workers > 1 ? cache_lines_for(assembler->config.max_nall) : 0;
    size_t cache = lines * (atom + sizeof(int32_t));
    size_t bytes =
        workers * (sizeof(worker_scratch) + cache) + (size_t)assembler->config.max_nall * atom;
    cubridge_status status =
        cbr_allocate(assembler->session, bytes, &assembler->block, errors.report);
    if (status != CUBRIDGE_OK)
        return status;

    scratch->workers = assembler->block;
    char *next = (char *)(scratch->workers + workers);
    for (size_t i = 0; i < workers; i++, next += cache) {
        scratch->workers[i].cached_sums = (cbr_word *)next;
        scratch->workers[i].cached_atoms = (int32_t *)(next + lines * atom);
    }
    scratch->sums = (cbr_word *)next;
    scratch->pool = cbr_pool_create(scratch->max_workers);
    if (!scratch->pool)
        return cbr_fail(errors, CUBRIDGE_OUT_OF_MEMORY, "free some memory, or use fewer threads",
                        "could not allocate a pool of %d threads", scratch->max_workers);
    return CUBRIDGE_OK;
}

static void destroy(void *state)
{
    cpu_assembler *assembler = state;
    cbr_pool_destroy(assembler->scratch.pool);
    cbr_release(assembler->session, assembler->block);
    free(assembler);
}

static cubridge_status create(void *opened, const cubridge_assembler_config *config, void **state,
                              cubridge_report *report)
{
    const cpu_session *session = opened;
    error_sink errors = {session->host, report};
    cubridge_status status = cbr_check_config(config, errors);
    if (status != CUBRIDGE_OK)
        return status;

    cpu_assembler *assembler = calloc(1, sizeof *assembler);
    if (!assembler)
        return cbr_fail_to_allocate(errors, sizeof *assembler, CUBRIDGE_HOST);
    assembler->session = session;
    assembler->config = *config;
    assembler->kernel = choose_kernel(session->isa, config->precision);
    status = make_scratch(assembler, errors);
    if (status == CUBRIDGE_OK)
        *state = assembler;
    else
        destroy(assembler);
    return status;
}

static cubridge_status run(void *state, const cubridge_assemble_args *args, cubridge_report *report)
{
    const cpu_assembler *assembler = state;
    error_sink errors = {assembler->session->host, report};
    cubridge_status status = cbr_check_args(&assembler->config, args, errors);
    if (status != CUBRIDGE_OK)
        return status;
    if (args->memory == CUBRIDGE_DEVICE)
        return cbr_fail(errors, CUBRIDGE_INVALID_ARGUMENT,
                        "pass host arrays with CUBRIDGE_HOST, or open the provider \"cuda\"",
                        "the CPU provider cannot work on device memory");

    assemble_fault first = {NO_FAULT};
    for (int32_t frame = 0; frame < args->nframes; frame++) {
        assemble_fault fault = assembler->kernel(&assembler->scratch, args, frame);
        if (first.kind == NO_FAULT)
            first = fault;
    }
    return cbr_report_fault(&first, assembler->config.precision, errors);
}

/* Every call is over when it returns, and has reported its own fault. */
static cubridge_status wait_for(void *state, void *stream, cubridge_report *report)
{
    (void)state;
    (void)stream;
    (void)report;
    return CUBRIDGE_OK;
}

const cubridge_assemble_table cbr_assemble_table = {
    .size = sizeof cbr_assemble_table,
    .create = create,
    .destroy = destroy,
    .run = run,
    .wait = wait_for,
};
