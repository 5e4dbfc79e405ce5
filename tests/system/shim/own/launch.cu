// A <<<>>> launch, and graphs of them. The calls that make and update a graph changed in CUDA 12.
#include "program.hpp"

#include <memory>

constexpr int BLOCKS = 64, THREADS = 256, NODES = 20;

static __global__ void add_multiples(int *values, int factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] += factor * i;
}

static void expect_multiples(const DeviceArray<int> &array, int factor)
{
    std::vector<int> values = array.read();
    for (size_t i = 0; i < values.size(); i++)
        EXPECT_EQUAL(values[i], factor * i);
}

void check_launch()
{
    DeviceArray<int> array(BLOCKS * THREADS);
    add_multiples<<<BLOCKS, THREADS>>>(array.data, 3);
    CALL(cudaGetLastError());
    expect_multiples(array, 3);
}

static cudaGraph_t capture(cudaStream_t stream, int *values, int factor, int nodes)
{
    cudaGraph_t graph;
    CALL(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < nodes; i++)
        add_multiples<<<BLOCKS, THREADS, 0, stream>>>(values, factor);
    CALL(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
#if CUDART_VERSION < 12000
    cudaGraphNode_t culprit;
    char log[256];
    CALL(cudaGraphInstantiate(&executable, graph, &culprit, log, sizeof log));
#else
    CALL(cudaGraphInstantiate(&executable, graph, 0));
#endif
    return executable;
}

static void expect_update(cudaGraphExec_t executable, cudaGraph_t graph, cudaError_t status,
                          cudaGraphExecUpdateResult result)
{
#if CUDART_VERSION < 12000
    Guarded<cudaGraphNode_t> culprit;
    Guarded<cudaGraphExecUpdateResult> outcome;
    outcome.value = cudaGraphExecUpdateError;
    EXPECT_EQUAL(cudaGraphExecUpdate(executable, graph, &culprit.value, &outcome.value), status);
    EXPECT_EQUAL(outcome.value, result);
    culprit.expect_intact();
#else
    Guarded<cudaGraphExecUpdateResultInfo> outcome;
    outcome.value.result = cudaGraphExecUpdateError;
    EXPECT_EQUAL(cudaGraphExecUpdate(executable, graph, &outcome.value), status);
    EXPECT_EQUAL(outcome.value.result, result);
#endif
    outcome.expect_intact();
    cudaGetLastError();
}

void check_graph()
{
    DeviceArray<int> array(BLOCKS * THREADS);
    cudaStream_t stream;
    CALL(cudaStreamCreate(&stream));
    cudaGraphExec_t executable = instantiate(capture(stream, array.data, 1, NODES));
    CALL(cudaGraphLaunch(executable, stream));
    expect_multiples(array, NODES);

    expect_update(executable, capture(stream, array.data, 2, NODES), cudaSuccess,
                  cudaGraphExecUpdateSuccess);
    CALL(cudaGraphLaunch(executable, stream));
    expect_multiples(array, 3 * NODES);

    expect_update(executable, capture(stream, array.data, 2, NODES + 1),
                  cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdateErrorTopologyChanged);
    CALL(cudaGraphExecDestroy(executable));
    CALL(cudaStreamDestroy(stream));
}

Workload graph_workload(cudaStream_t stream)
{
    auto array = std::make_shared<DeviceArray<int>>(BLOCKS * THREADS);
    cudaGraphExec_t executable = instantiate(capture(stream, array->data, 0, NODES));
    return [array, executable, stream] { CALL(cudaGraphLaunch(executable, stream)); };
}
