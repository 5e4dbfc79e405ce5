// NVML and NCCL, which keep their sonames from one CUDA major to the next.
#include "../checks.hpp"

#include <nccl.h>
#include <nvml.h>

static void check_device_name()
{
    cudaDeviceProp properties;
    char place[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE], name[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
    nvmlDevice_t device;
    CALL(cudaGetDeviceProperties(&properties, 0));
    CALL(cudaDeviceGetPCIBusId(place, sizeof place, 0));
    CALL(nvmlInit());
    CALL(nvmlDeviceGetHandleByPciBusId(place, &device));
    CALL(nvmlDeviceGetName(device, name, sizeof name));
    std::printf("device %s\n", name);
    // CUDA adds to the name of a part of a GPU.
    EXPECT_EQUAL(std::string(properties.name).rfind(name, 0), 0);
    EXPECT_EQUAL(std::string(nvmlErrorString(NVML_SUCCESS)) == "Success", true);
    CALL(nvmlShutdown());
}

static void check_nccl_version()
{
    int version = 0, profiled = 0;
    CALL(ncclGetVersion(&version));
    CALL(pncclGetVersion(&profiled));
    EXPECT_EQUAL(version / 10000, NCCL_MAJOR);
    EXPECT_EQUAL(profiled, version);
}

static void check_all_reduce()
{
    const std::vector<float> values = {1, 2.5, -3, 8};
    DeviceArray<float> in(values), out(values.size());
    ncclComm_t communicator;
    int device = 0;
    CALL(ncclCommInitAll(&communicator, 1, &device));
    CALL(ncclAllReduce(in.data, out.data, in.count, ncclFloat, ncclSum, communicator, nullptr));
    EXPECT_EQUAL(out.read() == values, true);
    CALL(ncclCommDestroy(communicator));
}

int main(int argc, char **argv)
{
    return run_checks({{"device name", check_device_name},
                       {"NCCL's version", check_nccl_version, false},
                       {"all-reduce", check_all_reduce}},
                      argc, argv);
}
