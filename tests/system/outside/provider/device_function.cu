/* A kernel of another file calls this. The build defines WEIGHTS as two numbers. */
__device__ double weighted_sum(double a, double b)
{
    const double weights[] = {WEIGHTS};
    return weights[0] * a + (weights[1] - 1) * b;
}
