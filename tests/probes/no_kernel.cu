/* A program with a static runtime and no kernel. It prints that runtime's major. */
#include <cstdio>

int main(int count, char **)
{
    std::printf("%d", CUDART_VERSION / 1000);
    return count > 1 && cudaGetDeviceCount(&count) != cudaSuccess;
}
