/* A GPU's side of the infer capability. */
#include "providers/infer/cuda/potential.h"

extern const char cbr_infer_32[], cbr_infer_64[]; /* the fat binaries */

static cubridge_status load_functions(infer_functions *functions, error_sink errors)
{
    const cubridge_symbol driver[] = {INFER_DRIVER_FUNCTIONS(SYMBOL_OF)};
    const cubridge_symbol products[] = {CUBLASLT_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request requests[] = {REQUEST_FOR("cuda", driver),
                                         REQUEST_FOR("cublasLt", products)};
    return errors.host->load(errors.host, requests, COUNT_OF(requests), errors.report);
}

static infer_model upload_model(cuda_potential *self, divider *parts, const infer_network *network)
{
    infer_model model = network->model;
    size_t types = (size_t)model.type_count;
    model.layers =
        upload_part(self, parts, network->layers, network->layer_count * sizeof(infer_layer));
    model.nets = upload_part(self, parts, network->nets,
                             ((size_t)model.first_fitting + types) * sizeof(infer_net));
    model.sections =
        upload_part(self, parts, network->sections, types * types * sizeof(infer_section));
    model.numbers =
        upload_part(self, parts, network->numbers, network->number_count * real_bytes(network));
    return model;
}

/* Returns the bytes that the models take. With no block, it only counts them. */
static size_t upload_models(cuda_potential *self, char *block)
{
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    for (int32_t i = 0; i < self->ensemble->count; i++)
        self->models[i] = upload_model(self, &parts, &self->ensemble->networks[i]);
    self->products.workspace = next_part(&parts, PRODUCT_WORKSPACE_BYTES);
    return parts.used;
}

/* DeePMD-kit trains in f64 by default, so many users ask for it without meaning to. */
static void warn_of_slow_doubles(cuda_potential *self)
{
    enum { SLOW_RATIO = 8 }; /* GPUs that are made for f64 have 2 or 3, and the others 24 or more */
    int ratio = 0;
    DRIVER(self, cuDeviceGetAttribute, &ratio,
           CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, self->base.session->device);
    if (ratio >= SLOW_RATIO)
        cbr_warn(self->base.errors, CUBRIDGE_SLOW_PRECISION, "ask for the precision f32",
                 "this GPU's arithmetic is %d times as fast in f32 as in f64", ratio);
}

static cubridge_status create(void *session, const infer_ensemble *ensemble, uint32_t flags,
                              void **state, error_sink errors)
{
#define NAME(kernel) #kernel,
    static const char *const names[INFER_KERNEL_COUNT] = {INFER_KERNELS(NAME)};
    cuda_potential *self = *state = cbr_new_object(
        session, sizeof *self + (size_t)ensemble->count * sizeof(infer_model), errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->ensemble = ensemble;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    self->base.status = load_functions(&self->functions, errors);
    const void *image = ensemble->networks->precision == CUBRIDGE_F32 ? cbr_infer_32 : cbr_infer_64;
    self->module = cbr_load_kernels(&self->base, image, names, INFER_KERNEL_COUNT, self->kernels);
    CALL_LOADED(self, cbr_driver_status, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
    cbr_open_products(self, flags);
    if (ensemble->networks->precision == CUBRIDGE_F64)
        warn_of_slow_doubles(self);
    upload_models(self, cbr_allocate(&self->base, upload_models(self, NULL)));
    if (self->stream)
        cbr_drain(&self->base, self->stream);
    return cbr_end_call(&self->base);
}

static void destroy(void *state)
{
    cuda_potential *self = state;
    if (cbr_begin_call(&self->base, NULL)) {
        cbr_close_products(self);
        if (self->stream)
            (void)self->functions.cuStreamDestroy(self->stream);
        cbr_end_last_call(&self->base, self->module);
    }
    cbr_free_object(&self->base);
}

static cubridge_status run(void *state, const infer_frame *frame, infer_pass pass,
                           const cubridge_assembler *assembler, infer_results *results,
                           error_sink errors)
{
    cuda_potential *self = state;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    cbr_queue_inference(self, frame, pass, assembler, results);
    /* This also clears a fault, which must not be left for the next frame. */
    cubridge_status assembled = assembler->table->wait(assembler->state, self->stream,
                                                       is_ok(&self->base) ? errors.report : NULL);
    if (is_ok(&self->base))
        self->base.status = assembled;
    cbr_drain(&self->base, self->stream);
    return cbr_end_call(&self->base);
}

static uint64_t memory_bytes(const void *state)
{
    return ((const cuda_potential *)state)->base.bytes;
}

const infer_backend cbr_infer_backend = {
    .create = create, .destroy = destroy, .run = run, .memory_bytes = memory_bytes};
