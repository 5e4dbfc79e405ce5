// What the parts of the program share. It is built with the headers of each CUDA major.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

// A check throws at its first fault.
void check_versions();
void check_device_attributes();
void check_function_attributes();
void check_pointer_attributes();
void check_launch();
void check_texture();
void check_managed_memory();
void check_graph();
void check_matmul();
void check_matmul_in_own_descriptors();
void check_fft();

// Queues one unit of work on the stream that it was made for.
using Workload = std::function<void()>;
Workload matmul_workload(cudaStream_t stream);
Workload fft_workload(cudaStream_t stream);
Workload graph_workload(cudaStream_t stream);

template <class Actual, class Expected>
void expect_equal(Actual actual, Expected expected, const char *what)
{
    if ((long long)actual != (long long)expected)
        throw std::runtime_error(std::string(what) + " is " + std::to_string((long long)actual) +
                                 ", not " + std::to_string((long long)expected));
}

inline void expect_small(double error, double limit, const char *what)
{
    if (!(error <= limit))
        throw std::runtime_error(std::string(what) + " is off by " + std::to_string(error));
}

#define EXPECT_EQUAL(actual, expected) expect_equal(actual, expected, #actual)
// Success is zero in every one of the libraries.
#define CALL(call) expect_equal(call, 0, #call)

// A struct with guard bytes after it. They catch a library that writes its own major's larger
// struct, and they are not zero, so that one which reads too far does not get harmless defaults.
template <class T> struct Guarded {
    static constexpr unsigned char PATTERN = 0xA5;
    T value{};
    unsigned char guard[512];

    Guarded()
    {
        std::memset(guard, PATTERN, sizeof guard);
    }
    void expect_intact() const
    {
        auto overwritten_guard_bytes = sizeof guard - std::count(guard, std::end(guard), PATTERN);
        EXPECT_EQUAL(overwritten_guard_bytes, 0);
    }
};

template <class T> class DeviceArray
{
  public:
    explicit DeviceArray(const std::vector<T> &values) : count(values.size())
    {
        CALL(cudaMalloc(&data, count * sizeof(T)));
        CALL(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
        CALL(cudaDeviceSynchronize());
    }
    explicit DeviceArray(size_t zeros) : DeviceArray(std::vector<T>(zeros))
    {
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        cudaFree(data);
    }
    std::vector<T> read() const
    {
        std::vector<T> values(count);
        CALL(cudaDeviceSynchronize());
        CALL(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }

    T *data = nullptr;
    const size_t count;
};
