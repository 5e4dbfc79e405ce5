// Prefetching and advice, which take a device's number before CUDA 13 and a location from then on.
#include "program.hpp"

constexpr size_t BYTES = 4 << 20;

#if CUDART_VERSION < 13000
static void place(void *memory, int device)
{
    CALL(cudaMemAdvise(memory, BYTES, cudaMemAdviseSetPreferredLocation, device));
    CALL(cudaMemPrefetchAsync(memory, BYTES, device, nullptr));
}
#else
static void place(void *memory, int device)
{
    cudaMemLocation location{};
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = std::max(device, 0);
    CALL(cudaMemAdvise(memory, BYTES, cudaMemAdviseSetPreferredLocation, location));
    CALL(cudaMemPrefetchAsync(memory, BYTES, location, 0, nullptr));
}
#endif

static int range_attribute(const void *memory, cudaMemRangeAttribute which)
{
    int value = cudaInvalidDeviceId;
    CALL(cudaMemRangeGetAttribute(&value, sizeof value, which, memory, BYTES));
    return value;
}

void check_managed_memory()
{
    char *memory = nullptr;
    CALL(cudaMallocManaged(&memory, BYTES));
    std::memset(memory, 'x', BYTES);
    for (int device : {0, cudaCpuDeviceId}) {
        place(memory, device);
        CALL(cudaDeviceSynchronize());
        EXPECT_EQUAL(range_attribute(memory, cudaMemRangeAttributePreferredLocation), device);
        EXPECT_EQUAL(range_attribute(memory, cudaMemRangeAttributeLastPrefetchLocation), device);
    }
    EXPECT_EQUAL(std::count(memory, memory + BYTES, 'x'), BYTES);
    CALL(cudaFree(memory));
}
