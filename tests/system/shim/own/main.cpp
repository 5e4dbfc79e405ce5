// Uses the parts of cudart, cuBLASLt and cuFFT that a stand-in could get wrong.
//
//     program gpu     runs every check
//     program cpu     runs those that need no GPU
//     program time    reads the names of workloads, and answers each with its seconds per unit
//
// Timing on request lets another program take turns among several builds.
#include "checks.hpp"

#include <chrono>
#include <cstdio>
#include <iostream>
#include <map>

static const std::vector<Check> checks = {
    {"versions", check_versions, false},
    {"device attributes", check_device_attributes},
    {"function attributes", check_function_attributes},
    {"pointer attributes", check_pointer_attributes},
    {"launch", check_launch},
    {"graph", check_graph},
    {"matmul", check_matmul},
    {"matmul in the caller's descriptors", check_matmul_in_own_descriptors},
    {"3D FFT", check_fft},
    {"texture", check_texture},
    {"prefetch and advise", check_managed_memory},
};

// By the host's clock, since the host is where forwarding costs.
static double seconds_per_unit(const Workload &work, cudaStream_t stream)
{
    constexpr int UNITS = 100;
    work(); // takes the GPU over from the build that ran last
    CALL(cudaStreamSynchronize(stream));
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < UNITS; i++)
        work();
    CALL(cudaStreamSynchronize(stream));
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / UNITS;
}

static int serve_timings()
{
    cudaStream_t stream;
    CALL(cudaStreamCreate(&stream));
    const std::map<std::string, Workload> workloads = {{"matmul", matmul_workload(stream)},
                                                       {"fft", fft_workload(stream)},
                                                       {"graph", graph_workload(stream)}};
    for (std::string name; std::cin >> name;)
        std::printf("%.6e\n", seconds_per_unit(workloads.at(name), stream));
    return 0;
}

int main(int argc, char **argv)
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::string mode = argc == 2 ? argv[1] : "";
    if (mode == "gpu" || mode == "cpu")
        return run_checks(checks, mode == "gpu");
    if (mode == "time")
        return serve_timings();
    std::fputs("usage: program gpu|cpu|time\n", stderr);
    return 2;
}
