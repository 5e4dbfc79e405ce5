/* A GPU's side of the infer capability. */
#include "providers/infer/cuda/potential.h"

#include <stdlib.h>

#define QUOTE(text) #text
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* What was in the block is lost. */
void cbr_infer_reserve(cuda_potential *self, int block, size_t bytes)
{
    growing_block *memory = &self->blocks[block];
    if (self->status != CUBRIDGE_OK || bytes <= memory->bytes)
        return;
    /* A block that has grown once is likely to again, by a little. */
    bytes += memory->bytes ? bytes / 16 : 0;
    void *address = NULL;
    cbr_release(self->session, memory->address);
    self->status = cbr_allocate(self->session, bytes, &address, self->errors.report);
    *memory = self->status == CUBRIDGE_OK ? (growing_block){address, bytes} : (growing_block){0};
}

/* Copies nothing to NULL. */
void cbr_infer_copy(cuda_potential *self, const void *to, const void *from, size_t bytes)
{
    if (to && bytes)
        DRIVER(self, cuMemcpyAsync, as_address(to), as_address(from), bytes, self->stream);
}

static cubridge_status load_functions(infer_functions *functions, error_sink errors)
{
#define SYMBOL(function, ...) {QUOTE(function), &functions->function, false},
    const cubridge_symbol driver[] = {DRIVER_FUNCTIONS(SYMBOL) INFER_DRIVER_FUNCTIONS(SYMBOL)};
    const cubridge_symbol products[] = {CUBLASLT_FUNCTIONS(SYMBOL)};
    const cubridge_request requests[] = {
        {sizeof requests[0], "cuda", .symbols = driver, .symbol_count = COUNT(driver)},
        {sizeof requests[0], "cublasLt", .symbols = products, .symbol_count = COUNT(products)},
    };
    return errors.host->load(errors.host, requests, COUNT(requests), errors.report);
}

static const void *upload_part(cuda_potential *self, divider *parts, const void *items,
                               size_t bytes)
{
    void *part = next_part(parts, bytes);
    cbr_infer_copy(self, part, items, bytes);
    return part;
}

/* With no block, it only counts. */
static size_t upload_model(cuda_potential *self, char *block)
{
    const infer_network *network = self->network;
    infer_model *model = &self->launch.model;
    *model = network->model;
    size_t types = (size_t)model->type_count;
    divider parts = {block};
    model->layers =
        upload_part(self, &parts, network->layers, network->layer_count * sizeof(infer_layer));
    model->nets = upload_part(self, &parts, network->nets,
                              ((size_t)model->first_fitting + types) * sizeof(infer_net));
    model->sections =
        upload_part(self, &parts, network->sections, types * types * sizeof(infer_section));
    model->numbers =
        upload_part(self, &parts, network->numbers, network->number_count * real_bytes(network));
    self->products.workspace = next_part(&parts, PRODUCT_WORKSPACE_BYTES);
    return parts.used;
}

static bool begin_call(cuda_potential *self, error_sink errors)
{
    self->errors = errors;
    self->status = cbr_enter(self->session, errors.report);
    return self->status == CUBRIDGE_OK;
}

/* Waits even after an error, which stays the one that is reported. */
static cubridge_status end_call(cuda_potential *self)
{
    CUresult waited =
        self->stream ? self->functions.cuStreamSynchronize(self->stream) : CUDA_SUCCESS;
    if (self->status == CUBRIDGE_OK)
        self->status = cbr_driver_status(self->errors, "cuStreamSynchronize", waited);
    cbr_leave(self->session);
    return self->status;
}

static cubridge_status create(void *session, const infer_network *network, uint32_t flags,
                              void **state, error_sink errors)
{
#define NAME(kernel) #kernel,
    static const char *const names[INFER_KERNEL_COUNT] = {INFER_KERNELS(NAME)};
    cuda_potential *self = *state = calloc(1, sizeof *self);
    if (!self)
        return cbr_fail_to_allocate(errors, sizeof *self, CUBRIDGE_HOST);
    self->session = session;
    self->network = network;
    if (!begin_call(self, errors))
        return self->status;
    self->status = load_functions(&self->functions, errors);
    DRIVER(self, cuModuleLoadData, &self->module,
           network->precision == CUBRIDGE_F32 ? cbr_infer_32 : cbr_infer_64);
    for (int i = 0; i < INFER_KERNEL_COUNT; i++)
        DRIVER(self, cuModuleGetFunction, &self->kernels[i], self->module, names[i]);
    DRIVER(self, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
    cbr_open_products(self, flags);
    cbr_infer_reserve(self, MODEL_BLOCK, upload_model(self, NULL));
    upload_model(self, self->blocks[MODEL_BLOCK].address);
    return end_call(self);
}

static void destroy(void *state)
{
    cuda_potential *self = state;
    if (begin_call(self, (error_sink){self->session->host, NULL})) {
        cbr_close_products(self);
        for (int i = 0; i < BLOCK_COUNT; i++)
            cbr_release(self->session, self->blocks[i].address);
        if (self->stream)
            (void)self->functions.cuStreamDestroy(self->stream);
        if (self->module)
            (void)self->functions.cuModuleUnload(self->module);
        cbr_leave(self->session);
    }
    free(self);
}

static cubridge_status run(void *state, const infer_frame *frame, int32_t candidates,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors)
{
    cuda_potential *self = state;
    if (!begin_call(self, errors))
        return self->status;
    cbr_queue_inference(self, frame, candidates, assembler, results);
    /* This also clears a fault, which must not be left for the next frame. */
    bool is_well = self->status == CUBRIDGE_OK;
    cubridge_status assembled =
        cubridge_assembler_wait(assembler, self->stream, is_well ? errors.report : NULL);
    self->status = is_well ? assembled : self->status;
    return end_call(self);
}

static uint64_t memory_bytes(const void *state)
{
    const cuda_potential *self = state;
    return self->blocks[MODEL_BLOCK].bytes + self->blocks[FRAME_BLOCK].bytes;
}

const infer_backend cbr_infer_backend = {create, destroy, run, memory_bytes};
