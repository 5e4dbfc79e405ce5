/* A program with a link library and one toolkit's real static runtime. It prints what the runtime
 * makes of the driver, one "key value" to a line, and fails if the driver is too old. */
#include <cubridge/link.h>

#include <cuda_runtime_api.h>

#include <stdio.h>

int main(void)
{
    const char *before = cubridge_link_error("cublas");
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    const char *after = cubridge_link_error("cudart");
    printf("runtime %s\n", status == cudaErrorInsufficientDriver ? "refuses" : "accepts");
    fprintf(stderr, "%s\f%s", before ? before : "", after ? after : "");
    return status == cudaErrorInsufficientDriver;
}
