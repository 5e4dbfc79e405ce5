/* A GPU's side of the infer capability. */
#include "providers/infer/cuda/potential.h"

#include <stdlib.h>
#include <string.h>

extern const char cbr_infer_32[], cbr_infer_64[]; /* the fat binaries */

static cubridge_status load_functions(infer_functions *functions, error_sink errors)
{
    const cubridge_symbol driver[] = {INFER_DRIVER_FUNCTIONS(SYMBOL_OF)};
    const cubridge_symbol products[] = {CUBLASLT_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request requests[] = {REQUEST_FOR("cuda", driver),
                                         REQUEST_FOR("cublasLt", products)};
    return errors.host->load(errors.host, requests, COUNT_OF(requests), errors.report);
}

/* Takes the next part of a block, and copies `items` there unless the block is only counted. */
static const void *upload_part(cuda_potential *self, divider *parts, const void *items,
                               size_t bytes)
{
    void *part = next_part(parts, bytes);
    cbr_transfer(&self->base, part, items, bytes, self->tracks->branches->stream);
    return part;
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
    model.energy_biases = upload_part(self, parts, network->energy_biases, types * sizeof(double));
    return model;
}

/* Returns the bytes that the models take. With no block, it only counts them. */
static size_t upload_models(cuda_potential *self, char *block)
{
    divider parts = {.block = block, .alignment = BLOCK_ALIGNMENT};
    for (int32_t i = 0; i < self->ensemble->count; i++)
        self->models[i].model = upload_model(self, &parts, &self->ensemble->networks[i]);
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
        session, sizeof *self + (size_t)ensemble->count * sizeof(device_model), errors);
    if (!self)
        return CUBRIDGE_OUT_OF_MEMORY;
    self->ensemble = ensemble;
    self->makes_graphs = flags & CUBRIDGE_INFER_GRAPHS;
    if (!cbr_begin_call(&self->base, errors.report))
        return self->base.status;
    self->base.status = load_functions(&self->functions, errors);
    const void *image = ensemble->networks->precision == CUBRIDGE_F32 ? cbr_infer_32 : cbr_infer_64;
    self->module = cbr_load_kernels(&self->base, image, names, INFER_KERNEL_COUNT, self->kernels);
    cbr_open_graph_maker(&self->graph_maker, &self->base);
    cbr_open_branch(self, self->tracks->branches);
    INFER_DRIVER(self, cuEventCreate, &self->last_call, CU_EVENT_DISABLE_TIMING);
    cbr_reserve_pinned(self, &self->logs, 2 * sizeof(outcome_log[MOST_TRACKS]));
    if (is_ok(&self->base))
        memset(self->logs.start, 0, self->logs.bytes);
    cbr_open_products(self, flags);
    if (ensemble->networks->precision == CUBRIDGE_F64)
        warn_of_slow_doubles(self);
    upload_models(self, cbr_allocate(&self->base, upload_models(self, NULL)));
    cbr_prepare_fusing(self, flags);
    cbr_drain_tracks(self);
    return cbr_end_call(&self->base);
}

static void destroy(void *state)
{
    cuda_potential *self = state;
    if (cbr_begin_call(&self->base, NULL)) {
        cbr_close_tracks(self);
        cbr_close_products(self);
        if (self->last_call)
            (void)self->functions.cuEventDestroy(self->last_call);
        cbr_end_last_call(&self->base, self->module);
    }
    for (int i = 0; i < MOST_TRACKS; i++)
        cubridge_assembler_destroy(&self->tracks[i].assembler.handle);
    free(self->types);
    cbr_free_object(&self->base);
}

static uint64_t memory_bytes(const void *state)
{
    const cuda_potential *self = state;
    uint64_t bytes = self->base.bytes;
    for (int i = 0; i < MOST_TRACKS; i++)
        bytes += self->tracks[i].assembler.bytes;
    return bytes;
}

const infer_backend cbr_infer_backend = {.create = create,
                                         .destroy = destroy,
                                         .run = cbr_infer_staged,
                                         .check_places = cbr_check_infer_places,
                                         .queue = cbr_queue_inference,
                                         .wait = cbr_wait_for_inference,
                                         .memory_bytes = memory_bytes};
