/* What a simulation holds of the driver's, from its making to its end. */
#include "providers/md/cuda/simulation.h"

extern const char cbr_md_image[]; /* the fat binary */

static cubridge_status load_functions(md_functions *functions, error_sink errors)
{
    const cubridge_symbol driver[] = {MD_DRIVER_FUNCTIONS(SYMBOL_OF)};
    const cubridge_symbol cufft[] = {CUFFT_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request requests[] = {REQUEST_FOR("cuda", driver), REQUEST_FOR("cufft", cufft)};
    return errors.host->load(errors.host, requests, COUNT_OF(requests), errors.report);
}

void cbr_md_open_resources(cuda_simulation *self)
{
#define NAME(kernel, ...) #kernel,
    static const char *const names[KERNEL_COUNT] = {MD_KERNELS(NAME)};
    self->base.status = load_functions(&self->functions, self->base.errors);
    cbr_open_graph_maker(&self->graph_maker, &self->base);
    self->module = cbr_load_kernels(&self->base, cbr_md_image, names, KERNEL_COUNT, self->kernels);

    int lowest = 0;
    int highest = 0;
    MD_DRIVER(self, cuCtxGetStreamPriorityRange, &lowest, &highest);
    const int priorities[BRANCH_COUNT] = {[MESH_BRANCH] = highest,
                                          [MAIN_BRANCH] = (lowest + highest) / 2,
                                          [TERMS_BRANCH] = lowest,
                                          [CUSTOM_BRANCH] = (lowest + 3 * highest) / 4};
    for (int branch = 0; branch < BRANCH_COUNT; branch++) {
        MD_DRIVER(self, cuStreamCreateWithPriority, &self->streams[branch], CU_STREAM_NON_BLOCKING,
                  priorities[branch]);
        MD_DRIVER(self, cuEventCreate, &self->events[branch], CU_EVENT_DISABLE_TIMING);
    }
}

/* An error can leave a branch that was never joined. */
void cbr_md_drain(cuda_simulation *self)
{
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->streams[branch])
            cbr_drain(&self->base, self->streams[branch]);
}

/* Each thing goes before those that it uses. A failure is not reported, since it would only
 * hide an earlier one. */
void cbr_md_close_resources(cuda_simulation *self)
{
    const md_functions *functions = &self->functions;
    cbr_md_drain(self);
    for (int i = 0; i < GRAPH_COUNT; i++)
        cbr_destroy_graph(&self->graph_maker, &self->graphs[i].executable);
    for (int i = 0; i < self->plan_count; i++)
        (void)functions->cufftDestroy(self->plans[i]);
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->events[branch])
            (void)functions->cuEventDestroy(self->events[branch]);
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->streams[branch])
            (void)functions->cuStreamDestroy(self->streams[branch]);
}

void cbr_md_copy(cuda_simulation *self, void *to, const void *from, size_t bytes)
{
    cbr_transfer(&self->base, to, from, bytes, self->streams[MAIN_BRANCH]);
}

void cbr_md_wait(cuda_simulation *self)
{
    DRIVER(self, cuStreamSynchronize, self->streams[MAIN_BRANCH]);
}

/* A copy of `items`, or zeros if they are NULL. An empty array is NULL. */
void *cbr_md_device_array(cuda_simulation *self, const void *items, size_t count, size_t size)
{
    void *address = cbr_allocate(&self->base, count * size);
    cbr_md_copy(self, address, items, count * size);
    return address;
}

/* The same, but in `array` if that has the size. After an error, it is `array` or NULL. */
void *cbr_md_fill_array(cuda_simulation *self, const void *array, const void *items, size_t count,
                        size_t size)
{
    void *address = (void *)array;
    if (is_ok(&self->base) && cbr_block_size(&self->base, address) != count * size) {
        cbr_release(&self->base, address);
        address = cbr_allocate(&self->base, count * size);
    }
    cbr_md_copy(self, address, items, count * size);
    return address;
}

/* Accepts NULL. */
void cbr_md_zero_array(cuda_simulation *self, void *address)
{
    cbr_md_copy(self, address, NULL, cbr_block_size(&self->base, address));
}

/* A plan's first run may allocate or load code, which a capture does not allow. */
void cbr_md_make_plans(cuda_simulation *self)
{
    const md_mesh_arrays *mesh = &self->launch.mesh;
    size_t most_scratch = 1;
    for (int i = 0; i < PLAN_COUNT; i++) {
        size_t scratch = 0;
        CUFFT(self, cufftCreate, &self->plans[i]);
        self->plan_count += is_ok(&self->base);
        CUFFT(self, cufftSetAutoAllocation, self->plans[i], false);
        CUFFT(self, cufftMakePlan3d, self->plans[i], mesh->grid[0], mesh->grid[1], mesh->grid[2],
              i == FORWARD_PLAN ? FFT_REAL_TO_COMPLEX : FFT_COMPLEX_TO_REAL, &scratch);
        CUFFT(self, cufftSetStream, self->plans[i], self->streams[MESH_BRANCH]);
        most_scratch = scratch > most_scratch ? scratch : most_scratch;
    }
    void *scratch = cbr_md_device_array(self, NULL, most_scratch, 1);
    for (int i = 0; i < PLAN_COUNT; i++)
        CUFFT(self, cufftSetWorkArea, self->plans[i], scratch);
    cbr_md_wait(self);
    CUFFT(self, cufftExecR2C, self->plans[FORWARD_PLAN], mesh->points, mesh->spectrum);
    CUFFT(self, cufftExecC2R, self->plans[BACKWARD_PLAN], mesh->spectrum, mesh->points);
    DRIVER(self, cuStreamSynchronize, self->streams[MESH_BRANCH]);
}
