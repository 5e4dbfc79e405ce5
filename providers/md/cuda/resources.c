/* What a simulation holds of the driver's, from its making to its end. */
#include "providers/md/cuda/simulation.h"

void cbr_md_open_resources(cuda_simulation *self)
{
#define NAME(kernel) #kernel,
    static const char *const names[KERNEL_COUNT] = {MD_KERNELS(NAME)};
    DRIVER(self, cuModuleLoadData, &self->module, cbr_md_image);
    for (int i = 0; i < KERNEL_COUNT; i++)
        DRIVER(self, cuModuleGetFunction, &self->kernels[i], self->module, names[i]);

    int lowest = 0;
    int highest = 0;
    DRIVER(self, cuCtxGetStreamPriorityRange, &lowest, &highest);
    const int priorities[BRANCH_COUNT] = {
        [MESH_BRANCH] = highest, [MAIN_BRANCH] = (lowest + highest) / 2, [TERMS_BRANCH] = lowest};
    for (int branch = 0; branch < BRANCH_COUNT; branch++) {
        DRIVER(self, cuStreamCreateWithPriority, &self->streams[branch], CU_STREAM_NON_BLOCKING,
               priorities[branch]);
        DRIVER(self, cuEventCreate, &self->events[branch], CU_EVENT_DISABLE_TIMING);
    }
}

/* An error can leave a branch that was never joined. */
void cbr_md_wait_after_error(const cuda_simulation *self)
{
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->streams[branch])
            (void)self->functions.cuStreamSynchronize(self->streams[branch]);
}

/* Each thing goes before those that it uses. Errors here would only hide an earlier one. */
void cbr_md_close_resources(cuda_simulation *self)
{
    const md_functions *functions = &self->functions;
    cbr_md_wait_after_error(self);
    for (int i = 0; i < GRAPH_SIZES; i++)
        if (self->graphs[i].executable)
            (void)functions->cuGraphExecDestroy(self->graphs[i].executable);
    for (int i = 0; i < self->plan_count; i++)
        (void)functions->cufftDestroy(self->plans[i]);
    for (int i = 0; i < MAX_DEVICE_BLOCKS; i++)
        cbr_release(self->session, self->blocks[i].address);
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->events[branch])
            (void)functions->cuEventDestroy(self->events[branch]);
    for (int branch = 0; branch < BRANCH_COUNT; branch++)
        if (self->streams[branch])
            (void)functions->cuStreamDestroy(self->streams[branch]);
    if (self->module)
        (void)functions->cuModuleUnload(self->module);
}

void cbr_md_copy(cuda_simulation *self, void *to, const void *from, size_t bytes)
{
    CUstream stream = self->streams[MAIN_BRANCH];
    if (to && from)
        DRIVER(self, cuMemcpyAsync, as_address(to), as_address(from), bytes, stream);
    else if (to)
        DRIVER(self, cuMemsetD8Async, as_address(to), 0, bytes, stream);
}

void cbr_md_wait(cuda_simulation *self)
{
    DRIVER(self, cuStreamSynchronize, self->streams[MAIN_BRANCH]);
}

/* There are more records than a simulation has arrays, so one is always unused. */
static device_block *block_at(cuda_simulation *self, const void *address)
{
    device_block *block = self->blocks;
    while (block->address != address)
        block++;
    return block;
}

/* A copy of `items`, or zeros if they are NULL. An empty array is NULL. */
void *cbr_md_device_array(cuda_simulation *self, const void *items, size_t count, size_t size)
{
    void *address = NULL;
    if (is_well(self) && count * size > 0)
        self->status = cbr_allocate(self->session, count * size, &address, self->errors.report);
    if (!is_well(self) || !address)
        return NULL;
    *block_at(self, NULL) = (device_block){address, count * size};
    cbr_md_copy(self, address, items, count * size);
    return address;
}

/* Accepts NULL. */
void cbr_md_zero_array(cuda_simulation *self, void *address)
{
    cbr_md_copy(self, address, NULL, block_at(self, address)->bytes);
}

void cbr_md_free_array(cuda_simulation *self, void *address)
{
    cbr_release(self->session, address);
    *block_at(self, address) = (device_block){0};
}

/* A plan's first run may allocate or load code, which a capture does not allow. */
void cbr_md_make_plans(cuda_simulation *self)
{
    const md_mesh_arrays *mesh = &self->launch.mesh;
    size_t most_scratch = 1;
    for (int i = 0; i < PLAN_COUNT; i++) {
        size_t scratch = 0;
        CUFFT(self, cufftCreate, &self->plans[i]);
        self->plan_count += is_well(self);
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
