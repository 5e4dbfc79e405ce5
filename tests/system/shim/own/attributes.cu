// The queries whose structs grew, or were rearranged, from one major to the next.
#include "program.hpp"

constexpr int THREADS = 128;

static __global__ void __launch_bounds__(THREADS) reverse(int *values)
{
    __shared__ int staged[THREADS];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

static int attribute(cudaDeviceAttr which)
{
    int value = 0;
    CALL(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

void check_device_attributes()
{
    Guarded<cudaDeviceProp> guarded;
    const cudaDeviceProp &device = guarded.value;
    CALL(cudaGetDeviceProperties(&guarded.value, 0));
    guarded.expect_intact();
    size_t available = 0, total = 0;
    CALL(cudaMemGetInfo(&available, &total));
    EXPECT_EQUAL(device.totalGlobalMem, total);
    EXPECT_EQUAL(device.warpSize, 32);
    EXPECT_EQUAL(device.major, attribute(cudaDevAttrComputeCapabilityMajor));
    EXPECT_EQUAL(device.minor, attribute(cudaDevAttrComputeCapabilityMinor));
    EXPECT_EQUAL(device.maxGridSize[2], attribute(cudaDevAttrMaxGridDimZ));
    EXPECT_EQUAL(device.multiProcessorCount, attribute(cudaDevAttrMultiProcessorCount));
    EXPECT_EQUAL(device.l2CacheSize, attribute(cudaDevAttrL2CacheSize));
    EXPECT_EQUAL(device.pciBusID, attribute(cudaDevAttrPciBusId));
    EXPECT_EQUAL(device.sharedMemPerBlockOptin, attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    EXPECT_EQUAL(device.reservedSharedMemPerBlock,
                 attribute(cudaDevAttrReservedSharedMemoryPerBlock));
#if CUDART_VERSION < 13000
    EXPECT_EQUAL(device.clockRate, attribute(cudaDevAttrClockRate));
    EXPECT_EQUAL(device.memoryClockRate, attribute(cudaDevAttrMemoryClockRate));
    EXPECT_EQUAL(device.computeMode, attribute(cudaDevAttrComputeMode));
#endif
}

void check_function_attributes()
{
    Guarded<cudaFuncAttributes> guarded;
    const cudaFuncAttributes &function = guarded.value;
    CALL(cudaFuncGetAttributes(&guarded.value, reverse));
    guarded.expect_intact();
    EXPECT_EQUAL(function.maxThreadsPerBlock, THREADS);
    EXPECT_EQUAL(function.sharedSizeBytes, THREADS * sizeof(int));
    EXPECT_EQUAL(function.binaryVersion / 10, attribute(cudaDevAttrComputeCapabilityMajor));
}

static cudaPointerAttributes attributes_of(const void *pointer)
{
    Guarded<cudaPointerAttributes> guarded;
    CALL(cudaPointerGetAttributes(&guarded.value, pointer));
    guarded.expect_intact();
    return guarded.value;
}

void check_pointer_attributes()
{
    DeviceArray<int> array(THREADS);
    int local = 0;
    EXPECT_EQUAL(attributes_of(array.data).type, cudaMemoryTypeDevice);
    EXPECT_EQUAL(attributes_of(array.data).device, 0);
    EXPECT_EQUAL(attributes_of(array.data).devicePointer, array.data);
    EXPECT_EQUAL(attributes_of(&local).type, cudaMemoryTypeUnregistered);
}
