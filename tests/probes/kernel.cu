/* Something for nvcc to embed. */
__global__ void count(int *value)
{
    ++*value;
}
